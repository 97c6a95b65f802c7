"""The depth background: the farthest surface that each pixel has steadily seen.

Nothing can be seen through a wall, so whatever is revealed behind the background replaces it at once.
That is what lets the model start with a person in view.
"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from edge.kernels import Array, kernel, single

# A farther reading must last this long, and two frames: single ones are flying pixels.
REVEAL_S = 0.09
# Whatever stands in front this long, and is nobody, is furniture that has been moved.
ABSORB_S = 20.0
# Dark and distant surfaces return a reading only now and then, so with nothing behind, less is needed.
ABSORB_INTO_VOID_S = 0.5
# A pixel that has been silent this long looks at nothing within range.
VOID_S = 5.0
SMOOTHING_S = 2.0
# When the room shows through this share of a doubted shape, the person has left; the rest is their seat.
MOVED_AWAY_SHARE, REVEALED_M = 0.33, 0.15
# A doubted shape in which no person is tracked by now is furniture after all.
BENEFIT_OF_DOUBT_S = 6.0

Depth = TypeVar("Depth", float, Array)


@kernel
def tolerance_m(depth_m: Depth) -> Depth:
    """How far a reading may stray by noise alone. Structured light's noise grows with range squared."""
    return single(0.05) + single(0.006) * depth_m * depth_m


@dataclass(frozen=True)
class _Doubt:
    pixels: Array
    depth_m: Array
    since_s: float

    def revealed(self, background_m: Array) -> Array:
        return background_m.flat[self.pixels] > self.depth_m + REVEALED_M


class DepthBackground:
    def __init__(self, depth_m: Array) -> None:
        self.depth_m = depth_m.copy()
        self.age_s = 0.0
        self._doubts: list[_Doubt] = []
        self._timers_s = np.zeros((3, *depth_m.shape), np.float32)

    def doubt(self, pixels: Array) -> None:
        """These pixels (flat indices) look like a person who was there at the start, seat and all."""
        self._doubts.append(_Doubt(pixels, self.depth_m.flat[pixels], self.age_s))

    def absorb(self, pixels: Array, depth_m: Array) -> None:
        """What this frame shows at these pixels is part of the room."""
        self.depth_m.flat[pixels] = depth_m.flat[pixels]
        rests = ((doubt, ~np.isin(doubt.pixels, pixels)) for doubt in self._doubts)
        self._doubts = [
            _Doubt(doubt.pixels[rest], doubt.depth_m[rest], doubt.since_s)
            for doubt, rest in rests
            if rest.any()
        ]

    def is_seen_through(self, pixels: Array, depth_m: Array) -> Array:
        known_m = self.depth_m.flat[pixels]
        return (known_m > 0) & (depth_m.flat[pixels] > known_m + REVEALED_M)

    @property
    def trusted_m(self) -> Array:
        """The background, with 0 wherever it may be a person."""
        depth_m = self.depth_m.copy() if self._doubts else self.depth_m
        for doubt in self._doubts:
            depth_m.flat[doubt.pixels[~doubt.revealed(self.depth_m)]] = 0
        return depth_m

    def learn(self, depth_m: Array, people: Array, elapsed_s: float) -> None:
        """Take in a frame. Pixels set in the mask `people` are never absorbed."""
        self.age_s += elapsed_s
        rate = min(1.0, elapsed_s / min(SMOOTHING_S, self.age_s + elapsed_s))
        _learn(self.depth_m, self._timers_s, depth_m, people, elapsed_s, rate)
        self._doubts = [doubt for doubt in self._doubts if not self._settle(doubt, depth_m, people)]

    def _settle(self, doubt: _Doubt, depth_m: Array, people: Array) -> bool:
        revealed, on_person = doubt.revealed(self.depth_m), people.flat[doubt.pixels]
        # The room shows past the edge of thin limbs now and then, so it must still do so in this frame.
        if (revealed & doubt.revealed(depth_m)).mean() < MOVED_AWAY_SHARE:
            return self.age_s - doubt.since_s > BENEFIT_OF_DOUBT_S and not on_person.any()
        # Someone who backs away from the camera still hides the room, from further off.
        self.depth_m.flat[doubt.pixels[on_person & ~revealed & doubt.revealed(depth_m)]] = 0
        return True


@kernel
def _learn(far: Array, timers_s: Array, depth: Array, people: Array, dt: float, rate: float) -> None:
    """It has no branch, so that it vectorises."""
    timers, knowns, seens, people = (
        timers_s.reshape(3, -1),
        far.reshape(-1),
        depth.reshape(-1),
        people.reshape(-1),
    )
    behind_s, in_front_s, silent_s = timers[0], timers[1], timers[2]
    zero, dt, rate = single(0), single(dt), single(rate)
    for i in range(len(seens)):
        seen, known, is_free, was_behind_s = seens[i], knowns[i], not people[i], behind_s[i]
        margin, is_silent = tolerance_m(known), seen == 0
        is_in_front = (seen > 0) & ((known == 0) | (seen < known - margin))
        is_behind = (known > 0) & (seen > known + margin) & is_free
        silence_s = (silent_s[i] + dt) * is_silent
        front_s = (in_front_s[i] + dt * is_in_front) * (is_silent | (is_in_front & is_free))
        is_absorbed = is_in_front & (
            front_s > (single(ABSORB_S) if known > 0 else single(ABSORB_INTO_VOID_S))
        )
        is_revealed = is_behind & (was_behind_s > 0) & (was_behind_s + dt >= single(REVEAL_S))
        known += rate * (seen - known) * (is_free & (not is_silent | is_in_front | is_behind))
        known = seen if is_absorbed | is_revealed else known
        knowns[i] = zero if silence_s > single(VOID_S) else known
        behind_s[i], in_front_s[i], silent_s[i] = (was_behind_s + dt) * is_behind, front_s, silence_s
