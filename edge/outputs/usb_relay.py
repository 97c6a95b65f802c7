"""USB relay boards of the LCUS kind: a serial port that takes four bytes a switch, and never replies."""

import termios
import threading
import time
from pathlib import Path

import serial

from edge.troubles import DeviceError, Faults, Trouble
from edge.worker import Worker

BAUD = 9600
# With no reply, only a write shows that the board has gone, or sets one that has come back.
REPEAT_S = 1.0
# A board drops a command that follows hard on another.
BETWEEN_COMMANDS_S = 0.02


class RelayBoard(Worker):
    longest_retry_s = 1.0
    stuck = Trouble.OUTPUT_FAILED

    def __init__(self, port: Path) -> None:
        super().__init__(f"the relay board at {port}")
        self._port = port
        self._wanted: dict[int, bool] = {}
        self._changed = threading.Event()

    def switch(self, channel: int, is_on: bool) -> None:
        if self._wanted.get(channel) != is_on:
            self._wanted[channel] = is_on
            self._changed.set()

    def stop(self) -> None:
        super().stop()
        self._changed.set()

    def work(self) -> None:
        try:
            with serial.Serial(str(self._port), BAUD, write_timeout=1) as board:
                while True:
                    self._changed.clear()
                    is_last = self.stopping.is_set()
                    for channel, is_on in self._wanted.copy().items():
                        board.write(bytes([0xA0, channel, is_on, 0xA0 + channel + is_on]))
                        time.sleep(BETWEEN_COMMANDS_S)
                    self.beat()
                    if is_last:
                        return
                    self._changed.wait(REPEAT_S)
        except (OSError, termios.error):
            raise DeviceError(Trouble.OUTPUT_FAILED, self.name) from None


class BoardRelay:
    def __init__(self, what: str, board: RelayBoard, channel: int) -> None:
        self.name = f"{what} on channel {channel} of {board.name}"
        self._board, self._channel = board, channel

    @property
    def faults(self) -> Faults:
        return self._board.faults

    def set(self, level: float, t: float) -> None:
        self._board.switch(self._channel, level > 0)
