"""Whether a camera still looks where it did."""

import math
from collections.abc import Callable

from edge.kernels import Array

LOOK_EVERY_S = 1.0
# Someone can stand before the lens, or carry a wardrobe past. Nobody does so for this long.
MOVED_AFTER_S = 20.0
BACK_AFTER_S = 1.0
# The usual view follows the room while it is much the same, so that moved furniture never adds up.
REFRESH_EVERY_S = 30.0


class Shift:
    def __init__(
        self, difference: Callable[[Array, Array], float], same_below: float, moved_above: float
    ) -> None:
        """`difference` is the share of two views that disagrees."""
        self.usual: Array | None = None
        self.moved_since_s: float | None = None
        self._difference, self._same_below, self._moved_above = difference, same_below, moved_above
        self._looked_s = self._refreshed_s = self._steady_s = -math.inf

    def is_due(self, t: float) -> bool:
        return t - self._looked_s >= LOOK_EVERY_S

    def look(self, t: float, view: Array) -> None:
        if self.usual is None or self.usual.shape != view.shape:
            self.accept(t, view)
            return
        if self._looked_s == -math.inf:  # the usual view is from before a restart
            self.accept(t, self.usual)
        # A spell without a look, in the dark say, is no evidence either way.
        self._steady_s = t - min(t - self._steady_s, self._looked_s - self._steady_s + 2 * LOOK_EVERY_S)
        self._looked_s, difference = t, self._difference(self.usual, view)
        if self.moved_since_s is not None:
            if difference > self._moved_above:
                self._steady_s = t
            elif t - self._steady_s >= BACK_AFTER_S:
                self.accept(t, view)
        elif difference <= self._moved_above:
            self._steady_s = t
            if difference < self._same_below and t - self._refreshed_s >= REFRESH_EVERY_S:
                self.accept(t, view)
        elif t - self._steady_s >= MOVED_AFTER_S:
            self.moved_since_s = self._steady_s = t

    def accept(self, t: float, view: Array) -> None:
        self.usual, self.moved_since_s = view, None
        self._looked_s = self._refreshed_s = self._steady_s = t
