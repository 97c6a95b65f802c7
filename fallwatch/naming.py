"""Names and codes that people have to read and type."""

import secrets

HOST_PREFIX = "fallwatch-"
# With none that can be mistaken for another.
LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


def letters(count: int) -> str:
    return "".join(secrets.choice(LETTERS) for _ in range(count))


def new_host() -> str:
    return HOST_PREFIX + letters(5).lower()
