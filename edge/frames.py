"""What the cameras hand over. `t` is the time of arrival, in seconds on one monotonic clock."""

from dataclasses import dataclass

from edge.kernels import Array


@dataclass(frozen=True, slots=True)
class DepthFrame:
    """Distance along the optical axis in millimetres, of any number type.

    Zero, negative and non-finite values mean that nothing came back.
    """

    t: float
    depth_mm: Array


@dataclass(frozen=True, slots=True)
class ColourFrame:
    t: float
    bgr: Array


Frame = DepthFrame | ColourFrame
