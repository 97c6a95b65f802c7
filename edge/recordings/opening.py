"""Opening whichever kind of recording a path holds."""

from pathlib import Path

from edge.errors import FallwatchError
from edge.recordings.mcap_reader import MAGIC, open_mcap
from edge.recordings.recording import Recording
from edge.recordings.tum import LISTS, open_tum
from edge.recordings.video import open_video


def open_recording(path: Path, depth_scale: float | None = None) -> Recording:
    """`depth_scale` is in stored units per metre, and overrides what is usual for the kind of file."""
    if path.is_dir():
        return open_tum(path, depth_scale)
    if not path.is_file():
        raise FallwatchError(f"{path}: no such file or folder; check the name.")
    if path.name.lower() in LISTS.values():
        return open_tum(path.parent, depth_scale)
    with path.open("rb") as file:
        start = file.read(len(MAGIC))
    if not start:
        raise FallwatchError(f"{path}: the file is empty; copy it again.")
    return open_mcap(path, depth_scale) if start == MAGIC else open_video(path, depth_scale)
