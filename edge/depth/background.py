"""The depth background: the farthest surface that each pixel has steadily seen.

Nothing can be seen through a wall, so whatever is revealed behind the background replaces it at once.
That is what lets the model start with a person in view.
"""

import numpy as np

from edge.kernels import Array, kernel

# A farther reading must last this long, and two frames: single ones are flying pixels.
REVEAL_S = 0.09
# Whatever stands in front this long, and is nobody, is furniture that has been moved.
ABSORB_S = 20.0
# Dark and distant surfaces return a reading only now and then, so with nothing behind, less is needed.
ABSORB_INTO_VOID_S = 0.5
# A pixel that has been silent this long looks at nothing within range.
VOID_S = 5.0
SMOOTHING_S = 2.0


@kernel
def tolerance_m(depth_m: float) -> float:
    """How far a reading may stray by noise alone. Structured light's noise grows with range squared."""
    return 0.05 + 0.006 * depth_m * depth_m


class DepthBackground:
    def __init__(self, depth_m: Array) -> None:
        self.depth_m = depth_m.copy()
        self.age_s = 0.0
        self._timers_s = np.zeros((3, *depth_m.shape), np.float32)

    def forget(self, pixels: Array) -> None:
        """These pixels (flat indices) turned out to show a person; what is behind is unknown."""
        self.depth_m.flat[pixels] = 0

    def learn(self, depth_m: Array, people: Array, elapsed_s: float) -> None:
        """Take in a frame. Pixels set in the mask `people` are never absorbed."""
        self.age_s += elapsed_s
        rate = min(1.0, elapsed_s / min(SMOOTHING_S, self.age_s + elapsed_s))
        _learn(self.depth_m, self._timers_s, depth_m, people, elapsed_s, rate)


@kernel
def _learn(far: Array, timers_s: Array, depth: Array, people: Array, dt: float, rate: float) -> None:
    behind_s, in_front_s, silent_s = timers_s[0], timers_s[1], timers_s[2]
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            seen, known = depth[v, u], far[v, u]
            if seen == 0:
                behind_s[v, u] = 0
                silent_s[v, u] += dt
                if silent_s[v, u] > VOID_S:
                    far[v, u] = 0
                continue
            silent_s[v, u] = 0
            margin = tolerance_m(known)
            if known == 0 or seen < known - margin:
                behind_s[v, u] = 0
                in_front_s[v, u] = 0 if people[v, u] else in_front_s[v, u] + dt
                if in_front_s[v, u] > (ABSORB_S if known > 0 else ABSORB_INTO_VOID_S):
                    far[v, u] = seen
                continue
            in_front_s[v, u] = 0
            if seen > known + margin:
                if behind_s[v, u] > 0 and behind_s[v, u] + dt >= REVEAL_S:
                    far[v, u] = seen
                behind_s[v, u] += dt
            else:
                behind_s[v, u] = 0
                if not people[v, u]:
                    far[v, u] = known + rate * (seen - known)
