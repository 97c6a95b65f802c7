"""Reading the state folder at the start. No damage there keeps the hub from watching."""

import fcntl
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar

from edge.alarm.latch import Latch
from edge.calibration import Calibration
from edge.detection.memory import Memory
from edge.errors import FallwatchError
from edge.storage import journal
from edge.storage.folder import Backgrounds, DamagedError, StateFolder, set_aside
from edge.troubles import Faults, Trouble

Stored = TypeVar("Stored")


@contextmanager
def sole_use_of(folder: StateFolder) -> Iterator[None]:
    """Two programs cannot share the cameras, the pins and the latch."""
    try:
        folder.make()
        descriptor = os.open(folder.path, os.O_RDONLY)
    except OSError:  # trouble, which the keeper reports; the hub watches all the same
        yield
        return
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FallwatchError(
                f"{folder.path}: a hub is already running on this folder; stop it first."
            ) from None
        yield
    finally:
        os.close(descriptor)


@dataclass
class Recalled:
    """Only a file from a newer release is refused, since running would write over it."""

    calibration: Calibration = field(default_factory=Calibration)
    latch: Latch = field(default_factory=Latch)
    backgrounds: Backgrounds = field(default_factory=lambda: Backgrounds(Memory()))
    set_aside: list[str] = field(default_factory=list)
    faults: Faults = field(default_factory=dict)

    @classmethod
    def from_folder(cls, folder: StateFolder) -> "Recalled":
        recalled = cls()
        try:
            recalled.calibration = folder.read_calibration()
        except (FallwatchError, OSError):  # never written here, so it stays where its owner can mend it
            recalled.faults[Trouble.CALIBRATION] = str(folder.calibration)
        recalled.latch = recalled._read(folder, folder.read_latch) or recalled.latch
        backgrounds = recalled._read(folder, lambda: folder.read_backgrounds(recalled.calibration))
        recalled.backgrounds = backgrounds or recalled.backgrounds
        recalled._read(folder, lambda: journal.check_journal(folder.journal))
        return recalled

    def _read(self, folder: StateFolder, read: Callable[[], Stored]) -> Stored | None:
        with suppress(OSError, sqlite3.Error):
            try:
                return read()
            except DamagedError as error:
                move = journal.set_journal_aside if error.path == folder.journal else set_aside
                self.set_aside.append(move(error.path).name)
        return None
