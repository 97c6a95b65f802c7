"""Reading the journal, and judging its events, from any thread. No query holds the writer up for long."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from edge.storage.journal import connect

NEWEST = 2**63 - 1
ROWS_AT_ONCE = 500
_ENTRIES = "SELECT id, time, event, detail, verdict, judge FROM events LEFT JOIN verdicts USING (id)"


class Verdict(StrEnum):
    REAL = "real"
    FALSE_ALARM = "false_alarm"


@dataclass(frozen=True, slots=True)
class Entry:
    number: int
    time: str
    event: str
    detail: dict[str, Any]
    verdict: str | None
    judge: str | None


class History:
    def __init__(self, path: Path) -> None:
        self._path = path

    def before(self, number: int, are_troubles: bool, count: int) -> list[Entry]:
        """Newest first."""
        return self._entries(
            "is_trouble = ? AND id < ? ORDER BY id DESC LIMIT ?", are_troubles, number, count
        )

    def entry(self, number: int) -> Entry | None:
        return next(iter(self._entries("id = ?", number)), None)

    def everything(self) -> Iterator[list[Entry]]:
        """Oldest first, some at a time."""
        last = 0
        while entries := self._entries("id > ? ORDER BY id LIMIT ?", last, ROWS_AT_ONCE):
            last = entries[-1].number
            yield entries

    def replay(self, entry: Entry) -> dict[str, Any] | None:
        rows = self._ask("SELECT replay FROM replays WHERE name = ?", entry.detail.get("replay"))
        return json.loads(zlib.decompress(rows[0][0])) if rows else None

    def judge(self, number: int, verdict: Verdict, judge: str) -> None:
        self._ask("REPLACE INTO verdicts SELECT id, ?, ? FROM events WHERE id = ?", verdict, judge, number)

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        rows = self._ask(f"{_ENTRIES} WHERE {condition}", *values)
        return [Entry(row[0], row[1], row[2], json.loads(row[3]), row[4], row[5]) for row in rows]

    def _ask(self, query: str, *values: object) -> list[sqlite3.Row]:
        if not self._path.is_file():
            return []
        with closing(connect(self._path)) as connection, connection:
            return connection.execute(query, values).fetchall()
