"""How the hub is, in one word and since when. Each tick makes a new one, so any thread may read it."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

from edge.alarm.machine import State
from edge.appliance.sticks import Stick
from edge.events import Action
from edge.loop import Loop
from edge.troubles import Faults

# Someone who passes behind a wardrobe has not left.
NOBODY_AFTER_S = 4.0


class Word(StrEnum):
    WATCHING = "watching"
    NOBODY = "nobody"
    CHECKING = "checking"
    ALARM = "alarm"
    PAUSED = "paused"
    TROUBLE = "trouble"


@dataclass(frozen=True)
class Glance:
    t: float = -math.inf
    word: Word | None = None
    since_s: float = -math.inf
    sticks: list[Stick] = field(default_factory=list)
    anyone_s: float = -math.inf
    troubles: Faults = field(default_factory=dict)
    pause: Action | None = None
    pause_left_s: float = 0.0
    is_test: bool = False
    acknowledged_by: str | None = None

    def next(self, loop: Loop, sticks: list[Stick]) -> "Glance":
        t, alarm, troubles = loop.now_s, loop.alarm, loop.supervisor.troubles
        anyone_s = t if sticks else self.anyone_s
        if alarm.state is not State.WATCHING:
            word = Word(alarm.state)
        elif troubles or alarm.pause is Action.PAUSE:
            word = Word.TROUBLE if troubles else Word.PAUSED
        else:
            word = Word.WATCHING if t - anyone_s < NOBODY_AFTER_S else Word.NOBODY
        return Glance(
            t=t,
            word=word,
            since_s=self.since_s if word is self.word else t,
            sticks=sticks,
            anyone_s=anyone_s,
            troubles=troubles,
            pause=alarm.pause,
            pause_left_s=alarm.pause_ends_s - t if alarm.pause else 0.0,
            is_test=alarm.is_test,
            acknowledged_by=alarm.acknowledged_by if alarm.is_acknowledged else None,
        )
