"""The settings and the calibration as one file, with no secret and no picture in it."""

import json
from typing import Any, Literal

from pydantic import ValidationError

from edge.appliance.hub import Hub
from edge.calibration import Calibration
from edge.errors import FallwatchError
from edge.geometry import Record
from edge.troubles import Trouble
from fallwatch.setup.finding import sound_devices
from fallwatch.setup.steward import Steward
from fallwatch.setup.wizard import MEASURED, Step, Wizard

# Named one by one, so that a secret which is added to the settings stays out until someone has thought.
# A network camera's address can hold its password.
CARRIED = ("room", "depth", "buzzer", "led", "sound", "relay", "button", "timing", "time_zone", "notices")


class Backup(Record):
    fallwatch_backup: Literal[1]
    settings: dict[str, Any]
    calibration: Calibration


def back_up(hub: Hub) -> str:
    settings = hub.settings.model_dump(mode="json", include=set(CARRIED), exclude_none=True)
    if hub.settings.colour and hub.settings.colour.device:
        settings["colour"] = {"device": str(hub.settings.colour.device)}
    return Backup(fallwatch_backup=1, settings=settings, calibration=hub.calibration).model_dump_json(
        indent=1
    )


def restore(data: bytes, hub: Hub, steward: Steward, wizard: Wizard, by: str) -> bool:
    """Returns whether the calibration was taken too. It is not if the depth camera now sees another floor."""
    backup = _read(data)
    changes = {key: backup.settings.get(key) for key in CARRIED}
    # ALSA's names can run commands, so only one that this hub lists is taken from a file.
    if isinstance(sound := changes["sound"], dict) and sound.get("device") not in sound_devices():
        changes["sound"] = sound | {"device": "default"}
    if colour := backup.settings.get("colour"):
        changes["colour"] = colour
    calibration, stage = backup.calibration, hub.loop.detector.observer.depth
    seen = stage.view.floor if stage and stage.view else None
    is_elsewhere = calibration.floor and seen and not seen.is_like(calibration.floor)
    with steward.lock:
        wizard.change_cameras(changes, by, "the settings, from a backup")
        if is_elsewhere or Trouble.DEPTH_MOVED in hub.glance.troubles:
            return False
        steward.recalibrate(calibration, None, "the calibration, from a backup", by)
        done = {Step.ROOM, Step.ZONES} if calibration.zones is not None else set()
        if calibration.colour_pose:
            done.add(Step.WALK)
        wizard.note(done, MEASURED | {Step.TEST}, draft=None, solved=None)
    return True


def _read(data: bytes) -> Backup:
    try:
        stored = json.loads(data)
        if stored["fallwatch_backup"] > 1:
            raise FallwatchError("That backup is from a newer Fallwatch; update this hub first.")
        return Backup.model_validate(stored)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise FallwatchError(f"That backup is damaged at {place}; use another.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise FallwatchError(
            "That is not a Fallwatch backup, or not a whole one; choose another file."
        ) from None
