"""Casting a camera's rays at boxes and capsules."""

from dataclasses import dataclass

import numpy as np

from edge.geometry import Lens, Pose
from edge.kernels import Array, kernel
from simulator.body import unit

TILE_PX = 8
NOTHING = -1


@dataclass(frozen=True)
class Hits:
    """For each pixel: depth along the optical axis, the surface's normal, and which solid it belongs to."""

    depth_m: Array
    normals: Array
    solids: Array

    def copy(self) -> "Hits":
        return Hits(self.depth_m.copy(), self.normals.copy(), self.solids.copy())


class RayCaster:
    """Works from a table of rays, so that a distorted lens costs nothing extra."""

    def __init__(self, lens: Lens, pose: Pose) -> None:
        self.origin_m = np.array(pose.position_m)
        self.rays = lens.rays() @ np.array(pose.rotation, np.float32).T
        self._cones = _tile_cones(unit(self.rays))

    def nothing(self) -> Hits:
        shape = self.rays.shape
        return Hits(
            np.full(shape[:2], np.inf, np.float32),
            np.zeros(shape, np.float32),
            np.full(shape[:2], NOTHING, np.int32),
        )

    def add_boxes(self, hits: Hits, boxes: Array, first_solid: int) -> None:
        """Rows of centre, half sizes and turn about z."""
        _cast_boxes(self.origin_m, self.rays, self._cones, boxes, first_solid, *_arrays(hits))

    def add_capsules(self, hits: Hits, capsules: Array, first_solid: int) -> None:
        """Rows of start, end and radius."""
        _cast_capsules(self.origin_m, self.rays, self._cones, capsules, first_solid, *_arrays(hits))


def _arrays(hits: Hits) -> tuple[Array, Array, Array]:
    return hits.depth_m, hits.normals, hits.solids


def _tile_cones(directions: Array) -> Array:
    """For each tile: its first row and column, and the axis and half angle of a cone around its rays."""
    rows, columns = (np.arange(0, size, TILE_PX) for size in directions.shape[:2])
    padded = np.pad(directions, ((0, TILE_PX), (0, TILE_PX), (0, 0)), "edge").astype(np.float64)
    ends = (0, TILE_PX - 1)
    corners = np.array([padded[np.ix_(rows + down, columns + across)] for down in ends for across in ends])
    axes = unit(corners.sum(0))
    angles = np.arccos(np.clip((corners * axes).sum(-1).min(0), -1, 1)) + 0.003
    return np.dstack([*np.meshgrid(rows, columns, indexing="ij"), axes, angles]).reshape(-1, 6)


@kernel
def _tiles_touching(cones: Array, centre: Array, radius: float) -> Array:
    """The first row and column of the tiles that may see a ball, given from the camera."""
    distance = np.sqrt((centre * centre).sum())
    found, count = np.empty((len(cones), 2), np.int64), 0
    for cone in cones:
        along = cone[2] * centre[0] + cone[3] * centre[1] + cone[4] * centre[2]
        reach = radius + 1.1 * cone[5] * distance
        if distance <= reach or (along > 0 and distance * distance - along * along <= reach * reach):
            found[count, 0], found[count, 1] = cone[0], cone[1]
            count += 1
    return found[:count]


@kernel
def _cast_boxes(
    origin: Array,
    rays: Array,
    cones: Array,
    boxes: Array,
    first: int,
    depth: Array,
    normals: Array,
    ids: Array,
) -> None:
    for index, box in enumerate(boxes):
        centre, cos, sin = box[:3] - origin, np.cos(box[6]), np.sin(box[6])
        local = (centre[0] * cos + centre[1] * sin, centre[1] * cos - centre[0] * sin, centre[2])
        for top, left in _tiles_touching(cones, centre, np.sqrt((box[3:6] ** 2).sum())):
            for v in range(top, min(top + TILE_PX, depth.shape[0])):
                for u in range(left, min(left + TILE_PX, depth.shape[1])):
                    x, y, z = rays[v, u, 0], rays[v, u, 1], np.float64(rays[v, u, 2])
                    ray = (x * cos + y * sin, y * cos - x * sin, z)
                    enter, leave, face = 0.0, np.inf, -1
                    for axis in range(3):
                        inverse = 1 / (ray[axis] if ray[axis] != 0 else 1e-12)
                        middle, half = local[axis] * inverse, box[3 + axis] * abs(inverse)
                        if middle - half > enter:
                            enter, face = middle - half, axis
                        leave = min(leave, middle + half)
                    if face >= 0 and enter <= leave and enter < depth[v, u]:
                        depth[v, u], ids[v, u] = enter, first + index
                        sign = -np.sign(ray[face])
                        normals[v, u, 0] = sign * (cos, -sin, 0.0)[face]
                        normals[v, u, 1] = sign * (sin, cos, 0.0)[face]
                        normals[v, u, 2] = sign * (face == 2)


@kernel
def _cast_capsules(
    origin: Array,
    rays: Array,
    cones: Array,
    rods: Array,
    first: int,
    depth: Array,
    normals: Array,
    ids: Array,
) -> None:
    for index, rod in enumerate(rods):
        start, radius = rod[:3] - origin, rod[6]
        length = max(np.sqrt(((rod[3:6] - rod[:3]) ** 2).sum()), 1e-9)
        axis = (rod[3:6] - rod[:3]) / length
        sx, sy, sz, ax, ay, az = start[0], start[1], start[2], axis[0], axis[1], axis[2]
        start_along, start_square = sx * ax + sy * ay + sz * az, sx * sx + sy * sy + sz * sz
        for top, left in _tiles_touching(cones, start + axis * length / 2, length / 2 + radius):
            for v in range(top, min(top + TILE_PX, depth.shape[0])):
                for u in range(left, min(left + TILE_PX, depth.shape[1])):
                    x, y, z = np.float64(rays[v, u, 0]), np.float64(rays[v, u, 1]), np.float64(rays[v, u, 2])
                    square, along, toward = (
                        x * x + y * y + z * z,
                        x * ax + y * ay + z * az,
                        x * sx + y * sy + z * sz,
                    )
                    # First the endless cylinder; where that is met beyond an end, the ball at that end.
                    a, b = max(square - along * along, 1e-12), toward - along * start_along
                    root = b * b - a * (start_square - start_along * start_along - radius * radius)
                    if root < 0:
                        continue
                    t = (b - np.sqrt(root)) / a
                    s = t * along - start_along
                    if not 0 <= s <= length:
                        s = 0.0 if s < 0 else length
                        b = toward + s * along
                        root = b * b - square * (start_square + 2 * s * start_along + s * s - radius * radius)
                        if root < 0:
                            continue
                        t = (b - np.sqrt(root)) / square
                    if 0 < t < depth[v, u]:
                        depth[v, u], ids[v, u] = t, first + index
                        normals[v, u, 0] = (t * x - sx - s * ax) / radius
                        normals[v, u, 1] = (t * y - sy - s * ay) / radius
                        normals[v, u, 2] = (t * z - sz - s * az) / radius
