"""The Kinect v2, through pylibfreenect2."""

import time
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from edge.millimetres import to_millimetres
from edge.sensors.depth_drivers.driver import Driver, Reading

POLL_S = 0.003


def _open(library: ModuleType, playback: Path | None) -> Iterator[Reading] | None:
    context = library.Freenect2()
    # With no camera, opening one seems to work, and starting it is a segmentation fault.
    return _readings(library, context) if context.enumerateDevices() else None


def _readings(library: ModuleType, context: Any) -> Iterator[Reading]:
    # Left to choose, the library takes OpenGL, which ends the process where there is no window.
    pipeline = getattr(library, "OpenCLPacketPipeline", library.CpuPacketPipeline)()
    device = context.openDefaultDevice(pipeline=pipeline)
    listener = library.SyncMultiFrameListener(library.FrameType.Depth)
    device.setIrAndDepthFrameListener(listener)
    device.startStreams(rgb=False, depth=True)
    lens = None
    while True:
        # The library's own wait ignores its timeout unless it was built with C++11 threads.
        if not listener.hasNewFrame():
            time.sleep(POLL_S)
            continue
        frames = listener.waitForNewFrame()
        stamp, depth_mm = frames["depth"].timestamp, to_millimetres(frames["depth"].asarray()[:, ::-1])
        listener.release(frames)
        lens = lens or device.getIrCameraParams()  # known only after the first frame
        # The picture is mirrored, and turning it back turns the lens's centre and one tangential term.
        pinhole = (lens.fx, lens.fy, depth_mm.shape[1] - 1 - lens.cx, lens.cy)
        yield Reading(stamp, depth_mm, pinhole, (lens.k1, lens.k2, lens.p1, -lens.p2, lens.k3))


DRIVER = Driver(
    name="Kinect v2",
    library="pylibfreenect2",
    how_to_get="libfreenect2 from github.com/OpenKinect/libfreenect2, then `make install-kinect-v2`",
    usb_ids="045e:02(c4|d8|d9)",
    open=_open,
)
