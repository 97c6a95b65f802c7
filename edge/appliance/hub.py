"""One tick of the live hub: frames and commands in, the outputs switched, and only then the rest."""

import math
import time
from collections import Counter
from pathlib import Path

from edge.alarm.machine import State
from edge.appliance.control import Control, Status
from edge.appliance.recall import Recalled
from edge.appliance.warm_up import warm_up
from edge.appliance.watchdog import Watchdog
from edge.events import Event
from edge.frames import Frame, camera_of
from edge.loop import Loop
from edge.outputs.gpio import Pins, real_pins
from edge.outputs.panel import Panel
from edge.sensors.rig import Rig
from edge.settings import Settings
from edge.storage.folder import Backgrounds, StateFolder
from edge.storage.keeper import Keeper
from edge.troubles import Trouble, merged
from edge.worker import Worker, log_without_text

TICK_S = 0.05
# A restart loses at most this much of a countdown, so that even a hub that keeps crashing reaches the alarm.
LATCH_EVERY_S = {State.WATCHING: 10.0, State.CHECKING: 1.0, State.ALARM: math.inf}
BACKGROUNDS_FIRST_S, BACKGROUNDS_EVERY_S = 60.0, 3600.0
REOPEN_FROZEN_EVERY_S = 30.0
DETECTOR_FAULT_SHOWN_S = 60.0
STOP_WITHIN_S = 3.0


class Hub:
    def __init__(self, settings: Settings, models: Path, pins: Pins = real_pins) -> None:
        folder = StateFolder(settings.state_folder)
        self._recalled = recalled = Recalled.from_folder(folder)
        self.loop = Loop(recalled.calibration, models, settings.cameras, settings.timing)
        self.rig, self.panel = Rig(settings), Panel(settings, pins)
        self.keeper, self.control = Keeper(folder, recalled.calibration), Control(folder.path)
        self._models, self._watchdog = models, Watchdog()
        self._workers: list[Worker] = []
        self._frames: Counter[str] = Counter()
        self._latched: object = None
        self._latched_s = self._reopened_s = self._detector_failed_s = -math.inf
        self._backgrounds_due_s = math.inf
        self._ticked_s = self._longest_tick_s = 0.0

    def start(self) -> list[Event]:
        """A latched alarm reaches the outputs before anything slow is done."""
        loop, recalled, t = self.loop, self._recalled, time.monotonic()
        events = loop.alarm.restore(recalled.latch, t)
        self.panel.show(loop.signals, t)
        self._start(*self.panel.workers, self.keeper, self.control)
        self.keeper.keep(events)
        if recalled.set_aside:
            self.keeper.note_damage(", ".join(recalled.set_aside))
        loop.detector.observer.recall(recalled.backgrounds.memory, loop.alarm.roll.casualties)
        loop.supervisor.depth.shift.usual = recalled.backgrounds.usual_depth_m
        loop.supervisor.colour.shift.usual = recalled.backgrounds.usual_edges
        warm_up(self._models)
        self._start(*self.rig.feeds.values())
        self._ticked_s = time.monotonic()
        self._backgrounds_due_s = self._ticked_s + BACKGROUNDS_FIRST_S
        return events

    def tick(self) -> list[Event]:
        loop = self.loop
        events = [event for frame in self.rig.wait(TICK_S) for event in self._see(frame)]
        t = time.monotonic()
        others = (self.keeper, self.control, *self.rig.feeds.values())
        parts = [self.panel.faults, self._recalled.faults, *(worker.faults for worker in others)]
        if t - self._detector_failed_s < DETECTOR_FAULT_SHOWN_S:
            parts.append({Trouble.SOFTWARE: "the detector"})
        loop.faults = merged(parts)
        events += loop.step(t, None, self.panel.presses() + self.control.commands())
        self.panel.show(loop.signals, t)

        self._keep(t, events)
        self._reopen_frozen(t)
        self._report(t)
        return events

    def stop(self) -> None:
        self.keeper.keep([], self.loop.alarm.latch() if self._latched else None)
        for worker in self._workers:
            worker.stop()
        deadline_s = time.monotonic() + STOP_WITHIN_S
        for worker in self._workers:
            worker.join(max(0, deadline_s - time.monotonic()))
        self.panel.close()
        self._watchdog.close()

    def _start(self, *workers: Worker) -> None:
        for worker in workers:
            worker.start()
            self._workers.append(worker)

    def _see(self, frame: Frame) -> list[Event]:
        self._frames[camera_of(frame)] += 1
        try:
            return self.loop.step(frame.t, frame)
        except Exception as error:  # the buttons, the timers and the other camera must go on
            if frame.t - self._detector_failed_s > DETECTOR_FAULT_SHOWN_S:
                log_without_text("the detector", error)
            self._detector_failed_s = frame.t
            self.loop.detector.observer.start_afresh(camera_of(frame))
            return []

    def _keep(self, t: float, events: list[Event]) -> None:
        alarm, supervisor, latch, backgrounds = self.loop.alarm, self.loop.supervisor, None, None
        down = alarm.roll.casualties
        gist = (alarm.state, [(person, each.alarm_due_s) for person, each in down.items()])
        if gist != self._latched or (down and t - self._latched_s >= LATCH_EVERY_S[alarm.state]):
            if down and gist != self._latched:
                self._backgrounds_due_s = t
            self._latched, self._latched_s, latch = gist, t, alarm.latch()
        if t >= self._backgrounds_due_s:
            # Someone who is down may crawl.
            self._backgrounds_due_s = t + (BACKGROUNDS_FIRST_S if down else BACKGROUNDS_EVERY_S)
            memory = self.loop.detector.observer.memory(down)
            backgrounds = Backgrounds(memory, supervisor.depth.shift.usual, supervisor.colour.shift.usual)
        self.keeper.keep(events, latch, backgrounds)

    def _reopen_frozen(self, t: float) -> None:
        for camera, feed in self.rig.feeds.items():
            if self.loop.supervisor.is_frozen(camera) and t - self._reopened_s >= REOPEN_FROZEN_EVERY_S:
                self._reopened_s = t
                feed.reopen()

    def _report(self, t: float) -> None:
        alarm, troubles = self.loop.alarm, self.loop.supervisor.troubles
        self._longest_tick_s, self._ticked_s = max(self._longest_tick_s, t - self._ticked_s), t
        self.control.status = Status(
            state=alarm.state,
            pause=alarm.pause,
            troubles={trouble.key: trouble.explain(detail) for trouble, detail in troubles.items()},
            frames=self._frames,
            longest_tick_ms=round(1000 * self._longest_tick_s, 1),
        )
        self._watchdog.feed(t, " ".join([alarm.state, *(trouble.key for trouble in troubles)]))
