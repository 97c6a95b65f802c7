"""The time, as messages need it: on a clock that never jumps, and as the home's clocks show it."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo


@dataclass(frozen=True, slots=True)
class Moment:
    s: float
    """Steady within a run. From one run to the next it is only as good as the wall clock."""
    local: datetime

    def clock_at(self, s: float) -> str:
        """With the day, unless that is today."""
        then = datetime.fromtimestamp(self.local.timestamp() + s - self.s, self.local.tzinfo)
        return (
            f"{then:%H:%M}" if then.date() == self.local.date() else f"{then:%H:%M} on {then.day} {then:%B}"
        )

    def __str__(self) -> str:
        return f"{self.local:%H:%M %Z} on {self.local.day} {self.local:%B}"


class Clock:
    def __init__(self) -> None:
        self._offset_s = time.time() - time.monotonic()

    def now(self, zone: ZoneInfo | None) -> Moment:
        local = datetime.fromtimestamp(time.time(), UTC).astimezone(zone)
        return Moment(time.monotonic() + self._offset_s, local)


def in_words(seconds: float) -> str:
    count, unit = max(0, round(seconds)), "second"
    for larger, size in (("minute", 60), ("hour", 60), ("day", 24)):
        if count < 2 * size:
            break
        count, unit = round(count / size), larger
    return f"{count} {unit}{'s' * (count != 1)}"
