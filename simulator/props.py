"""Things that move about a home. Each faces +x from its own origin, as furniture does."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from edge.kernels import Array
from edge.skeleton import Joint
from simulator.furniture import Piece, Rng, box, heap


@dataclass(frozen=True)
class Dog:
    """At a size of 1 it is 65 cm at the shoulder."""

    size: float
    length: float
    girth: float
    legs: float
    on_side: float
    """It lies on its belly at 0, and flat on its side at 1."""
    curl_rad: float

    @classmethod
    def random(cls, rng: Rng, sizes: tuple[float, float] = (0.5, 1.25)) -> "Dog":
        length, girth, legs = rng.uniform((0.85, 0.8, 0.75), (1.2, 1.25, 1.1))
        return cls(rng.uniform(*sizes), length, girth, legs, rng.choice([0, 0.5, 1]), rng.uniform(-0.3, 1.3))

    def posed(self, lying: float, phase_rad: float, sitting: float = 0.0) -> Piece:
        radius, side, curl_rad = 0.15 * self.girth, self.on_side * lying, self.curl_rad * lying
        back = 0.5 * self.legs * (1 - lying) + radius * lying
        rump = back * (1 - sitting) + radius * sitting
        ahead, behind = self.length * np.array([[1], [-1]]) * (np.cos(curl_rad / 2), 0) + (
            0,
            np.sin(curl_rad / 2),
        )
        chest, hips = np.r_[0.22 * ahead, back], np.r_[0.28 * (1 - sitting / 2) * behind, rump]
        nose = np.array([np.cos(1.5 * curl_rad), np.sin(1.5 * curl_rad), 0])
        head = chest + 0.23 * nose + (0, 0, 0.22 - 0.27 * side)
        middle = np.array([0, 0, (back + rump) / 2])
        rods = [np.r_[hips, middle, radius], np.r_[middle, chest, radius], np.r_[chest, head, 0.08]]
        rods += [np.r_[head, head + 0.17 * nose - (0, 0, 0.03), 0.07]]
        rods += [np.r_[hips, 2.2 * hips[:2], 0.6 * rump, 0.03]]
        for number, (top, y) in enumerate([(chest, 0.08), (chest, -0.08), (hips, -0.08), (hips, 0.08)]):
            step = 0.12 * np.sin(phase_rad + np.pi * number) * (1 - lying) + 0.3 * (lying - side)
            rods.append(np.r_[top + (0, y, 0), top[0] + step, top[1] + y + 0.45 * side, 0.04, 0.04])  # noqa: RUF005
        return Piece(capsules=self.size * np.array(rods))


def robot_vacuum() -> Piece:
    return Piece(np.array([[0, 0, 0.05, 0.15, 0.15, 0.045, turn] for turn in (0, np.pi / 6, np.pi / 3)]))


def coat(rng: Rng) -> Callable[[float], Piece]:
    """From hanging in a hand at 0, to lying on the floor at 1: spread out, or in a crumple."""
    length_m, thick_m, spread = rng.uniform((0.6, 0.04, 0.35), (1.1, 0.08, 1.0))
    folds = [[0, y, 0, length_m, 1.4 * y, 0] for y in (-0.15, -0.05, 0.05, 0.15)]
    folds += [[0, 0.1 * side, 0, length_m / 2, 0.25 * side, 0] for side in (-1, 1)]
    flat_m = np.array(folds).reshape(-1, 3)
    hanging_m = np.column_stack([flat_m[:, 2], flat_m[:, 1], 1.3 - flat_m[:, 0]])
    lying_m = (flat_m - (length_m / 2, 0, 0)) * (spread, 1, 0) + rng.normal(0, 0.12 * (1.1 - spread), (12, 3))
    lying_m[[9, 11], :2] += rng.uniform((-0.3, 0), (0.1, 0.3), (2, 2)) * [[1, -1], [1, 1]]
    lying_m[:, 2] = thick_m + np.abs(lying_m[:, 2])

    def shape(fallen: float) -> Piece:
        ends_m = (1 - fallen) * hanging_m + fallen * lying_m
        return Piece(capsules=np.column_stack([ends_m.reshape(-1, 6), np.full(len(folds), thick_m)]))

    return shape


def walking_frame(tipped_rad: float) -> Piece:
    corners = [(0.45, -0.25), (0.45, 0.25), (0.1, 0.28), (0.1, -0.28)]
    rods = [[x, y, 0.02, x, y, 0.85, 0.015] for x, y in corners]
    rods += [
        [*corners[a], z, *corners[b], z, 0.015] for a, b in ((0, 1), (1, 2), (3, 0)) for z in (0.5, 0.85)
    ]
    ends, (cos, sin) = np.array(rods)[:, :6].reshape(-1, 3), (np.cos(tipped_rad), np.sin(tipped_rad))
    ends[:, 1:] = (ends[:, 1:] - (0.28, 0)) @ np.array([[cos, -sin], [sin, cos]]) + (0.28, 0)
    return Piece(capsules=np.column_stack([ends.reshape(-1, 6), np.array(rods)[:, 6]]))


def wheelchair(seat_m: float) -> Piece:
    """Its origin is under the sitter's hips."""
    boxes = [
        box(0.12, 0, 0.45, 0.46, seat_m - 0.05, seat_m),
        box(-0.16, 0, 0.04, 0.46, seat_m, seat_m + 0.45),
    ]
    rim = 0.3 * np.array([(np.cos(a), 1 + np.sin(a)) for a in np.linspace(0, 2 * np.pi, 11)])
    rods = [[a[0], y, a[1], b[0], y, b[1], 0.02] for y in (-0.3, 0.3) for a, b in pairwise(rim)]
    return Piece(np.array(boxes), np.array(rods))


