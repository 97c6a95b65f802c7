"""The settings page, with backup and restore."""

from typing import Annotated

from fastapi import APIRouter, Form, UploadFile
from fastapi.responses import Response

from fallwatch.setup.backup import back_up, restore
from fallwatch.system.places import RELEASE
from fallwatch.web.site import Visiting, go_to

router = APIRouter()
TIMES = {
    "down_too_long_s": "On the floor this long starts checking",
    "checking_s": "Checking this long raises the alarm",
    "getting_up_s": "Upright this long counts as having got up",
    "sound_after_getting_up_s": "The sound stops this long after getting up",
    "fine_holds_s": "“I'm fine” holds for",
    "acknowledged_holds_s": "“I'm coming” holds for",
    "next_contact_s": "With no answer, the next contact is called after",
    "alarm_returns_s": "A resolved alarm returns, if they are still down, after",
    "longest_pause_s": "The longest pause",
    "longest_floor_time_s": "The longest floor time",
}
SAID = {
    "saved": "Saved.",
    "password": "The password is changed, and every other phone is signed out.",
    "restored": "Restored. A backup holds no network camera or contact, so check those, and run a test.",
    "moved": "The settings are restored, but not the room's set-up: the camera is not where it was.",
}


@router.get("/settings")
def settings_page(visit: Visiting, said: str = "") -> Response:
    timing = visit.hub.settings.timing
    times = [(key, label, getattr(timing, key)) for key, label in TIMES.items()]
    return visit.page(
        "settings.html", times=times, said=SAID.get(said), host=visit.site.host, is_image=RELEASE.exists()
    )


@router.post("/settings")
def save(visit: Visiting, room: Annotated[str, Form()], seconds: Annotated[list[float], Form()]) -> Response:
    """`seconds` are in the order of the page."""
    timing = {key: int(s) if s.is_integer() else s for key, s in zip(TIMES, seconds, strict=False)}
    changes = {"room": " ".join(room.split()), "timing": visit.hub.settings.timing.model_dump() | timing}
    visit.site.steward.change(changes, "the settings", visit.by)
    return go_to("/settings?said=saved")


@router.get("/settings/backup")
def backup(visit: Visiting) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="fallwatch-backup.json"'}
    return Response(back_up(visit.hub), headers=headers, media_type="application/json")


@router.post("/settings/restore")
def take_backup(visit: Visiting, file: UploadFile) -> Response:
    is_whole = restore(file.file.read(), visit.hub, visit.site.steward, visit.wizard, visit.by)
    return go_to(f"/settings?said={'restored' if is_whole else 'moved'}")
