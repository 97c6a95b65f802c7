"""How long the alarm waits for each thing."""

from typing import Annotated

from pydantic import Field

from edge.geometry import Record

# The limit catches a time that was meant in milliseconds, which would switch the alarm off.
Seconds = Annotated[float, Field(gt=0, le=7200, strict=True)]


class Timing(Record):
    down_too_long_s: Seconds = 60
    checking_s: Seconds = 20
    getting_up_s: Seconds = 5
    sound_after_getting_up_s: Seconds = 30
    fine_holds_s: Seconds = 600
    """After "I'm fine": how long being down is let be, or in an alarm, how long the sound is hushed."""
    acknowledged_holds_s: Seconds = 900
    next_contact_s: Seconds = 120
    alarm_returns_s: Seconds = 600
    longest_pause_s: Seconds = 7200
    longest_floor_time_s: Annotated[Seconds, Field(le=3600)] = 3600
