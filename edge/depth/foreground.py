"""What stands in front of the background, as points on the floor plan, grouped into clusters."""

from dataclasses import dataclass, field

import numpy as np

from edge.depth.background import tolerance_m
from edge.depth.grid import Viewpoint
from edge.kernels import Array, kernel, single
from edge.patches import patches

# Rugs, and the floor's own noise, stay below the first; nobody reaches above the second.
HEIGHT_RANGE_M = (0.06, 2.4)
# Flying pixels and speckle have fewer than this many of their 8 neighbours at a like depth.
MIN_NEIGHBOURS = 4
# Points in touching cells of the plan are one cluster, so a body that a table cuts in two stays whole.
PLAN_CELL_M = 0.11
# Of a solid thing's pixels, at least this share have others on all four sides.
SOLID_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class Cloud:
    """Pixels of the grid (flat indices, rising), their points in the floor frame, and the area of each."""

    pixels: Array
    points_m: Array
    areas_m2: Array
    area_m2: float = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "area_m2", _total(self.areas_m2))

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, which: Array) -> "Cloud":
        """By a mask."""
        return Cloud(*_pick(self.pixels, self.points_m, self.areas_m2, which))


def find_foreground(depth_m: Array, background_m: Array, view: Viewpoint) -> Cloud:
    """Readings nearer than the background, or where it is unknown (0), that are above the floor."""
    pixel_area = 1 / (view.lens.fx * view.lens.fy)
    return Cloud(*_foreground(depth_m, background_m, view.rays, view.rises, view.height_m, pixel_area))


def cluster(cloud: Cloud) -> tuple[Array, int]:
    """Each point's cluster, numbered from 0, and how many there are."""
    return _cluster(cloud.points_m) if len(cloud) else (np.zeros(0, np.int64), 0)


@kernel
def solid_areas_m2(pixels: Array, areas_m2: Array, labels: Array, count: int, columns: int) -> Array:
    """Each cluster's area, or 0 for one that is all outline: the edges of furniture flicker so."""
    totals_m2, sizes, inner = np.zeros(count), np.zeros(count), np.zeros(count)
    above = below = 0
    for i, pixel in enumerate(pixels):
        while pixels[above] < pixel - columns:
            above += 1
        while below < len(pixels) - 1 and pixels[below] < pixel + columns:
            below += 1
        is_flanked = 0 < i < len(pixels) - 1 and pixels[i + 1] - pixels[i - 1] == 2
        inner[labels[i]] += is_flanked and pixels[below] - pixel == columns == pixel - pixels[above]
        sizes[labels[i]] += 1
        totals_m2[labels[i]] += areas_m2[i]
    return totals_m2 * (inner >= SOLID_SHARE * sizes)


@kernel
def _total(values: Array) -> float:
    return values.sum()


@kernel
def _pick(pixels: Array, points: Array, areas: Array, which: Array) -> tuple[Array, Array, Array]:
    rows = np.flatnonzero(which)
    picked = np.empty((len(rows), 3), np.float32)
    for index, row in enumerate(rows):
        for axis in range(3):
            picked[index, axis] = points[row, axis]
    return pixels[rows], picked, areas[rows]


@kernel
def _cluster(points: Array) -> tuple[Array, int]:
    cells, low, high = np.empty((len(points), 2), np.int64), np.full(2, 2**30), np.full(2, -(2**30))
    for i in range(len(points)):
        for axis in range(2):
            cells[i, axis] = cell = int(np.floor(points[i, axis] / PLAN_CELL_M))
            low[axis], high[axis] = min(low[axis], cell), max(high[axis], cell)
    plan = np.zeros((high[0] - low[0] + 1, high[1] - low[1] + 1), np.uint8)
    labels, of_cell = np.empty(len(points), np.int64), np.empty(plan.size, np.int64)
    for i in range(len(points)):
        labels[i] = (cells[i, 0] - low[0]) * plan.shape[1] + cells[i, 1] - low[1]
        plan.reshape(-1)[labels[i]] = 1
    (found, ends), label = patches(plan), 0
    for index in range(len(found)):
        label += index == ends[label]
        of_cell[found[index]] = label
    for i in range(len(points)):
        labels[i] = of_cell[labels[i]]
    return labels, len(ends)


@kernel
def _foreground(
    depth: Array, far: Array, rays: Array, rises: Array, camera_height_m: float, pixel_area: float
) -> tuple[Array, Array, Array]:
    rows, columns = depth.shape
    near, in_row = np.zeros((rows + 2, columns + 2), np.float32), np.zeros(rows, np.int64)
    for v in range(rows):
        seens, knowns, upward, out, count = depth[v], far[v], rises[v], near[v + 1, 1:], np.int32(0)
        for u in range(columns):
            seen, known = seens[u], knowns[u]
            height = seen * upward[u] + single(camera_height_m)
            is_near = (seen > 0) & ((known == 0) | (seen < known - tolerance_m(known)))
            is_near &= (height > single(HEIGHT_RANGE_M[0])) & (height < single(HEIGHT_RANGE_M[1]))
            out[u], count = seen * is_near, count + is_near
        in_row[v] = count
    most = in_row.sum()
    pixels, points, areas = np.empty(most, np.int64), np.empty((most, 3), np.float32), np.empty(most)
    kept = 0
    for v in range(rows):
        for u in range(columns if in_row[v] else 0):
            seen = near[v + 1, u + 1]
            if seen == 0:
                continue
            neighbours, margin = -1, tolerance_m(seen) + 0.05
            for dv in range(3):
                for du in range(3):
                    neighbours += abs(near[v + dv, u + du] - seen) < margin
            if neighbours >= MIN_NEIGHBOURS:
                pixels[kept] = v * columns + u
                for axis in range(3):
                    points[kept, axis] = seen * rays[v, u, axis]
                points[kept, 2] += camera_height_m
                areas[kept] = seen * seen * pixel_area
                kept += 1
    return pixels[:kept], points[:kept], areas[:kept]
