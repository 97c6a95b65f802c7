"""A depth camera. Its native driver can crash, or hang with the GIL held, so it runs in a child process."""

import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Generator, Iterator
from io import BufferedReader
from pathlib import Path

from edge.frames import DepthFrame, Frame
from edge.geometry import Lens
from edge.sensors.depth_drivers.driver import Reading
from edge.sensors.feed import Feed
from edge.settings import DepthSettings
from edge.troubles import DeviceError, Trouble

# A Kinect v2 loads its firmware, and OpenCL compiles, before the first frame.
FIRST_FRAME_S, NEXT_FRAME_S = 20.0, 2.5


class DepthFeed(Feed):
    longest_retry_s = 10.0

    def __init__(self, settings: DepthSettings, arrived: threading.Event) -> None:
        super().__init__("the depth camera", arrived)
        self._settings = settings
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def driver_cpu_s(self) -> float:
        """The present child's time on the processor, over all its threads."""
        if not self._child or self._child.poll() is not None:
            return 0.0
        user, system = Path(f"/proc/{self._child.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def stop(self) -> None:
        super().stop()
        if child := self._child:
            child.kill()

    def frames(self) -> Generator[Frame]:
        ours, theirs = socket.socketpair()
        with ours, ours.makefile("rb") as pipe:
            with theirs:
                arguments = [str(theirs.fileno()), self._settings.camera, str(self._settings.playback or "")]
                child = self._child = subprocess.Popen(
                    [sys.executable, "-P", "-m", "edge.sensors.depth_child", *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,  # libfreenect2 reports on every hundredth frame
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )
            try:
                yield from _receive(ours, pipe)
            except TimeoutError:
                raise DeviceError(Trouble.DEPTH_SILENT) from None
            except (EOFError, OSError, pickle.UnpicklingError):
                raise DeviceError(Trouble.DEPTH_DRIVER, _how_it_ended(child)) from None
            finally:
                # Never asked to stop: a driver's stop() can wait for ever.
                child.kill()
                child.wait()


def _receive(connection: socket.socket, pipe: BufferedReader) -> Iterator[Frame]:
    connection.settimeout(FIRST_FRAME_S)
    stamp, fresh_s = None, 0.0
    while True:
        reading: Reading | DeviceError = pickle.load(pipe)
        if isinstance(reading, DeviceError):
            raise reading
        connection.settimeout(NEXT_FRAME_S)
        now_s = time.monotonic()
        # The camera's clock wraps round, so it is only asked whether it has moved.
        if reading.stamp != stamp:
            stamp, fresh_s = reading.stamp, now_s
            yield DepthFrame(now_s, reading.depth_mm, _lens(reading))
        elif now_s - fresh_s > NEXT_FRAME_S:
            raise DeviceError(Trouble.DEPTH_FROZEN, "its clock has stopped")


def _lens(reading: Reading) -> Lens | None:
    (height, width), (fx, fy, cx, cy) = reading.depth_mm.shape, reading.pinhole
    try:
        return Lens(width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy, distortion=reading.distortion)
    except ValueError:  # the camera does not know its own lens, and the usual one will do
        return None


def _how_it_ended(child: subprocess.Popen[bytes]) -> str:
    try:
        code = child.wait(1)
    except subprocess.TimeoutExpired:
        return "it stopped answering"
    return signal.strsignal(-code) or "" if code < 0 else f"exit status {code}"
