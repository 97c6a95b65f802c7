"""What `doctor --report` writes: enough to find a fault by, with no secret, name or picture."""

import hashlib
import json
import platform
import re
import sqlite3
import sys
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path
from typing import Any

from edge.errors import FallwatchError
from edge.settings import Settings
from edge.settings_file import load_settings
from edge.storage.folder import StateFolder
from edge.storage.history import NEWEST, History
from edge.troubles import Trouble

EVENTS = 100
# Named one by one, so that a secret or a name which is added later stays out until someone has thought.
SETTINGS = {"depth", "buzzer", "led", "sound", "relay", "button", "timing", "notices"}
DETAILS = ("cause", "trouble", "model", "score", "down_s", "kind", "test")


def write_report(
    path: Path, config: Path | None, models: Path, findings: list[tuple[str, bool, str]]
) -> None:
    report: dict[str, Any] = {
        "fallwatch_report": 1,
        "system": {"platform": platform.platform(), "python": sys.version.split()[0]},
        "packages": _packages(),
        "models": {
            each.name: hashlib.sha256(each.read_bytes()).hexdigest() for each in sorted(models.glob("*.onnx"))
        },
        # Their texts can name a contact, a host or a folder, so only troubles and figures are kept.
        "findings": [[subject, is_well, *_gist(text)] for subject, is_well, text in findings],
    }
    with suppress(FallwatchError, OSError):
        report |= _of_the_hub(load_settings(config))
    with path.open("x", encoding="utf-8") as file:
        json.dump(report, file, indent=1)


def _gist(text: str) -> list[str]:
    return [each.key for each in Trouble if each.text in text] + re.findall(
        r"[\d.]+ (?:frames a second|ms|m\b)", text
    )


def _packages() -> dict[str, str]:
    found = {}
    for name in ["fallwatch", *(re.split(r"[^\w-]", each)[0] for each in requires("fallwatch") or ())]:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def _of_the_hub(settings: Settings) -> dict[str, Any]:
    folder, colour = StateFolder(settings.state_folder), settings.colour
    facts: dict[str, Any] = {
        "settings": settings.model_dump(mode="json", include=SETTINGS),
        "colour": colour and ("usb" if colour.device else "network"),
        "contacts": len(settings.contact),
        "uses": [name for name in ("heartbeat", "mqtt", "metrics") if getattr(settings, name)],
    }
    with suppress(FallwatchError, OSError):
        facts["calibration"] = folder.read_calibration().model_dump(mode="json", exclude={"plan", "zones"})
    with suppress(sqlite3.Error):
        history = History(folder.journal)
        for name, are_troubles in (("events", False), ("troubles", True)) if folder.journal.exists() else ():
            facts[name] = [
                [entry.time, entry.event, {key: entry.detail[key] for key in DETAILS if key in entry.detail}]
                for entry in history.before(NEWEST, are_troubles, EVENTS)
            ]
    return facts
