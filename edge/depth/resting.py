"""Things that came to rest and joined the background. They are remembered, as a pet will stir again."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from edge.depth.background import DepthBackground, tolerance_m
from edge.depth.tracks import Track
from edge.kernels import Array

KEPT, REACH_M = 32, 0.5
# A thing has stirred if the room shows through this share of it, and a shape this near is nobody yet.
STIRRED_SHARE, STIRS_WITHIN_M = 0.2, 1.0


@dataclass(frozen=True, eq=False)
class _Thing:
    middle_m: Array
    pixels: Array
    depths_m: Array
    behind_m: Array

    def is_within(self, reach_m: float, spot_m: Array) -> bool:
        return math.dist(self.middle_m[:2], spot_m[:2]) < reach_m

    def shows_in(self, depth_m: Array) -> Array:
        return np.abs(depth_m.flat[self.pixels] - self.depths_m) < tolerance_m(self.depths_m)


class RestingThings:
    def __init__(self) -> None:
        self._things: deque[_Thing] = deque(maxlen=KEPT)

    def absorb(self, track: Track, depth_m: Array, background: DepthBackground) -> None:
        pixels = track.cloud.pixels
        behind_m = background.trusted_m.flat[pixels]
        self._things.append(_Thing(track.centre_m, pixels, depth_m.flat[pixels], behind_m))
        background.absorb(pixels, depth_m)

    def wake_near(self, spot_m: Array, background: DepthBackground) -> None:
        """A dog that turns over must show whole. The part of it that has moved can look like anything."""
        for thing in [each for each in reversed(self._things) if each.is_within(STIRS_WITHIN_M, spot_m)]:
            stayed = thing.shows_in(background.depth_m)
            if 1 - stayed.mean() > STIRRED_SHARE:
                background.depth_m.flat[thing.pixels[stayed]] = thing.behind_m[stayed]
                self._things.remove(thing)

    def is_at(self, spot_m: Array, depth_m: Array) -> bool:
        return any(
            thing.is_within(REACH_M, spot_m) and thing.shows_in(depth_m).mean() > 0.5
            for thing in self._things
        )
