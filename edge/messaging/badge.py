"""What tells this hub from the others on a broker or an ntfy server. No backup carries it to another."""

import secrets
from contextlib import suppress
from functools import partial
from typing import Literal

from pydantic import Field

from edge.geometry import Record
from edge.storage.folder import StateFolder, read_or_set_aside, write_record


class Badge(Record):
    version: Literal[1] = 1
    id: str = Field(default_factory=partial(secrets.token_hex, 8), pattern=r"^[0-9a-z]+$")
    secret: str = Field(default_factory=partial(secrets.token_hex, 16), repr=False)


def badge_of(folder: StateFolder) -> Badge:
    """On a disk that has failed, it lasts for one run."""
    badge = Badge()
    with suppress(OSError):
        badge = read_or_set_aside(folder.badge, Badge)
        if not folder.badge.exists():
            write_record(folder.badge, badge)
    return badge
