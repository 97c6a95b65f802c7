"""The whole hub in a process of its own, watching a film: an empty room, then someone walking."""

import json
import pickle
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import av

from edge.cameras import Use
from edge.errors import FallwatchError
from edge.frames import ColourFrame, DepthFrame
from edge.settings_file import OWN_NAME, Revision
from edge.storage.folder import StateFolder
from fallwatch.bench import scenes
from fallwatch.bench.appliance_child import COLOUR_FILE, DEPTH_ORDER, SETTLE_S
from fallwatch.demo.pins import WIRING
from simulator.furniture import Rng
from simulator.shoot import Shoot

FILMED_S = 4.0
# As a camera's sub-stream is.
BITS_PER_S, KEY_FRAME_EVERY = 1_000_000, 30


def time_appliance(models: Path, seconds: float, rng: Rng) -> dict[str, Any]:
    """Each of the two spells is measured for `seconds`."""
    with TemporaryDirectory(prefix="fallwatch-bench-") as name:
        folder, shoot = Path(name), scenes.a_walk(rng, FILMED_S)
        _film(folder, shoot, SETTLE_S + seconds)
        StateFolder(folder).write_calibration(shoot.scene.calibration)
        settings = WIRING.model_dump(mode="json", include={"buzzer", "relay"}, exclude_defaults=True) | {
            "state_folder": name,
            "page": {"address": "127.0.0.1", "http_port": 0, "https_port": 0},
            "colour": {"device": str(folder / COLOUR_FILE)},
        }
        Revision.of(folder / OWN_NAME, settings).save()
        arguments = map(str, (folder, models, seconds, time.monotonic()))
        child = subprocess.run(
            [sys.executable, "-P", "-m", "fallwatch.bench.appliance_child", *arguments],
            stdout=subprocess.PIPE,
        )
    if child.returncode:
        raise FallwatchError("The hub stopped during the benchmark; `fallwatch doctor` may say why.")
    return dict(json.loads(child.stdout))


def _film(folder: Path, shoot: Shoot, spell_s: float) -> None:
    depth_s = []
    for number, frame in enumerate(shoot.frames(Use.DEPTH)):
        assert isinstance(frame, DepthFrame)
        (folder / f"{number}.depth").write_bytes(pickle.dumps(frame.depth_mm))
        depth_s.append(frame.t)
    (folder / DEPTH_ORDER).write_text(json.dumps(_order(depth_s, shoot, shoot.depth_fps * spell_s)))
    pictures = [frame for frame in shoot.frames(Use.COLOUR) if isinstance(frame, ColourFrame)]
    with av.open(folder / COLOUR_FILE, "w") as out:
        options = {
            "preset": "veryfast",
            "tune": "zerolatency",
            "g": str(KEY_FRAME_EVERY),
            "b": str(BITS_PER_S),
        }
        stream = out.add_stream("libx264", round(shoot.colour_fps), options=options)
        stream.cctx.height, stream.cctx.width = pictures[0].bgr.shape[:2]
        stream.cctx.thread_count = 1
        for number in _order([frame.t for frame in pictures], shoot, shoot.colour_fps * spell_s):
            out.mux(stream.encode(av.VideoFrame.from_ndarray(pictures[number].bgr, format="bgr24")))
        out.mux(stream.encode(None))


def _order(times_s: list[float], shoot: Shoot, count: float) -> list[int]:
    empty = [number for number, t in enumerate(times_s) if t < shoot.clip_starts_s]
    walk = list(range(len(empty), len(times_s)))
    return [*islice(cycle(empty), round(count)), *islice(cycle(walk + walk[-2:0:-1]), 2 * round(count))]
