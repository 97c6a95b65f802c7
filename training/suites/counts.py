"""What every suite of falls and daily clips counts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

FOUND_WITHIN_S = 1.5


@dataclass(frozen=True)
class Counts:
    falls: int
    falls_found: int
    daily: int
    daily_flagged: int


def is_found(landed_s: float, fired_s: Iterable[float]) -> bool:
    return any(abs(t - landed_s) <= FOUND_WITHIN_S for t in fired_s)


def count(clips: Iterable[tuple[Sequence[float], Sequence[float]]]) -> Counts:
    """From each clip's landings, and the times at which a fall was reported."""
    found, flagged = [], []
    for landings_s, fired_s in clips:
        found += [is_found(landed_s, fired_s) for landed_s in landings_s]
        flagged += [] if landings_s else [bool(fired_s)]
    return Counts(len(found), sum(found), len(flagged), sum(flagged))
