"""A calibration as a drawing. Its units are centimetres, with y down the page as SVG has it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from edge.calibration import Calibration, ZoneKind
from edge.colour.canvas import Canvas
from edge.detection.overhead import on_plane_m
from edge.kernels import Array
from edge.skeleton import BONES

MARGIN_M = 0.3
# Someone who stands is drawn upwards from their feet, so the far side of the plan needs room above it.
HEADROOM_M = 0.9
# The colour camera's view is not drawn further than this from the spot below it.
COLOUR_REACH_M = 3.5
NAMES = {kind: kind.capitalize() for kind in ZoneKind} | {ZoneKind.IGNORED: "Ignore"}


@dataclass(frozen=True)
class Drawing:
    low_m: Array
    high_m: Array
    seen: str
    things: str
    overhead: str
    zones: list[dict[str, Any]]
    has_depth_camera: bool
    bones = BONES.tolist()

    @property
    def box(self) -> list[int]:
        """Left, top, width and height."""
        return (
            np.rint(100 * np.r_[self.low_m[0], -self.high_m[1], self.high_m - self.low_m])
            .astype(int)
            .tolist()
        )


def draw(calibration: Calibration, has_depth: bool, is_for_carers: bool = False) -> Drawing:
    """Carers are spared the colour camera's view, which reaches past the walls, if there is a plan."""
    plan = calibration.plan
    overhead = [] if is_for_carers and plan.seen_m else _overhead_m(calibration)
    zones = [
        {
            "kind": zone.kind,
            "name": NAMES[zone.kind],
            "path": _path([zone.outline_m]),
            "at": _middle(zone.outline_m),
        }
        for zone in calibration.zones or ()
    ]
    outlines = [
        *plan.seen_m,
        *plan.things_m,
        *overhead,
        *(zone.outline_m for zone in calibration.zones or ()),
    ]
    unknown_m = [[(-2.5, 0), (2.5, 4.5)]] if has_depth else [[(-2.5, -2), (2.5, 2)]]
    points_m = np.vstack([*(outlines or unknown_m), (0, 0)])
    low_m, high_m = points_m.min(0) - MARGIN_M, points_m.max(0) + np.array([MARGIN_M, HEADROOM_M])
    return Drawing(low_m, high_m, _path(plan.seen_m), _path(plan.things_m), _path(overhead), zones, has_depth)


def _overhead_m(calibration: Calibration) -> list[Array]:
    """The floor that the colour camera takes in, walls or no walls."""
    lens, pose = calibration.colour_lens, calibration.colour_pose
    if not (lens and pose):
        return []
    lens = Canvas(lens).lens
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * (lens.width, lens.height)
    rim = lens.unproject(np.linspace(corners[:-1], corners[1:], 6, endpoint=False, axis=1).reshape(-1, 2))
    outward_m = []
    for ray in rim:
        spot_m = on_plane_m(ray[None, :2], pose, 0)
        step_m = (pose.to_floor(99 * ray) if spot_m is None else spot_m[0])[:2] - pose.position_m[:2]
        outward_m.append(step_m * min(1, COLOUR_REACH_M / max(np.hypot(*step_m), 1e-6)))
    return [np.add(outward_m, pose.position_m[:2])]


def _middle(outline_m: Any) -> list[int]:
    return np.rint(np.mean(outline_m, 0) * (100, -100)).astype(int).tolist()


def _path(outlines_m: Any) -> str:
    return "".join(
        "M" + " ".join(f"{100 * x:.0f} {-100 * y:.0f}" for x, y in each) + "Z" for each in outlines_m
    )
