"""How the hub is, in one word and since when. Each tick makes a new one, so any thread may read it."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

from edge.alarm.machine import State
from edge.appliance.sticks import Stick
from edge.calibration import RESTS
from edge.events import Action
from edge.kernels import Array
from edge.loop import Loop
from edge.troubles import Faults

# Someone who passes behind a wardrobe has not left.
NOBODY_AFTER_S = 4.0
# A loop that has not ticked for this long is not watching, whatever it said last.
STALE_S = 3.0
# Further than turning over in bed, or than a skeleton wanders by itself.
MOVED_M = 0.8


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
    is_blind: bool = False
    down_for_s: float | None = None
    moved_s: float = -math.inf
    places_m: tuple[Array, ...] = ()
    """Where people were when anyone last moved."""
    was_resting: bool = False
    """Whether whoever was last seen was on a bed or sofa."""

    @property
    def is_anyone_in_view(self) -> bool:
        return self.t - self.anyone_s < NOBODY_AFTER_S

    def is_fresh(self, t: float) -> bool:
        return t - self.t <= STALE_S

    def is_watching(self, t: float) -> bool:
        return self.is_fresh(t) and not self.is_blind

    def next(self, loop: Loop, sticks: list[Stick]) -> "Glance":
        t, alarm, troubles = loop.now_s, loop.alarm, loop.supervisor.troubles
        anyone_s = t if sticks else self.anyone_s
        if alarm.state is not State.WATCHING:
            word = Word(alarm.state)
        elif troubles or alarm.pause is Action.PAUSE:
            word = Word.TROUBLE if troubles else Word.PAUSED
        else:
            word = Word.WATCHING if t - anyone_s < NOBODY_AFTER_S else Word.NOBODY
        down_s = [each.down_since_s for each in alarm.roll.casualties.values() if each.up_since_s is None]
        places_m = tuple(stick.points_m.mean(0)[:2] for stick in sticks)
        has_moved = any(all(math.dist(now, then) > MOVED_M for then in self.places_m) for now in places_m)
        rests = loop.detector.observer.calibration.zones_of(*RESTS)
        is_resting = any(zone.contains(place_m) for zone in rests for place_m in places_m)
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
            is_blind=loop.supervisor.is_blind,
            down_for_s=t - min(down_s) if down_s else None,
            moved_s=t if has_moved and self.places_m else self.moved_s,
            places_m=places_m if has_moved else self.places_m,
            was_resting=is_resting if sticks else self.was_resting,
        )
