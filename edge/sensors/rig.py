"""The cameras that the settings name, together."""

import threading
import time
from typing import Self

from edge.cameras import DepthModel, Use
from edge.frames import Frame, camera_of
from edge.sensors.colour_feed import ColourFeed
from edge.sensors.depth_feed import DepthFeed
from edge.sensors.feed import Feed
from edge.settings import Settings

# A frame that has waited longer than this shows the past.
STALE_S = 0.5
OPENING_S = 25.0


class Rig:
    def __init__(self, settings: Settings) -> None:
        self._arrived = threading.Event()
        self.feeds: dict[Use, Feed] = {}
        if settings.depth.camera is not DepthModel.NONE:
            self.feeds[Use.DEPTH] = DepthFeed(settings.depth, self._arrived)
        if settings.colour:
            self.feeds[Use.COLOUR] = ColourFeed(settings.colour, self._arrived)

    def __enter__(self) -> Self:
        for feed in self.feeds.values():
            feed.start()
        return self

    def __exit__(self, *_: object) -> None:
        for feed in self.feeds.values():
            feed.stop()
            feed.join(1)

    def first_frames(self) -> dict[Use, Frame]:
        """Waits until each camera has given a frame or has failed."""
        frames: dict[Use, Frame] = {}
        end_s = time.monotonic() + OPENING_S
        while time.monotonic() < end_s and any(
            use not in frames and not f.faults for use, f in self.feeds.items()
        ):
            frames |= {camera_of(frame): frame for frame in self.wait(0.1)}
        return frames

    def wait(self, timeout_s: float) -> list[Frame]:
        """Each camera's newest frame, oldest first, as soon as there is one."""
        self._arrived.wait(timeout_s)
        self._arrived.clear()
        frames = [frame for feed in self.feeds.values() if (frame := feed.take())]
        return sorted((f for f in frames if time.monotonic() - f.t < STALE_S), key=lambda frame: frame.t)
