"""The sound output, through ALSA's `aplay`."""

import subprocess
import time

import numpy as np

from edge.troubles import DeviceError, Trouble
from edge.worker import Worker

# A square wave at 520 Hz wakes older sleepers better than a smoke alarm's high tone.
PITCH_HZ = 520
RATE_HZ = 48_000
# A whole number of cycles, so that blocks join without a click.
BLOCK_S = 13 / PITCH_HZ
AHEAD_S = 0.1
# aplay takes this much before it can have failed.
PROVEN_AFTER_S = 0.5

_SQUARE = np.where(np.arange(round(BLOCK_S * RATE_HZ)) * PITCH_HZ / RATE_HZ % 1 < 0.5, 32_000, -32_000)


class Speaker(Worker):
    """It plays all the time, mostly silence: that keeps a speaker awake, and shows when one has gone."""

    longest_retry_s = 2.0
    stuck = Trouble.OUTPUT_FAILED

    def __init__(self, device: str) -> None:
        super().__init__(f"the sound output {device!r}")
        self._device, self._level, self._written_s = device, 0.0, 0.0
        self._player: subprocess.Popen[bytes] | None = None

    def set(self, level: float, t: float) -> None:
        self._level = level
        if (player := self._player) and time.monotonic() - self._written_s > self.stuck_after_s:
            player.kill()

    def stop(self) -> None:
        super().stop()
        if player := self._player:
            player.kill()

    def work(self) -> None:
        command = [
            "aplay",
            "-q",
            "-t",
            "raw",
            "-f",
            "S16_LE",
            "-r",
            str(RATE_HZ),
            "-B",
            "200000",
            f"--device={self._device}",
        ]
        try:
            player = subprocess.Popen(
                command,
                0,
                stdin=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pipesize=4096,
                start_new_session=True,
            )
        except OSError:
            raise DeviceError(Trouble.OUTPUT_FAILED, f"{self.name} needs the package alsa-utils") from None
        with player:
            try:
                self._play(player)
            except OSError:
                raise DeviceError(Trouble.OUTPUT_FAILED, self.name) from None
            finally:
                self._player = None
                player.kill()

    def _play(self, player: subprocess.Popen[bytes]) -> None:
        assert player.stdin
        began_s = played_until_s = self._written_s = time.monotonic()
        self._player = player
        while not self.stopping.wait(max(0, played_until_s - time.monotonic() - AHEAD_S)):
            player.stdin.write((_SQUARE * self._level).astype("<i2").tobytes())
            self._written_s = time.monotonic()
            # A little fast, so that it is the sound card that sets the pace and never runs dry.
            played_until_s = max(played_until_s, self._written_s) + 0.98 * BLOCK_S
            if self._written_s - began_s > PROVEN_AFTER_S:
                self.beat()
