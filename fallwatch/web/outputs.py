"""The wizard's outputs and buttons: choosing each, and trying it."""

import time
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form
from fastapi.responses import Response
from pydantic import BaseModel

from edge.errors import FallwatchError
from edge.settings import Purpose, Role, Settings
from edge.troubles import Trouble
from fallwatch.setup import finding
from fallwatch.setup.wizard import Step
from fallwatch.web.site import Visiting, go_to
from fallwatch.web.steps import onward, step_page

router = APIRouter(prefix="/setup/outputs")
ROLES: dict[str, str] = {
    "buzzer": "Buzzer",
    "led": "Status light",
    Role.NURSE_CALL: "Nurse call relay",
    Role.LAMP: "Lamp relay",
    Role.HEALTH: "Health relay",
    Purpose.HELP: "Help button",
    Purpose.FINE: "“I'm fine” button",
    Purpose.STAFF_RESET: "Staff reset button",
}
# Long enough for a device to have failed, if it is going to.
SETTLE_S = 0.7


class Part(BaseModel):
    """What any of the forms may say of a new part. The settings judge whether it makes sense."""

    role: Role | Purpose | Literal["buzzer", "led"]
    pin: int | None = None
    active_high: bool | None = None
    port: str | None = None
    channel: int | None = None
    at_rest: str | None = None
    pulse_s: float | None = None
    device: str | None = None
    key_code: int | None = None


@dataclass(frozen=True)
class Row:
    key: str
    name: str
    place: str


def _tables(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(mode="json", include={"buzzer", "led", "relay", "button"}, exclude_none=True)


def _rows(settings: Settings) -> list[Row]:
    rows = [Row("sound", "Speaker", settings.sound.device)] if settings.uses_sound else []
    for name, value in _tables(settings).items():
        for number, table in enumerate(value if isinstance(value, list) else [value]):
            place = f"pin {table['pin']}" if "pin" in table else table.get("device")
            place = place or f"channel {table['channel']} of {table['port']}"
            key = f"{name}.{number}" if isinstance(value, list) else name
            rows.append(Row(key, ROLES[table.get("role", name)], place))
    return rows


@router.get("")
def outputs_page(visit: Visiting, tried: str = "") -> Response:
    panel = visit.hub.panel
    faults = {output.key: output.switch.faults for output in panel.outputs}
    return step_page(
        visit,
        Step.OUTPUTS,
        rows=_rows(visit.hub.settings),
        faults={key: [each.explain(detail) for each, detail in some.items()] for key, some in faults.items()},
        tried=tried,
        roles=ROLES,
        sound_devices=finding.sound_devices(),
        ports=finding.serial_ports(),
        keys=finding.keys(),
    )


@router.post("/add")
def add(visit: Visiting, part: Annotated[Part, Form()]) -> Response:
    table = part.model_dump(mode="json", exclude_none=True)
    with visit.site.steward.lock:
        settings = visit.hub.settings
        if isinstance(part.role, Role | Purpose):
            name = "relay" if isinstance(part.role, Role) else "button"
            changes: dict[str, Any] = {name: [*_tables(settings)[name], table]}
        else:
            changes = {table.pop("role"): table}
        # Left to itself, the speaker would fall silent when a buzzer or a nurse call relay arrives.
        changes["sound"] = {"enabled": settings.uses_sound, "device": settings.sound.device}
        visit.site.steward.change(changes, "the outputs", visit.by)
    return _settled()


@router.post("/speaker")
def use_speaker(visit: Visiting, device: Annotated[str, Form()]) -> Response:
    if device not in finding.sound_devices():  # ALSA's names can run commands and write files
        raise FallwatchError("That sound output is no longer there; load the page again.")
    visit.site.steward.change({"sound": {"enabled": True, "device": device}}, "the outputs", visit.by)
    return _settled()


@router.post("/remove")
def remove(visit: Visiting, key: Annotated[str, Form()], place: Annotated[str, Form()]) -> Response:
    with visit.site.steward.lock:
        settings, (name, _, number) = visit.hub.settings, key.partition(".")
        if (key, place) not in [(row.key, row.place) for row in _rows(settings)]:
            raise FallwatchError("The outputs have changed meanwhile; load the page again.")
        rest: Any = {"enabled": False} if name == "sound" else None
        if number:
            rest = _tables(settings)[name]
            del rest[int(number)]
        visit.site.steward.change({name: rest}, "the outputs", visit.by)
    return go_to("/setup/outputs")


@router.post("/try")
def try_out(visit: Visiting, key: Annotated[str, Form(pattern=r"^[a-z]+(\.\d+)?$")]) -> Response:
    hub = visit.hub
    hub.errands.run(lambda: hub.panel.try_out(key, time.monotonic()))
    return go_to(f"/setup/outputs?tried={key}")


@router.post("")
def finish_outputs(visit: Visiting) -> Response:
    for trouble, detail in visit.hub.panel.faults.items():
        remedy = trouble.explain() if trouble is Trouble.NO_OUTPUT else f"Mend or remove {detail}."
        raise FallwatchError(remedy)
    visit.wizard.note({Step.OUTPUTS})
    return onward(visit)


def _settled() -> Response:
    time.sleep(SETTLE_S)
    return go_to("/setup/outputs")
