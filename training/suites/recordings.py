"""A user's labelled recordings through the whole loop."""

from dataclasses import dataclass
from pathlib import Path

from edge.cameras import Use
from edge.errors import FallwatchError
from edge.events import Happening
from edge.loop import Loop, play
from edge.progress import progress
from edge.recordings.opening import open_recording
from training.labels import Labelled, labelled_in
from training.suites.counts import FOUND_WITHIN_S, Counts, count, is_found


@dataclass(frozen=True)
class Result:
    name: str
    landings_s: tuple[float, ...]
    falls_s: list[float]
    alarms_s: list[float]


@dataclass(frozen=True)
class RecordingsScores(Counts):
    false_falls: int
    """In any recording, away from every landing."""
    clips: list[Result]


def evaluate_recordings(folder: Path, models: Path, use: Use | None) -> RecordingsScores:
    labelled = labelled_in(folder)
    clips = [_run(each, models, use) for each in progress(labelled, "Scoring recordings", len(labelled))]
    false_falls = sum(not is_found(t, clip.landings_s) for clip in clips for t in clip.falls_s)
    counts = count((clip.landings_s, clip.falls_s) for clip in clips)
    return RecordingsScores(**vars(counts), false_falls=false_falls, clips=clips)


def check_length(labelled: Labelled, length_s: float) -> None:
    if max(labelled.landings_s, default=0) > length_s + FOUND_WITHIN_S:
        raise FallwatchError(
            f"{labelled.path}: a fall is labelled at {labelled.landings_s[-1]:g} s, and it ends at "
            f"{length_s:.1f} s; give seconds, not frames."
        )


def _run(labelled: Labelled, models: Path, use: Use | None) -> Result:
    recording = open_recording(labelled.path)
    use = use or recording.usual
    if not recording.holds.includes(use):
        raise FallwatchError(f"{labelled.path}: holds {recording.holds} alone; leave --use out.")
    loop = Loop(recording.calibration, models, use, recording.timing)
    events = [event for step in play(loop, recording.frames(use)) for event in step.events]
    check_length(labelled, loop.now_s)
    falls_s, alarms_s = (
        [round(event.t, 2) for event in events if event.what is kind]
        for kind in (Happening.FALL, Happening.ALARM)
    )
    return Result(labelled.path.name, labelled.landings_s, falls_s, alarms_s)
