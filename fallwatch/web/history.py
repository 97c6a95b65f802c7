"""The history: a list, each event with its replay and verdict, and all of it as CSV."""

import csv
import io
import time
from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Path, Query
from fastapi.responses import Response, StreamingResponse

from edge.calibration import Calibration
from edge.events import Happening
from edge.storage.history import NEWEST, Entry, History, Verdict
from fallwatch.narration import for_carers
from fallwatch.web.plan import draw
from fallwatch.web.site import Visiting, go_to

router = APIRouter()
PAGE_LENGTH = 40
JUDGED = (Happening.FALL, Happening.DOWN, Happening.CHECKING, Happening.ALARM)
COLUMNS = ("number", "time_utc", "room", "event", "what", "by", "test", "verdict", "verdict_by")
FORMULA_STARTS = tuple("=+-@\t\r\n\uff1d\uff0b\uff0d\uff20")
# An export gives way to the loop for this long after each batch.
BREATHER_S = 0.004
Number = Annotated[int, Path(ge=0, le=NEWEST)]


@router.get("/history")
def listing(
    visit: Visiting, before: Annotated[int, Query(ge=0, le=NEWEST)] = NEWEST, troubles: bool = False
) -> Response:
    entries = History(visit.hub.folder.journal).before(before, troubles, PAGE_LENGTH + 1)
    older = entries[PAGE_LENGTH - 1].number if len(entries) > PAGE_LENGTH else None
    rows = [(entry, for_carers(entry.event, entry.detail)) for entry in entries[:PAGE_LENGTH]]
    return visit.page("history.html", rows=rows, older=older, troubles=troubles, judged=JUDGED)


@router.get("/history.csv")
def export(visit: Visiting) -> Response:
    history, room = History(visit.hub.folder.journal), visit.hub.settings.room

    def lines() -> Iterator[str]:
        yield "\ufeff" + ",".join(COLUMNS) + "\r\n"  # Excel needs the mark to read UTF-8
        for entries in history.everything():
            csv.writer(text := io.StringIO()).writerows(_row(entry, room) for entry in entries)
            yield text.getvalue()
            time.sleep(BREATHER_S)

    headers = {"Content-Disposition": 'attachment; filename="fallwatch-history.csv"'}
    return StreamingResponse(lines(), headers=headers, media_type="text/csv")


def _row(entry: Entry, room: str) -> list[object]:
    detail = entry.detail
    typed = (room, for_carers(entry.event, detail), detail.get("by", ""), entry.judge or "")
    room, what, by, judge = map(_as_text, typed)
    is_test = "yes" if detail.get("test") else ""
    return [entry.number, entry.time, room, entry.event, what, by, is_test, entry.verdict, judge]


def _as_text(cell: str) -> str:
    """Some spreadsheets split at semicolons, so what follows one may start a cell too."""
    return ";".join(
        f"'{part}" if part.lstrip(' "').startswith(FORMULA_STARTS) else part for part in cell.split(";")
    )


@router.get("/history/{number}")
def event_page(visit: Visiting, number: Number) -> Response:
    history = History(visit.hub.folder.journal)
    if not (entry := history.entry(number)):
        raise HTTPException(404, "The history holds no such event")
    replay, drawing = history.replay(entry), None
    if replay:
        drawing = draw(
            Calibration.model_validate(replay["calibration"]),
            visit.hub.settings.has_depth,
            is_for_carers=True,
        )
    return visit.page(
        "event.html",
        entry=entry,
        text=for_carers(entry.event, entry.detail),
        steps=replay and replay["steps"],
        plan=drawing,
        is_judged=entry.event in JUDGED,
    )


@router.post("/history/{number}")
def judge(visit: Visiting, number: Number, verdict: Annotated[Verdict, Form()]) -> Response:
    History(visit.hub.folder.journal).judge(number, verdict, visit.by)
    return go_to(f"/history/{number}")
