"""People as stick figures on the plan: all that a carer is shown of them."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from edge.detection import overhead
from edge.detection.observer import Observer
from edge.kernels import Array

# Unseen for longer, a person is not drawn, unless they are down.
LINGER_S = 1.0
STANDING_M = np.array([(0, 0, 0), (0, 0, 1.5)])


@dataclass(frozen=True, slots=True)
class Stick:
    points_m: Array
    """The 20 joints; or, of someone whom only the colour camera sees, feet and head."""
    is_down: bool

    def as_json(self) -> dict[str, object]:
        return {"cm": np.rint(100 * self.points_m).astype(int).tolist(), "down": self.is_down}


def sticks_of(observer: Observer, down: Collection[int], t: float) -> list[Stick]:
    tracks = [track for track in observer.people if track.person in down or t - track.told_s < LINGER_S]
    sticks = [Stick(track.joints_m, track.person in down) for track in tracks]
    # A figure has no known place on the depth camera's plan, but with colour alone any place will do.
    pose = observer.calibration.colour_pose or (None if observer.depth else overhead.looking_down())
    for figure in observer.figures:
        is_down = figure.person in down
        if pose and (is_down or (not tracks and figure.has_moved and t - figure.seen_s < LINGER_S)):
            ends_m = overhead.on_plane_m(figure.ellipse.ends, pose, overhead.LYING_HEIGHT_M)
            if ends_m is not None:
                feet_m = min(ends_m, key=lambda end_m: math.dist(end_m, pose.position_m))
                sticks.append(Stick(ends_m if is_down else feet_m + STANDING_M, is_down))
    return sticks
