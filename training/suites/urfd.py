"""The UR Fall Detection clips through the whole loop."""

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
from edge.recordings.video import URFD_NAME, open_video
from training.labels import rows_of
from training.suites.baseline import BaselineRule
from training.suites.counts import Counts, count

FPS = 30
THINNED_BY = 3
# The clips end just after landing, so the last frame goes on: as it is to find the fall, and under fresh
# noise to reach the alarm.
HELD_S, CONTINUED_S = 3.0, 90.0
NOISE_M, NOISE_PER_M2, HOLES, COLOUR_NOISE_LEVELS = 0.005, 0.0015, 0.02, 3.0
LYING = 1


@dataclass(frozen=True)
class ClipResult:
    name: str
    landed_s: float | None
    falls_s: list[float]
    baseline_s: list[float]


@dataclass(frozen=True)
class UrfdScores(Counts):
    baseline: Counts | None
    mirrored: Counts
    at_10_fps: Counts
    baseline_at_10_fps: Counts | None
    clips: list[ClipResult]
    falls_alarmed: int
    daily_alarmed: list[str]
    """Right for those that end on the floor. The set's labels do not tell the floor from a bed."""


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
    tries: tuple[list[ClipResult], ...] = ([], [], [])
    alarmed = []
    for name, path in progress(zip(names, videos, strict=True), "Scoring clips", len(videos)):
        recording = open_video(path)
        frames = list(recording.frames(use))
        thinned = [frame for frame in frames if round(frame.t * FPS) % THINNED_BY == 0]
        for results, each in zip(tries, (frames, list(map(_mirrored, frames)), thinned), strict=True):
            results.append(_run(name, Loop(recording.calibration, models, use), each, landings_s.get(name)))
        steps = play(Loop(recording.calibration, models, use), continued(frames, CONTINUED_S, noise_seed=0))
        if any(event.what is Happening.ALARM for step in steps for event in step.events):
            alarmed.append(name)
    plain, mirrored, thin = tries
    has_depth = use.includes(Use.DEPTH)
    return UrfdScores(
        **vars(_count(plain)),
        baseline=_count(plain, of_baseline=True) if has_depth else None,
        mirrored=_count(mirrored),
        at_10_fps=_count(thin),
        baseline_at_10_fps=_count(thin, of_baseline=True) if has_depth else None,
        clips=plain,
        falls_alarmed=sum(name in landings_s for name in alarmed),
        daily_alarmed=[name for name in alarmed if name not in landings_s],
    )


def _count(clips: list[ClipResult], of_baseline: bool = False) -> Counts:
    return count(
        ([] if clip.landed_s is None else [clip.landed_s], clip.baseline_s if of_baseline else clip.falls_s)
        for clip in clips
    )


def _run(name: str, loop: Loop, frames: list[Frame], landed_s: float | None) -> ClipResult:
    rule, falls_s, baseline_s = BaselineRule(), [], []
    for step in play(loop, continued(frames, HELD_S)):
        falls_s += [round(event.t, 2) for event in step.events if event.what is Happening.FALL]
        if isinstance(step.frame, DepthFrame) and rule.fires(step.frame.t, loop.detector.observer.people):
            baseline_s.append(round(step.frame.t, 2))
    return ClipResult(name, landed_s, falls_s, baseline_s[:1])


def _mirrored(frame: Frame) -> Frame:
    if isinstance(frame, DepthFrame):
        return replace(frame, depth_mm=frame.depth_mm[:, ::-1].copy())
    return replace(frame, bgr=frame.bgr[:, ::-1].copy())


def continued(frames: list[Frame], seconds: float, noise_seed: int | None = None) -> Iterator[Frame]:
    """The frames, and then each camera's last one again and again, ten times a second."""
    yield from frames
    rng = np.random.default_rng(noise_seed)
    last = {type(frame): frame for frame in frames}.values()
    for step in range(THINNED_BY, round(seconds * FPS) + 1, THINNED_BY):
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
        for number, cells in rows_of(path):
            if not landings_s and not any(character.isdigit() for character in "".join(cells)):
                continue  # a heading
            try:
                name, t, is_lying = cells[0].lower(), (float(cells[1]) - 1) / FPS, float(cells[2]) == LYING
            except (ValueError, IndexError) as error:
                raise FallwatchError(f"{path}, line {number}: expected clip,frame,label.") from error
            if is_lying:
                landings_s[name] = min(round(t, 2), landings_s.get(name, np.inf))
    return landings_s
