"""The last seconds of some measurement, to be read at any time whatever the frame rate was."""

from bisect import bisect_right

import numpy as np

from edge.kernels import Array

WINDOW_S = 1.0
STEPS = 8
# A window, and the most that the colour camera may lag.
KEPT_S = WINDOW_S + 1.2
# Across a longer gap, a slow movement would look like a sudden one. It allows 4 frames a second.
MAX_GAP_S = 0.35

_STEP_OFFSETS_S = np.linspace(-WINDOW_S, 0, STEPS)


class Timeline:
    def __init__(self) -> None:
        self._times: list[float] = []
        self._values: list[Array] = []

    def add(self, t: float, value: Array) -> None:
        stale = bisect_right(self._times, t - KEPT_S)
        if self._times and not 0 < t - self._times[-1] <= MAX_GAP_S:
            stale = len(self._times)
        del self._times[:stale], self._values[:stale]
        self._times.append(t)
        self._values.append(value)

    def clear(self) -> None:
        del self._times[:], self._values[:]

    def covers(self, start_s: float, end_s: float) -> bool:
        return bool(self._times) and self._times[0] <= start_s and end_s <= self._times[-1] + MAX_GAP_S

    def at(self, t: float) -> Array:
        """Linear between samples. Before the first and after the last, the value is held."""
        after = bisect_right(self._times, t)
        if after in (0, len(self._times)):
            return self._values[max(0, after - 1)]
        share = (t - self._times[after - 1]) / (self._times[after] - self._times[after - 1])
        return self._values[after - 1] + share * (self._values[after] - self._values[after - 1])

    def window(self, end_s: float) -> Array:
        """The second up to `end_s`, as (STEPS, values)."""
        return np.array([self.at(t) for t in (end_s + _STEP_OFFSETS_S).tolist()])
