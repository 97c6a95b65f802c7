"""What the outputs should be doing."""

from dataclasses import dataclass
from enum import Enum

from edge.alarm.machine import Alarm, State


class Sound(Enum):
    """A pattern's period, and the spans of it in which the buzzer is on, in seconds.

    No span is shorter than the loop's slowest tick, which is what switches the buzzer.
    """

    SILENCE = (1.0, ())
    CHIRP = (3.0, ((0.0, 0.11),))
    TROUBLE = (30.0, ((0.0, 0.15), (0.3, 0.45)))
    ALARM = (1.0, ((0.0, 0.7),))

    def is_on(self, since_start_s: float) -> bool:
        period_s, spans = self.value
        return any(start <= since_start_s % period_s < end for start, end in spans)


@dataclass(frozen=True, slots=True)
class Signals:
    sound: Sound = Sound.SILENCE
    relay_closed: bool = False


def signals_for(alarm: Alarm, has_trouble: bool) -> Signals:
    if alarm.state is State.ALARM:
        return Signals(Sound.ALARM if alarm.is_sounding else Sound.SILENCE, relay_closed=True)
    if alarm.state is State.CHECKING:
        return Signals(Sound.CHIRP)
    return Signals(Sound.TROUBLE if has_trouble else Sound.SILENCE)
