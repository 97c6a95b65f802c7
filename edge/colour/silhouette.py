"""Silhouettes and their ellipses. Lengths are in focal lengths, so that they mean the same with any lens."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from edge.colour.canvas import Canvas
from edge.geometry import Lens
from edge.kernels import Array, kernel
from edge.patches import patches

# A head and shoulders from straight above, under a high ceiling.
MIN_AREA = 0.008
MAX_SILHOUETTES = 8
# Pieces this close are one body, parted by clothes that match the floor.
_JOIN = cv2.getStructuringElement(cv2.MORPH_RECT, (5, 5))


@dataclass(frozen=True, slots=True)
class Ellipse:
    """The one with the silhouette's second moments, about the optical axis. Axes are full lengths."""

    x: float
    y: float
    major: float
    minor: float
    angle_rad: float

    @property
    def ratio(self) -> float:
        return self.major / self.minor

    @property
    def distance(self) -> float:
        """From the centre of the picture."""
        return math.hypot(self.x, self.y)

    def in_pixels(self, lens: Lens) -> tuple[tuple[float, float], tuple[float, float], float]:
        """As OpenCV draws it."""
        centre = (self.x * lens.fx + lens.cx, self.y * lens.fy + lens.cy)
        return centre, (self.major * lens.fx, self.minor * lens.fx), math.degrees(self.angle_rad)

    @property
    def ends(self) -> Array:
        half = np.array([math.cos(self.angle_rad), math.sin(self.angle_rad)]) * self.major / 2
        return np.add([-half, half], (self.x, self.y))


@dataclass(frozen=True, slots=True)
class Silhouette:
    mask: Array
    area: float
    cut: float
    """How much of its outline is the edge of the picture, in roots of its area."""
    ellipse: Ellipse


def find_silhouettes(foreground: Array, canvas: Canvas) -> list[Silhouette]:
    """The largest first."""
    lens, rim = canvas.lens, canvas.rim
    least_px = MIN_AREA * lens.fx * lens.fy
    if cv2.countNonZero(foreground) < least_px:
        return []
    found = []
    for mask, moments in _pieces(cv2.dilate(foreground, _JOIN), foreground, rim, least_px):
        pixels, on_rim, *_ = sums = moments.tolist()
        found.append(
            Silhouette(mask, pixels / (lens.fx * lens.fy), on_rim / math.sqrt(pixels), _ellipse(sums, lens))
        )
    return sorted(found, key=lambda each: -each.area)[:MAX_SILHOUETTES]


@kernel
def _pieces(joined: Array, foreground: Array, rim: Array, least_px: float) -> list[tuple[Array, Array]]:
    """The foreground in each patch of `joined`, with its count, its count on the rim, and its moments."""
    columns, (pixels, ends) = foreground.shape[1], patches(joined)
    pieces, start = [], 0
    for end in ends:
        if end - start >= least_px:
            mask, sums = np.zeros_like(foreground), np.zeros(7)
            for pixel in pixels[start:end]:
                v, u = divmod(pixel, columns)
                if foreground[v, u]:
                    mask[v, u] = 1
                    for index, term in enumerate((1, np.int64(rim[v, u]), u, v, u * u, u * v, v * v)):
                        sums[index] += term
            if sums[0] >= least_px:
                pieces.append((mask, sums))
        start = end
    return pieces


def silhouette_of(ellipse: Ellipse, canvas: Canvas) -> Silhouette:
    mask = np.zeros_like(canvas.rim)
    cv2.ellipse(mask, ellipse.in_pixels(canvas.lens), 1, cv2.FILLED)
    return Silhouette(mask, math.pi / 4 * ellipse.major * ellipse.minor, 0.0, ellipse)


def _ellipse(sums: list[float], lens: Lens) -> Ellipse:
    u, v, uu, uv, vv = (each / sums[0] for each in sums[2:])
    # A twelfth is the variance of one pixel's own square, and keeps a line from having no width.
    across, down = (uu - u * u + 1 / 12) / lens.fx**2, (vv - v * v + 1 / 12) / lens.fy**2
    both = (uv - u * v) / (lens.fx * lens.fy)
    middle, spread = (across + down) / 2, math.hypot((across - down) / 2, both)
    return Ellipse(
        x=(u - lens.cx) / lens.fx,
        y=(v - lens.cy) / lens.fy,
        major=4 * math.sqrt(middle + spread),
        minor=4 * math.sqrt(middle - spread),
        angle_rad=math.atan2(2 * both, across - down) / 2,
    )
