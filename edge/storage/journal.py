"""The journal: every event, in SQLite."""

import json
import sqlite3
import zlib
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from edge.calibration import Calibration
from edge.events import Event, Happening
from edge.storage.folder import DamagedError, NewerError, set_aside

VERSION = 2
# Troubles are counted apart, so that a flapping camera never pushes a fall out of the record.
MAX_EVENTS, MAX_TROUBLES = 200_000, 20_000
MAX_REPLAYS = 2000

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, event TEXT NOT NULL, detail TEXT NOT NULL,
    is_trouble INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_kind ON events (is_trouble, id);
CREATE TABLE IF NOT EXISTS verdicts (
    id INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE, verdict TEXT NOT NULL, judge TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS replays (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, replay BLOB NOT NULL);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@dataclass(frozen=True)
class Replay:
    """The seconds around the events that name it, as stick figures in the room as it then was."""

    name: str
    calibration: Calibration
    steps: list[dict[str, Any]]


def connect(path: Path) -> sqlite3.Connection:
    """A journal that is new, or of version 1, gains the tables that it lacks."""
    connection = sqlite3.connect(path, timeout=1)
    try:
        if connection.execute("PRAGMA user_version").fetchone()[0] < VERSION:
            connection.executescript(_SCHEMA)
        connection.execute("PRAGMA foreign_keys = ON")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE


def check_journal(path: Path) -> None:
    """Raises unless it is absent, or whole and of a version that we know."""
    if not path.is_file():
        return
    connection = sqlite3.connect(path)
    try:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise NewerError(path)
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        is_ours = ("events",) in tables if version else not tables
        if not is_ours or connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise DamagedError(path)
    except sqlite3.Error as error:
        if is_damage(error):
            raise DamagedError(path) from error
        raise
    finally:
        connection.close()


def set_journal_aside(path: Path) -> Path:
    aside, rollback = set_aside(path), Path(f"{path}-journal")
    if rollback.exists():  # SQLite would otherwise play it into the new journal
        rollback.rename(f"{aside}-journal")
    return aside


def append(path: Path, entries: list[tuple[float, Event | Replay]]) -> None:
    """Each with its wall-clock time. The order of the rows is right even where that clock was not."""
    with closing(connect(path)) as connection, connection:
        for wall_s, entry in entries:
            if isinstance(entry, Event):
                connection.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)", _row(wall_s, entry))
            else:
                replay = {"calibration": entry.calibration.model_dump(mode="json"), "steps": entry.steps}
                packed = zlib.compress(json.dumps(replay, separators=(",", ":")).encode())
                connection.execute("INSERT INTO replays VALUES (NULL, ?, ?)", (entry.name, packed))
        connection.execute("DELETE FROM replays WHERE id <= (SELECT max(id) FROM replays) - ?", [MAX_REPLAYS])
        for is_trouble, most in enumerate((MAX_EVENTS, MAX_TROUBLES)):
            connection.execute(
                "DELETE FROM events WHERE is_trouble = :kind AND id <= "
                "(SELECT id FROM events WHERE is_trouble = :kind ORDER BY id DESC LIMIT 1 OFFSET :most)",
                {"kind": is_trouble, "most": most},
            )


def _row(wall_s: float, event: Event) -> tuple[str, str, str, bool]:
    is_trouble = event.what in (Happening.TROUBLE, Happening.TROUBLE_CLEARED)
    when = datetime.fromtimestamp(wall_s, UTC).isoformat(timespec="milliseconds")
    return when, event.what.value, json.dumps(event.detail), is_trouble
