"""The shipped colour stage on scenes in CDnet's layout."""

import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from edge.colour.canvas import usual_lens
from edge.colour.stage import ColourStage
from edge.errors import FallwatchError
from edge.kernels import Array
from edge.progress import progress
from edge.recordings.pictures import read_picture
from edge.sensors.colour_feed import MAX_FPS

FOREGROUND, BACKGROUND_UP_TO = 255, 50
_NUMBERED = re.compile(r"\D*(\d+)\.(bmp|jpe?g|png)", re.IGNORECASE)


@dataclass(frozen=True)
class SceneScore:
    frames: int
    precision: float
    recall: float
    f_measure: float


@dataclass(frozen=True)
class SegmentationScores:
    f_measure: float
    scenes: dict[str, SceneScore]


def evaluate_segmentation(folder: Path) -> SegmentationScores:
    spans = sorted(path for path in folder.rglob("*") if path.name.lower() == "temporalroi.txt")
    if not spans:
        raise FallwatchError(f"{folder}: no temporalROI.txt here; name a folder of scenes in CDnet's layout.")
    scenes = {
        path.parent.relative_to(folder.parent).as_posix(): _score(path)
        for path in progress(spans, "Scoring scenes", len(spans))
    }
    return SegmentationScores(float(np.mean([each.f_measure for each in scenes.values()])), scenes)


def _score(span: Path) -> SceneScore:
    try:
        first, last = map(int, span.read_text(encoding="utf-8-sig").split())
    except ValueError as error:
        raise FallwatchError(f"{span}: expected the first and last frames that are scored.") from error
    truths, stage, tally, frames = _numbered(span.parent, "groundtruth"), None, np.zeros(3), 0
    for number, path in _numbered(span.parent, "input").items():
        bgr = _read(path, cv2.IMREAD_COLOR)
        stage = stage or ColourStage(usual_lens(bgr.shape[1], bgr.shape[0]), count())
        stage.see(number / MAX_FPS, bgr)
        if first <= number <= last and number in truths:
            truth, frames = _read(truths[number], cv2.IMREAD_GRAYSCALE), frames + 1
            found = cv2.resize(stage.foreground * FOREGROUND, truth.shape[::-1]) > FOREGROUND // 2
            is_true = truth == FOREGROUND
            tally += [np.sum(found & is_true), np.sum(found & (truth <= BACKGROUND_UP_TO)), np.sum(is_true)]
    if not frames:
        raise FallwatchError(f"{span.parent}: no frame from {first} to {last} has both an input and a mask.")
    hits, false, true = tally.tolist()
    return SceneScore(
        frames, hits / max(hits + false, 1), hits / max(true, 1), 2 * hits / max(hits + false + true, 1)
    )


def _numbered(scene: Path, name: str) -> dict[int, Path]:
    paths = (path for path in scene.glob("*/*") if path.parent.name.lower() == name)
    return dict(sorted((int(match[1]), path) for path in paths if (match := _NUMBERED.fullmatch(path.name))))


def _read(path: Path, flags: int) -> Array:
    if (picture := read_picture(path, flags)) is None:
        raise FallwatchError(f"{path}: not a whole picture; fetch it again.")
    return picture
