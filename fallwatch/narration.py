"""Events as lines of text or of JSON."""

import json

from edge.events import Event, Happening

_CAUSES = {
    "still_down": "someone is still down",
    "help_button": "the help button was pressed",
    "restart": "from before the restart",
    "got_up": "they got up",
    "said_fine": "they said that they are fine",
}


def as_json(event: Event) -> str:
    return json.dumps({"t": round(event.t, 3), "event": event.what.value, **event.detail})


def as_text(event: Event) -> str:
    return line(event.t, event.what.value, words(event))


def words(event: Event) -> str:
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
    return str(detail.get("trouble", ""))


def line(t: float, what: str, text: str) -> str:
    return f"{t:7.2f} s  {what:<9} {text}".rstrip()
