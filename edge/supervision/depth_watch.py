"""What can be wrong with depth pictures that keep coming."""

import numpy as np

from edge.depth.background import tolerance_m
from edge.depth.stage import DepthStage
from edge.frames import DepthFrame
from edge.kernels import Array
from edge.supervision.shift import Shift
from edge.troubles import Trouble

# Noise and people make a fifth of a real picture differ.
SAME_BELOW, MOVED_ABOVE = 0.28, 0.38


def depth_difference(usual_m: Array, now_m: Array) -> float:
    """Of the pixels that had a reading. Surfaces drop in and out, so one that has lost it counts half."""
    known = usual_m > 0
    lost = known & (now_m == 0)
    differs = known & (now_m > 0) & (np.abs(now_m - usual_m) > tolerance_m(usual_m))
    return float((differs.sum() + lost.sum() / 2) / max(known.sum(), 1))


def _are_same(one: Array, other: Array) -> bool:
    """One row nearly always settles it."""
    return all(
        one[rows].tobytes() == other[rows].tobytes()
        for rows in (slice(len(one) // 2, len(one) // 2 + 1), slice(None))
    )


class DepthWatch:
    def __init__(self) -> None:
        self.shift = Shift(depth_difference, SAME_BELOW, MOVED_ABOVE)
        self._last_mm: Array | None = None

    def see(self, frame: DepthFrame, stage: DepthStage) -> set[Trouble]:
        last_mm, self._last_mm = self._last_mm, frame.depth_mm
        if not stage.sees_anything:
            return {Trouble.DEPTH_COVERED}
        # A working sensor's noise never repeats.
        if last_mm is not None and _are_same(last_mm, frame.depth_mm):
            return {Trouble.DEPTH_FROZEN}
        if self.shift.is_due(frame.t) and (stage.view or self.shift.usual is not None):
            self.shift.look(frame.t, stage.depth_m)
        has_moved = self.shift.moved_since_s is not None
        faults = {Trouble.DEPTH_MOVED: has_moved, Trouble.NO_FLOOR: not stage.view}
        return {trouble for trouble, is_faulty in faults.items() if is_faulty}
