"""`fallwatch record`: the cameras' frames into an MCAP file, and through the loop as they go."""

import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from queue import Full, Queue

from edge.appliance.recall import sole_use_of
from edge.appliance.warm_up import warm_up
from edge.cameras import Use
from edge.errors import FallwatchError
from edge.frames import DepthFrame, Frame
from edge.loop import Loop, play
from edge.recordings.mcap_writer import write_and_read_back
from edge.recordings.recording import Recording
from edge.sensors.rig import Rig
from edge.settings import Settings
from edge.storage.folder import StateFolder
from edge.troubles import merged
from fallwatch import narration
from fallwatch.run import until_stopped

# Five seconds of both cameras can wait for a slow disk.
MAX_WAITING_FRAMES = 225


def run_record(settings: Settings, path: Path, seconds: float, models: Path) -> None:
    if not settings.cameras:
        raise FallwatchError("No camera is set up; name one in the settings.")
    if path.exists() or path.suffix.lower() != ".mcap" or not path.parent.is_dir():
        raise FallwatchError(f"{path}: give a new name that ends in .mcap, in a folder that exists.")
    folder = StateFolder(settings.state_folder)
    calibration = folder.read_calibration()
    warm_up(models)
    with sole_use_of(folder), Rig(settings) as rig, until_stopped() as stopped:
        first = rig.first_frames()
        if missing := [camera for camera in rig.feeds if camera not in first]:
            faults = merged(rig.feeds[camera].faults for camera in missing)
            reasons = [trouble.explain(detail) for trouble, detail in faults.items()]
            raise FallwatchError(
                " ".join(reasons) or f"The {missing[0]} camera sends no pictures; run `fallwatch doctor`."
            )
        if isinstance(depth := first.get(Use.DEPTH), DepthFrame) and depth.lens:
            calibration = calibration.model_copy(update={"depth_lens": depth.lens})
        loop, frames = (
            Loop(calibration, models, settings.cameras, settings.timing),
            _Capture(rig, seconds, stopped),
        )

        cameras = settings.cameras
        recording = Recording(lambda _: iter(frames), cameras, cameras, calibration, timing=settings.timing)
        print(f"Recording to {path} for {seconds:g} s, or until Ctrl-C. The outputs are off.", flush=True)
        for step in play(loop, write_and_read_back(path, recording)):
            for event in step.events:
                print(narration.as_text(event), flush=True)
    dropped = f" The disk was too slow for {frames.dropped} frames." if frames.dropped else ""
    print(f"Recorded {max(loop.now_s, 0):.1f} s.{dropped}")


class _Capture:
    """Takes frames on a thread of its own, so that a slow write loses none. Time starts at the first."""

    def __init__(self, rig: Rig, seconds: float, stopped: list[int]) -> None:
        self.dropped = 0
        self._frames: Queue[Frame | None] = Queue(MAX_WAITING_FRAMES)
        threading.Thread(target=self._take, args=(rig, seconds, stopped), daemon=True).start()

    def __iter__(self) -> Iterator[Frame]:
        if first := self._frames.get():
            for frame in chain([first], iter(self._frames.get, None)):
                yield replace(frame, t=max(0.0, frame.t - first.t))

    def _take(self, rig: Rig, seconds: float, stopped: list[int]) -> None:
        end_s = time.monotonic() + seconds
        while not stopped and time.monotonic() < end_s:
            for frame in rig.wait(0.1):
                try:
                    self._frames.put_nowait(frame)
                except Full:
                    self.dropped += 1
        self._frames.put(None)
