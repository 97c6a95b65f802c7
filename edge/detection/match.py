"""How well a skeleton, drawn as cylinders in the overhead view, covers the foreground there."""

import numpy as np

from edge.geometry import Lens, Pose, Vector
from edge.kernels import Array, kernel
from edge.skeleton import BONES

# One for each bone: three of the trunk, then four of each arm and of each leg.
RADII_M = np.array([0.15, 0.16, 0.10] + [0.09, 0.06, 0.05, 0.045] * 2 + [0.12, 0.095, 0.07, 0.055] * 2)
NEAREST_M = 0.2
Pair = tuple[float, float]


def cylinders(joints_m: Array, lens: Lens, pose: Pose) -> Array:
    """Rows of (u, v) of both ends and the radius, in the pixels of a lens with no distortion."""
    return _cylinders(joints_m, pose.rotation, pose.position_m, (lens.fx, lens.fy), (lens.cx, lens.cy))


@kernel
def _cylinders(
    joints_m: Array, axes: tuple[Vector, ...], camera_m: Vector, focal: Pair, centre: Pair
) -> Array:
    points, rods = np.zeros((len(joints_m), 3)), np.zeros((len(BONES), 5))
    for joint in range(len(joints_m)):
        for row in range(3):
            for axis in range(3):
                points[joint, axis] += (joints_m[joint, row] - camera_m[row]) * axes[row][axis]
        points[joint, 2] = max(points[joint, 2], NEAREST_M)
    for bone in range(len(BONES)):
        for end in range(2):
            point = points[BONES[bone, end]]
            for axis in range(2):
                rods[bone, 2 * end + axis] = point[axis] / point[2] * focal[axis] + centre[axis]
        rods[bone, 4] = 2 * focal[0] * RADII_M[bone] / (points[BONES[bone, 0], 2] + points[BONES[bone, 1], 2])
    return rods


@kernel
def rasterise(rods: Array, rows: int, columns: int) -> Array:
    mask = np.zeros((rows, columns), np.uint8)
    for u0, v0, u1, v1, radius in rods:
        du, dv = u1 - u0, v1 - v0
        inverse = 1 / max(du * du + dv * dv, 1e-9)
        top, bottom = max(0.0, min(v0, v1) - radius), min(rows - 1.0, max(v0, v1) + radius)
        left, right = max(0.0, min(u0, u1) - radius), min(columns - 1.0, max(u0, u1) + radius)
        if not (top <= bottom and left <= right):
            continue
        for v in range(int(top), int(bottom) + 1):
            for u in range(int(left), int(right) + 1):
                along = min(max(((u - u0) * du + (v - v0) * dv) * inverse, 0.0), 1.0)
                mask[v, u] |= (u - u0 - along * du) ** 2 + (v - v0 - along * dv) ** 2 <= radius * radius
    return mask


@kernel
def intersection_over_union(one: Array, other: Array) -> float:
    """Of two masks of 0 and 1."""
    first, second = one.reshape(-1), other.reshape(-1)
    both = either = 0
    for i in range(len(first)):
        both += first[i] & second[i]
        either += first[i] | second[i]
    return both / max(either, 1)
