"""Light that changes in one part of the room: a cloud, a lamp, a screen.

Around each pixel, the gain is taken from whatever is known to be room. That is what was background a frame
ago and has not jumped since, and whatever still shows the background's own pattern.
"""

import cv2
import numpy as np

from edge.kernels import Array

# In cells of two pixels by two.
PATTERN_CELLS, SPREAD_CELLS = 3, 5
# Black is given this level, since a ratio of noise to noise means nothing.
BLACK_LEVEL = 10
# The pattern is the same where the ratio of the two pictures varies by less than this share of it.
SAME_PATTERN_SHARE = 0.3
# A cell whose gain jumps by this share in one frame counts half: someone may have stepped there.
JUMP_SHARE = 0.22
# With less than this share of its surroundings to go by, a gain is drawn toward 1.
LEAST_KNOWN_SHARE = 0.03
MOST_GAIN = 2.0
_MARGIN = np.ones((3, 3), np.uint8)


class LocalLight:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape, self._cells = shape, (shape[1] // 2, shape[0] // 2)
        self._gain = np.ones((3, *self._cells[::-1]), np.float32)

    def relit(self, background: Array, picture: Array, foreground: Array) -> Array:
        """The background under the picture's light. Both are (3, pixels); `foreground` is the last mask."""
        now, usual = (np.maximum(self._coarse(each), 0) + BLACK_LEVEL for each in (picture, background))
        ratio, (grey_now, grey_usual) = now / usual, (np.log(each.sum(0)) for each in (now, usual))
        is_same_pattern = _variance(grey_now - grey_usual) < SAME_PATTERN_SHARE * _variance(grey_usual) - 1e-5
        was_room = cv2.dilate(cv2.resize(foreground, self._cells), _MARGIN) == 0
        jump = np.square(np.log(ratio / self._gain) / JUMP_SHARE).max(0)
        trust = np.maximum(was_room / (1 + jump * jump), is_same_pattern)
        spread = (SPREAD_CELLS, SPREAD_CELLS)
        known = cv2.blur(trust, spread) + LEAST_KNOWN_SHARE
        gains = [1 + cv2.blur(trust * (plane - 1), spread) / known for plane in ratio]
        self._gain = np.clip(gains, 1 / MOST_GAIN, MOST_GAIN)
        fine = np.reshape([cv2.resize(plane, self._shape[::-1]) for plane in self._gain], (3, -1))
        return (background + BLACK_LEVEL) * fine - BLACK_LEVEL

    def _coarse(self, planes: Array) -> Array:
        return np.array([cv2.resize(plane.reshape(self._shape), self._cells) for plane in planes])


def _variance(values: Array) -> Array:
    around = (PATTERN_CELLS, PATTERN_CELLS)
    return cv2.blur(values * values, around) - np.square(cv2.blur(values, around))
