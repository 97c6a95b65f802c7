"""What stands in front of the background, as points on the floor plan, grouped into clusters."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.depth.background import tolerance_m
from edge.depth.grid import Viewpoint
from edge.kernels import Array, kernel

# Rugs, and the floor's own noise, stay below the first; nobody reaches above the second.
HEIGHT_RANGE_M = (0.06, 2.4)
# Flying pixels and speckle have fewer than this many of their 8 neighbours at a like depth.
MIN_NEIGHBOURS = 4
# Points in touching cells of the plan are one cluster, so a body that a table cuts in two stays whole.
PLAN_CELL_M = 0.11


@dataclass(frozen=True, slots=True)
class Cloud:
    """Pixels of the grid (flat indices), their points in the floor frame, and the area that each covers."""

    pixels: Array
    points_m: Array
    areas_m2: Array

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, which: Array) -> "Cloud":
        return Cloud(self.pixels[which], self.points_m[which], self.areas_m2[which])

    @property
    def area_m2(self) -> float:
        return float(self.areas_m2.sum())


def find_foreground(depth_m: Array, background_m: Array, view: Viewpoint) -> Cloud:
    """Readings nearer than the background, or where it is unknown (0), that are above the floor."""
    pixel_area = 1 / (view.lens.fx * view.lens.fy)
    return Cloud(*_foreground(depth_m, background_m, view.rays, view.height_m, pixel_area))


def cluster(cloud: Cloud) -> tuple[Array, int]:
    """Each point's cluster, numbered from 0, and how many there are."""
    if not len(cloud):
        return np.zeros(0, np.int32), 0
    row, column = (np.floor(cloud.points_m[:, axis] / PLAN_CELL_M).astype(np.int32) for axis in (0, 1))
    row -= row.min()
    column -= column.min()
    plan = np.zeros((row.max() + 1, column.max() + 1), np.uint8)
    plan[row, column] = 1
    count, labels = cv2.connectedComponents(plan)
    return labels[row, column] - 1, count - 1


@kernel
def _foreground(
    depth: Array, far: Array, rays: Array, camera_height_m: float, pixel_area: float
) -> tuple[Array, Array, Array]:
    rows, columns = depth.shape
    near = np.zeros((rows + 2, columns + 2), np.float32)
    most = 0
    for v in range(rows):
        for u in range(columns):
            seen, known = depth[v, u], far[v, u]
            if seen > 0 and (known == 0 or seen < known - tolerance_m(known)):
                height = seen * rays[v, u, 2] + camera_height_m
                if HEIGHT_RANGE_M[0] < height < HEIGHT_RANGE_M[1]:
                    near[v + 1, u + 1] = seen
                    most += 1
    pixels, points, areas = np.empty(most, np.int64), np.empty((most, 3), np.float32), np.empty(most)
    count = 0
    for v in range(rows):
        for u in range(columns):
            seen = near[v + 1, u + 1]
            if seen == 0:
                continue
            neighbours, margin = -1, tolerance_m(seen) + 0.05
            for dv in range(3):
                for du in range(3):
                    neighbours += abs(near[v + dv, u + du] - seen) < margin
            if neighbours >= MIN_NEIGHBOURS:
                pixels[count] = v * columns + u
                for axis in range(3):
                    points[count, axis] = seen * rays[v, u, axis]
                points[count, 2] += camera_height_m
                areas[count] = seen * seen * pixel_area
                count += 1
    return pixels[:count], points[:count], areas[:count]
