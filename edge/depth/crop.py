"""One body as the pose network sees it: a small square picture whose pixels hold floor-frame points."""

import math
from dataclasses import dataclass

import numpy as np

from edge.depth.foreground import HEIGHT_RANGE_M, Cloud
from edge.depth.grid import Viewpoint
from edge.geometry import turn_about_z
from edge.kernels import Array, kernel

CROP_PX = 48
# Across and away from the body's centre, height above the floor, "is body", and "cannot be seen".
CROP_SHAPE = (5, CROP_PX, CROP_PX)
# The margin shows what hides the rest of the body, and the least size keeps a scrap from looking whole.
MARGIN = 1.12
MIN_SIDE_M = 1.0
HIDES_FROM_M = 0.2


@dataclass(frozen=True, slots=True)
class Crop:
    """The picture, and its *body frame*: the floor frame moved under the body and turned to face it."""

    picture: Array
    origin_m: Array
    axes: Array

    def to_body(self, points: Array) -> Array:
        return (points - self.origin_m) @ self.axes


def crop_body(body: Cloud, depth_m: Array, view: Viewpoint) -> Crop:
    picture, x, y = _crop(body.pixels, body.points_m, depth_m, view.rays, view.height_m, view.lens.fx)
    return Crop(picture, np.array([x, y, 0.0]), turn_about_z(-math.atan2(x, y)))


@kernel
def _crop(
    pixels: Array, points: Array, depth: Array, rays: Array, camera_height_m: float, focal_px: float
) -> tuple[Array, float, float]:
    rows, columns = depth.shape
    is_body = np.zeros((rows, columns), np.bool_)
    top, bottom, left, right = rows, 0, columns, 0
    x = y = distance = 0.0
    for i in range(len(pixels)):
        v, u = divmod(pixels[i], columns)
        is_body[v, u] = True
        top, bottom, left, right = min(top, v), max(bottom, v), min(left, u), max(right, u)
        x, y, distance = x + points[i, 0], y + points[i, 1], distance + depth[v, u]
    x, y, distance = x / len(pixels), y / len(pixels), distance / len(pixels)
    bearing = np.arctan2(x, y)
    cos, sin = np.cos(bearing), np.sin(bearing)
    side_px = max(MARGIN * (max(bottom - top, right - left) + 1), MIN_SIDE_M * focal_px / distance)

    picture = np.zeros(CROP_SHAPE, np.float32)
    for row in range(CROP_PX):
        v = int(np.floor((top + bottom + 1) / 2 + side_px * ((row + 0.5) / CROP_PX - 0.5)))
        for column in range(CROP_PX):
            u = int(np.floor((left + right + 1) / 2 + side_px * ((column + 0.5) / CROP_PX - 0.5)))
            if not (0 <= v < rows and 0 <= u < columns):
                picture[4, row, column] = 1
                continue
            seen = depth[v, u]
            height = seen * rays[v, u, 2] + camera_height_m
            if is_body[v, u]:
                east, north = seen * rays[v, u, 0] - x, seen * rays[v, u, 1] - y
                picture[0, row, column] = east * cos - north * sin
                picture[1, row, column] = east * sin + north * cos
                picture[2, row, column] = height
                picture[3, row, column] = 1
            elif 0 < seen < distance - HIDES_FROM_M and height > 2 * HEIGHT_RANGE_M[0]:
                picture[4, row, column] = 1
    return picture, x, y
