"""One tick of the live hub: frames and commands in, the outputs switched, and only then the rest."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue

from edge.alarm.machine import State
from edge.appliance.control import Control, Status
from edge.appliance.errands import Errands
from edge.appliance.glance import Glance
from edge.appliance.recall import Recalled
from edge.appliance.scribe import Scribe
from edge.appliance.sticks import sticks_of
from edge.appliance.viewing import Viewing
from edge.appliance.warm_up import warm_up
from edge.appliance.watchdog import Watchdog
from edge.calibration import Calibration
from edge.detection.memory import Memory
from edge.errors import FallwatchError
from edge.events import Command, Event, Happening
from edge.frames import Frame, camera_of
from edge.loop import Loop
from edge.outputs.gpio import Pins, real_pins
from edge.outputs.panel import Panel
from edge.sensors.rig import REAL_FEEDS, Feeds, Rig
from edge.settings import Settings
from edge.storage.folder import StateFolder
from edge.storage.keeper import Keeper
from edge.troubles import Trouble, merged
from edge.worker import Worker, log_without_text

TICK_S = 0.05
REOPEN_FROZEN_EVERY_S = 30.0
DETECTOR_FAULT_SHOWN_S = 60.0
STOP_WITHIN_S = 3.0


class Hub:
    """Other threads may read its attributes. They call its methods only by way of `errands`."""

    def __init__(
        self, settings: Settings, models: Path, pins: Pins = real_pins, feeds: Feeds = REAL_FEEDS
    ) -> None:
        self.settings, self.models, self.folder = settings, models, StateFolder(settings.state_folder)
        self._recalled = recalled = Recalled.from_folder(self.folder)
        self.calibration = recalled.calibration
        self.loop = Loop(self.calibration, models, settings.cameras, settings.timing)
        self.rig, self.panel = Rig(settings, feeds), Panel(settings, pins)
        self.keeper, self.control = (
            Keeper(self.folder, self.calibration),
            Control(self.folder.path, self.obey),
        )
        self.errands, self.viewing, self.glance = Errands(), Viewing(), Glance()
        self.onlooker: Callable[[Frame], None] | None = None
        """Is handed each frame, and must not wait."""
        self.listener: Callable[[Glance, list[Event]], None] | None = None
        """Is told of each tick once the outputs have switched, and must not wait."""
        self.hushed: frozenset[Trouble] = frozenset()
        """The troubles that are not to sound in the room."""
        self.event_counts: Counter[Happening] = Counter(dict.fromkeys(Happening, 0))
        self.switched_s = -math.inf
        """When the outputs were last set."""
        self.addresses: tuple[str, ...] = ()
        """Of its page."""
        self._pins, self._watchdog, self._scribe = pins, Watchdog(), Scribe(self.keeper, self.loop)
        self._workers: list[Worker] = []
        self._commands: SimpleQueue[Command] = SimpleQueue()
        self._notes: list[Event] = []
        self._frames: Counter[str] = Counter()
        self._reopened_s = self._detector_failed_s = -math.inf
        self._ticked_s, self._longest_tick_s = math.inf, 0.0

    def start(self) -> list[Event]:
        """A latched alarm reaches the outputs before anything slow is done."""
        loop, recalled, t = self.loop, self._recalled, time.monotonic()
        events = loop.alarm.restore(recalled.latch, t)
        self.panel.show(loop.signals, t)
        self.panel.start()
        self.employ(self.keeper, self.control)
        self.keeper.keep(events)
        if recalled.set_aside:
            self.keeper.note_damage(", ".join(recalled.set_aside))
        # Old backgrounds matter only if they keep someone who is down in sight.
        if down := loop.alarm.roll.casualties:
            loop.detector.observer.recall(recalled.backgrounds.memory, down)
        loop.supervisor.depth.shift.usual = recalled.backgrounds.usual_depth_m
        loop.supervisor.colour.shift.usual = recalled.backgrounds.usual_edges
        warm_up(self.models)
        self.rig.start()
        self._scribe.begin_backgrounds(time.monotonic())
        return events

    def tick(self) -> list[Event]:
        loop, frames = self.loop, self.rig.wait(TICK_S)
        events = [event for frame in frames for event in self._see(frame)]
        with self.errands.served():
            t = time.monotonic()
            workers = (*self._workers, *self.rig.feeds.values())
            parts = [self.panel.faults, self._recalled.faults, *(worker.faults for worker in workers)]
            if t - self._detector_failed_s < DETECTOR_FAULT_SHOWN_S:
                parts.append({Trouble.SOFTWARE: "the detector"})
            loop.faults = merged(parts)
            commands = self.panel.presses() + [self._commands.get() for _ in range(self._commands.qsize())]
            events += self._notes + loop.step(t, None, commands) + self.viewing.step(t)
            is_hushed = loop.supervisor.troubles.keys() <= self.hushed
            self.panel.show(replace(loop.signals, is_viewed=self.viewing.is_on(t), is_hushed=is_hushed), t)
            self.switched_s = time.monotonic()

            self._notes = []
            self.glance = self.glance.next(
                loop, sticks_of(loop.detector.observer, loop.alarm.roll.casualties, t)
            )
            self._scribe.write(t, events, self.glance.sticks)
        if self.listener:
            self.listener(self.glance, events)
        self.event_counts.update(event.what for event in events)
        for frame in frames:
            if onlooker := self.onlooker:
                onlooker(frame)
        self._reopen_frozen(t)
        self._report(t)
        return events

    def stop(self) -> None:
        """The keeper is the last, since the others may yet hand it something."""
        self._scribe.close()
        others = [each for each in self._workers if each is not self.keeper]
        for workers in ([*others, *self.panel.workers, *self.rig.feeds.values()], [self.keeper]):
            for worker in workers:
                worker.stop()
            deadline_s = time.monotonic() + STOP_WITHIN_S
            for worker in workers:
                worker.join(max(0, deadline_s - time.monotonic()))
        self.panel.close()
        self._watchdog.close()

    def employ(self, *workers: Worker) -> None:
        """Their faults are the hub's troubles, and they stop with it."""
        for worker in workers:
            worker.start()
        self._workers += workers

    def obey(self, command: Command) -> None:
        """Any thread may call this."""
        self._commands.put(command)

    def note_change(self, what: str, by: str) -> None:
        self._notes.append(Event(time.monotonic(), Happening.CHANGED, {"what": what, "by": by}))

    def check_is_calm(self) -> None:
        if self.loop.alarm.state is not State.WATCHING:
            raise FallwatchError("Nothing can be changed during checking or an alarm; see to that first.")

    def reconfigure(self, settings: Settings) -> None:
        """Only the devices whose settings differ are opened again."""
        before, self.settings = self.settings, settings
        self.loop.alarm.timing = settings.timing
        for camera in self.rig.change_to(settings):
            self.loop.change_camera(camera, settings.cameras)
        if settings.wiring != before.wiring:
            self.panel.close()
            for press in self.panel.presses():
                self.obey(press)
            self.panel = Panel(settings, self._pins)
            self.panel.show(self.loop.signals, time.monotonic())
            self.panel.start()

    def recalibrate(self, calibration: Calibration, empty_room: Memory | None) -> None:
        """With the `empty_room`, the cameras belong where they are now."""
        self.calibration = self.keeper.calibration = calibration
        self._recalled.faults.pop(Trouble.CALIBRATION, None)
        self.loop.recalibrate(calibration, empty_room)
        self._scribe.begin_backgrounds(time.monotonic())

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
            dropped_frames=sum(feed.dropped for feed in self.rig.feeds.values()),
            addresses=self.addresses,
            longest_tick_ms=round(1000 * self._longest_tick_s, 1),
        )
        self._watchdog.feed(t, " ".join([alarm.state, *(trouble.key for trouble in troubles)]))
