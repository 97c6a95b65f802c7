"""A folder in the TUM RGB-D layout: `depth.txt` and `rgb.txt` list a time and a picture on each line."""

import heapq
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from edge.cameras import Use
from edge.errors import FallwatchError
from edge.frames import ColourFrame, DepthFrame, Frame
from edge.recordings.pictures import read_picture
from edge.recordings.recording import CutShortError, Recording

UNITS_PER_METRE = 5000.0
LISTS = {Use.DEPTH: "depth.txt", Use.COLOUR: "rgb.txt"}
# Over eight hours at 30 frames a second.
MAX_LIST_BYTES = 50_000_000
_LINE = re.compile(r"(\S+)\s+(.+)")


@dataclass(frozen=True, slots=True)
class _Entry:
    t: float
    camera: Use
    name: str


def open_tum(folder: Path, depth_scale: float | None = None) -> Recording:
    files = {path.name.lower(): path for path in folder.iterdir()}
    if LISTS[Use.DEPTH] not in files:
        raise FallwatchError(
            f"{folder}: no depth.txt here; name a recording, or a folder in the TUM RGB-D layout."
        )
    lists = {
        camera: _in_order(list(_read(files[name], camera))) for camera, name in LISTS.items() if name in files
    }
    times = [entry.t for entry in lists[Use.DEPTH] if entry.t < math.inf]
    if not times:
        raise FallwatchError(
            f"{files[LISTS[Use.DEPTH]]}: lists no frames; a line needs a time and a picture."
        )
    entries = list(heapq.merge(*lists.values(), key=lambda entry: entry.t))
    frames = partial(_frames, folder, entries, 1000 / (depth_scale or UNITS_PER_METRE))
    holds = Use.BOTH if lists.get(Use.COLOUR) else Use.DEPTH
    return Recording(frames, holds, Use.DEPTH, duration_s=max(times) - min(times))


def _in_order(entries: list[_Entry]) -> list[_Entry]:
    """By time, if the names agree. If not, the clock jumped, and sorting would splice two moments."""
    by_time = sorted(entries, key=lambda entry: entry.t)
    by_name = sorted(entries, key=lambda entry: (len(entry.name), entry.name))
    return by_time if by_time == by_name else entries


def _read(path: Path, camera: Use) -> Iterator[_Entry]:
    if path.stat().st_size > MAX_LIST_BYTES:
        raise FallwatchError(f"{path}: over {MAX_LIST_BYTES // 10**6} MB; split the recording.")
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise FallwatchError(f"{path}: not UTF-8 text; save it as UTF-8.") from error
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
            continue
        parts = _LINE.fullmatch(line)
        try:
            t = float(parts[1]) if parts else math.nan
        except ValueError:
            t = math.nan
        if parts and math.isfinite(t):
            yield _Entry(t, camera, parts[2].replace("\\", "/"))
        elif number == len(lines) > 1 and not parts and line[0].isdigit():
            yield _Entry(math.inf, camera, path.name)  # the list was cut off in its last line
        else:
            raise FallwatchError(
                f"{path}, line {number}: expected seconds, a space and a picture, not {line[:40]!r}."
            )


def _frames(folder: Path, entries: list[_Entry], mm_per_unit: float, use: Use) -> Iterator[Frame]:
    chosen = [entry for entry in entries if use.includes(entry.camera)]
    unreadable, played = None, 0
    for entry in chosen:
        flags = cv2.IMREAD_UNCHANGED if entry.camera is Use.DEPTH else cv2.IMREAD_COLOR
        picture = read_picture(path, flags) if os.path.isfile(path := folder / entry.name) else None  # noqa: PTH113
        if picture is None:
            unreadable = unreadable or path
            continue
        played += 1
        if entry.camera is Use.COLOUR:
            yield ColourFrame(entry.t - chosen[0].t, picture)
        elif picture.ndim == 2 and picture.dtype != np.uint8:
            yield DepthFrame(entry.t - chosen[0].t, picture * np.float32(mm_per_unit))
        else:
            raise FallwatchError(f"{path}: not a depth picture; depth.txt must list 16-bit grey PNG files.")
    if not played:
        raise FallwatchError(f"{unreadable}: missing or not a picture, like every other that is listed.")
    if unreadable:
        raise CutShortError(f"{unreadable}: missing or cut short; played {played} of {len(chosen)} frames.")
