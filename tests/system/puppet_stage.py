"""The puppet's room behind the stand-in cameras, rendered just ahead of the frame that they show."""

import threading
import time

from numpy.lib.format import open_memmap

from edge.storage.folder import StateFolder
from simulator.feeds import SimulatedCameras
from simulator.puppet import Puppet
from tests.system.stage import Stage
from tests.system.stand_in.cue import FPS, STILL_FRAMES

AHEAD = 5


class PuppetStage(Stage):
    """With no cue, the stand-ins go round a film's first frames, which are written over as they go."""

    def __init__(self, folder):
        self.puppet, film = Puppet(), folder / "film"
        self._cameras = cameras = SimulatedCameras(self.puppet)
        depth, colour = cameras.depth_frame(0), cameras.colour_frame(0)
        film.mkdir()
        StateFolder(film).write_calibration(
            self.puppet.scene.calibration.model_copy(update={"depth_lens": depth.lens})
        )
        self._reels = [
            open_memmap(film / name, "w+", each.dtype, (STILL_FRAMES, *each.shape))
            for name, each in (("depth.npy", depth.depth_mm), ("colour.npy", colour.bgr))
        ]
        super().__init__(folder, film)
        self.over = threading.Event()
        self._thread = threading.Thread(target=self._render, daemon=True)
        self._thread.start()

    def direct(self, act):
        self.puppet.direct(act, time.monotonic())

    def close(self):
        self.over.set()
        self._thread.join()

    def _render(self):
        tick = 0
        while not self.over.wait(max(0, (tick - AHEAD) / FPS - time.monotonic())):
            tick = max(tick + 1, int(time.monotonic() * FPS))
            self._reels[0][tick % STILL_FRAMES] = self._cameras.depth_frame(tick / FPS).depth_mm
            self._reels[1][tick % STILL_FRAMES] = self._cameras.colour_frame(tick / FPS).bgr
