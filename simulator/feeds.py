"""The puppet's room as two live cameras, either of which can be covered."""

import threading
import time
from collections.abc import Callable, Generator

import numpy as np

from edge.cameras import Use
from edge.depth.grid import Grid
from edge.frames import ColourFrame, DepthFrame, Frame
from edge.sensors.feed import Feed
from edge.sensors.rig import Feeds
from simulator.colour_camera import ColourCamera
from simulator.depth_camera import DepthCamera
from simulator.puppet import Puppet

FPS = 15
COLOUR_SIZE_PX = (320, 240)
CLOTH_LEVEL = 70
CAMERAS_SEED = 2


class _Rendered(Feed):
    def __init__(self, capture: Callable[[float], Frame], arrived: threading.Event) -> None:
        super().__init__("a simulated camera", arrived)
        self._capture = capture

    def frames(self) -> Generator[Frame]:
        while True:
            time.sleep(1 / FPS - time.monotonic() % (1 / FPS))
            yield self._capture(time.monotonic())


class SimulatedCameras:
    def __init__(self, puppet: Puppet) -> None:
        self.covered: set[Use] = set()
        self._puppet, scene = puppet, puppet.scene
        self._depth = DepthCamera(scene, np.random.default_rng(CAMERAS_SEED), Grid(scene.depth_lens).lens)
        self._colour = ColourCamera(
            scene, np.random.default_rng(CAMERAS_SEED), scene.colour_lens.resized(*COLOUR_SIZE_PX)
        )
        self.feeds = Feeds(
            lambda _, arrived: _Rendered(self.depth_frame, arrived),
            lambda _, arrived: _Rendered(self.colour_frame, arrived),
        )

    def depth_frame(self, t: float) -> DepthFrame:
        depth_mm = self._depth.capture(self._puppet.rig_m(t))
        return DepthFrame(t, depth_mm * (Use.DEPTH not in self.covered), self._depth.lens)

    def colour_frame(self, t: float) -> ColourFrame:
        taken_s = t - self._puppet.scene.colour_delay_s
        bgr = self._colour.capture(self._puppet.rig_m(taken_s), taken_s)
        return ColourFrame(t, np.full_like(bgr, CLOTH_LEVEL) if Use.COLOUR in self.covered else bgr)
