"""`fallwatch bench --live`: the attached cameras, with what they cost set apart from what the loop does."""

import json
import time
from collections import defaultdict
from pathlib import Path

from edge.appliance.recall import Recalled, sole_use_of
from edge.appliance.warm_up import warm_up
from edge.errors import FallwatchError
from edge.frames import camera_of
from edge.loop import Loop
from edge.sensors.depth_feed import DepthFeed
from edge.sensors.rig import Rig
from edge.settings import Settings
from edge.storage.folder import StateFolder
from edge.troubles import Trouble
from fallwatch.bench.report import verdict
from fallwatch.bench.stopwatch import Spread, Stopwatch
from fallwatch.tables import print_table


def run_live_bench(settings: Settings, models: Path, seconds: float, as_json: bool) -> None:
    folder, times_ms = StateFolder(settings.state_folder), defaultdict(list)
    warm_up(models)
    with sole_use_of(folder), Rig(settings) as rig, Stopwatch().on_the_stages() as watch:
        loop, opened = (
            Loop(Recalled.from_folder(folder).calibration, models, settings.cameras),
            rig.first_frames(),
        )
        if not opened or opened.keys() != rig.feeds.keys():
            faults = [each.explain(why) for feed in rig.feeds.values() for each, why in feed.faults.items()]
            raise FallwatchError(faults[0] if faults else Trouble.NO_CAMERA.explain())
        before, until_s = _spent(rig), time.monotonic() + seconds
        while time.monotonic() < until_s:
            for frame in rig.wait(0.1):
                loop.step(frame.t, frame)
                times_ms[camera_of(frame)].append(watch.lap_ms()["frame"])
        spent = {name: now - before[name] for name, now in _spent(rig).items()}
    if silent := rig.feeds.keys() - times_ms.keys():
        raise FallwatchError(f"The {min(silent)} camera stopped sending; run `fallwatch doctor`.")
    cameras = {
        camera.value: {
            "fps": round(len(times) / seconds, 1),
            "decoding_ms": round(1000 * spent[camera] / len(times), 3),
            "driver_ms": round(1000 * spent.get(f"{camera} driver", 0) / len(times), 3),
        }
        for camera, times in times_ms.items()
    }
    loops = {camera.value: Spread.of(times) for camera, times in times_ms.items()}
    share, dropped = round(spent["process"] / seconds, 3), round(spent["dropped"])
    keeps_up, words = verdict(share, dropped, sum(map(len, times_ms.values())))
    if as_json:
        each = {name: figures | {"loop_ms": loops[name]._asdict()} for name, figures in cameras.items()}
        print(json.dumps(each | {"cpu_share": share, "dropped_frames": dropped, "keeps_up": keeps_up}))
        return
    print_table(
        ("camera", "frames a second", "decoding, ms", "driver, ms", "loop, ms", "p99", "worst"),
        (
            (name, *(f"{x:.2f}" for x in (*figures.values(), *loops[name])))
            for name, figures in cameras.items()
        ),
    )
    print(words)


def _spent(rig: Rig) -> dict[str, float]:
    """Seconds on the processor so far, and frames dropped."""
    spent = {"process": time.process_time(), "dropped": sum(feed.dropped for feed in rig.feeds.values())}
    for camera, feed in rig.feeds.items():
        spent[camera] = feed.cpu_s
        if isinstance(feed, DepthFeed):
            spent[f"{camera} driver"] = feed.driver_cpu_s
    return spent
