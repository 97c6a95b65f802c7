"""The pose network: where a body's joints are, whether it is a person at all, and whether they are down."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from edge.depth.crop import CROP_SHAPE, crop_body
from edge.depth.foreground import Cloud
from edge.depth.grid import Viewpoint
from edge.inference import Model
from edge.kernels import Array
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
        if joints[Joint.LEFT_SHOULDER, 0] > joints[Joint.RIGHT_SHOULDER, 0]:
            joints = joints[ARMS_SWAPPED]
        if joints[Joint.LEFT_HIP, 0] > joints[Joint.RIGHT_HIP, 0]:
            joints = joints[LEGS_SWAPPED]
        down, up = float(chances[Kind.DOWN]), float(chances[Kind.UP])
        return BodyPose(crop.to_floor(joints), down + up, down / max(down + up, 1e-30))
