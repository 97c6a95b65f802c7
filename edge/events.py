"""What the loop tells the world, and what it can be told."""

from dataclasses import dataclass, field
from enum import StrEnum


class Happening(StrEnum):
    FALL = "fall"
    DOWN = "down"
    CHECKING = "checking"
    RECOVERED = "recovered"
    ALARM = "alarm"
    ACKNOWLEDGED = "acknowledged"
    RESOLVED = "resolved"
    PAUSED = "paused"
    RESUMED = "resumed"
    TROUBLE = "trouble"
    TROUBLE_CLEARED = "trouble_cleared"
    # These come only from a live hub.
    TESTING = "testing"
    VIEWING = "viewing"
    VIEWING_ENDED = "viewing_ended"
    CHANGED = "changed"


@dataclass(frozen=True, slots=True)
class Event:
    t: float
    what: Happening
    detail: dict[str, str | float] = field(default_factory=dict)


class Action(StrEnum):
    HELP = "help"
    FINE = "fine"
    ACKNOWLEDGE = "acknowledge"
    RESOLVE = "resolve"
    PAUSE = "pause"
    FLOOR_TIME = "floor_time"
    RESUME = "resume"
    TEST = "test"


@dataclass(frozen=True, slots=True)
class Command:
    action: Action
    duration_s: float | None = None
    """Of a pause or floor time. None, or too long a time, means the longest allowed."""
    by: str = ""
    """The person or the button, for the journal."""
