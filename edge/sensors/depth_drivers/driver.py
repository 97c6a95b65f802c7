"""What a driver is, and what it hands over."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Reading:
    stamp: float
    """By the camera's own clock, in its own unit."""
    depth_mm: NDArray[np.uint16]
    """Not mirrored; 0 where nothing came back."""
    pinhole: tuple[float, float, float, float]
    """fx, fy, cx, cy."""
    distortion: tuple[float, float, float, float, float] = (0, 0, 0, 0, 0)


@dataclass(frozen=True)
class Driver:
    name: str
    library: str
    how_to_get: str
    usb_ids: str
    """A pattern for vendor:product."""
    open: Callable[[ModuleType, Path | None], Iterator[Reading] | None]
    """Given the library and any file to play back. None if it finds no camera."""
