"""What the outputs should be doing."""

from dataclasses import dataclass
from enum import Enum
from typing import Self

from edge.alarm.machine import Alarm, State


class Pattern(Enum):
    """A period, and the spans of it that are on, in seconds. None is shorter than the loop's slowest tick."""

    def is_on(self, since_start_s: float) -> bool:
        period_s, spans = self.value
        return any(start <= since_start_s % period_s < end for start, end in spans)


class Sound(Pattern):
    SILENCE = (1.0, ())
    CHIRP = (3.0, ((0.0, 0.11),))
    VIEWED = (8.0, ((0.0, 0.11), (0.25, 0.36), (0.5, 0.61)))
    TROUBLE = (30.0, ((0.0, 0.15), (0.3, 0.45)))
    ALARM = (1.0, ((0.0, 0.7),))
    COMING = (4.0, ((0.0, 0.15), (0.3, 0.45), (0.6, 0.75), (0.9, 2.1)))


class Light(Pattern):
    WATCHING = (1.0, ((0.0, 1.0),))
    PAUSED = (4.0, ((0.0, 2.0),))
    TROUBLE = (2.0, ((0.0, 0.15), (0.3, 0.45)))
    URGENT = (0.4, ((0.0, 0.2),))


@dataclass(frozen=True, slots=True)
class Signals:
    state: State = State.WATCHING
    is_sounding: bool = False
    is_acknowledged: bool = False
    is_paused: bool = False
    has_trouble: bool = False
    is_viewed: bool = False
    is_hushed: bool = False
    """The trouble's sound alone."""

    @classmethod
    def of(cls, alarm: Alarm, has_trouble: bool) -> Self:
        return cls(
            alarm.state, alarm.is_sounding, alarm.is_acknowledged, alarm.pause is not None, has_trouble
        )

    @property
    def sound(self) -> Sound:
        if self.is_sounding:
            return Sound.COMING if self.is_acknowledged else Sound.ALARM
        if self.state is State.CHECKING:
            return Sound.CHIRP
        if self.is_viewed:
            return Sound.VIEWED
        is_heard = self.has_trouble and not self.is_hushed and self.state is State.WATCHING
        return Sound.TROUBLE if is_heard else Sound.SILENCE

    @property
    def light(self) -> Light:
        if self.state is not State.WATCHING:
            return Light.URGENT
        return Light.TROUBLE if self.has_trouble else Light.PAUSED if self.is_paused else Light.WATCHING
