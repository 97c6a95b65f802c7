"""`fallwatch claim`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.appliance.control import Request, ask
from edge.errors import FallwatchError
from edge.settings import Settings
from edge.storage.folder import StateFolder, write_record
from fallwatch.web.access import Access, Keys
from fallwatch.web.identity import identity_in


def show_claim(settings: Settings, reset: bool) -> None:
    folder = StateFolder(settings.state_folder)
    if not folder.identity.exists():
        raise FallwatchError(f"{folder.path}: no hub has run on this folder; start it, or give --config.")
    if reset:
        reset_access(folder.path)
    with _as_owner_of(folder.path):
        code, identity = Access(folder.access).claim_code(), identity_in(folder.identity)
    status = ask(folder.path, Request())
    print(
        "page       ",
        " or ".join(status.addresses) if status else f"{identity.host}, when the hub is running",
    )
    print("claim code ", code or "none: it is claimed. For a lost password, use --reset.")
    print("certificate", f"SHA-256 {identity.fingerprint}")


def reset_access(state: Path, code: str | None = None) -> None:
    """With no code, the hub makes one up."""
    with _as_owner_of(state):
        write_record(StateFolder(state).access, Keys(claim_code=code))


@contextmanager
def _as_owner_of(folder: Path) -> Iterator[None]:
    """The hub could not read a file that root had made."""
    user = os.geteuid()
    os.seteuid(folder.stat().st_uid if user == 0 else user)
    try:
        yield
    finally:
        os.seteuid(user)
