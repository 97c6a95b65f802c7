"""Handing an update to the disk image's updater, which checks its signature."""

import shutil

from anyio import to_thread
from fastapi import APIRouter, HTTPException
from fastapi.responses import PlainTextResponse, Response

from edge.errors import FallwatchError
from fallwatch.setup.steward import saving
from fallwatch.system import places
from fallwatch.web.site import Visiting

router = APIRouter(prefix="/settings/update")
# The journal must not be left without room.
SPARE_BYTES = 300_000_000
WRITE_BYTES = 1_000_000


def _check_is_image() -> None:
    if not places.RELEASE.exists():
        raise HTTPException(404, "This hub was not flashed from the image; update it as it was installed")


@router.get("")
def update_page(visit: Visiting) -> Response:
    _check_is_image()
    return visit.page("update.html", release=places.text_of(places.RELEASE))


@router.get("/news")
def news() -> Response:
    return PlainTextResponse(places.text_of(places.UPDATE_NEWS))


@router.post("")
async def upload(visit: Visiting) -> Response:
    """The body is the bundle itself. It goes straight to the disk, since it would not fit in memory."""
    _check_is_image()
    hub, unfinished = visit.hub, places.INBOX.with_suffix(".part")
    await to_thread.run_sync(hub.errands.run, hub.check_is_calm)
    if (
        places.INBOX.exists()
        or places.BEFORE_UPDATE.exists()
        or not visit.site.uploading.acquire(blocking=False)
    ):
        raise FallwatchError("Another update is under way; wait for it to end.")
    try:
        with saving(unfinished), unfinished.open("wb") as file:
            if (
                shutil.disk_usage(unfinished).free
                < int(visit.request.headers.get("content-length", 0)) + SPARE_BYTES
            ):
                raise FallwatchError("The hub's disk has no room for that update; use a larger disk.")
            waiting = bytearray()
            async for chunk in visit.request.stream():
                waiting += chunk
                if len(waiting) >= WRITE_BYTES or not chunk:
                    await to_thread.run_sync(file.write, waiting)
                    waiting.clear()
        await to_thread.run_sync(
            hub.errands.run, lambda: hub.note_change("the system, by sending an update", visit.by)
        )
        unfinished.rename(places.INBOX)
    finally:
        unfinished.unlink(missing_ok=True)
        visit.site.uploading.release()
    return Response(status_code=204)
