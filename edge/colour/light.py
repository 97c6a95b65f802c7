"""Light that changes in one part of the room: a cloud, a lamp, a screen.

Around each pixel, the gain is taken from whatever is known to be room. That is what was background a frame
ago and has not jumped since, and whatever still shows the background's own pattern.
"""

import numpy as np

from edge.kernels import Array, kernel, single

# In cells of two pixels by two.
PATTERN_CELLS, SPREAD_CELLS = 3, 5
# Black is given this level, since a ratio of noise to noise means nothing.
BLACK_LEVEL = single(10)
# The pattern is the same where the ratio of the two pictures varies by less than this share of it.
SAME_PATTERN_SHARE, LEAST_PATTERN = single(0.3), single(1e-5)
# A cell whose gain jumps by this share in one frame counts half: someone may have stepped there.
JUMP_SHARE = single(0.22)
# With less than this share of its surroundings to go by, a gain is drawn toward 1.
LEAST_KNOWN_SHARE = single(0.03)
MOST_GAIN = single(2)
# Of the three planes together. Logarithms are taken about it.
USUAL_LEVEL = single(200)

_ZERO, _ONE, _QUARTER = single(0), single(1), single(0.25)


class LocalLight:
    def __init__(self, shape: tuple[int, ...]) -> None:
        """Both sides are even."""
        self._gain = np.ones((3, shape[0] // 2, shape[1] // 2), np.float32)

    def relit(self, background: Array, picture: Array, foreground: Array) -> Array:
        """The background under the picture's light. Both are (3, pixels); `foreground` is the last mask."""
        return _relit(background, picture, foreground, self._gain)


@kernel
def _relit(background: Array, picture: Array, foreground: Array, gain: Array) -> Array:
    _, rows, columns = gain.shape
    now, usual = _cells(picture, rows, columns), _cells(background, rows, columns)
    gains = gain.reshape(3, -1)
    trust = _trust(now, usual, gains, foreground)
    known, wanted = _blur(trust, columns, SPREAD_CELLS), np.empty_like(trust)
    for plane in range(3):
        for i in range(len(trust)):
            wanted[i] = trust[i] * (now[plane, i] / usual[plane, i] - _ONE)
        spread = _blur(wanted, columns, SPREAD_CELLS)
        for i in range(len(trust)):
            found = _ONE + spread[i] / (known[i] + LEAST_KNOWN_SHARE)
            gains[plane, i] = min(max(found, _ONE / MOST_GAIN), MOST_GAIN)
    return _under(background, gain)


@kernel
def _cells(planes: Array, rows: int, columns: int) -> Array:
    cells = np.empty((3, rows * columns), np.float32)
    lines, cell_lines = planes.reshape(-1, 2 * columns), cells.reshape(-1, columns)
    for row in range(3 * rows):
        upper, lower, out = lines[2 * row], lines[2 * row + 1], cell_lines[row]
        for u in range(columns):
            total = upper[2 * u] + upper[2 * u + 1] + lower[2 * u] + lower[2 * u + 1]
            out[u] = max(_QUARTER * total, _ZERO) + BLACK_LEVEL
    return cells


@kernel
def _log(ratio: float) -> float:
    """Within 4% from a seventh to seven. A true logarithm has no vector instruction."""
    root = np.sqrt(np.sqrt(ratio))
    return single(2) * (root - _ONE / root)


@kernel
def _trust(now: Array, usual: Array, gains: Array, foreground: Array) -> Array:
    columns, count = foreground.shape[1] // 2, now.shape[1]
    pattern, change = np.empty(count, np.float32), np.empty(count, np.float32)
    for i in range(count):
        pattern[i] = _log((usual[0, i] + usual[1, i] + usual[2, i]) / USUAL_LEVEL)
        change[i] = _log((now[0, i] + now[1, i] + now[2, i]) / USUAL_LEVEL) - pattern[i]
    pattern, change = _variance(pattern, columns), _variance(change, columns)
    trust = np.empty(count, np.float32)
    for row in range(count // columns):
        upper, lower, out = foreground[2 * row], foreground[2 * row + 1], trust[row * columns :]
        for u in range(columns):
            out[u] = np.int32(upper[2 * u]) + upper[2 * u + 1] + lower[2 * u] + lower[2 * u + 1] >= 2
    near_foreground = _blur(trust, columns, 3)
    for i in range(count):
        jump = _ONE
        for plane in range(3):
            ratio = now[plane, i] / (usual[plane, i] * gains[plane, i])
            jump = max(jump, max(ratio, _ONE / ratio))
        was_room = (near_foreground[i] == 0) / (_ONE + (_log(jump) / JUMP_SHARE) ** 4)
        trust[i] = _ONE if change[i] < SAME_PATTERN_SHARE * pattern[i] - LEAST_PATTERN else was_room
    return trust


@kernel
def _variance(values: Array, columns: int) -> Array:
    mean, square = _blur(values, columns, PATTERN_CELLS), _blur(values * values, columns, PATTERN_CELLS)
    for i in range(len(mean)):
        square[i] -= mean[i] * mean[i]
    return square


@kernel
def _blur(values: Array, columns: int, side: int) -> Array:
    """The mean of a square of 3 or 5 about each cell of a flat plane, whose edges repeat."""
    rows, outer, share = len(values) // columns, np.float32(side == 5), np.float32(1 / side**2)
    result, line = np.empty_like(values), np.empty(columns + 4, np.float32)
    plane, means, middle = values.reshape(rows, columns), result.reshape(rows, columns), line[2:]
    for v in range(rows):
        first, second, third = plane[max(v - 2, 0)], plane[max(v - 1, 0)], plane[v]
        fourth, fifth, out = plane[min(v + 1, rows - 1)], plane[min(v + 2, rows - 1)], means[v]
        for u in range(columns):
            middle[u] = second[u] + third[u] + fourth[u] + outer * (first[u] + fifth[u])
        line[0] = line[1] = line[2]
        line[-1] = line[-2] = line[-3]
        for u in range(columns):
            out[u] = share * (line[u + 1] + line[u + 2] + line[u + 3] + outer * (line[u] + line[u + 4]))
    return result


@kernel
def _under(background: Array, gain: Array) -> Array:
    """With the gain interpolated between the cells' centres."""
    _, rows, columns = gain.shape
    result, line = np.empty_like(background), np.empty(columns + 2, np.float32)
    lines, lit, middle = background.reshape(3, 2 * rows, -1), result.reshape(3, 2 * rows, -1), line[1:]
    for plane in range(3):
        for v in range(2 * rows):
            own, other = gain[plane, v // 2], gain[plane, min(max(v // 2 + 2 * (v % 2) - 1, 0), rows - 1)]
            for u in range(columns):
                middle[u] = own[u] + _QUARTER * (other[u] - own[u])
            line[0], line[-1] = line[1], line[-2]
            usual, out = lines[plane, v], lit[plane, v]
            for u in range(columns):
                left = line[u + 1] + _QUARTER * (line[u] - line[u + 1])
                right = line[u + 1] + _QUARTER * (line[u + 2] - line[u + 1])
                out[2 * u] = (usual[2 * u] + BLACK_LEVEL) * left - BLACK_LEVEL
                out[2 * u + 1] = (usual[2 * u + 1] + BLACK_LEVEL) * right - BLACK_LEVEL
    return result
