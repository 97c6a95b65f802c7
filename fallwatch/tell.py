"""`fallwatch tell`."""

from edge.appliance.control import Request, Status, ask
from edge.errors import FallwatchError
from edge.events import Action
from edge.settings import Settings


def tell_hub(settings: Settings, action: Action, minutes: float | None) -> None:
    status = ask(
        settings.state_folder, Request(action=action, duration_s=None if minutes is None else 60 * minutes)
    )
    if status is None:
        raise FallwatchError(
            f"{settings.state_folder}: no hub is running on this folder; start it, or give --config."
        )
    if action in (Action.PAUSE, Action.FLOOR_TIME) and status.pause is not action:
        raise FallwatchError(f"The hub cannot pause during {status.state}; see to that first.")
    print(describe(status))


def describe(status: Status) -> str:
    return f"The hub's state is {status.state}" + (
        f", with {status.pause.replace('_', ' ')}." if status.pause else "."
    )
