"""`fallwatch run`."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import QueueHandler
from pathlib import Path
from queue import Full, Queue

from edge.appliance.hub import Hub
from edge.appliance.recall import sole_use_of
from edge.events import Event
from edge.messaging.reach import Reach
from edge.outputs.gpio import PinOutput, real_pins
from edge.settings import Role, Settings
from edge.settings_file import load_settings, settings_path
from edge.storage.folder import StateFolder
from fallwatch import narration

log = logging.getLogger("fallwatch")
MAX_WAITING_LINES = 1000


def run_hub(config: Path | None, models: Path) -> None:
    settings = load_settings(config)
    with sole_use_of(StateFolder(settings.state_folder)), _log_from_a_thread(), until_stopped() as stopped:
        hub = Hub(settings, models)
        with watching(hub, settings_path(config)):
            log.info("%-9s with %s", "watching", settings.cameras or "no camera")
            while not stopped:
                _log(hub.tick())


@contextmanager
def watching(hub: Hub, settings_file: Path) -> Iterator[None]:
    """The hub with its messages and its pages, ready to be ticked."""
    reach = Reach(hub)
    try:
        _log(hub.start())
        reach.start()
        # Only now, since it takes a while to import and a latched alarm must not wait.
        from fallwatch.web.serving import serve

        serve(hub, reach, settings_file, lambda site: _greet(hub, site.access.claim_code()))
        gc.freeze()  # or each full collection would walk every library's objects, with the loop stopped
        yield
    finally:
        hub.stop()


def _greet(hub: Hub, claim_code: str | None) -> None:
    log.info("%-9s %s", "page", " or ".join(hub.addresses))
    if claim_code:
        log.info(
            "%-9s %s", "claim", "run `fallwatch claim` for the code" if _is_logged() else f"code {claim_code}"
        )


def _is_logged() -> bool:
    """Whether standard output is systemd's journal, which is no place for a secret."""
    status = os.fstat(sys.stdout.fileno())
    return os.environ.get("JOURNAL_STREAM") == f"{status.st_dev}:{status.st_ino}"


def drop_health(settings: Settings) -> None:
    """A pin can keep its level when its process is killed, so the service calls this after any end."""
    for relay in settings.relay:
        if relay.role is Role.HEALTH and relay.pin is not None:
            output = PinOutput("the health relay", relay.pin, bool(relay.active_high), real_pins)
            output.set(0, 0)
            output.close()


@contextmanager
def until_stopped() -> Iterator[list[int]]:
    """A list that is empty until Ctrl-C or SIGTERM, so that work ends between two steps."""
    caught: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(number, lambda number, _: caught.append(number)) for number in numbers]
    try:
        yield caught
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def _log(events: list[Event]) -> None:
    for event in events:
        log.info("%-9s %s", event.what, narration.words(event))


class _Dropping(QueueHandler):
    def enqueue(self, record: logging.LogRecord) -> None:
        with suppress(Full):
            self.queue.put_nowait(record)


@contextmanager
def _log_from_a_thread() -> Iterator[None]:
    """Whatever reads the log may stall, and the loop must not stall with it."""
    records: Queue[logging.LogRecord | None] = Queue(MAX_WAITING_LINES)

    def write() -> None:
        while record := records.get():
            with suppress(OSError):
                os.write(sys.stdout.fileno(), f"{record.getMessage().rstrip()}\n".encode(errors="replace"))

    writer = threading.Thread(target=write, name="the log", daemon=True)
    writer.start()
    logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[_Dropping(records)], force=True)
    try:
        yield
    finally:
        with suppress(Full):
            records.put_nowait(None)
        writer.join(1)
