"""The UR Fall Detection clips through the whole loop."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from edge.cameras import Use
from edge.errors import FallwatchError
from edge.events import Happening
from edge.frames import DepthFrame, Frame
from edge.loop import Loop, play
from edge.progress import progress
from edge.recordings.recording import Recording
from edge.recordings.video import URFD_NAME, open_video
from training.suites.baseline import BaselineRule

FPS = 30
FOUND_WITHIN_S = 1.5
# The clips end just after landing, so the last frame goes on: as it is to find the fall, and under fresh
# noise to reach the alarm.
HELD_S, CONTINUED_S = 3.0, 25.0
NOISE_M, NOISE_PER_M2, HOLES, COLOUR_NOISE_LEVELS = 0.005, 0.0015, 0.02, 3.0
LYING = 1


@dataclass(frozen=True)
class ClipResult:
    name: str
    landed_s: float | None
    falls_s: list[float]
    baseline_s: list[float]
    alarmed: bool | None


@dataclass(frozen=True)
class Counts:
    falls: int
    falls_found: int
    daily: int
    daily_flagged: int


@dataclass(frozen=True)
class UrfdScores(Counts):
    falls_alarmed: int
    baseline: Counts | None
    clips: list[ClipResult]


def evaluate_urfd(folder: Path, models: Path, use: Use) -> UrfdScores:
    files = sorted(folder.rglob("*"))
    videos = [
        p for p in files if p.suffix.lower() == ".mp4" and (m := URFD_NAME.fullmatch(p.stem)) and m[2] == "0"
    ]
    if not videos:
        raise FallwatchError(f"{folder}: no fall-NN-cam0.mp4 or adl-NN-cam0.mp4 here; name URFD's folder.")
    landings_s = _landings_s(path for path in files if path.name.lower().endswith("falls.csv"))
    names = [path.stem.lower().removesuffix("-cam0") for path in videos]
    if unlabelled := [name for name in names if name.startswith("fall") and name not in landings_s]:
        raise FallwatchError(
            f"{folder}: urfall-cam0-falls.csv is missing, or has no landing for {unlabelled[0]}."
        )
    clips = [
        _run(name, open_video(path), landings_s.get(name), models, use)
        for name, path in progress(zip(names, videos, strict=True), "Scoring clips", len(videos))
    ]
    baseline = _count(clips, [clip.baseline_s for clip in clips]) if use.includes(Use.DEPTH) else None
    ours = _count(clips, [clip.falls_s for clip in clips])
    return UrfdScores(
        **vars(ours), falls_alarmed=sum(bool(c.alarmed) for c in clips), baseline=baseline, clips=clips
    )


def is_found(landed_s: float, fired_s: list[float]) -> bool:
    return any(abs(t - landed_s) <= FOUND_WITHIN_S for t in fired_s)


def _count(clips: list[ClipResult], fired_s: list[list[float]]) -> Counts:
    results = list(zip((clip.landed_s for clip in clips), fired_s, strict=True))
    found = [is_found(at_s, times) for at_s, times in results if at_s is not None]
    flagged = [bool(times) for at_s, times in results if at_s is None]
    return Counts(len(found), sum(found), len(flagged), sum(flagged))


def _run(name: str, recording: Recording, landed_s: float | None, models: Path, use: Use) -> ClipResult:
    frames = list(recording.frames(use))
    loop, rule = Loop(recording.calibration, models, use), BaselineRule()
    falls_s, baseline_s = [], []
    for step in play(loop, continued(frames, HELD_S)):
        falls_s += [round(event.t, 2) for event in step.events if event.what is Happening.FALL]
        if isinstance(step.frame, DepthFrame) and rule.fires(step.frame.t, loop.detector.observer.people):
            baseline_s.append(round(step.frame.t, 2))
    alarmed = None
    if landed_s is not None:
        steps = play(Loop(recording.calibration, models, use), continued(frames, CONTINUED_S, noise_seed=0))
        alarmed = any(event.what is Happening.ALARM for step in steps for event in step.events)
    return ClipResult(name, landed_s, falls_s, baseline_s[:1], alarmed)


def continued(frames: list[Frame], seconds: float, noise_seed: int | None = None) -> Iterator[Frame]:
    """The frames, and then each camera's last one again and again."""
    yield from frames
    rng = np.random.default_rng(noise_seed)
    last = {type(frame): frame for frame in frames}.values()
    for step in range(1, round(seconds * FPS) + 1):
        for frame in last:
            yield replace(frame if noise_seed is None else _noisy(frame, rng), t=frame.t + step / FPS)


def _noisy(frame: Frame, rng: np.random.Generator) -> Frame:
    if isinstance(frame, DepthFrame):
        depth_m = frame.depth_mm / 1000
        noise_m = (NOISE_M + NOISE_PER_M2 * depth_m**2) * rng.standard_normal(depth_m.shape, np.float32)
        returned = (depth_m > 0) & (rng.random(depth_m.shape, np.float32) > HOLES)
        return replace(frame, depth_mm=1000 * (depth_m + noise_m) * returned)
    noise = COLOUR_NOISE_LEVELS * rng.standard_normal(frame.bgr.shape, np.float32)
    return replace(frame, bgr=np.clip(frame.bgr + noise, 0, 255).astype(np.uint8))


def _landings_s(paths: Iterable[Path]) -> dict[str, float]:
    """Each fall's first frame that is labelled as lying."""
    landings_s: dict[str, float] = {}
    for path in paths:
        try:
            lines = path.read_text(encoding="utf-8-sig").splitlines()
        except UnicodeDecodeError as error:
            raise FallwatchError(f"{path}: not UTF-8 text; save it as UTF-8.") from error
        # No cell holds a separator, so a spreadsheet's semicolons and tabs can all be read as commas.
        for number, row in enumerate(
            csv.reader((re.sub("[;\t]", ",", line) for line in lines), skipinitialspace=True), 1
        ):
            cells = [cell.strip().lower() for cell in row]
            is_heading = not landings_s and not any(character.isdigit() for character in "".join(cells))
            if is_heading or not any(cells):
                continue
            try:
                name, t, is_lying = cells[0], (float(cells[1]) - 1) / FPS, float(cells[2]) == LYING
            except (ValueError, IndexError) as error:
                raise FallwatchError(f"{path}, line {number}: expected clip,frame,label.") from error
            if is_lying:
                landings_s[name] = min(round(t, 2), landings_s.get(name, np.inf))
    return landings_s
