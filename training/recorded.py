"""Windows from a user's own recordings, whose labels say when a fall landed but not who fell."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from edge.depth.pose import PoseEstimator
from edge.depth.tracks import SKELETON_VALUES, Track
from edge.detection.features import ELLIPSE, FUSION_B, SKELETON, Method
from edge.detection.observer import Observer
from edge.errors import FallwatchError
from edge.frames import DepthFrame
from edge.kernels import Array
from edge.recordings.opening import open_recording
from edge.recordings.recording import Recording, TrueFall, Truth
from edge.timeline import WINDOW_S
from training.episodes import SOURCES, Glimpse, add_rows, as_tables
from training.labels import Labelled, labelled_in
from training.suites.recordings import check_length

# A label gives no start, so this much before the landing is left out as being partly a fall.
FALLING_S = 1.5


def checked(folder: Path) -> list[Labelled]:
    """Before the hour of training that would come first."""
    if not folder.is_dir():
        raise FallwatchError(f"{folder}: no such folder; name the one that holds labels.csv.")
    labelled = labelled_in(folder)
    for each in labelled:
        check_length(each, open_recording(each.path).duration_s or np.inf)
    return labelled


def name_of(labelled: list[Labelled]) -> str:
    """It changes when a recording or a label does."""
    gist = [(each.path.resolve(), each.path.stat().st_mtime_ns, each.landings_s) for each in labelled]
    return f"recorded-{hashlib.sha256(repr(gist).encode()).hexdigest()[:12]}"


def make_shard(labelled: list[Labelled], models: Path, index: int, path: Path) -> None:
    landings_s = labelled[index].landings_s
    falls = tuple(TrueFall(began_s=at_s - FALLING_S, landed_s=at_s) for at_s in landings_s)
    rows: dict[Method, list[Array]] = {source: [] for source in SOURCES}
    seen = _glimpses(open_recording(labelled[index].path), PoseEstimator(models))
    add_rows(rows, 0, seen, Truth(activity="recorded", falls=falls))
    np.savez(
        path, landings_s=landings_s[:1] or [np.nan], is_recorded=True, allow_pickle=False, **as_tables(rows)
    )


def _glimpses(recording: Recording, estimator: PoseEstimator) -> Iterator[Glimpse]:
    """Whoever has come down most is the one who fell. In colour, that is known only of a lone figure."""
    observer = Observer(recording.calibration, estimator)
    for frame in recording.frames(recording.usual):
        if isinstance(frame, DepthFrame):
            observer.see_depth(frame)
            t, source, window_of = frame.t, SKELETON, observer.body_window
        else:
            t, source, window_of = observer.see_colour(frame), FUSION_B, observer.fused_window
            figures = [figure for figure in observer.figures if figure.has_moved]
            yield from (Glimpse(ELLIPSE, t, observer.figure_window(f, t), len(figures) == 1) for f in figures)
        drops_m = {track: _drop_m(track, t) for track in observer.people}
        for track, drop_m in drops_m.items():
            yield Glimpse(source, t, window_of(track, t), drop_m == max(drops_m.values()))


def _drop_m(track: Track, t: float) -> float:
    return float(track.timeline.at(t - WINDOW_S)[SKELETON_VALUES] - track.timeline.at(t)[SKELETON_VALUES])
