"""Furniture and clutter, built from boxes and capsules. Each piece faces +x from its own origin."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from edge.calibration import ZoneKind
from edge.geometry import turn_about_z
from edge.kernels import Array

Rng = np.random.Generator


def _none() -> Array:
    return np.zeros((0, 7))


@dataclass(frozen=True)
class Piece:
    boxes: Array = field(default_factory=_none)
    capsules: Array = field(default_factory=_none)
    seat: tuple[float, float, float] | None = None
    """The depth, width and height of what one can rest on."""
    kind: ZoneKind | None = None
    centre_m: Array = field(default_factory=lambda: np.zeros(3))
    heading_rad: float = 0.0

    def placed(self, centre_m: Array, heading_rad: float) -> "Piece":
        turn, shift = turn_about_z(heading_rad).T, np.r_[centre_m[:2], 0]
        boxes, capsules = self.boxes.copy(), self.capsules.copy()
        for points in (boxes[:, :3], capsules[:, :3], capsules[:, 3:6]):
            points[:] = points @ turn + shift
        boxes[:, 6] += heading_rad
        return Piece(boxes, capsules, self.seat, self.kind, shift, heading_rad)

    def distance_m(self, plan_points_m: Array) -> float:
        """From the nearest of these points to the rectangle that the piece stands in."""
        turn = turn_about_z(self.heading_rad)[:2, :2]
        half_m = np.zeros(2)
        for centres, margins in (
            (self.boxes[:, :2], self.boxes[:, 3:5]),
            (self.capsules[:, :2], self.capsules[:, 6:]),
            (self.capsules[:, 3:5], self.capsules[:, 6:]),
        ):
            half_m = np.vstack([half_m, np.abs((centres - self.centre_m[:2]) @ turn) + margins]).max(0)
        outside_m = np.maximum(np.abs((plan_points_m - self.centre_m[:2]) @ turn) - half_m, 0)
        return float(np.linalg.norm(outside_m, axis=1).min())


def box(x: float, y: float, depth: float, width: float, bottom: float, top: float) -> list[float]:
    return [x, y, (bottom + top) / 2, depth / 2, width / 2, (top - bottom) / 2, 0.0]


def _legs(depth: float, width: float, top: float) -> list[list[float]]:
    return [
        box(x * (depth / 2 - 0.03), y * (width / 2 - 0.03), 0.04, 0.04, 0, top)
        for x in (-1, 1)
        for y in (-1, 1)
    ]


def chair(rng: Rng, depth: float = 0.44, width: float = 0.46, height: float = 0.45) -> Piece:
    top = height + rng.uniform(0.3, 0.7)
    boxes = [box(0, 0, depth, width, height - rng.uniform(0.03, 0.12), height)]
    boxes.append(box(-depth / 2 - 0.03, 0, 0.05, width, height + rng.uniform(0, 0.2), top))
    if rng.random() < 0.7:
        return Piece(
            np.array(boxes + _legs(depth, width, height)), seat=(depth, width, height), kind=ZoneKind.CHAIR
        )
    # An office chair: a post on a star of feet, with a padded back and arms.
    rods = [[0, 0, 0.08, 0, 0, height, 0.03]]
    rods += [[0, 0, 0.1, 0.3 * np.cos(a), 0.3 * np.sin(a), 0.05, 0.025] for a in np.arange(5) * 1.257]
    rods += [[-depth / 2, y, height + 0.2, -depth / 2 - 0.05, y, top, 0.08] for y in (-0.14, 0, 0.14)]
    rods += [[-0.15, y, height + 0.2, 0.12, y, height + 0.2, 0.03] for y in (-0.28, 0.28)]
    return Piece(np.array(boxes), np.array(rods), (depth, width, height), ZoneKind.CHAIR)


def sofa(rng: Rng, depth: float = 0.7, width: float = 1.8, height: float = 0.42) -> Piece:
    back, arm = height + rng.uniform(0.3, 0.5), height + rng.uniform(0.02, 0.2)
    boxes = [box(0, 0, depth, width, 0.04, height), box(-depth / 2 - 0.08, 0, 0.16, width + 0.3, 0.04, back)]
    boxes += [box(0, side * (width / 2 + 0.08), depth, 0.16, 0.04, arm) for side in (-1, 1)]
    roll = [[-depth / 2 - 0.05, -width / 2, back - 0.08, -depth / 2 - 0.05, width / 2, back - 0.08, 0.12]]
    return Piece(np.array(boxes), np.array(roll), (depth, width, height), ZoneKind.SOFA)


def bed(rng: Rng, depth: float = 1.2, width: float = 2.0, height: float = 0.5) -> Piece:
    end = rng.choice([-1, 1]) * width / 2
    boxes = [box(0, 0, depth, width, rng.uniform(0, 0.25), height), box(0, 1.03 * end, depth, 0.05, 0, 0.95)]
    pillow = [[-depth / 4, 0.85 * end, height, depth / 4, 0.85 * end, height, 0.1]]
    boxes += _legs(depth, width, height)
    return Piece(np.array(boxes), np.array(pillow), (depth, width, height), ZoneKind.BED)


def table(rng: Rng) -> Piece:
    depth, width, top = rng.uniform(0.45, 0.9), rng.uniform(0.5, 1.5), rng.choice([0.42, 0.74])
    return Piece(np.array([box(0, 0, depth, width, top - 0.05, top), *_legs(depth, width, top)]))


def cupboard(rng: Rng) -> Piece:
    return Piece(
        np.array([box(0, 0, rng.uniform(0.3, 0.6), rng.uniform(0.4, 1.4), 0, rng.uniform(0.4, 2.0))])
    )


def plant(rng: Rng) -> Piece:
    """Or a lamp, or a coat stand."""
    top = rng.uniform(0.7, 1.8)
    rods = [[0, 0, 0.1, 0, 0, 0.2, rng.uniform(0.08, 0.18)], [0, 0, 0, 0, 0, top, 0.02]]
    for _ in range(rng.integers(1, 7)):
        tip = [*rng.normal(0, 0.15, 2), top * rng.uniform(0.5, 1.05)]
        rods.append([0, 0, top * rng.uniform(0.7, 1), *tip, rng.uniform(0.03, 0.15)])
    return Piece(capsules=np.array(rods))


def heap(rng: Rng) -> Piece:
    """A bag, cushions, laundry or a rolled rug."""
    rods = []
    for _ in range(rng.integers(1, 6)):
        radius, (start, end) = rng.uniform(0.06, 0.2), rng.normal(0, (0.2, 0.12), (2, 2))
        rods.append([*start, radius * rng.uniform(0, 1.4), *end, radius * rng.uniform(0, 1.4), radius])
    return Piece(capsules=np.array(rods))


def carton(rng: Rng) -> Piece:
    return Piece(
        np.array([box(0, 0, rng.uniform(0.2, 0.6), rng.uniform(0.25, 0.9), 0, rng.uniform(0.1, 0.55))])
    )


def any_piece(rng: Rng) -> Piece:
    makers: tuple[Callable[[Rng], Piece], ...] = (chair, sofa, bed, table, cupboard, plant, heap, carton)
    return makers[rng.choice(len(makers), p=np.array([5, 2, 1, 3, 4, 2, 3, 2]) / 22)](rng)
