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
from edge.detection.memory import Memory
from edge.events import Command, Event
from edge.frames import Frame
from edge.outputs.panel import Panel
from edge.outputs.signals import Signals
from edge.supervision.supervisor import Supervisor
from edge.timeline import MAX_GAP_S
from edge.troubles import Faults, Trouble

TICK_S = 0.1
# After this much of a gap in a recording every timer has run out, and the rest is jumped.
LONGEST_TICKED_GAP_S = 180.0


class Loop:
    """Frames, time and commands in; events and signals out. It does no I/O."""

    def __init__(
        self, calibration: Calibration, models: Path, cameras: Use | None, timing: Timing | None = None
    ) -> None:
        self.alarm = Alarm(timing)
        self.supervisor = Supervisor(cameras, calibration)
        self.detector = Detector(self.supervisor.calibration, models)
        self.faults: Faults = {}
        """What the devices say is wrong. Whoever runs the loop keeps it up to date."""
        self.now_s = -math.inf
        """Never runs backwards, whatever the frames say."""
        self._frame_s: dict[type, float] = {}

    @property
    def signals(self) -> Signals:
        return Signals.of(self.alarm, bool(self.supervisor.troubles))

    def step(self, t: float, frame: Frame | None = None, commands: Iterable[Command] = ()) -> list[Event]:
        """Call with each frame at its own time, and with none when a tick has passed without one."""
        self.now_s = max(self.now_s, t)
        sightings = []
        if frame and t > self._frame_s.get(type(frame), -math.inf):
            self._frame_s[type(frame)] = t
            sightings = self.detector.see(frame, self.alarm.roll.casualties)
            self.supervisor.see(frame, self.detector.observer)
        return self._supervise() + self.alarm.step(self.now_s, sightings, commands, self.supervisor.is_blind)

    def change_camera(self, camera: Use, cameras: Use | None) -> None:
        """It has been added, removed or replaced, which leaves these `cameras`."""
        self.detector.observer.start_afresh(camera)
        self.supervisor.expect(cameras, camera)
        self.detector.observer.calibration = self.supervisor.calibration

    def recalibrate(self, calibration: Calibration, empty_room: Memory | None) -> None:
        """With the `empty_room`, the cameras belong where they are now, and start from its backgrounds."""
        observer, down = self.detector.observer, self.alarm.roll.casualties
        before = observer.calibration
        self.supervisor.recalibrate(calibration, are_in_place=empty_room is not None)
        observer.calibration = self.supervisor.calibration
        has_new_lens = before.colour_lens != calibration.colour_lens
        if not (empty_room or has_new_lens or before.floor != calibration.floor):
            return
        memory = observer.memory(down)
        if empty_room and not down:
            memory = empty_room
        elif has_new_lens:
            memory.bgr = None
        observer.recall(memory, down)
        observer.start_afresh(Use.DEPTH)
        observer.start_afresh(Use.COLOUR)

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
    for t, frame in _with_ticks(_running_forward(frames)):
        events = loop.step(t, frame, panel.presses() if panel else ())
        if panel:
            panel.show(loop.signals, loop.now_s)
        yield Step(frame, events)


def _running_forward(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Where a camera's clock was set back, it goes on after a gap, so that no window spans the jump."""
    last_s: dict[type, float] = {}
    shift_s: dict[type, float] = {}
    for frame in frames:
        if math.isfinite(frame.t):
            camera = type(frame)
            if frame.t + shift_s.setdefault(camera, 0.0) < last_s.get(camera, -math.inf):
                shift_s[camera] = last_s[camera] + 2 * MAX_GAP_S - frame.t
            last_s[camera] = frame.t + shift_s[camera]
            yield replace(frame, t=last_s[camera])


def _with_ticks(frames: Iterable[Frame]) -> Iterator[tuple[float, Frame | None]]:
    now_s = None
    for frame in frames:
        now_s = frame.t if now_s is None else now_s
        for tick in range(1, math.ceil(min(frame.t - now_s, LONGEST_TICKED_GAP_S) / TICK_S - 0.01)):
            yield now_s + tick * TICK_S, None
        now_s = max(now_s, frame.t)
        yield frame.t, frame
