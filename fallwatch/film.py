"""`--video`: both views and the chart, as an MP4 file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np

from edge.errors import FallwatchError
from edge.files import replacing
from edge.frames import ColourFrame
from edge.kernels import Array
from edge.loop import Loop, Step
from fallwatch import chart, drawing

FPS = 15


@contextmanager
def filming(path: Path | None, loop: Loop, source: Path | None = None) -> Iterator[Callable[[Step], None]]:
    """Yields what to call after each step. With no path, that does nothing."""
    if path is None:
        yield lambda step: None
        return
    if source and path.exists() and path.samefile(source):
        raise FallwatchError(f"{path}: that is the recording itself; give --video another name.")
    if path.suffix.lower() != ".mp4" or not path.parent.is_dir():
        raise FallwatchError(f"{path}: give --video a name that ends in .mp4, in a folder that exists.")
    with (
        replacing(path) as unfinished,
        unfinished.open("wb") as file,
        av.open(file, "w", format="mp4") as container,
    ):
        film = _Film(container, loop)
        yield film.add
        container.mux(film.stream.encode())


class _Film:
    def __init__(self, container: av.container.OutputContainer, loop: Loop) -> None:
        self.stream = container.add_stream("libx264", FPS, options={"preset": "veryfast"})
        self.stream.cctx.width, self.stream.cctx.height = (
            chart.SIZE_PX[0],
            drawing.VIEW_SIZE_PX[1] + chart.SIZE_PX[1],
        )
        self._container, self._loop, self._chart = container, loop, chart.Chart(loop)
        self._bgr: Array | None = None
        self._written = -1

    def add(self, step: Step) -> None:
        self._chart.add(step.events)
        if isinstance(step.frame, ColourFrame):
            self._bgr = step.frame.bgr
        number = int(self._loop.now_s * FPS + 0.01)
        if number > self._written:
            picture = np.vstack(
                [drawing.both_views(self._loop.detector.observer, self._bgr), self._chart.draw()]
            )
            frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
            frame.pts = self._written = number
            self._container.mux(self.stream.encode(frame))
