"""The last seconds of some measurement, to be read at any time whatever the frame rate was."""

from bisect import bisect_right

import numpy as np

from edge.kernels import Array, kernel

WINDOW_S = 1.0
STEPS = 8
# A window, and the most that the colour camera may lag.
KEPT_S = WINDOW_S + 1.2
# Across a longer gap, a slow movement would look like a sudden one. It allows 4 frames a second.
MAX_GAP_S = 0.35


class Timeline:
    def __init__(self) -> None:
        self._times: list[float] = []
        self._rows, self._end = np.zeros((0, 0)), 0
        """Each is a time and its values. Those in use are the last before `_end`."""

    def add(self, t: float, value: Array) -> None:
        times = self._times
        is_gap = times and not 0 < t - times[-1] <= MAX_GAP_S
        del times[: len(times) if is_gap else bisect_right(times, t - KEPT_S)]
        if self._end == len(self._rows):
            rows = np.empty((2 * len(times) + 16, 1 + len(value)))
            if times:
                rows[: len(times)] = self._rows[-len(times) :]
            self._rows, self._end = rows, len(times)
        self._rows[self._end, 0], self._rows[self._end, 1:] = t, value
        self._end += 1
        times.append(t)

    def clear(self) -> None:
        self._times.clear()

    def covers(self, start_s: float, end_s: float) -> bool:
        return bool(self._times) and self._times[0] <= start_s and end_s <= self._times[-1] + MAX_GAP_S

    def at(self, t: float) -> Array:
        """Linear between samples. Before the first and after the last, the value is held."""
        return self._read(t, 1)[0]

    def window(self, end_s: float) -> Array:
        """The second up to `end_s`, as (STEPS, values)."""
        return self._read(end_s, STEPS)

    def _read(self, end_s: float, steps: int) -> Array:
        if not self._times:
            raise IndexError("the timeline is empty")
        return _interpolate(self._rows[self._end - len(self._times) : self._end], float(end_s), steps)


@kernel
def _interpolate(rows: Array, end_s: float, steps: int) -> Array:
    result, after = np.empty((steps, rows.shape[1] - 1)), 0
    for step in range(steps):
        t = end_s - (steps - 1 - step) * WINDOW_S / (STEPS - 1)
        while after < len(rows) and rows[after, 0] <= t:
            after += 1
        earlier, later = rows[max(after - 1, 0)], rows[min(after, len(rows) - 1)]
        share = (t - earlier[0]) / (later[0] - earlier[0]) if later[0] > earlier[0] else 0.0
        for i in range(1, len(earlier)):
            result[step, i - 1] = earlier[i] + share * (later[i] - earlier[i])
    return result
