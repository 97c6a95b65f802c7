"""The coarse grid that the depth stage works on, whatever the sensor's resolution."""

import numpy as np

from edge.geometry import Floor, Lens
from edge.kernels import Array, frozen, kernel
from edge.millimetres import to_millimetres

# At this focal length a pixel is 2 cm wide at 3 m: a forearm still shows, and a frame is 20,000 pixels.
GRID_FOCAL_PX = 140.0
# No supported sensor measures outside this range; values there are compression or driver rubbish.
NEAREST_M = 0.4
FARTHEST_M = 8.0
# The Kinect v1's, which most RGB-D recordings come from.
USUAL_FOCAL_PER_WIDTH = 285.6 / 320
KINECT_V2 = Lens.centred(512, 424, 365.0)


def usual_lens(width: int, height: int) -> Lens:
    """The lens to assume when none is given."""
    if (width, height) == (KINECT_V2.width, KINECT_V2.height):
        return KINECT_V2
    return Lens.centred(width, height, USUAL_FOCAL_PER_WIDTH * width)


class Grid:
    """Every n-th pixel of the sensor, in metres, with 0 for no reading."""

    def __init__(self, sensor: Lens) -> None:
        step = self._step = max(1, round(sensor.fx / GRID_FOCAL_PX))
        self.lens = Lens(
            width=-(-sensor.width // step),
            height=-(-sensor.height // step),
            fx=sensor.fx / step,
            fy=sensor.fy / step,
            cx=sensor.cx / step,
            cy=sensor.cy / step,
            distortion=sensor.distortion,
        )
        self.rays = self.lens.rays()

    def sample(self, depth_mm: Array) -> Array:
        if depth_mm.dtype != np.uint16:
            depth_mm = to_millimetres(depth_mm)
        return _to_metres(frozen(depth_mm), self._step)


class Viewpoint:
    """A grid over a known floor: the point of a pixel is `depth * rays + (0, 0, height_m)`."""

    def __init__(self, grid: Grid, floor: Floor) -> None:
        self.lens = grid.lens
        self.floor = floor
        self.pose = floor.camera_pose
        self.height_m = floor.camera_height_m
        self.rays = grid.rays @ np.array(self.pose.rotation, np.float32).T
        self.rises = self.rays[..., 2].copy()


@kernel
def _to_metres(depth_mm: Array, step: int) -> Array:
    result = np.empty((-(-depth_mm.shape[0] // step), -(-depth_mm.shape[1] // step)), np.float32)
    for v in range(result.shape[0]):
        line, out = depth_mm[v * step], result[v]
        for u in range(len(out)):
            out[u] = line[np.uint64(u * step)]
        for u in range(len(out)):
            metres = out[u] * np.float32(0.001)
            out[u] = metres if (metres >= np.float32(NEAREST_M)) & (metres <= np.float32(FARTHEST_M)) else 0
    return result
