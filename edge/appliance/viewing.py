"""Whether pictures may be shown. While they may, the room hears a chirp."""

import math

from edge.events import Event, Happening

LONGEST_S = 900.0


class Viewing:
    def __init__(self) -> None:
        self._ends_s = -math.inf
        self._viewers: set[str] = set()
        self._events: list[Event] = []

    def is_on(self, t: float) -> bool:
        return t < self._ends_s

    def is_open_to(self, by: str, t: float) -> bool:
        """Each viewer asks for themselves, so that the journal names them all."""
        return self.is_on(t) and by in self._viewers

    def begin(self, by: str, t: float) -> None:
        if not self.is_open_to(by, t):
            self._ends_s = self._ends_s if self.is_on(t) else t + LONGEST_S
            self._viewers = self._viewers | {by}
            self._events.append(Event(t, Happening.VIEWING, {"by": by}))

    def end(self) -> None:
        self._ends_s = -math.inf

    def step(self, t: float) -> list[Event]:
        events, self._events = self._events, []
        if self._viewers and not self.is_on(t):
            self._viewers = set()
            events.append(Event(t, Happening.VIEWING_ENDED))
        return events
