"""Leaves, curtains and screens, which are known by going in and out of the foreground all the time."""

import cv2
import numpy as np

from edge.kernels import Array

MEMORY_S = 4.0
# Someone who walks to and fro flips a pixel less often than this.
STEADY_HZ = 1.2
# For each flip a second beyond that, a pixel must be this many times further out to count.
WEIGHT_PER_HZ = 3.0
AROUND_PX = 7


class Flicker:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self._rate_hz, self._was_odd = np.zeros(shape, np.float32), np.zeros(shape, np.bool_)

    def see(self, is_odd: Array, elapsed_s: float) -> None:
        self._rate_hz *= 1 - elapsed_s / MEMORY_S
        self._rate_hz += (is_odd != self._was_odd) * np.float32(1 / MEMORY_S)
        self._was_odd = is_odd

    def heed(self, down: Array) -> Array:
        """A factor on each pixel's log-likelihood. Someone who is `down` may well struggle."""
        excess_hz = np.maximum(cv2.blur(self._rate_hz, (AROUND_PX, AROUND_PX)) - STEADY_HZ, 0) * (down == 0)
        return 1 / np.square(1 + WEIGHT_PER_HZ * excess_hz)
