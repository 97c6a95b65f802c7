"""One episode, rendered once, through each method."""

import zlib
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

import numpy as np

from edge.alarm.machine import Alarm, State
from edge.cameras import Use
from edge.detection.detector import Detector
from edge.detection.features import FUSION_A
from edge.events import Action, Command, Event, Happening
from edge.frames import DepthFrame, Frame, camera_of
from edge.loop import Loop
from edge.people import Fall, Posture, Sighting
from training.suites.baseline import ENDS_BELOW_M, BaselineRule
from training.suites.homes.daily import DAILY, REPORTED
from training.suites.homes.falls import FALLS, LONG_FALL
from training.suites.homes.staging import Episode
from training.suites.homes.whole_day import whole_day

WHOLE_DAY = "whole-day"
SCENARIOS = FALLS | DAILY | REPORTED | {WHOLE_DAY: whole_day}
SHIPPED = "fusion_b"
METHODS = (SHIPPED, "fusion_a", "depth", "colour", "baseline")
# Training's streams of chance have other numbers.
STREAM = 8
# Taking turns a frame at a time, the renderer and the methods would keep emptying each other's caches.
FRAMES_A_TURN = 60
SCORED = (Happening.CHECKING, Happening.ALARM)
Step = Callable[[Frame, Iterable[Command]], list[Event]]


def stage(scenario: str, seed: int, number: int) -> Episode:
    name = scenario.removesuffix("-in-floor-time")
    return SCENARIOS[scenario](np.random.default_rng((seed, STREAM, zlib.crc32(name.encode()), number)))


def stream(
    scenario: str, episode: Episode, models: Path, methods: Iterable[str] = METHODS
) -> dict[str, list[Event]]:
    """Each method's checks and alarms. An alarm is resolved at once, and after a fall it ends the run."""
    running = {method: _start(method, episode, models) for method in methods}
    seen: dict[str, list[Event]] = {method: [] for method in running}
    commands = [Command(Action.FLOOR_TIME)] * episode.has_floor_time
    is_over_at_alarm = scenario in FALLS and scenario != LONG_FALL
    frames = episode.shoot.frames()
    while running and (turn := list(islice(frames, FRAMES_A_TURN))):
        for method, (step, alarm) in list(running.items()):
            for frame in turn:
                resolving = [Command(Action.RESOLVE)] * (alarm.state is State.ALARM)
                events = step(frame, commands * (frame is turn[0]) + resolving)
                seen[method] += [event for event in events if event.what in SCORED]
                if is_over_at_alarm and alarm.state is State.ALARM:
                    del running[method]
                    break
        commands = []
    return seen


def _start(method: str, episode: Episode, models: Path) -> tuple[Step, Alarm]:
    use = {"depth": Use.DEPTH, "baseline": Use.DEPTH, "colour": Use.COLOUR}.get(method, Use.BOTH)
    loop = Loop(episode.calibration, models, use)
    if method == "fusion_a":
        loop.detector = Detector(episode.calibration, models, FUSION_A)
    if method == "baseline":
        return _baseline(loop), loop.alarm
    return lambda f, commands: loop.step(f.t, f if use.includes(camera_of(f)) else None, commands), loop.alarm


def _baseline(loop: Loop) -> Step:
    """The rule on our own tracks, confirmed by our own alarm: down is a top below half a metre."""
    rule, observer = BaselineRule(), loop.detector.observer

    def step(frame: Frame, commands: Iterable[Command]) -> list[Event]:
        sightings = []
        if isinstance(frame, DepthFrame):
            observer.see_depth(frame, loop.alarm.roll.casualties)
            for track in (each for each in observer.people if each.told_s == frame.t):
                fall = Fall("baseline", 1) if rule.fires(frame.t, [track]) else None
                sightings.append(
                    Sighting(track.person, Posture.DOWN if track.top_m < ENDS_BELOW_M else Posture.UP, fall)
                )
        return loop.alarm.step(frame.t, sightings, commands)

    return step