def curtain(sway_m: Array) -> Piece:
    """One fold for each sway."""
    across = np.linspace(-0.5, 0.5, len(sway_m))
    return Piece(
        capsules=np.array(
            [[0, y, 2.2, x, y + x / 3, 0.15, 0.07] for y, x in zip(across, sway_m, strict=True)]
        )
    )


def blanket(rig_m: Array) -> Piece:
    """Over a body from the chest down, in the room's own frame."""
    chest, hips = rig_m[Joint.SPINE], rig_m[Joint.HIP_CENTRE]
    knees, ankles = rig_m[[Joint.LEFT_KNEE, Joint.RIGHT_KNEE]], rig_m[[Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]]
    rods = [np.r_[chest, hips, 0.2], np.r_[*knees, 0.13], np.r_[*ankles, 0.12]]
    for knee, ankle in zip(knees, ankles, strict=True):
        rods += [np.r_[hips, knee, 0.16], np.r_[knee, ankle, 0.13]]
    return Piece(capsules=np.array(rods))


def laundry(rng: Rng) -> Callable[[float], Piece]:
    """From carried at 0, to on the floor at 1."""
    rods, up = np.vstack([heap(rng).capsules for _ in range(2)]), np.array([0, 0, 0.8, 0, 0, 0.8, 0])
    return lambda fallen: Piece(capsules=rods + up * (1 - fallen))


def any_prop(rng: Rng) -> Piece:
    """At any moment of its life, but most often at rest, since that is what lasts."""
    settled, sitting = min(1.0, rng.uniform(-1, 2.5)), float(rng.random() < 0.3)
    settled, sitting = max(0.0, settled), sitting * (settled < 0)
    makers: tuple[Callable[[], Piece], ...] = (
        lambda: Dog.random(rng).posed(settled, rng.uniform(0, 7), sitting),
        lambda: coat(rng)(settled),
        lambda: laundry(rng)(settled),
        robot_vacuum,
        lambda: walking_frame(np.pi / 2 * settled),
        lambda: wheelchair(rng.uniform(0.45, 0.55)),
        lambda: curtain(rng.uniform(0, 0.3, rng.integers(4, 12))),
    )
    return makers[rng.choice(len(makers), p=(0.48, 0.22, 0.14, 0.03, 0.04, 0.05, 0.04))]()
