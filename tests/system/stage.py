"""A simulated fall, rendered beforehand, and the real `fallwatch run` process that watches it."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import tomlkit

from edge.appliance.control import Request, ask
from edge.cameras import Use
from edge.depth.grid import KINECT_V2
from edge.files import replacing
from edge.storage.folder import StateFolder
from simulator.scene import compose
from simulator.shoot import Shoot
from tests.devices import wait_for
from tests.scenes import clip_named
from tests.system.stand_in.cue import FPS, STILL_FRAMES, frame_now

STAND_IN = Path(__file__).with_name("stand_in")
ROOM_SEED = 2
CHECKING_S = 4


def shoot_fall(lens=KINECT_V2):
    clip, still_s = clip_named("trip-walking"), STILL_FRAMES / FPS
    scene = compose(clip, np.random.default_rng(ROOM_SEED), depth_lens=lens)
    return Shoot(scene, 0, clip.duration_s + 2 * still_s + 0.5, still_s, FPS, FPS)


def render_film(folder):
    take = shoot_fall()
    np.save(folder / "depth.npy", [frame.depth_mm for frame in take.frames(Use.DEPTH)])
    np.save(folder / "colour.npy", [frame.bgr for frame in take.frames(Use.COLOUR)])
    StateFolder(folder).write_calibration(take.scene.calibration)


class Stage:
    """One test's room."""

    def __init__(self, folder, film):
        self.folder, self.film = folder, film
        self._colour = np.load(film / "colour.npy", mmap_mode="r")
        self.kinect = {"PYTHONPATH": str(STAND_IN), "STAND_IN_STAGE": str(folder), "STAND_IN_FILM": str(film)}

    def colour_now(self):
        return np.array(self._colour[frame_now(self.folder, len(self._colour))])

    def cue_the_fall(self):
        self._write("cue", str(time.monotonic() + 0.5))

    def set_kinect_fault(self, fault):
        self._write("fault", fault)

    def _write(self, name, text):
        with replacing(self.folder / name) as unfinished:
            unfinished.write_text(text)


class HubProcess:
    longest_ticks_ms = {}  # noqa: RUF012

    def __init__(self, stage, board, name):
        self.state, self.config, self.log = StateFolder(stage.folder / "state"), stage.folder / "hub.toml", ""
        self._stage, self._board, self._name = stage, board, name
        self._environment, self.process, self.prefix = dict(os.environ), None, []

    def configure(self, environment=(), calibrated=False, **settings):
        usual = {
            "state_folder": "state",
            "depth": {"camera": "none"},
            "relay": [{"role": "nurse_call", "port": self._board.port}],
            "page": {"address": "127.0.0.1", "http_port": 0, "https_port": 0},
            "timing": {"checking_s": CHECKING_S},
        }
        self.config.write_text(tomlkit.dumps(json.loads(json.dumps(usual | settings, default=str))))
        self._environment |= dict(environment)
        if calibrated:
            self.state.make()
            self.state.write_calibration(StateFolder(self._stage.film).read_calibration())
        return self

    def command(self, *arguments):
        return [
            *self.prefix,
            sys.executable,
            "-m",
            "fallwatch",
            *map(str, arguments),
            "--config",
            self.config,
        ]

    def popen(self, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(self.command(*arguments), env=self._environment, **pipes)

    def run(self, *arguments):
        return subprocess.run(self.command(*arguments), env=self._environment, capture_output=True, text=True)

    def start(self):
        self.process = self.popen("run")
        wait_for(lambda: self.status.longest_tick_ms)
        return self

    @property
    def status(self):
        def answer():
            assert self.process.poll() is None, self.process.stdout.read()
            with suppress(TimeoutError):
                return ask(self.state.path, Request())

        status = wait_for(answer)
        self.longest_ticks_ms[self._name] = max(
            self.longest_ticks_ms.get(self._name, 0), status.longest_tick_ms
        )
        return status

    def wait_for_troubles(self, *keys):
        wait_for(lambda: self.status.troubles.keys() == set(keys))

    def wait_for_frames(self, camera, count=20):
        before = self.status.frames.get(camera, 0)
        wait_for(lambda: self.status.frames.get(camera, 0) >= before + count)

    def journal(self):
        """Rows of time, event and detail."""
        with closing(sqlite3.connect(self.state.journal)) as connection:
            rows = connection.execute("SELECT time, event, detail FROM events ORDER BY id").fetchall()
        return [(when, event, json.loads(detail)) for when, event, detail in rows]

    def story(self):
        return [event for _, event, _ in self.journal() if not event.startswith("trouble")]

    def end(self, how="terminate"):
        if self.process:
            process, self.process = self.process, None
            getattr(process, how)()
            self.log += process.communicate(timeout=60)[0]
            assert how == "kill" or process.returncode == 0, self.log


def children_of(pid):
    return [
        int(child)
        for path in Path(f"/proc/{pid}/task").glob("*/children")
        for child in path.read_text().split()
    ]
