"""Leaves, curtains and screens, which are known by going in and out of the foreground all the time."""

import cv2
import numpy as np

from edge.kernels import Array, kernel, single

# A pixel is odd when it is this unlikely: 3.5 standard deviations out.
ODD_BELOW = -6.0
MEMORY_S = 4.0
# Someone who walks to and fro flips a pixel less often than this.
STEADY_HZ = 1.2
# For each flip a second beyond that, a pixel must be this many times further out to count.
WEIGHT_PER_HZ = 3.0
AROUND_PX = 7


class Flicker:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self._rate_hz, self._was_odd = np.zeros(shape, np.float32), np.zeros(shape, np.bool_)

    def see(self, fit: Array, elapsed_s: float) -> None:
        """With each pixel's log-likelihood."""
        _count_flips(self._rate_hz, self._was_odd, fit, elapsed_s)

    def heed(self, down: Array) -> Array:
        """A factor on each pixel's log-likelihood. Someone who is `down` may well struggle."""
        excess_hz = np.maximum(cv2.blur(self._rate_hz, (AROUND_PX, AROUND_PX)) - STEADY_HZ, 0) * (down == 0)
        return 1 / np.square(1 + WEIGHT_PER_HZ * excess_hz)


@kernel
def _count_flips(rate_hz: Array, was_odd: Array, fit: Array, elapsed_s: float) -> None:
    rates_hz, were_odd, fits = rate_hz.reshape(-1), was_odd.reshape(-1), fit.reshape(-1)
    for i in range(len(fits)):
        is_odd = fits[i] < single(ODD_BELOW)
        rates_hz[i] = rates_hz[i] * single(1 - elapsed_s / MEMORY_S) + (is_odd != were_odd[i]) * single(
            1 / MEMORY_S
        )
        were_odd[i] = is_odd
