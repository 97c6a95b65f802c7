"""A camera on a thread of its own. The newest frame wins."""

import threading
from collections import deque
from collections.abc import Generator
from contextlib import closing

from edge.frames import Frame
from edge.worker import Worker


class Feed(Worker):
    def __init__(self, name: str, arrived: threading.Event) -> None:
        """`arrived` is set with each frame."""
        super().__init__(name)
        self.dropped = 0
        self._arrived = arrived
        self._newest: deque[Frame] = deque(maxlen=1)
        self._reopen = threading.Event()

    def frames(self) -> Generator[Frame]:
        """Open the camera and yield its frames, stamped with the monotonic clock, until it fails."""
        raise NotImplementedError

    def take(self) -> Frame | None:
        return self._newest.pop() if self._newest else None

    def reopen(self) -> None:
        self._reopen.set()

    def work(self) -> None:
        self._reopen.clear()
        with closing(self.frames()) as frames:
            for frame in frames:
                self.beat()
                self.dropped += len(self._newest)
                self._newest.append(frame)
                self._arrived.set()
                if self.stopping.is_set() or self._reopen.is_set():
                    return
