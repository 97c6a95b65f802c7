"""The cameras that the settings name, together."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from edge.cameras import Use
from edge.frames import Frame, camera_of
from edge.sensors.colour_feed import ColourFeed
from edge.sensors.depth_feed import DepthFeed
from edge.sensors.feed import Feed
from edge.settings import ColourSettings, DepthSettings, Settings

# A frame that has waited longer than this shows the past.
STALE_S = 0.5
OPENING_S = 25.0


@dataclass(frozen=True)
class Feeds:
    """How each kind of camera is opened."""

    depth: Callable[[DepthSettings, threading.Event], Feed]
    colour: Callable[[ColourSettings, threading.Event], Feed]


REAL_FEEDS = Feeds(DepthFeed, ColourFeed)


class Rig:
    def __init__(self, settings: Settings, makers: Feeds = REAL_FEEDS) -> None:
        self.makers, self._settings, self._arrived = makers, settings, threading.Event()
        self.feeds = self._make({Use.DEPTH, Use.COLOUR})

    def start(self) -> None:
        for feed in self.feeds.values():
            feed.start()

    def change_to(self, settings: Settings) -> set[Use]:
        """Returns the cameras that have come, gone or changed."""
        before, self._settings = self._settings, settings
        differs = {Use.DEPTH: before.depth != settings.depth, Use.COLOUR: before.colour != settings.colour}
        changed = {camera for camera in differs if differs[camera]}
        for camera in changed & self.feeds.keys():
            self.feeds[camera].stop()
        new = self._make(changed)
        for feed in new.values():
            feed.start()
        self.feeds = {camera: feed for camera, feed in self.feeds.items() if camera not in changed} | new
        return changed

    def _make(self, cameras: set[Use]) -> dict[Use, Feed]:
        feeds, settings = {}, self._settings
        if Use.DEPTH in cameras and settings.has_depth:
            feeds[Use.DEPTH] = self.makers.depth(settings.depth, self._arrived)
        if Use.COLOUR in cameras and settings.colour:
            feeds[Use.COLOUR] = self.makers.colour(settings.colour, self._arrived)
        return feeds

    def __enter__(self) -> Self:
        self.start()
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
