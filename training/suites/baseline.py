"""The rule to beat: the top of the body drops half a metre within a second, and ends below half a metre."""

from collections import deque

from edge.depth.tracks import Track

DROP_M, WITHIN_S, ENDS_BELOW_M = 0.5, 1.0, 0.5


class BaselineRule:
    """It takes its bodies from our own depth stage, so only the decision differs."""

    def __init__(self) -> None:
        self._tops: dict[int, deque[tuple[float, float]]] = {}

    def fires(self, t: float, people: list[Track]) -> bool:
        fired = False
        for track in people:
            if track.seen_s == t:
                tops = self._tops.setdefault(track.person, deque())
                tops.append((t, track.top_m))
                while tops[0][0] < t - WITHIN_S:
                    tops.popleft()
                fired |= track.top_m < min(ENDS_BELOW_M, max(top_m for _, top_m in tops) - DROP_M)
        return fired
