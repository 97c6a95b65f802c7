"""A second look at the hub's frames, for setting up, on a thread of its own. The loop goes on as it was."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from calibration.walk import WalkWatcher
from edge.appliance.hub import Hub
from edge.calibration import Calibration
from edge.cameras import Use
from edge.frames import Frame, camera_of
from edge.worker import Worker

MAX_WAITING_FRAMES = 16
# With nobody asking for this long, it lets go of the pictures that it holds.
IDLE_S = 900.0
FRESH_S = 2.0


class Studio(Worker):
    def __init__(self, hub: Hub) -> None:
        super().__init__("the set-up")
        self._hub = hub
        self._watcher: WalkWatcher | None = None
        self._waiting: deque[Frame] = deque(maxlen=MAX_WAITING_FRAMES)
        self._latest: dict[Use, Frame] = {}
        self._arrived, self._lock = threading.Event(), threading.RLock()
        self._asked_s = 0.0

    def begin(self, known: Calibration) -> None:
        """Forget all that has been seen."""
        with self._lock:
            self._watcher, self._asked_s = WalkWatcher(known, self._hub.models), time.monotonic()
            self._waiting.clear()
            self._hub.onlooker = self._take

    @contextmanager
    def watcher(self, known: Calibration) -> Iterator[WalkWatcher]:
        """It holds still within the block. `known` is for if it has yet to begin."""
        with self._lock:
            if not self._watcher:
                self.begin(known)
            assert self._watcher
            self._asked_s = time.monotonic()
            yield self._watcher

    def latest(self, camera: Use) -> Frame | None:
        frame = self._latest.get(camera)
        return frame if frame and time.monotonic() - frame.t < FRESH_S else None

    def end(self) -> None:
        with self._lock:
            self._hub.onlooker, self._watcher, self._latest = None, None, {}
            self._waiting.clear()

    def work(self) -> None:
        while not self.stopping.is_set():
            self._arrived.wait(0.25)
            self._arrived.clear()
            while self._see_one():
                pass
            self.beat()

    def _see_one(self) -> bool:
        with self._lock:
            if self._watcher and time.monotonic() - self._asked_s > IDLE_S:
                self.end()
            if not (self._watcher and self._waiting):
                return False
            frame = self._waiting.popleft()
            self._latest[camera_of(frame)] = frame
            self._watcher.see(frame)
            return True

    def _take(self, frame: Frame) -> None:
        self._waiting.append(frame)
        self._arrived.set()
