"""How quickly the pages answer with a long journal, and what they cost the loop, on the demo's hub."""

import json
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from edge.events import Event, Happening
from edge.storage import journal
from edge.storage.folder import StateFolder
from fallwatch.bench.visitors import visit
from fallwatch.demo.live import Demo
from fallwatch.web.guard import COOKIE

EVENTS = 100_000
KINDS = (Happening.FALL, Happening.CHECKING, Happening.ALARM, Happening.RESOLVED) * 2 + (Happening.TROUBLE,)


def run_pages_bench(models: Path, as_json: bool) -> None:
    with (
        TemporaryDirectory() as name,
        redirect_stdout(sys.stderr),
        ProcessPoolExecutor(1, get_context("spawn")) as child,
    ):
        folder, events = StateFolder(Path(name)), [Event(0, kind, {"by": "Carer"}) for kind in KINDS]
        journal.append(folder.journal, [(n, events[n % len(events)]) for n in range(EVENTS)])
        demo = Demo(folder, models, 0, is_fresh=False)
        hub = demo.hub
        try:
            site = demo.start()
            cookie = f"{COOKIE}={site.access.set_password('the benchmark', 'Carer')}"
            hub.viewing.begin("Carer", time.monotonic())
            while not (hub.addresses and hub.glance.sticks):
                demo.tick()
                with site.wizard.studio.watcher(hub.calibration):
                    before = hub.control.status
            visiting = child.submit(visit, urlsplit(hub.addresses[0]).port or 80, cookie)
            while not visiting.done():
                demo.tick()
            pages_ms, after = visiting.result(), hub.control.status
        finally:
            hub.stop()
    frames = sum(after.frames.values()) - sum(before.frames.values())
    dropped = after.dropped_frames - before.dropped_frames
    if as_json:
        print(json.dumps({"pages_ms": pages_ms, "frames": frames, "dropped_frames": dropped}))
        return
    print(f"{'':<26} median   worst")
    for path, (median_ms, worst_ms) in pages_ms.items():
        print(f"{path:<24} {median_ms:8.1f} {worst_ms:7.1f} ms")
    print(f"The loop took {frames} frames meanwhile, and lost {dropped}.")
