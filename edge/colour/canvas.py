"""The small, undistorted picture that the colour stage works on."""

import cv2
import numpy as np

from edge.geometry import Lens
from edge.kernels import Array

# Under a ceiling a pixel is then 3 cm of floor: a shin is four pixels wide.
CANVAS_PIXELS = 160 * 120
# An overhead camera has to take in a room.
USUAL_FOCAL_PER_SIDE = 0.5
# Straightening more than 130 degrees of a fisheye would leave too few pixels for someone below it.
LEAST_FOCAL_PER_WIDTH = 0.233


def usual_lens(width: int, height: int) -> Lens:
    """The lens to assume when none is given."""
    return Lens.centred(width, height, USUAL_FOCAL_PER_SIDE * max(width, height))


def shrunk(lens: Lens) -> Lens:
    scale = np.sqrt(CANVAS_PIXELS / (lens.width * lens.height))
    return lens.resized(max(8, round(lens.width * scale)), max(8, round(lens.height * scale)))


def _straightened(lens: Lens) -> Lens:
    """Zoomed out until the middle of every edge is kept: people fall at the edge of the view too."""
    edges = np.array([(0, lens.cy), (lens.width - 1, lens.cy), (lens.cx, 0), (lens.cx, lens.height - 1)])
    bent = np.abs((edges - (lens.cx, lens.cy)) / (lens.fx, lens.fy)).max(1)
    zoom = float(np.nanmin(np.append(bent / np.abs(lens.unproject(edges)[:, :2]).max(1), 1.0)))
    zoom = max(zoom, LEAST_FOCAL_PER_WIDTH * lens.width / lens.fx)
    return Lens(
        width=lens.width, height=lens.height, fx=lens.fx * zoom, fy=lens.fy * zoom, cx=lens.cx, cy=lens.cy
    )


class Canvas:
    def __init__(self, camera: Lens) -> None:
        small = shrunk(camera)
        self._size = (small.width, small.height)
        self._maps: tuple[Array, Array] | None = None
        self.lens = small
        self.covered = np.ones((small.height, small.width), np.bool_)
        if not small.is_pinhole:
            self.lens = _straightened(small)
            across, down = np.moveaxis(small.project(self.lens.rays()), 2, 0).astype(np.float32, order="C")
            self._maps = cv2.convertMaps(across, down, cv2.CV_16SC2)
            self.covered = (across > -1) & (across < small.width) & (down > -1) & (down < small.height)
        inner = cv2.erode(self.covered.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=0)
        self.rim = (self.covered & (inner == 0)).view(np.uint8)

    def paint(self, bgr: Array) -> Array:
        # Halving is the quick case of area averaging, and averaging takes the sensor's noise down.
        while bgr.shape[1] >= 2 * self._size[0] and bgr.shape[0] >= 2 * self._size[1]:
            bgr = cv2.resize(bgr, (bgr.shape[1] // 2, bgr.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
        picture = cv2.resize(bgr, self._size, interpolation=cv2.INTER_LINEAR)
        if self._maps:
            return cv2.remap(picture, *self._maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return picture
