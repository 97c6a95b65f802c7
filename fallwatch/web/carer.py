"""The carer's page: how things are, and the buttons."""

import math
import time
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form
from fastapi.responses import JSONResponse, Response

from edge.appliance.glance import Glance, Word
from edge.errors import FallwatchError
from edge.events import Action, Command
from fallwatch.web.plan import draw
from fallwatch.web.site import Visiting, go_to

router = APIRouter()
TITLES = {
    Word.WATCHING: "Watching",
    Word.NOBODY: "Nobody in view",
    Word.CHECKING: "Checking",
    Word.ALARM: "Alarm",
    Word.PAUSED: "Paused",
    Word.TROUBLE: "Trouble",
}
Pressed = Literal["acknowledge", "resolve", "pause", "floor_time", "resume"]


def describe(glance: Glance) -> dict[str, Any]:
    now_s = time.monotonic()
    if not (glance.word and glance.is_fresh(now_s)):
        notes = ["The hub has stopped watching. If this goes on, switch it off and on."]
        return {
            "word": Word.TROUBLE,
            "title": "Trouble",
            "for_s": None,
            "notes": notes,
            "buttons": [],
            "people": [],
        }
    if glance.word is Word.ALARM:
        buttons = ["resolve"] if glance.acknowledged_by is not None else ["acknowledge", "resolve"]
    elif glance.word is Word.CHECKING:
        buttons = []
    else:
        buttons = ["resume"] if glance.pause or glance.is_test else ["pause", "floor_time", "test"]
    return {
        "word": glance.word,
        "title": "Test alarm" if glance.is_test and glance.word is Word.ALARM else TITLES[glance.word],
        "for_s": round(now_s - glance.since_s, 1),
        "notes": _notes(glance),
        "buttons": buttons,
        "people": [stick.as_json() for stick in glance.sticks],
    }


def _notes(glance: Glance) -> list[str]:
    notes, minutes = [], math.ceil(glance.pause_left_s / 60)
    left = f"{minutes} more minute{'s' * (minutes != 1)}"
    if glance.word is Word.CHECKING:
        notes.append("Someone may have fallen. The alarm sounds unless they get up.")
    elif glance.word is Word.ALARM:
        is_down = any(stick.is_down for stick in glance.sticks)
        notes.append("Someone is on the floor." if is_down else "Someone may need help.")
        if glance.acknowledged_by is not None:
            notes.append(f"{glance.acknowledged_by or 'Someone'} is coming.")
    if glance.is_test:
        notes.append("This is a test." if glance.word is Word.ALARM else "A test is on.")
    if glance.pause is Action.PAUSE:
        notes.append(f"Falls are not watched for {left}. The help button still works.")
    elif glance.pause:
        notes.append(f"Floor time, for {left}. A fall still counts.")
    return notes + [trouble.explain(detail) for trouble, detail in glance.troubles.items()]


@router.get("/")
def home(visit: Visiting) -> Response:
    hub = visit.hub
    drawing = draw(hub.calibration, hub.settings.has_depth, is_for_carers=True)
    return visit.page(
        "home.html", status_now=describe(hub.glance), plan=drawing, is_set_up=not visit.wizard.next_step
    )


@router.get("/status")
async def status(visit: Visiting) -> Response:
    return JSONResponse(describe(visit.hub.glance))


@router.post("/act")
def act(
    visit: Visiting, action: Annotated[Pressed, Form()], minutes: Annotated[int, Form(ge=1, le=120)] = 30
) -> Response:
    hub, command = visit.hub, Command(Action(action), 60.0 * minutes, visit.by)
    hub.errands.run(lambda: hub.obey(command))
    if command.action in (Action.PAUSE, Action.FLOOR_TIME) and hub.glance.pause is not command.action:
        raise FallwatchError("The hub cannot pause during checking or an alarm; see to that first.")
    return go_to("/")


@router.post("/cue")
def cue(visit: Visiting, name: Annotated[str, Form()]) -> Response:
    if name not in visit.site.cues:
        raise FallwatchError("Only the demo has a simulated person to direct.")
    visit.site.cues[name]()
    return Response(status_code=204)
