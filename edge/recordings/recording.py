"""What every kind of recording is read into."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from edge.alarm.timing import Timing
from edge.calibration import Calibration
from edge.cameras import Use
from edge.errors import FallwatchError
from edge.frames import Frame
from edge.geometry import MAX_SIDE_PX, Record


class CutShortError(FallwatchError):
    """Raised by a recording's frames, after the last one that could be read."""


class TrueFall(Record):
    began_s: float
    landed_s: float


class Truth(Record):
    """What really happens, in seconds from the first frame."""

    activity: str
    falls: tuple[TrueFall, ...] = ()
    captions: tuple[tuple[float, str], ...] = ()


@dataclass(frozen=True)
class Recording:
    frames: Callable[[Use], Iterator[Frame]]
    """The chosen cameras' frames in order of arrival, from t = 0."""
    holds: Use
    usual: Use
    """What to play when not told: a colour view is left out unless it may be from overhead."""
    calibration: Calibration = field(default_factory=Calibration)
    duration_s: float | None = None
    truth: Truth | None = None
    timing: Timing = field(default_factory=Timing)


def check_size(name: object, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE_PX:
        raise FallwatchError(f"{name}: {width}x{height} is over {MAX_SIDE_PX} pixels a side; scale it down.")
