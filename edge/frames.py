"""What the cameras hand over. `t` is the time of arrival, in seconds on one monotonic clock."""

from dataclasses import dataclass

from edge.cameras import Use
from edge.geometry import Lens
from edge.kernels import Array


@dataclass(frozen=True, slots=True)
class DepthFrame:
    """Distance along the optical axis in millimetres, of any number type.

    Zero, negative and non-finite values mean that nothing came back.
    """

    t: float
    depth_mm: Array
    lens: Lens | None = None
    """If the camera tells it."""


@dataclass(frozen=True, slots=True)
class ColourFrame:
    t: float
    bgr: Array


Frame = DepthFrame | ColourFrame


def camera_of(frame: Frame) -> Use:
    return Use.DEPTH if isinstance(frame, DepthFrame) else Use.COLOUR
