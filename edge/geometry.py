"""Lenses and poses.

A *camera frame* has x to the right, y down and z along the optical axis. The *floor frame* has z up and
its origin on the floor below the depth camera, which looks along y. Both are in metres.
"""

import math
from enum import StrEnum
from typing import Annotated, Self

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from edge.kernels import Array

MAX_SIDE_PX = 4096
SAME_FLOOR_DEG, SAME_FLOOR_M = 3.0, 0.08

Vector = tuple[float, float, float]
Side = Annotated[int, Field(ge=1, le=MAX_SIDE_PX)]
Focal = Annotated[float, Field(gt=0)]


class Record(BaseModel):
    """A value that is stored as JSON and checked when it is read."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class LensModel(StrEnum):
    BROWN = "brown"
    FISHEYE = "fisheye"


class Lens(Record):
    """A pinhole with distortion, as in OpenCV: Brown's k1, k2, p1, p2, k3, or a fisheye's k1 to k4 and 0."""

    width: Side
    height: Side
    fx: Focal
    fy: Focal
    cx: float
    cy: float
    distortion: tuple[float, float, float, float, float] = (0, 0, 0, 0, 0)
    model: LensModel = LensModel.BROWN

    @classmethod
    def of(cls, size_px: tuple[int, int], matrix: Array, terms: Array, model: LensModel) -> Self:
        (fx, _, cx), (_, fy, cy), _ = matrix.tolist()
        k1, k2, third, fourth, fifth = np.pad(terms.ravel(), (0, 5 - terms.size)).tolist()
        distortion, (width, height) = (k1, k2, third, fourth, fifth), size_px
        return cls(width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy, distortion=distortion, model=model)

    @property
    def is_pinhole(self) -> bool:
        return self.model is LensModel.BROWN and not any(self.distortion)

    @classmethod
    def centred(cls, width: int, height: int, focal_px: float) -> Self:
        return cls(
            width=width, height=height, fx=focal_px, fy=focal_px, cx=(width - 1) / 2, cy=(height - 1) / 2
        )

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def resized(self, width: int, height: int) -> "Lens":
        """The same view at another resolution."""
        across, down = width / self.width, height / self.height
        return Lens(
            width=width,
            height=height,
            fx=self.fx * across,
            fy=self.fy * down,
            cx=(self.cx + 0.5) * across - 0.5,
            cy=(self.cy + 0.5) * down - 0.5,
            distortion=self.distortion,
            model=self.model,
        )

    def unproject(self, pixels: Array) -> Array:
        """The camera-frame point at z = 1 behind each (u, v)."""
        flat = np.asarray(pixels, np.float64).reshape(-1, 2)
        if self.model is LensModel.FISHEYE:
            plane = cv2.fisheye.undistortPoints(flat[:, None], self.matrix, np.array(self.distortion[:4]))
        elif any(self.distortion):
            until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 0.01)
            plane = cv2.undistortPoints(flat[:, None], self.matrix, np.array(self.distortion), criteria=until)
        else:
            plane = (flat - (self.cx, self.cy)) / (self.fx, self.fy)
        return np.column_stack([plane.reshape(-1, 2), np.ones(len(flat))]).reshape(*pixels.shape[:-1], 3)

    def rays(self) -> Array:
        """`unproject` for every pixel, as (height, width, 3)."""
        pixels = np.dstack(np.meshgrid(np.arange(self.width), np.arange(self.height)))
        return self.unproject(pixels).astype(np.float32)

    def project(self, points: Array) -> Array:
        """The (u, v) of camera-frame points, which must lie in front of the camera."""
        flat = np.asarray(points, np.float64).reshape(-1, 3)
        if self.model is LensModel.FISHEYE:
            still, terms = np.zeros(3), np.array(self.distortion[:4])
            pixels, _ = cv2.fisheye.projectPoints(flat[:, None], still, still, self.matrix, terms)
        else:  # OpenCV's also works out every derivative, which takes ten times as long
            (k1, k2, p1, p2, k3), (x, y) = (
                self.distortion,
                flat[:, :2].T / np.where(flat[:, 2], flat[:, 2], 1),
            )
            square = x * x + y * y
            gain = 1 + square * (k1 + square * (k2 + square * k3)) + 2 * (p1 * y + p2 * x)
            pixels = np.column_stack(
                [self.fx * (x * gain + p2 * square) + self.cx, self.fy * (y * gain + p1 * square) + self.cy]
            )
        return pixels.reshape(*points.shape[:-1], 2)


class Pose(Record):
    """Where a camera is in the floor frame. The columns of `rotation` are the camera's axes."""

    rotation: tuple[Vector, Vector, Vector]
    position_m: Vector

    @classmethod
    def of(cls, rotation: Array, position_m: Array) -> Self:
        return cls(rotation=rotation.tolist(), position_m=position_m.tolist())

    def to_floor(self, points: Array) -> Array:
        return points @ np.array(self.rotation).T + self.position_m

    def to_camera(self, points: Array) -> Array:
        return (points - self.position_m) @ np.array(self.rotation)


class Floor(Record):
    """The floor as the depth camera sees it: its upward normal in the camera frame, and its distance."""

    up: Vector
    camera_height_m: Annotated[float, Field(gt=0)]

    def turn_deg(self, other: "Floor") -> float:
        return float(np.degrees(np.arccos(np.clip(np.dot(self.up, other.up), -1, 1))))

    def is_like(self, other: "Floor | None") -> bool:
        """As like as two measurements from one mounting are."""
        return bool(
            other
            and self.turn_deg(other) < SAME_FLOOR_DEG
            and abs(self.camera_height_m - other.camera_height_m) < SAME_FLOOR_M
        )

    @property
    def camera_pose(self) -> Pose:
        up = np.array(self.up) / np.linalg.norm(self.up)
        forward = np.cross(up, (1.0, 0.0, 0.0))
        forward /= np.linalg.norm(forward)
        return Pose.of(np.array([np.cross(forward, up), forward, up]), np.array([0, 0, self.camera_height_m]))


def turn_about_z(angle_rad: float) -> Array:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
