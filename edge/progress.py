"""Showing how far long work has come, on standard error so that results stay clean."""

import time
from collections.abc import Generator, Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

Item = TypeVar("Item")

LOG_EVERY_S = 20.0


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Generator[Item]:
    """A bar on a terminal; in a log, a line now and then."""
    console = Console(stderr=True)
    if console.is_terminal:
        with Progress(console=console, transient=True, redirect_stdout=Console().is_terminal) as bar:
            yield from bar.track(items, total=total, description=what)
        return
    logged_s = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - logged_s > LOG_EVERY_S:
            logged_s = time.monotonic()
            console.print(f"{what}: {done}" + (f" of {total}" if total else ""), markup=False)
