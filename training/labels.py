"""Labels in CSV files, as spreadsheets save them, and a folder of recordings with its own."""

import csv
import io
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from edge.errors import FallwatchError

NAME = "labels.csv"
COLUMNS = ("recording", "label", "seconds")
MAX_BYTES = 20_000_000


@dataclass(frozen=True)
class Labelled:
    path: Path
    landings_s: tuple[float, ...]
    """Empty for daily life."""


def rows_of(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each line that holds anything, by its number."""
    if path.stat().st_size > MAX_BYTES:
        raise FallwatchError(f"{path}: over {MAX_BYTES // 10**6} MB, so not labels; check the name.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise FallwatchError(f"{path}: not UTF-8 text; save it as UTF-8.") from error
    first = text.strip().partition("\n")[0]
    separator = next((each for each in "\t;" if each in first), ",")
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise FallwatchError(f"{path}, line {reader.line_num}: {error}.") from error


def labelled_in(folder: Path) -> list[Labelled]:
    """Each line is `recording,fall,SECONDS` or `recording,daily`."""
    path = next((each for each in sorted(folder.iterdir()) if each.name.lower() == NAME), None)
    if not path:
        raise FallwatchError(f"{folder}: no {NAME} here; write one, with lines of recording,fall,SECONDS.")
    found: dict[Path, list[float]] = {}
    places = [0, 1, 2]
    for index, (number, cells) in enumerate(rows_of(path)):
        if index == 0 and set(heading := [cell.lower() for cell in cells]) >= set(COLUMNS[:2]):
            places = [heading.index(column) if column in heading else len(heading) for column in COLUMNS]
            continue
        name, label, seconds = ("".join(cells[place : place + 1]) for place in places)
        try:
            recording = _recording(folder, name)
            landings_s = _landings_s(label.lower(), seconds)
            if recording in found and bool(found[recording]) != bool(landings_s):
                raise ValueError(f"{name} is labelled both fall and daily; keep one")
        except ValueError as error:
            raise FallwatchError(f"{path}, line {number}: {error}.") from None
        found[recording] = sorted({*found.get(recording, []), *landings_s})
    if not found:
        raise FallwatchError(f"{path}: it labels nothing; add lines of recording,fall,SECONDS.")
    return [Labelled(recording, tuple(landings_s)) for recording, landings_s in found.items()]


def _recording(folder: Path, name: str) -> Path:
    path = folder / name.replace("\\", "/")
    with suppress(OSError):  # a name that is too long for any file
        if name and path.exists():
            return path
        alike = [each for each in path.parent.glob("*") if each.name.lower() == path.name.lower()]
        if name and len(alike) == 1:
            return alike[0]
    raise ValueError(f"there is no recording called {name[:200]!r}")


def _landings_s(label: str, seconds: str) -> list[float]:
    if label == "daily" and not seconds:
        return []
    if label != "fall":
        raise ValueError("expected recording,fall,SECONDS or recording,daily")
    try:
        landed_s = float(seconds.replace(",", "."))
    except ValueError:
        landed_s = math.nan
    if not 0 <= landed_s < math.inf:
        raise ValueError("give the seconds from the first frame to the landing, such as 12.5")
    return [landed_s]
