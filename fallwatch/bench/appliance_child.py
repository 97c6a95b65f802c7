"""What `fallwatch run` does, on a film, with the figures printed at the end. It imports no simulator."""

import json
import pickle
import re
import sys
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import av
from gpiozero.pins.mock import MockFactory

from edge.appliance.hub import Hub
from edge.frames import DepthFrame, Frame
from edge.sensors.colour_feed import ColourFeed
from edge.sensors.feed import Feed
from edge.sensors.rig import Feeds
from edge.settings_file import OWN_NAME, load_settings
from fallwatch.run import watching

COLOUR_FILE, DEPTH_ORDER = "colour.mkv", "depth.json"
DEPTH_FPS, COLOUR_FPS = 30, 15
SETTLE_S = 1.5
Item = TypeVar("Item")
_rolling = threading.Event()


def _paced(items: Iterable[Item], fps: float) -> Iterator[Item]:
    _rolling.wait()
    began_s = time.monotonic()
    for number, item in enumerate(items, 1):
        yield item
        time.sleep(max(0.0, began_s + number / fps - time.monotonic()))


class _DepthFilm(Feed):
    def __init__(self, folder: Path, arrived: threading.Event) -> None:
        super().__init__("the depth film", arrived)
        self._folder = folder

    def frames(self) -> Generator[Frame]:
        for number in _paced(json.loads((self._folder / DEPTH_ORDER).read_text()), DEPTH_FPS):
            depth_mm = pickle.loads((self._folder / f"{number}.depth").read_bytes())
            yield DepthFrame(time.monotonic(), depth_mm)


class _ColourFilm(ColourFeed):
    def frames(self) -> Generator[Frame]:
        _rolling.wait()
        with av.open(self._settings.address(), "r") as container:
            yield from self._decode(_paced(container.demux(video=0), COLOUR_FPS))


def main(folder: Path, models: Path, seconds: float, spawned_s: float) -> None:
    feeds, pins = Feeds(lambda _, arrived: _DepthFilm(folder, arrived), _ColourFilm), MockFactory()
    hub, shares, waits_ms = Hub(load_settings(folder / OWN_NAME), models, lambda: pins, feeds), [], []
    hub.onlooker = lambda frame: waits_ms.append(1000 * (hub.switched_s - frame.t))
    with watching(hub, folder / OWN_NAME):
        hub.tick()
        start_s = time.monotonic() - spawned_s
        _rolling.set()
        for _ in ("empty", "busy"):
            _watch(hub, SETTLE_S)
            waits_ms.clear()
            dropped, cpu_s = hub.control.status.dropped_frames, time.process_time()
            shares.append(round((_watch(hub, seconds) - cpu_s) / seconds, 3))
        dropped = hub.control.status.dropped_frames - dropped
    (peak_kb,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    figures = {"start_s": round(start_s, 2), "cpu_share_empty": shares[0], "cpu_share": shares[1]}
    print(
        json.dumps(
            figures
            | {"peak_rss_mb": round(int(peak_kb) * 1.024e-3), "dropped_frames": dropped, "waits_ms": waits_ms}
        )
    )


def _watch(hub: Hub, seconds: float) -> float:
    """Returns the process's time on the processor so far."""
    until_s = time.monotonic() + seconds
    while time.monotonic() < until_s:
        hub.tick()
    return time.process_time()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]), float(sys.argv[4]))
