"""The alarm's state machine.

watching --fall, or down too long--> checking --still down--> alarm --resolved--> watching
                                        +--gets up, or "I'm fine"--> watching
"""

import math
from collections.abc import Iterable
from enum import StrEnum

from edge.alarm.latch import Latch, LatchedCasualty
from edge.alarm.roll import Casualty, Roll
from edge.alarm.timing import Timing
from edge.events import Action, Command, Event, Happening
from edge.people import Sighting

# A classifier fires on many frames of one fall, and so may each camera's.
ONE_FALL_S = 3.0
# In a test, being down and checking each take this long. An alarm that outlasts the test is a real one.
TEST_WAIT_S, TEST_S = 5.0, 300.0
# That help is on its way sounds for this long even in an alarm that has fallen silent.
ANSWER_HEARD_S = 8.0


class State(StrEnum):
    WATCHING = "watching"
    CHECKING = "checking"
    ALARM = "alarm"


class Alarm:
    def __init__(self, timing: Timing | None = None) -> None:
        self.timing = timing or Timing()
        self.roll = Roll()
        self.pause: Action | None = None
        self.escalation_held_until_s = -math.inf
        self.acknowledged_by = ""
        self._test_ends_s: float | None = None
        self._by = ""
        self._raised_s: float | None = None
        self._silent_from_s = math.inf
        self.pause_ends_s = self._hushed_until_s = self._fine_until_s = self._fall_told_s = -math.inf
        self._t, self._answer_heard_s = 0.0, -math.inf
        self._events: list[Event] = []

    @property
    def state(self) -> State:
        if self._raised_s is not None:
            return State.ALARM
        return State.CHECKING if any(c.is_checked for c in self.roll.casualties.values()) else State.WATCHING

    @property
    def is_acknowledged(self) -> bool:
        return self._t < self.escalation_held_until_s

    @property
    def is_test(self) -> bool:
        return self._test_ends_s is not None

    @property
    def is_sounding(self) -> bool:
        is_just_answered = self._t < self._answer_heard_s
        is_silenced = not self._hushed_until_s <= self._t < self._silent_from_s
        return self.state is State.ALARM and (is_just_answered or not is_silenced)

    def latch(self) -> Latch:
        """What must survive a restart. A pause and a hush do not."""
        casualties = tuple(
            LatchedCasualty.of(person, each, self._t) for person, each in self.roll.casualties.items()
        )
        return Latch(is_raised=self.state is State.ALARM, casualties=casualties)

    def restore(self, latch: Latch, t: float) -> list[Event]:
        self._t, self._events = t, []
        self.roll.casualties = {each.person: each.casualty(t) for each in latch.casualties}
        if latch.is_raised:
            self._raise(cause="restart")
        elif self.state is State.CHECKING:
            self._tell(Happening.CHECKING, cause="restart")
        return self._events

    def step(
        self,
        t: float,
        sightings: Iterable[Sighting] = (),
        commands: Iterable[Command] = (),
        is_blind: bool = False,
    ) -> list[Event]:
        self._t, self._events = t, []
        if self.pause and t >= self.pause_ends_s:
            self._resume()
        if self._test_ends_s is not None and t >= self._test_ends_s:
            self._test_ends_s = None
            if self.state is State.ALARM:
                self._tell(Happening.ALARM, cause="test_not_ended")
        for sighting in sightings:
            self._see(sighting)
        for person, casualty in self.roll.take_risen(t, self.timing.getting_up_s, is_blind).items():
            self._recover(person, casualty)
        for person, casualty in self.roll.casualties.items():
            if casualty.up_since_s is None and self.pause is not Action.PAUSE:
                self._watch_over(person, casualty)
        for command in commands:
            self._by = command.by
            self._obey(command)
            self._by = ""
        return self._events

    def _see(self, sighting: Sighting) -> None:
        self.roll.see(self._t, sighting)
        if not sighting.fall or self.pause is Action.PAUSE:
            return
        casualty, fall = self.roll.casualties[sighting.person], sighting.fall
        is_new, casualty.fell_s = self._t - casualty.fell_s > ONE_FALL_S, self._t
        if is_new and self._t - self._fall_told_s > ONE_FALL_S:
            self._fall_told_s = self._t
            self._tell(Happening.FALL, person=sighting.person, model=fall.model, score=round(fall.score, 2))
        if is_new:
            self._check(sighting.person, casualty)

    def _watch_over(self, person: int, casualty: Casualty) -> None:
        if casualty.alarm_due_s is None:
            down_s = self._t - casualty.down_since_s
            is_let_be = self.pause or self._t < self._fine_until_s
            if down_s >= self._wait_s(self.timing.down_too_long_s) and not is_let_be:
                self._tell(Happening.DOWN, person=person, down_s=round(down_s))
                self._check(person, casualty)
        elif self._t >= casualty.alarm_due_s:
            casualty.alarm_due_s = math.inf
            self._raise(cause="still_down", person=person)

    def _check(self, person: int, casualty: Casualty) -> None:
        if self.state is State.WATCHING:
            self._tell(Happening.CHECKING, person=person)
        if not casualty.is_checked:
            casualty.is_checked, casualty.alarm_due_s = True, self._t + self._wait_s(self.timing.checking_s)

    def _wait_s(self, usual_s: float) -> float:
        return min(usual_s, TEST_WAIT_S) if self.is_test else usual_s

    def _recover(self, person: int, casualty: Casualty) -> None:
        if casualty.alarm_due_s is not None:
            self._tell(Happening.RECOVERED, cause="got_up", person=person)
        others_wait = any(other.alarm_due_s == math.inf for other in self.roll.casualties.values())
        if casualty.alarm_due_s == math.inf and not others_wait:
            self._silent_from_s = self._t - self.timing.getting_up_s + self.timing.sound_after_getting_up_s

    def _raise(self, **detail: str | float) -> None:
        """A new reason for an alarm that is already up brings its sound back."""
        self._hushed_until_s, self._silent_from_s = -math.inf, math.inf
        if self._raised_s is None:
            self._raised_s, self.escalation_held_until_s = self._t, -math.inf
            self._resume()
            self._tell(Happening.ALARM, **detail)

    def _obey(self, command: Command) -> None:
        state, timing = self.state, self.timing
        anyone_down = any(casualty.up_since_s is None for casualty in self.roll.casualties.values())
        match command.action:
            case Action.HELP:
                self._raise(cause="help_button")
            case Action.FINE if state is State.ALARM and anyone_down:
                self._hushed_until_s = self._t + timing.fine_holds_s
            case Action.FINE | Action.RESOLVE if state is State.ALARM:
                self._resolve()
            case Action.FINE:
                self._fine_until_s = self._t + timing.fine_holds_s
                for casualty in self.roll.casualties.values():
                    if casualty.is_checked:
                        casualty.is_checked, casualty.alarm_due_s = False, None
                if state is State.CHECKING:
                    self._tell(Happening.RECOVERED, cause="said_fine")
            case Action.ACKNOWLEDGE if state is State.ALARM:
                self.escalation_held_until_s = self._t + timing.acknowledged_holds_s
                self.acknowledged_by, self._answer_heard_s = command.by, self._t + ANSWER_HEARD_S
                self._tell(Happening.ACKNOWLEDGED)
            case Action.PAUSE | Action.FLOOR_TIME if state is State.WATCHING:
                longest_s = (
                    timing.longest_pause_s if command.action is Action.PAUSE else timing.longest_floor_time_s
                )
                asked_s = command.duration_s
                duration_s = max(0.0, asked_s) if asked_s is not None and asked_s < longest_s else longest_s
                self.pause, self.pause_ends_s, self._test_ends_s = command.action, self._t + duration_s, None
                self._tell(Happening.PAUSED, kind=command.action.value, duration_s=duration_s)
            case Action.RESUME if state is State.WATCHING:
                self._test_ends_s = None
                self._resume()
            case Action.RESUME:
                self._resume()
            case Action.TEST if state is State.WATCHING:
                self._resume()
                self._test_ends_s, self._fine_until_s = self._t + TEST_S, -math.inf
                for casualty in self.roll.casualties.values():
                    casualty.alarm_due_s = None
                self._tell(Happening.TESTING)

    def _resolve(self) -> None:
        # Someone has been in the room and ended the alarm, so whoever was lost from sight has been found.
        if self._raised_s is not None and self.roll.anyone_up_s > self._raised_s:
            self.roll.drop_unseen(self._t)
        self._raised_s = None
        for casualty in self.roll.casualties.values():
            casualty.is_checked, casualty.alarm_due_s = False, self._t + self.timing.alarm_returns_s
        self._tell(Happening.RESOLVED)
        self._test_ends_s = None

    def _resume(self) -> None:
        if self.pause:
            self.pause = None
            self._tell(Happening.RESUMED)

    def _tell(self, what: Happening, **detail: str | float) -> None:
        marks: dict[str, str | float] = {"by": self._by, "test": self.is_test}
        self._events.append(Event(self._t, what, detail | {key: mark for key, mark in marks.items() if mark}))
