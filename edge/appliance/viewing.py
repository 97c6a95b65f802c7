"""Whether pictures may be shown. While they may, the room hears a chirp."""

import math

from edge.events import Event, Happening

LONGEST_S = 900.0


class Viewing:
    def __init__(self) -> None:
        self._ends_s = -math.inf
        self._viewers: set[str] = set()
        self._events: list[Event] = []

    def left_s(self, t: float) -> float:
        return max(0.0, self._ends_s - t)

    def is_open_to(self, by: str, t: float) -> bool:
        """Each viewer asks for themselves, so that the journal names them all."""
        return t < self._ends_s and by in self._viewers

    def begin(self, by: str, t: float) -> None:
        if not self.is_open_to(by, t):
            self._ends_s = self._ends_s if t < self._ends_s else t + LONGEST_S
            self._viewers = self._viewers | {by}
            self._events.append(Event(t, Happening.VIEWING, {"by": by}))

    def end(self) -> None:
        self._ends_s = -math.inf

    def step(self, t: float) -> list[Event]:
        events, self._events = self._events, []
        if self._viewers and t >= self._ends_s:
            self._viewers = set()
            events.append(Event(t, Happening.VIEWING_ENDED))
        return events
