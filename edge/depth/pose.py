"""The pose network: where a body's joints are, whether it is a person at all, and whether they are down."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np

from edge.depth.crop import CROP_SHAPE, crop_body
from edge.depth.foreground import Cloud
from edge.depth.grid import Viewpoint
from edge.inference import Model
from edge.kernels import Array, kernel
from edge.skeleton import ARMS_SWAPPED, LEGS_SWAPPED, Joint


class Kind(IntEnum):
    THING = 0
    DOWN = 1
    UP = 2


@dataclass(frozen=True, slots=True)
class BodyPose:
    joints_m: Array
    person_chance: float
    down_chance: float
    """The chance that they are on the floor, given that this is a person."""


class PoseEstimator:
    def __init__(self, models: Path) -> None:
        self._model = Model(models / "pose.onnx", CROP_SHAPE)

    def estimate(self, body: Cloud, depth_m: Array, view: Viewpoint) -> BodyPose:
        crop = crop_body(body, depth_m, view)
        joints, chances = self._model.run(crop.picture)
        _, down, up = chances.tolist()
        return BodyPose(_placed(joints, crop.axes, crop.origin_m), down + up, down / max(down + up, 1e-30))


@kernel
def _placed(joints: Array, axes: Array, origin_m: Array) -> Array:
    """In the floor frame, with "left" on the picture's left."""
    swaps_arms = joints[Joint.LEFT_SHOULDER.value, 0] > joints[Joint.RIGHT_SHOULDER.value, 0]
    swaps_legs = joints[Joint.LEFT_HIP.value, 0] > joints[Joint.RIGHT_HIP.value, 0]
    result = np.empty((len(joints), 3))
    for joint in range(len(joints)):
        source = ARMS_SWAPPED[joint] if swaps_arms else joint
        x, y, z = joints[LEGS_SWAPPED[source] if swaps_legs else source]
        for axis in range(3):
            result[joint, axis] = origin_m[axis] + axes[axis, 0] * x + axes[axis, 1] * y + axes[axis, 2] * z
    return result
