"""`fallwatch bench`: the shipped loop, timed on one thread over fresh simulated falls."""

import json
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from edge.cameras import Use
from edge.colour.stage import ColourStage
from edge.depth.grid import KINECT_V2
from edge.frames import ColourFrame
from edge.loop import Loop
from edge.progress import progress
from fallwatch.evaluate import print_table
from simulator.clip import load_clips
from simulator.scene import compose
from simulator.shoot import Shoot

FPS = 15.0
ROWS = {
    "frame_ms": "frame pair, frames in to events out",
    "colour_ms": "colour stage alone",
    "mog2_ms": "OpenCV's MOG2, for comparison",
}


def run_bench(models: Path, scenes: int, seed: int, as_json: bool) -> None:
    cv2.setNumThreads(1)
    rng = np.random.default_rng((seed, 6))
    falls = [clip for clip in load_clips() if clip.is_fall]
    times_ms: dict[str, list[float]] = defaultdict(list)
    for index in progress(range(scenes + 1), "Timing scenes", scenes + 1):
        clip = falls[rng.integers(len(falls))]
        scene = compose(clip, rng, depth_lens=KINECT_V2)
        timed = _time(Shoot(scene, index, clip.duration_s, depth_fps=FPS, colour_fps=FPS), models)
        for name, values in timed.items() if index else ():  # the first loads the kernels
            times_ms[name] += values
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    pairs = len(times_ms["frame_ms"])
    if as_json:
        medians = {name: round(float(np.median(values)), 3) for name, values in times_ms.items()}
        p99_ms = round(float(np.percentile(times_ms["frame_ms"], 99)), 3)
        print(
            json.dumps(medians | {"frame_p99_ms": p99_ms, "peak_rss_mb": round(peak_mb, 1), "pairs": pairs})
        )
        return
    print(f"{pairs} simulated pairs of 512x424 depth and 640x480 colour, one person in view, one thread.")
    print_table(
        ("ms", "median", "p99", "worst"),
        (
            (text, *(f"{ms:.2f}" for ms in np.percentile(times_ms[name], (50, 99, 100))))
            for name, text in ROWS.items()
        ),
    )
    print(f"Peak memory: {peak_mb:.0f} MB, with the simulator and MOG2.")


def _time(shoot: Shoot, models: Path) -> dict[str, list[float]]:
    """Each frame is rendered just before it is timed, so the caches are as cold as between real frames."""
    loop = Loop(shoot.scene.calibration, models, Use.BOTH)
    colour, mog2 = ColourStage(shoot.scene.colour_lens, count()), cv2.createBackgroundSubtractorMOG2()
    times_ms: dict[str, list[float]] = {name: [] for name in ROWS}
    pair_ms = 0.0
    for frame in shoot.frames():
        pair_ms += _ms(partial(loop.step, frame.t, frame))
        if isinstance(frame, ColourFrame):
            row = (pair_ms, _ms(partial(colour.see, frame.t, frame.bgr)), _ms(partial(mog2.apply, frame.bgr)))
            pair_ms = 0.0
            if frame.t > shoot.clip_starts_s:
                for values, ms in zip(times_ms.values(), row, strict=True):
                    values.append(ms)
    return times_ms


def _ms(work: Callable[[], object]) -> float:
    started_ns = time.perf_counter_ns()
    work()
    return (time.perf_counter_ns() - started_ns) / 1e6
