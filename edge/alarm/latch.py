"""The alarm's state as it is stored. It holds durations, since no clock can be trusted across a restart."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field

from edge.alarm.roll import Casualty
from edge.geometry import Record


class LatchedCasualty(Record):
    person: Annotated[int, Field(ge=0)]
    down_s: float
    alarm_in_s: float | None
    has_alarmed: bool
    is_checked: bool

    @classmethod
    def of(cls, person: int, casualty: Casualty, t: float) -> Self:
        due_s = casualty.alarm_due_s
        return cls(
            person=person,
            down_s=t - casualty.down_since_s,
            alarm_in_s=None if due_s is None or due_s == math.inf else due_s - t,
            has_alarmed=due_s == math.inf,
            is_checked=casualty.is_checked,
        )

    def casualty(self, t: float) -> Casualty:
        due_s = math.inf if self.has_alarmed else None if self.alarm_in_s is None else t + self.alarm_in_s
        return Casualty(t - self.down_s, -math.inf, alarm_due_s=due_s, is_checked=self.is_checked)


class Latch(Record):
    version: Literal[1] = 1
    is_raised: bool = False
    casualties: tuple[LatchedCasualty, ...] = ()
