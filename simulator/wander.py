"""Half a minute of walking about, as someone does to calibrate the cameras."""

import numpy as np

from edge.geometry import turn_about_z
from edge.skeleton import Joint
from simulator.clip import CLIP_FPS, Clip, Script

# The frames of a walking clip in which it is at full stride.
STRIDE = slice(10, 24)


def wander(
    walk: Clip, rng: np.random.Generator, reach_m: tuple[float, float] = (1.0, 1.0), seconds: float = 30.0
) -> Clip:
    """The clip's stride along a looping path, `reach_m` either way from its middle."""
    stride = walk.rig_m[STRIDE] - walk.rig_m[STRIDE, Joint.HIP_CENTRE, None] * (1, 1, 0)
    leftward = stride[:, Joint.LEFT_HIP] - stride[:, Joint.RIGHT_HIP]
    stride = np.array(
        [pose @ turn_about_z(np.arctan2(-x, y)) for pose, (x, y, _) in zip(stride, leftward, strict=True)]
    )
    steps = np.arange(round(seconds * CLIP_FPS))
    poses = np.concatenate([stride, stride[::-1]])[steps % (2 * len(stride))]
    phases = steps[:, None] / CLIP_FPS * rng.uniform((0.5, 0.75), (0.65, 0.95))
    path_m = np.column_stack([np.sin(phases) * reach_m, np.zeros(len(steps))])
    headings = np.arctan2(*np.gradient(path_m, axis=0).T[1::-1])
    rig_m = [
        pose @ turn_about_z(heading).T + at_m
        for pose, heading, at_m in zip(poses, headings, path_m, strict=True)
    ]
    return Clip(Script(name="wander", key_s=0), np.array(rig_m, np.float32))
