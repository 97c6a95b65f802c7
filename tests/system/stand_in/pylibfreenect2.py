"""A stand-in for pylibfreenect2 0.1.4 that is as unforgiving as the real one.

It plays $STAND_IN_FILM. The file `fault` in $STAND_IN_STAGE names what is wrong with the camera just now.
"""

import ctypes
import json
import os
import signal
import time
import weakref
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from cue import FPS, frame_now

STAGE, FILM = Path(os.environ["STAND_IN_STAGE"]), Path(os.environ["STAND_IN_FILM"])
DEPTH_MM = np.load(FILM / "depth.npy", mmap_mode="r")
TICKS_PER_S = 8000
# The clock wraps a second and a half after each start.
FIRST_TIMESTAMP = 2**32 - 12_000


def _fault():
    return (STAGE / "fault").read_text() if (STAGE / "fault").exists() else ""


def _crash():
    os.kill(os.getpid(), signal.SIGSEGV)


def _hang_holding_the_gil():
    while True:
        ctypes.PyDLL(None).sleep(1000)


class FrameType:
    Color, Ir, Depth = 1, 2, 4


class CpuPacketPipeline:
    pass


class OpenGLPacketPipeline:
    def __init__(self):
        os._exit(255)  # there is no window


class Freenect2:
    def enumerateDevices(self):
        return int(_fault() != "absent")

    def openDefaultDevice(self, pipeline=None):
        if pipeline is None:
            OpenGLPacketPipeline()
        return _Device(self, is_open=_fault() not in ("absent", "will_not_open"))


class _Device:
    def __init__(self, context, is_open):
        self._context, self._is_open, self.has_sent = weakref.ref(context), is_open, False

    def setIrAndDepthFrameListener(self, listener):
        self._listener = weakref.ref(listener)

    def start(self):
        self.startStreams(True, True)

    def startStreams(self, rgb, depth):
        if not self._is_open:
            _crash()
        self._listener().begin(self, FrameType.Color * rgb + (FrameType.Ir + FrameType.Depth) * depth)

    def getIrCameraParams(self):
        lens = json.loads((FILM / "calibration.json").read_text())["depth_lens"]
        known = {"fx": lens["fx"], "fy": lens["fy"], "cx": lens["width"] - 1 - lens["cx"], "cy": lens["cy"]}
        values = dict.fromkeys(["fx", "fy", "cx", "cy", "k1", "k2", "k3", "p1", "p2"], 0.0)
        return SimpleNamespace(**values | (known if self.has_sent else {}))

    def stop(self):
        _hang_holding_the_gil()

    close = stop


class SyncMultiFrameListener:
    def __init__(self, frame_types=7):
        self._wanted, self._streams, self._tick, self._held = frame_types, 0, None, []

    def begin(self, device, streams):
        self._device, self._streams, self._began_s = device, streams, time.monotonic()

    def hasNewFrame(self):
        fault = _fault()
        if fault == "crash" or (self._streams and self._device._context() is None):
            _crash()
        if fault == "hang":
            _hang_holding_the_gil()
        is_complete = self._streams & self._wanted == self._wanted
        return is_complete and fault != "absent" and int(time.monotonic() * FPS) != self._tick

    def waitForNewFrame(self, frame_map=None, milliseconds=-1):
        while not self.hasNewFrame():  # whatever the timeout
            time.sleep(0.002)
        if len(self._held) > 20:
            raise MemoryError
        fault, self._tick, self._device.has_sent = _fault(), int(time.monotonic() * FPS), True
        depth = DEPTH_MM[0 if fault == "repeat" else frame_now(STAGE, len(DEPTH_MM))][:, ::-1].astype(
            np.float32
        )
        invalid = (depth < 500) | (depth > 4500)
        depth[invalid] = np.resize([0, -1, np.nan, np.inf], invalid.sum())
        self._held.append(depth)
        ticks = 0 if fault == "stopped_clock" else int((time.monotonic() - self._began_s) * TICKS_PER_S)
        return {"depth": SimpleNamespace(timestamp=(FIRST_TIMESTAMP + ticks) % 2**32, asarray=lambda: depth)}

    def release(self, frames):
        self._held.pop()[:] = 1234  # the memory is the library's again
