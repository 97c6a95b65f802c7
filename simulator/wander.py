"""Half a minute of walking about, as someone does to calibrate the cameras."""

import numpy as np

from edge.geometry import turn_about_z
from edge.kernels import Array
from edge.skeleton import Joint
from simulator.clip import CLIP_FPS, Clip, Script

# The frames of a walking clip in which it is at full stride.
STRIDE = slice(10, 24)


def wander(
    walk: Clip, rng: np.random.Generator, reach_m: tuple[float, float] = (1.0, 1.0), seconds: float = 30.0
) -> Clip:
    """The clip's stride along a looping path, `reach_m` either way from its middle."""
    phases = np.arange(round(seconds * CLIP_FPS))[:, None] / CLIP_FPS * rng.uniform((0.5, 0.75), (0.65, 0.95))
    return Clip(Script(name="wander", key_s=0), striding(walk.rig_m, np.sin(phases) * reach_m))


def striding(walk_m: Array, plan_m: Array) -> Array:
    """A walking clip's stride, with the hips at one of these places in each frame."""
    stride = walk_m[STRIDE] - walk_m[STRIDE, Joint.HIP_CENTRE, None] * (1, 1, 0)
    leftward = stride[:, Joint.LEFT_HIP] - stride[:, Joint.RIGHT_HIP]
    stride = np.array(
        [pose @ turn_about_z(np.arctan2(-x, y)) for pose, (x, y, _) in zip(stride, leftward, strict=True)]
    )
    poses = np.concatenate([stride, stride[::-1]])[np.arange(len(plan_m)) % (2 * len(stride))]
    path_m = np.column_stack([plan_m, np.zeros(len(plan_m))])
    headings = np.arctan2(*np.gradient(path_m, axis=0).T[1::-1])
    rig_m = [
        pose @ turn_about_z(heading).T + at_m
        for pose, heading, at_m in zip(poses, headings, path_m, strict=True)
    ]
    return np.array(rig_m, np.float32)
