"""Events as lines of text or of JSON."""

import json

from edge.events import Event, Happening

_CAUSES = {
    "still_down": "someone is still down",
    "help_button": "the help button was pressed",
    "got_up": "they got up",
    "said_fine": "they said that they are fine",
}


def as_json(event: Event) -> str:
    return json.dumps({"t": round(event.t, 3), "event": event.what.value, **event.detail})


def as_text(event: Event) -> str:
    detail = event.detail
    match event.what:
        case Happening.FALL:
            words = f"person {detail['person']}, by the {detail['model']} model (score {detail['score']})"
        case Happening.DOWN:
            words = f"person {detail['person']} has been down for {detail['down_s']} s"
        case Happening.CHECKING:
            words = "waiting to see whether they get up"
        case Happening.TROUBLE:
            words = str(detail["text"])
        case _:
            words = _CAUSES.get(str(detail.get("cause")), str(detail.get("trouble", "")))
    return line(event.t, event.what.value, words)


def line(t: float, what: str, words: str) -> str:
    return f"{t:7.2f} s  {what:<9} {words}".rstrip()
