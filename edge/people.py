"""What the detector tells the alarm about the people in the room."""

from dataclasses import dataclass
from enum import StrEnum


class Posture(StrEnum):
    UP = "up"
    """Off the floor: standing, or resting on furniture."""
    DOWN = "down"
    UNSURE = "unsure"
    NOBODY = "nobody"
    """A shape that was taken for someone down, and is a thing after all."""


@dataclass(frozen=True, slots=True)
class Fall:
    model: str
    score: float


@dataclass(frozen=True, slots=True)
class Sighting:
    """One person, now. Someone who is out of sight has no sighting, unless they vanished by falling."""

    person: int
    posture: Posture
    fall: Fall | None = None
