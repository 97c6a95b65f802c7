"""The one loop that takes every decision. Live use, replay, the demo and evaluation all run it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from edge.alarm.machine import Alarm
from edge.alarm.timing import Timing
from edge.calibration import Calibration
from edge.cameras import Use
from edge.detection.detector import Detector
from edge.events import Command, Event
from edge.frames import Frame
from edge.outputs.panel import Panel
from edge.outputs.signals import Signals
from edge.supervision.supervisor import Supervisor
from edge.timeline import MAX_GAP_S
from edge.troubles import Faults, Trouble

TICK_S = 0.1
# A frame up to this old has come out of order. One that is older means that its clock has been set back.
LATE_S = 1.0
# After this much of a gap in a recording every timer has run out, and the rest is jumped.
LONGEST_TICKED_GAP_S = 180.0


class Loop:
    """Frames, time and commands in; events and signals out. It does no I/O."""

    def __init__(
        self, calibration: Calibration, models: Path, cameras: Use | None, timing: Timing | None = None
    ) -> None:
        self.detector = Detector(calibration, models)
        self.alarm = Alarm(timing)
        self.supervisor = Supervisor(cameras, calibration)
        self.faults: Faults = {}
        """What the devices say is wrong. Whoever runs the loop keeps it up to date."""
        self.now_s = -math.inf
        """Never runs backwards, whatever the frames say."""
        self._set_back_s = 0.0
        self._frame_s: dict[type, float] = {}

    @property
    def signals(self) -> Signals:
        return Signals.of(self.alarm, bool(self.supervisor.troubles))

    def step(self, t: float, frame: Frame | None = None, commands: Iterable[Command] = ()) -> list[Event]:
        """Call with each frame at its own time, and with none when a tick has passed without one."""
        if t + self._set_back_s < self.now_s - LATE_S:
            # The gap parts what came before from what follows, so that no window spans the jump.
            self._set_back_s = self.now_s + 2 * MAX_GAP_S - t
        t += self._set_back_s
        self.now_s = max(self.now_s, t)
        sightings = []
        if frame and t > self._frame_s.get(type(frame), -math.inf):
            self._frame_s[type(frame)], frame = t, replace(frame, t=t)
            sightings = self.detector.see(frame, self.alarm.roll.casualties)
            self.supervisor.see(frame, self.detector.observer)
        return self._supervise() + self.alarm.step(self.now_s, sightings, commands, self.supervisor.is_blind)

    def _supervise(self) -> list[Event]:
        supervisor, observer = self.supervisor, self.detector.observer
        was_moved = Trouble.DEPTH_MOVED in supervisor.troubles
        events = supervisor.check(self.now_s, self.faults)
        if events:
            observer.calibration = supervisor.calibration
        if was_moved != (Trouble.DEPTH_MOVED in supervisor.troubles):
            observer.start_afresh(Use.DEPTH)  # its floor and background are of another view
        return events


@dataclass(frozen=True, slots=True)
class Step:
    frame: Frame | None
    events: list[Event]


def play(loop: Loop, frames: Iterable[Frame], panel: Panel | None = None) -> Iterator[Step]:
    """Recorded frames through the loop at full speed, with the ticks that it would have had between them."""
    for t, frame in _with_ticks(frames):
        events = loop.step(t, frame, panel.presses() if panel else ())
        if panel:
            panel.show(loop.signals, loop.now_s)
        yield Step(frame, events)


def _with_ticks(frames: Iterable[Frame]) -> Iterator[tuple[float, Frame | None]]:
    last_s = math.inf
    for frame in frames:
        if math.isfinite(frame.t):
            gap_s = min(max(frame.t - last_s, 0), LONGEST_TICKED_GAP_S)
            for tick in range(1, math.ceil(gap_s / TICK_S - 0.01)):
                yield last_s + tick * TICK_S, None
            last_s = frame.t
            yield frame.t, frame
