"""The small, undistorted picture that the colour stage works on."""

import cv2
import numpy as np

from edge.geometry import Lens
from edge.kernels import Array, frozen, kernel

# Under a ceiling a pixel is then 3 cm of floor: a shin is four pixels wide.
CANVAS_PIXELS = 160 * 120
# An overhead camera has to take in a room.
USUAL_FOCAL_PER_SIDE = 0.5
# Straightening more than 130 degrees of a fisheye would leave too few pixels for someone below it.
LEAST_FOCAL_PER_WIDTH = 0.233
# A square of 16 pixels a side adds up to 16 bits.
MOST_AVERAGED = 16


def usual_lens(width: int, height: int) -> Lens:
    """The lens to assume when none is given."""
    return Lens.centred(width, height, USUAL_FOCAL_PER_SIDE * max(width, height))


def shrunk(lens: Lens) -> Lens:
    """To even sides."""
    half = np.sqrt(CANVAS_PIXELS / (lens.width * lens.height)) / 2
    return lens.resized(2 * max(4, round(lens.width * half)), 2 * max(4, round(lens.height * half)))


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
        picture, (rows, columns, _) = bgr, bgr.shape
        most = min(columns // self._size[0], rows // self._size[1], MOST_AVERAGED)
        # Averaging takes the sensor's noise down. Squares that do not fit the frame would shift it.
        if side := next((n for n in range(most, 1, -1) if max(rows % n, columns % n) <= 1), None):
            picture = averaged(frozen(bgr), side)
        if picture is bgr or picture.shape[1::-1] != self._size:
            picture = cv2.resize(picture, self._size, interpolation=cv2.INTER_LINEAR)
        if self._maps:
            return cv2.remap(picture, *self._maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return picture


@kernel
def averaged(bgr: Array, side: int) -> Array:
    """The mean of each square of pixels. OpenCV's own takes several times as long."""
    rows, columns = bgr.shape[0] // side, bgr.shape[1] // side
    result, lines = np.empty((rows, columns, 3), np.uint8), bgr.reshape(bgr.shape[0], -1)
    down, across = np.empty(lines.shape[1], np.uint16), np.empty(3 * (side * (columns - 1) + 1), np.uint16)
    means, scale = np.empty(len(across), np.uint8), np.float32(1 / side**2)
    for v in range(rows):
        for row in range(0, side, 2):
            _add_two(down, lines[v * side + row], lines[v * side + min(row + 1, side - 1)], row, side)
        # Every square is summed, and not just each one that is kept, as that is what vectorises.
        for shift in range(0, side, 2):
            _add_two(across, down[3 * shift :], down[3 * min(shift + 1, side - 1) :], shift, side)
        for i in range(len(across)):
            means[i] = np.int32(across[i] * scale + np.float32(0.5))
        for u in range(columns):
            first = np.uint64(3 * side * u)
            for plane in range(3):
                result[v, u, plane] = means[first + np.uint64(plane)]
    return result


@kernel
def _add_two(total: Array, one: Array, next_one: Array, number: int, count: int) -> None:
    """The first two start the total afresh, and the last of an odd count has no next."""
    kept, next_kept = np.uint16(0xFFFF * (number > 0)), np.uint16(0xFFFF * (number + 1 < count))
    for i in range(len(total)):
        total[i] = (total[i] & kept) + one[i] + (next_one[i] & next_kept)
