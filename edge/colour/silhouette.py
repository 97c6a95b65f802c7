"""Silhouettes and their ellipses. Lengths are in focal lengths, so that they mean the same with any lens."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from edge.colour.canvas import Canvas
from edge.geometry import Lens
from edge.kernels import Array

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
    outlines, _ = cv2.findContours(cv2.dilate(foreground, _JOIN), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    least_px = MIN_AREA * lens.fx * lens.fy
    found = []
    for outline in sorted(outlines, key=cv2.contourArea, reverse=True)[:MAX_SILHOUETTES]:
        if cv2.contourArea(outline) < least_px:
            break
        mask = cv2.fillPoly(np.zeros_like(foreground), [outline], 1) & foreground
        left, top, width, height = cv2.boundingRect(outline)
        moments = cv2.moments(mask[top : top + height, left : left + width], binaryImage=True)
        if (pixels := moments["m00"]) >= least_px:
            cut = cv2.countNonZero(mask & rim) / math.sqrt(pixels)
            found.append(
                Silhouette(mask, pixels / (lens.fx * lens.fy), cut, _ellipse(moments, left, top, lens))
            )
    return found


def silhouette_of(ellipse: Ellipse, canvas: Canvas) -> Silhouette:
    mask = np.zeros_like(canvas.rim)
    cv2.ellipse(mask, ellipse.in_pixels(canvas.lens), 1, cv2.FILLED)
    return Silhouette(mask, math.pi / 4 * ellipse.major * ellipse.minor, 0.0, ellipse)


def _ellipse(moments: dict[str, float], left: int, top: int, lens: Lens) -> Ellipse:
    count = moments["m00"]
    # A twelfth is the variance of one pixel's own square, and keeps a line from having no width.
    across = (moments["mu20"] / count + 1 / 12) / lens.fx**2
    down = (moments["mu02"] / count + 1 / 12) / lens.fy**2
    both = moments["mu11"] / count / (lens.fx * lens.fy)
    middle, spread = (across + down) / 2, math.hypot((across - down) / 2, both)
    return Ellipse(
        x=(left + moments["m10"] / count - lens.cx) / lens.fx,
        y=(top + moments["m01"] / count - lens.cy) / lens.fy,
        major=4 * math.sqrt(middle + spread),
        minor=4 * math.sqrt(middle - spread),
        angle_rad=math.atan2(2 * both, across - down) / 2,
    )
