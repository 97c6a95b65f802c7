"""The state folder, and the small files in it. Each is written whole or not at all."""

import json
import zipfile
import zlib
from contextlib import suppress
from dataclasses import astuple, dataclass
from itertools import count
from pathlib import Path
from typing import TypeVar

import numpy as np

from edge.alarm.latch import Latch
from edge.calibration import Calibration
from edge.colour.silhouette import Ellipse
from edge.detection.memory import Memory
from edge.errors import FallwatchError
from edge.files import replacing
from edge.geometry import Record
from edge.kernels import Array

BACKGROUND_VERSION = 1
Stored = TypeVar("Stored", bound=Record)


class DamagedError(FallwatchError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path}: damaged.")
        self.path = path


class NewerError(FallwatchError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path}: written by a newer Fallwatch; upgrade, or move the file away.")


@dataclass(frozen=True)
class Backgrounds:
    """The stages' memory, and the usual views by which a moved camera is known."""

    memory: Memory
    usual_depth_m: Array | None = None
    usual_edges: Array | None = None


def set_aside(path: Path) -> Path:
    """Under a name that is free: a damaged file is never deleted."""
    names = (path.with_name(f"{path.stem}.damaged-{number}{path.suffix}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))


class StateFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.journal, self.latch = path / "journal.sqlite", path / "latch.json"
        self.calibration, self.backgrounds = path / "calibration.json", path / "backgrounds.npz"
        self.access, self.progress, self.identity = (
            path / "access.json",
            path / "setup.json",
            path / "hub.pem",
        )
        self.outbox, self.badge = path / "outbox.json", path / "badge.json"

    def make(self) -> None:
        self.path.mkdir(0o700, parents=True, exist_ok=True)

    def read_latch(self) -> Latch:
        return read_record(self.latch, Latch)

    def write_latch(self, latch: Latch) -> None:
        write_record(self.latch, latch)

    def read_calibration(self) -> Calibration:
        return read_record(self.calibration, Calibration)

    def write_calibration(self, calibration: Calibration) -> None:
        """One that cannot be read is kept beside it."""
        try:
            self.read_calibration()
        except FallwatchError:
            set_aside(self.calibration)
        write_record(self.calibration, calibration)

    def read_backgrounds(self, calibration: Calibration) -> Backgrounds:
        """Empty if they were learnt under another calibration."""
        if not self.backgrounds.is_file():
            return Backgrounds(Memory())
        try:
            with self.backgrounds.open("rb") as file, np.load(file) as stored:
                if stored["version"] > BACKGROUND_VERSION:
                    raise NewerError(self.backgrounds)
                if Calibration.model_validate_json(stored["calibration"].item()) != calibration:
                    return Backgrounds(Memory())
                bodies = dict(zip(stored["body_people"].tolist(), stored["bodies"], strict=True))
                ellipses = [Ellipse(*row) for row in stored["figures"].tolist()]
                figures = dict(zip(stored["figure_people"].tolist(), ellipses, strict=True))
                memory = Memory(stored.get("depth_m"), stored.get("bgr"), bodies, figures)
                return Backgrounds(memory, stored.get("usual_depth_m"), stored.get("usual_edges"))
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise DamagedError(self.backgrounds) from error

    def write_backgrounds(self, backgrounds: Backgrounds, calibration: Calibration) -> None:
        memory = backgrounds.memory
        arrays = {
            "version": BACKGROUND_VERSION,
            "calibration": calibration.model_dump_json(),
            "depth_m": memory.depth_m,
            "bgr": memory.bgr,
            "body_people": list(memory.bodies),
            "bodies": list(memory.bodies.values()),
            "figure_people": list(memory.figures),
            "figures": [astuple(ellipse) for ellipse in memory.figures.values()],
            "usual_depth_m": backgrounds.usual_depth_m,
            "usual_edges": backgrounds.usual_edges,
        }
        with replacing(self.backgrounds) as unfinished:
            known = {name: np.asarray(value) for name, value in arrays.items() if value is not None}
            np.savez_compressed(unfinished, allow_pickle=False, **known)


def read_record(path: Path, kind: type[Stored]) -> Stored:
    if not path.is_file():
        return kind()
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > kind.model_fields["version"].default:
            raise NewerError(path)
        return kind.model_validate(stored)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise DamagedError(path) from error


def read_or_set_aside(path: Path, kind: type[Stored]) -> Stored:
    try:
        return read_record(path, kind)
    except DamagedError:
        with suppress(OSError):
            set_aside(path)
        return kind()


def write_record(path: Path, record: Record) -> None:
    with replacing(path, 0o600) as unfinished:
        unfinished.write_text(record.model_dump_json(indent=2) + "\n", encoding="utf-8")
