"""Asking a running hub how it is, and telling it what to do, through a socket in its private folder."""

import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from edge.alarm.machine import State
from edge.events import Action, Command
from edge.geometry import Record
from edge.troubles import DeviceError, Trouble
from edge.worker import Worker

NAME = "control.socket"
MAX_MESSAGE_BYTES = 65_536
PATIENCE_S = 2.0
# Long enough for the loop to have acted on a command.
SETTLE_S = 0.3


class Request(Record):
    action: Action | None = None
    duration_s: float | None = None


class Status(Record):
    state: State = State.WATCHING
    pause: Action | None = None
    troubles: dict[str, str] = {}  # noqa: RUF012
    frames: dict[str, int] = {}  # noqa: RUF012
    """How many each camera has given the loop."""
    dropped_frames: int = 0
    """How many came while the loop had yet to take the one before."""
    addresses: tuple[str, ...] = ()
    """Of its page."""
    longest_tick_ms: float = 0.0


@contextmanager
def _socket_in(folder: Path) -> Iterator[tuple[socket.socket, str]]:
    """With its address. An address holds only 107 bytes, so the folder is named by a descriptor."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as endpoint:
            yield endpoint, f"/proc/self/fd/{descriptor}/{NAME}"
    finally:
        os.close(descriptor)


def ask(folder: Path, request: Request) -> Status | None:
    """None if no hub is running there."""
    try:
        with _socket_in(folder) as (connection, address):
            connection.settimeout(PATIENCE_S)
            connection.connect(address)
            connection.send(request.model_dump_json().encode())
            return Status.model_validate_json(connection.recv(MAX_MESSAGE_BYTES))
    except (FileNotFoundError, NotADirectoryError, ConnectionError, ValueError):
        return None


class Control(Worker):
    def __init__(self, folder: Path, obey: Callable[[Command], None]) -> None:
        super().__init__("the control socket")
        self.status = Status()
        self._folder, self._obey = folder, obey

    def work(self) -> None:
        try:
            with _socket_in(self._folder) as (listener, address):
                (self._folder / NAME).unlink(missing_ok=True)
                listener.bind(address)
                (self._folder / NAME).chmod(0o600)
                listener.listen()
                listener.settimeout(0.25)
                self.beat()
                while not self.stopping.is_set():
                    with (
                        suppress(TimeoutError, ConnectionError, ValueError),
                        listener.accept()[0] as connection,
                    ):
                        self._answer(connection)
        except OSError as error:
            raise DeviceError(Trouble.DISK, f"{self._folder}: {error.strerror}") from None

    def _answer(self, connection: socket.socket) -> None:
        connection.settimeout(PATIENCE_S)
        request = Request.model_validate_json(connection.recv(MAX_MESSAGE_BYTES))
        if request.action:
            self._obey(Command(request.action, request.duration_s, "the terminal"))
            time.sleep(SETTLE_S)
        connection.send(self.status.model_dump_json().encode())
