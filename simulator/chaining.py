"""Putting motions one after another. Each is an array of frames of the rig."""

import numpy as np

from edge.geometry import turn_about_z
from edge.kernels import Array
from edge.skeleton import Joint
from simulator.clip import CLIP_FPS
from simulator.wander import striding

PACE_M_S, JOIN_S = 0.8, 0.5


def moved(rig_m: Array, from_m: Array, to_m: Array, turn_rad: float) -> Array:
    """Turned about one place on the plan, which then goes to the other."""
    return (rig_m - np.r_[from_m, 0]) @ turn_about_z(turn_rad).T + np.r_[to_m, 0]


def stroll(walk_m: Array, from_m: Array, to_m: Array) -> Array:
    frames = round(float(np.linalg.norm(to_m - from_m)) / PACE_M_S * CLIP_FPS)
    return striding(walk_m, np.linspace(from_m, to_m, frames)) if frames > 4 else walk_m[:0]


def walking_to(first_m: Array, then_m: Array, walk_m: Array) -> Array:
    """The first, a walk to where the second begins, and the second."""
    return joined(joined(first_m, stroll(walk_m, hips_of(first_m[-1]), hips_of(then_m[0]))), then_m)


def hips_of(pose_m: Array) -> Array:
    return pose_m[Joint.HIP_CENTRE, :2]


def joined(first_m: Array, then_m: Array, seconds: float = JOIN_S) -> Array:
    """With frames between that turn the body as a whole: a plain blend would pass through a sliver."""
    if not len(then_m):
        return first_m
    ends = first_m[-1], then_m[0]
    middles = [pose.mean(0) * (1, 1, 0) for pose in ends]
    one, other = (pose - middle for pose, middle in zip(ends, middles, strict=True))
    turn_rad = np.arctan2(np.cross(one, other)[:, 2].sum(), (one * other)[:, :2].sum())
    between = [
        ((1 - share) * one + share * other @ turn_about_z(turn_rad)) @ turn_about_z(share * turn_rad).T
        + (1 - share) * middles[0]
        + share * middles[1]
        for share in np.linspace(0, 1, round(seconds * CLIP_FPS))[1:-1]
    ]
    return np.concatenate([first_m, between, then_m])
