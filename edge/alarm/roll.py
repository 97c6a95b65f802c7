"""The roll of those who are down. Only being seen upright takes a person off it."""

import math
from dataclasses import dataclass

from edge.people import Posture, Sighting

# Someone who was upright this long and then passed out of sight has walked out of the room.
WALKED_OFF_S = 1.0
# Unseen this long is out of sight.
OUT_OF_SIGHT_S = 1.0


@dataclass
class Casualty:
    down_since_s: float
    seen_s: float
    up_since_s: float | None = None
    fell_s: float = -math.inf
    alarm_due_s: float | None = None
    is_checked: bool = False


class Roll:
    def __init__(self) -> None:
        self.casualties: dict[int, Casualty] = {}
        self.anyone_up_s = -math.inf
        """When someone was last seen upright."""

    def see(self, t: float, sighting: Sighting) -> None:
        if sighting.posture is Posture.NOBODY:
            if (mistaken := self.casualties.get(sighting.person)) and not mistaken.is_checked:
                del self.casualties[sighting.person]
            return
        is_down = sighting.fall is not None or sighting.posture is Posture.DOWN
        if is_down:
            self.casualties.setdefault(sighting.person, Casualty(t, t)).up_since_s = None
        elif sighting.posture is Posture.UP:
            self.anyone_up_s = t
        casualty = self.casualties.get(sighting.person)
        if casualty and (is_down or sighting.posture is Posture.UP):
            casualty.seen_s = t
            if not is_down and casualty.up_since_s is None:
                casualty.up_since_s = t

    def take_risen(self, t: float, getting_up_s: float, is_blind: bool) -> dict[int, Casualty]:
        """Remove and return those who have got up."""
        risen = {}
        for person, casualty in list(self.casualties.items()):
            if casualty.up_since_s is None:
                continue
            glimpsed = (
                t - casualty.seen_s > OUT_OF_SIGHT_S and casualty.seen_s - casualty.up_since_s < WALKED_OFF_S
            )
            if is_blind or glimpsed:
                casualty.up_since_s = None
            elif t - casualty.up_since_s >= getting_up_s:
                risen[person] = self.casualties.pop(person)
        return risen

    def drop_unseen(self, t: float) -> None:
        self.casualties = {p: c for p, c in self.casualties.items() if t - c.seen_s <= OUT_OF_SIGHT_S}
