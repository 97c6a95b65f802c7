"""Things that move about a home. Each faces +x from its own origin, as furniture does."""

from itertools import pairwise

import numpy as np

from edge.kernels import Array
from edge.skeleton import Joint
from simulator.furniture import Piece, box


def dog(size: float, lying: float, phase_rad: float) -> Piece:
    """At a size of 1 it is 65 cm at the shoulder. From standing at 0, it lies on its side at 1."""
    back = 0.5 - 0.35 * lying
    rods = [[-0.28, 0, back, 0.22, 0, back, 0.15], [-0.4, 0, back, -0.65, 0, back * 0.7, 0.03]]
    head = back + 0.22 * (1 - lying) - 0.05 * lying
    rods += [[0.28, 0, back, 0.45, 0, head, 0.08], [0.45, 0, head, 0.62, 0, head - 0.03, 0.07]]
    for number, (x, y) in enumerate([(0.22, 0.08), (0.22, -0.08), (-0.3, -0.08), (-0.3, 0.08)]):
        step = 0.12 * np.sin(phase_rad + np.pi * number) * (1 - lying)
        rods.append([x, y, back, x + step, y + 0.45 * lying, 0.04, 0.04])
    return Piece(capsules=size * np.array(rods))


def robot_vacuum() -> Piece:
    return Piece(np.array([[0, 0, 0.05, 0.15, 0.15, 0.045, turn] for turn in (0, np.pi / 6, np.pi / 3)]))


def coat(fallen: float) -> Piece:
    """From hanging in a hand at 0, to spread on the floor at 1."""
    collar, hem = (
        np.array([0.45 * fallen, 0, 1.3 - 1.24 * fallen]),
        np.array([-0.45 * fallen, 0, 0.4 - 0.35 * fallen]),
    )
    rods = [np.r_[collar + (0, y, 0), hem + (0, 1.4 * y, 0), 0.07] for y in (-0.15, -0.05, 0.05, 0.15)]  # noqa: RUF005
    rods += [
        np.r_[collar, (collar + hem) / 2 + (0, side * (0.2 + 0.35 * fallen), 0), 0.05] for side in (-1, 1)
    ]
    return Piece(capsules=np.array(rods))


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
