"""The wizard's three steps that measure the room: empty, walked through, and marked."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form
from fastapi.responses import Response
from pydantic import TypeAdapter, ValidationError

from edge.calibration import MAX_ZONES, Zones
from edge.cameras import Use
from edge.errors import FallwatchError
from fallwatch.setup.wizard import Step
from fallwatch.web.plan import NAMES, draw
from fallwatch.web.site import Visiting, go_to
from fallwatch.web.steps import onward, step_page

router = APIRouter(prefix="/setup")
_ZONES: TypeAdapter[Zones] = TypeAdapter(Zones)


@router.get("/room")
def room_page(visit: Visiting) -> Response:
    known, with_depth = visit.wizard.known, visit.hub.settings.has_depth
    return step_page(visit, Step.ROOM, floor=known.floor, plan=draw(known, with_depth), has_depth=with_depth)


@router.post("/room")
def measure_room(
    visit: Visiting,
    mount: Annotated[Literal["ceiling", "wall"], Form()] = "wall",
    ceiling_m: Annotated[float, Form(ge=2, le=5)] = 2.5,
) -> Response:
    visit.wizard.begin_room(ceiling_m if mount == "ceiling" else None, visit.by)
    return go_to("/setup/room")


@router.get("/walk")
def walk_page(visit: Visiting) -> Response:
    wizard = visit.wizard
    if visit.hub.settings.cameras is not Use.BOTH:
        return go_to("/setup")
    if not wizard.known.floor:
        return go_to("/setup/room")
    solved = wizard.progress.solved
    shown = solved.model_copy(update={"plan": wizard.known.plan}) if solved else wizard.known
    return step_page(visit, Step.WALK, solved=solved, plan=draw(shown, True), lens=wizard.progress.lens)


@router.post("/walk")
def walk(visit: Visiting, how: Annotated[Literal["begin", "accept", "skip"], Form()]) -> Response:
    wizard = visit.wizard
    if how == "begin":
        wizard.begin_walk()
        return go_to("/setup/walk")
    if how == "accept":
        wizard.accept_walk(visit.by)
    else:
        wizard.note({Step.WALK}, solved=None)
    return onward(visit)


@router.get("/zones")
def zones_page(visit: Visiting) -> Response:
    wizard, known = visit.wizard, visit.wizard.known
    if not (known.floor or known.colour_pose):
        return go_to("/setup/room")
    marked, proposed = known.zones, wizard.progress.proposed
    return step_page(
        visit,
        Step.ZONES,
        plan=draw(known.model_copy(update={"zones": None}), visit.hub.settings.has_depth),
        zones=[zone.model_dump(mode="json") for zone in (proposed if marked is None else marked)],
        are_proposed=marked is None,
        has_overhead=known.colour_pose is not None,
        names=NAMES,
        most=MAX_ZONES,
    )


@router.post("/zones")
def save_zones(visit: Visiting, zones: Annotated[str, Form()]) -> Response:
    try:
        marked = _ZONES.validate_json(zones)
    except ValidationError as error:
        raise FallwatchError(f"The zones cannot be used: {error.errors()[0]['msg']}.") from None
    visit.wizard.accept_zones(marked, visit.by)
    return onward(visit)
