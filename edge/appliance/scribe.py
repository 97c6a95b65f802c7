"""What the hub hands to the disk's thread, and when."""

import math
import secrets
from collections import deque
from dataclasses import replace

from edge.alarm.machine import State
from edge.appliance.sticks import Stick
from edge.events import Event, Happening
from edge.loop import Loop
from edge.storage.folder import Backgrounds
from edge.storage.journal import Replay
from edge.storage.keeper import Keeper

# A restart loses at most this much of a countdown, so that even a hub that keeps crashing reaches the alarm.
LATCH_EVERY_S = {State.WATCHING: 10.0, State.CHECKING: 1.0, State.ALARM: math.inf}
BACKGROUNDS_FIRST_S, BACKGROUNDS_EVERY_S = 60.0, 3600.0
REPLAY_BEFORE_S, REPLAY_AFTER_S, REPLAY_STEP_S = 8.0, 4.0, 0.09
REPLAYED = (Happening.FALL, Happening.DOWN, Happening.CHECKING, Happening.RECOVERED, Happening.ALARM)


class Scribe:
    def __init__(self, keeper: Keeper, loop: Loop) -> None:
        self._keeper, self._loop = keeper, loop
        self._latched: object = None
        self._latched_s = -math.inf
        self._backgrounds_due_s = math.inf
        steps = math.ceil((REPLAY_BEFORE_S + REPLAY_AFTER_S) / REPLAY_STEP_S)
        self._recent: deque[tuple[float, list[Stick]]] = deque(maxlen=steps)
        self._replays_due: deque[tuple[float, str]] = deque()

    def begin_backgrounds(self, t: float) -> None:
        self._backgrounds_due_s = t + BACKGROUNDS_FIRST_S

    def write(self, t: float, events: list[Event], sticks: list[Stick]) -> None:
        alarm, latch = self._loop.alarm, None
        down = alarm.roll.casualties
        gist = (alarm.state, [(person, each.alarm_due_s) for person, each in down.items()])
        if gist != self._latched or (down and t - self._latched_s >= LATCH_EVERY_S[alarm.state]):
            if down and gist != self._latched:
                self._backgrounds_due_s = t
            self._latched, self._latched_s, latch = gist, t, alarm.latch()
        if not self._recent or t - self._recent[-1][0] >= REPLAY_STEP_S:
            self._recent.append((t, sticks))
        entries: list[Event | Replay] = [
            *self._naming_a_replay(t, events),
            *self._replays(t - REPLAY_AFTER_S),
        ]
        self._keeper.keep(entries, latch, self._backgrounds(t) if t >= self._backgrounds_due_s else None)

    def close(self) -> None:
        self._keeper.keep(self._replays(math.inf), self._loop.alarm.latch() if self._latched else None)

    def _backgrounds(self, t: float) -> Backgrounds:
        loop, down = self._loop, self._loop.alarm.roll.casualties
        # Someone who is down may crawl.
        self._backgrounds_due_s = t + (BACKGROUNDS_FIRST_S if down else BACKGROUNDS_EVERY_S)
        watches = (loop.supervisor.depth, loop.supervisor.colour)
        return Backgrounds(loop.detector.observer.memory(down), *(watch.shift.usual for watch in watches))

    def _naming_a_replay(self, t: float, events: list[Event]) -> list[Event]:
        """An event is stored at once, and its replay when the seconds after it have passed."""
        if not any(event.what in REPLAYED for event in events):
            return events
        self._replays_due.append((t, name := secrets.token_hex(8)))
        return [
            replace(event, detail=event.detail | {"replay": name}) if event.what in REPLAYED else event
            for event in events
        ]

    def _replays(self, until_s: float) -> list[Replay]:
        replays = []
        while self._replays_due and self._replays_due[0][0] <= until_s:
            event_s, name = self._replays_due.popleft()
            steps = [
                {"t": round(t - event_s, 2), "people": [stick.as_json() for stick in sticks]}
                for t, sticks in self._recent
                if t >= event_s - REPLAY_BEFORE_S
            ]
            replays.append(Replay(name, self._loop.detector.observer.calibration, steps))
        return replays
