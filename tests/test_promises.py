"""Promises 1, 2 and 5 through any order of falls, buttons, pauses, restarts and camera faults.

The loop, its supervisor and what the scribe saves are real. Only what the detector sees is scripted.
"""

from types import SimpleNamespace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.alarm.latch import Latch
from edge.alarm.machine import State
from edge.alarm.timing import Timing
from edge.appliance.scribe import Scribe
from edge.calibration import Calibration
from edge.cameras import Use
from edge.events import Action, Command
from edge.frames import DepthFrame
from edge.geometry import Floor
from edge.loop import Loop
from edge.people import Fall, Posture, Sighting
from models import SHIPPED

TIMING = Timing(fine_holds_s=90, alarm_returns_s=90, longest_pause_s=120, longest_floor_time_s=100)
CALIBRATION = Calibration(floor=Floor(up=(0, -1, 0), camera_height_m=1))
# The longest pause, and then checking. A restart may cost a countdown 10 s.
ALARM_WITHIN_S, LOST_TO_A_RESTART_S = 120 + 20 + 3, 11
CAMERAS = ("working", "unplugged", "covered", "frozen")
moves = st.sampled_from(["fall", "sink", "get up", "restart", *CAMERAS, *Action])


class Room:
    def __init__(self):
        self.t, self.camera, self.posture, self.fall, self.stored = 0.0, "working", Posture.UP, None, Latch()
        self.alarm_due_s, self.paused_s, self.is_known_down = None, None, False
        self.restart()

    def restart(self):
        self.loop = loop = Loop(CALIBRATION, SHIPPED, Use.DEPTH, TIMING)
        loop.alarm.restore(Latch.model_validate_json(self.stored.model_dump_json()), self.t)
        self.scribe, see = Scribe(SimpleNamespace(keep=self.keep), loop), loop.detector.see
        loop.detector.see = lambda *seen: see(*seen) + self.sightings()

    def keep(self, _, latch=None, __=None):
        self.stored = latch or self.stored

    def sightings(self):
        if self.camera != "working":
            return []
        self.is_known_down, fall, self.fall = self.posture is Posture.DOWN, self.fall, None
        return [Sighting(1, self.posture, fall)]

    def make(self, move):
        was_raised = self.loop.alarm.state is State.ALARM
        if move in ("fall", "sink", "get up"):
            self.posture = Posture.UP if move == "get up" else Posture.DOWN
            self.fall = Fall("skeleton", 1.0) if move == "fall" else None
        elif move == "restart":
            self.restart()
            self.alarm_due_s = self.alarm_due_s and self.alarm_due_s + LOST_TO_A_RESTART_S
        elif move in CAMERAS:
            self.camera = move
        else:
            self.alarm_due_s = self.paused_s = None
        self.tick([Command(move, 1e9)] if isinstance(move, Action) else [], was_raised)

    def tick(self, commands=(), was_raised=False):
        self.t, alarm = self.t + 1, self.loop.alarm
        was_raised |= alarm.state is State.ALARM
        level = {"working": 3000 + self.t % 2, "frozen": 3000}.get(self.camera, 0)
        frame = (
            None if self.camera == "unplugged" else DepthFrame(self.t, np.full((12, 16), level, np.uint16))
        )
        self.scribe.write(self.t, self.loop.step(self.t, frame, commands), [])

        if was_raised and not any(each.action in (Action.RESOLVE, Action.FINE) for each in commands):
            assert self.loop.signals.state is State.ALARM, "promise 2"
        self.alarm_due_s = (self.alarm_due_s or self.t + ALARM_WITHIN_S) if self.is_known_down else None
        assert alarm.state is State.ALARM or self.t < (self.alarm_due_s or np.inf), "promise 1"
        self.paused_s = (self.paused_s or self.t) if alarm.pause else None
        assert self.t - (self.paused_s or self.t) <= TIMING.longest_pause_s, "promise 5"


@settings(max_examples=80)
@given(st.lists(st.tuples(moves, st.sampled_from([0, 3, 25, 70])), min_size=3, max_size=12))
def test_the_promises_hold_whatever_happens(story):
    room = Room()
    for move, seconds in [*story, ("working", 0), ("sink", ALARM_WITHIN_S + 2)]:
        room.make(move)
        for _ in range(seconds):
            room.tick()
    assert room.loop.alarm.state is State.ALARM
