"""`fallwatch replay`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from edge.calibration import Calibration
from edge.cameras import Use
from edge.errors import FallwatchError
from edge.events import Happening
from edge.frames import DepthFrame, Frame
from edge.geometry import Lens
from edge.loop import Loop, play
from edge.progress import progress
from edge.recordings.opening import open_recording
from edge.recordings.recording import CutShortError, Recording
from fallwatch import narration
from fallwatch.film import filming


def run_replay(
    path: Path,
    use: Use | None,
    intrinsics: str | None,
    depth_scale: float | None,
    video: Path | None,
    as_json: bool,
    models: Path,
) -> None:
    recording = open_recording(path, depth_scale)
    use = use or recording.usual
    if not recording.holds.includes(use):
        raise FallwatchError(f"{path}: holds {recording.holds} alone; leave out --use {use}.")
    calibration = with_intrinsics(recording, use, intrinsics) if intrinsics else recording.calibration
    loop, falls = Loop(calibration, models, use, recording.timing), 0
    frames = as_far_as_it_goes(recording.frames(use))
    with filming(video, loop, source=path) as film:
        for step in play(loop, with_progress(frames, recording.duration_s)):
            film(step)
            for event in step.events:
                falls += event.what is Happening.FALL
                print(narration.as_json(event) if as_json else narration.as_text(event), flush=True)
    if not as_json:
        found = {0: "no fall", 1: "1 fall"}.get(falls, f"{falls} falls")
        print(f"Played {loop.now_s:.1f} s with {use}: {found}; ended in state {loop.alarm.state}.")
        if truth := recording.truth:
            landings = ", ".join(f"landing at {fall.landed_s:.2f} s" for fall in truth.falls)
            print(f"Ground truth: {truth.activity}; {landings or 'no fall'}.")


def as_far_as_it_goes(frames: Iterable[Frame]) -> Iterator[Frame]:
    try:
        yield from frames
    except CutShortError as error:
        print(error, file=sys.stderr)


def with_progress(frames: Iterator[Frame], duration_s: float | None) -> Iterator[Frame]:
    total = round(duration_s) + 1 if duration_s else None
    with closing(progress(range(total or sys.maxsize), "Seconds played", total)) as seconds:
        second = -1.0
        for frame in frames:
            if frame.t >= second + 1:
                second = max(second + 1, frame.t - 1)
                next(seconds, None)
            yield frame


def with_intrinsics(recording: Recording, use: Use, text: str) -> Calibration:
    frame = next(recording.frames(Use.COLOUR if use is Use.COLOUR else Use.DEPTH))
    is_depth = isinstance(frame, DepthFrame)
    height, width = (frame.depth_mm if isinstance(frame, DepthFrame) else frame.bgr).shape[:2]
    try:
        fx, fy, cx, cy = map(float, text.split(","))
        lens = Lens(width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy)
    except ValueError as error:
        raise FallwatchError(
            f"--intrinsics {text}: give four numbers in pixels, such as 525,525,320,240."
        ) from error
    if not (0 < cx < width and 0 < cy < height and width / 10 < min(fx, fy) <= max(fx, fy) < 10 * width):
        raise FallwatchError(
            f"--intrinsics {text}: no lens for {width}x{height} frames is like that; give pixels."
        )
    return recording.calibration.model_copy(update={"depth_lens" if is_depth else "colour_lens": lens})
