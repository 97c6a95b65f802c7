"""Telling systemd that the loop is alive. Nothing but the loop calls this, so a stuck loop is restarted."""

import math
import os
import socket
from contextlib import suppress

FEED_EVERY_S = 1.0


class Watchdog:
    def __init__(self) -> None:
        # Taken out of the environment, so that no child can speak for the loop.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        self._fed_s = -math.inf

    def feed(self, t: float, status: str) -> None:
        if self._address and t - self._fed_s >= FEED_EVERY_S:
            self._fed_s = t
            with suppress(OSError):
                self._socket.sendto(f"READY=1\nWATCHDOG=1\nSTATUS={status}".encode(), self._address)

    def close(self) -> None:
        self._socket.close()
