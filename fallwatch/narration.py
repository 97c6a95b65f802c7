"""Events as lines of text or of JSON."""

import json
from collections import defaultdict
from typing import Any

from edge.events import Action, Event, Happening
from edge.troubles import Trouble

_CAUSES = {
    "still_down": "someone is still down",
    "help_button": "help was called for",
    "restart": "from before the restart",
    "test_not_ended": "nobody ended the test",
    "got_up": "they got up",
    "said_fine": "they said that they are fine",
}
_FOR_CARERS: dict[str, str] = {
    Happening.FALL: "A fall was seen",
    Happening.DOWN: "Someone was on the floor for {down_s} seconds",
    Happening.CHECKING: "Checking began",
    Happening.RECOVERED: "Recovered",
    Happening.ALARM: "Alarm",
    Happening.ACKNOWLEDGED: "“I'm coming”",
    Happening.RESOLVED: "Resolved",
    Happening.RESUMED: "Back to watching",
    Happening.TROUBLE: "{text}",
    Happening.TESTING: "Started",
    Happening.VIEWING: "Live views were turned on",
    Happening.VIEWING_ENDED: "Live views ended",
    Happening.CHANGED: "Changed {what}",
}


def for_carers(event: str, detail: dict[str, Any]) -> str:
    """One of the journal's events, less who acted."""
    if event == Happening.PAUSED:
        kind = "Paused" if detail.get("kind") == Action.PAUSE else "Floor time"
        text = f"{kind} for {detail.get('duration_s', 0) / 60:.0f} minutes"
    elif event == Happening.TROUBLE_CLEARED:
        trouble = Trouble.__members__.get(str(detail.get("trouble")).upper())
        text = f"No longer so: {trouble.text if trouble else detail.get('trouble')}"
    else:
        text = _FOR_CARERS.get(event, event).format_map(defaultdict(str, detail))
    if cause := _CAUSES.get(detail.get("cause", "")):
        text += f": {cause}"
    return f"Test. {text}" if detail.get("test") else text


def as_json(event: Event) -> str:
    return json.dumps({"t": round(event.t, 3), "event": event.what.value, **event.detail})


def as_text(event: Event) -> str:
    return line(event.t, event.what.value, words(event))


def words(event: Event) -> str:
    marks = ["a test"] * bool(event.detail.get("test")) + [f"by {event.detail.get('by')!r}"] * (
        "by" in event.detail
    )
    return ", ".join(filter(None, [_gist(event), *marks]))


def _gist(event: Event) -> str:
    detail = event.detail
    if "cause" in detail:
        return _CAUSES[str(detail["cause"])]
    match event.what:
        case Happening.FALL:
            return f"person {detail['person']}, by the {detail['model']} model (score {detail['score']})"
        case Happening.DOWN:
            return f"person {detail['person']} has been down for {detail['down_s']} s"
        case Happening.CHECKING:
            return "waiting to see whether they get up"
        case Happening.PAUSED:
            return f"{detail['kind']} for {detail['duration_s']:g} s"
        case Happening.TROUBLE:
            return f"{detail['trouble']}: {detail['text']}"
    return str(detail.get("trouble") or detail.get("what", ""))


def line(t: float, what: str, text: str) -> str:
    return f"{t:7.2f} s  {what:<9} {text}".rstrip()
