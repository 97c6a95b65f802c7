"""A USB or wireless key as a button: anything that Linux takes for a keyboard."""

import os
import select
import struct
from collections.abc import Callable
from pathlib import Path

from edge.troubles import DeviceError, Trouble
from edge.worker import Worker

# Linux's struct input_event: a time, then the type, code and value.
INPUT_EVENT = struct.Struct("llHHi")
KEY, PRESSED = 1, 1


class Key(Worker):
    longest_retry_s = 0.5

    def __init__(self, what: str, device: Path, pressed: Callable[[int], None]) -> None:
        """`pressed` is given the key's code."""
        super().__init__(f"{what} at {device}")
        self._device, self._pressed = device, pressed

    def work(self) -> None:
        try:
            with os.fdopen(os.open(self._device, os.O_RDONLY | os.O_NONBLOCK), "rb", 0) as events:
                self.beat()
                while not self.stopping.is_set():
                    if select.select([events], [], [], 0.25)[0]:
                        self._read(events.read(64 * INPUT_EVENT.size))
        except (OSError, struct.error):
            raise DeviceError(Trouble.BUTTON_FAILED, self.name) from None

    def _read(self, data: bytes) -> None:
        if not data:
            raise DeviceError(Trouble.BUTTON_FAILED, self.name)
        for *_, kind, code, value in INPUT_EVENT.iter_unpack(data):
            if kind == KEY and value == PRESSED:
                self._pressed(code)
