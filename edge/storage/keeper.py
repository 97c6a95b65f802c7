"""The thread that does all writing to the disk, after the outputs have switched."""

import shutil
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from edge.alarm.latch import Latch
from edge.calibration import Calibration
from edge.events import Event
from edge.geometry import Record
from edge.storage import journal
from edge.storage.folder import Backgrounds, DamagedError, StateFolder, write_record
from edge.storage.journal import Replay
from edge.troubles import DeviceError, Faults, Trouble
from edge.worker import Worker

# While the disk cannot be written, this many events wait in memory.
MAX_WAITING_EVENTS = 10_000
# A disk that has filled up or turned read-only is found before an alarm needs it.
PROBE_EVERY_S = 60.0
MIN_FREE_BYTES = 10_000_000
# Nothing is left to mend once a damaged file has been set aside, so the trouble ends by itself.
DAMAGE_SHOWN_S = 60.0

Item = TypeVar("Item")


def probe(folder: StateFolder) -> None:
    folder.make()
    path = folder.path / ".probe"
    path.write_bytes(b"\n")
    path.unlink()
    if shutil.disk_usage(folder.path).free < MIN_FREE_BYTES:
        raise OSError(0, f"less than {MIN_FREE_BYTES // 10**6} MB free")


class Keeper(Worker):
    longest_retry_s = 2.0
    stuck = Trouble.DISK
    stuck_after_s = 15.0

    def __init__(self, folder: StateFolder, calibration: Calibration) -> None:
        super().__init__(f"the disk at {folder.path}")
        self._folder, self.calibration = folder, calibration
        self._events: deque[tuple[float, Event | Replay]] = deque(maxlen=MAX_WAITING_EVENTS)
        self._taken: list[tuple[float, Event | Replay]] = []
        self._latch: deque[Latch] = deque(maxlen=1)
        self._backgrounds: deque[Backgrounds] = deque(maxlen=1)
        self._outbox: deque[Record] = deque(maxlen=1)
        self._wake = threading.Event()
        self._damage, self._damaged_s = "", 0.0

    @property
    def faults(self) -> Faults:
        is_recent = self._damage and time.monotonic() - self._damaged_s < DAMAGE_SHOWN_S
        return super().faults | ({Trouble.STORE_DAMAGED: self._damage} if is_recent else {})

    def note_damage(self, name: str) -> None:
        self._damage, self._damaged_s = name, time.monotonic()

    def keep(
        self,
        events: Sequence[Event | Replay],
        latch: Latch | None = None,
        backgrounds: Backgrounds | None = None,
    ) -> None:
        """Returns at once."""
        self._events.extend((time.time(), event) for event in events)
        self._latch.extend([latch] if latch else [])
        self._backgrounds.extend([backgrounds] if backgrounds else [])
        if events or latch or backgrounds:
            self._wake.set()

    def keep_outbox(self, outbox: Record) -> None:
        self._outbox.append(outbox)
        self._wake.set()

    def stop(self) -> None:
        super().stop()
        self._wake.set()

    def work(self) -> None:
        probed_s = -PROBE_EVERY_S
        try:
            self._folder.make()
            while True:
                self._wake.clear()
                is_last = self.stopping.is_set()
                _write_newest(self._latch, self._folder.write_latch)
                _write_newest(self._outbox, partial(write_record, self._folder.outbox))
                _write_newest(
                    self._backgrounds, lambda b: self._folder.write_backgrounds(b, self.calibration)
                )
                self._write_events()
                if time.monotonic() - probed_s >= PROBE_EVERY_S:
                    probe(self._folder)
                    probed_s = time.monotonic()
                self.beat()
                if is_last:
                    return
                self._wake.wait(1)
        except (OSError, sqlite3.Error) as error:
            raise DeviceError(
                Trouble.DISK, f"{self._folder.path}: {getattr(error, 'strerror', error)}"
            ) from None

    def _write_events(self) -> None:
        self._taken = self._taken or [self._events.popleft() for _ in range(len(self._events))]
        if not self._taken:
            return
        try:
            journal.append(self._folder.journal, self._taken)
        except sqlite3.Error:
            try:
                journal.check_journal(self._folder.journal)
            except DamagedError:
                self.note_damage(journal.set_journal_aside(self._folder.journal).name)
            journal.append(self._folder.journal, self._taken)
        self._taken = []
        if self._events:
            self._write_events()


def _write_newest(slot: deque[Item], write: Callable[[Item], None]) -> None:
    if slot:
        item = slot.pop()
        try:
            write(item)
        except OSError:
            # Put back, unless a newer one has come meanwhile.
            with suppress(IndexError):
                slot.insert(0, item)
            raise
