"""The Kinect v1, through libfreenect."""

from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from edge.millimetres import to_millimetres
from edge.sensors.depth_drivers.driver import Driver, Reading
from edge.troubles import DeviceError, Trouble

NOMINAL_PINHOLE = (571.2, 571.2, 319.5, 239.5)
# The camera sends disparity. Nicolas Burrus's calibration has 1 / metres = offset - slope * disparity.
OFFSET_PER_M, SLOPE_PER_M = 3.3309495, 0.0030711
_MILLIMETRES = to_millimetres(1000 / (OFFSET_PER_M - SLOPE_PER_M * np.arange(2048)))


def _open(library: ModuleType, playback: Path | None) -> Iterator[Reading] | None:
    context = library.init()
    return _readings(library, context) if context and library.num_devices(context) > 0 else None


def _readings(library: ModuleType, context: Any) -> Iterator[Reading]:
    device = library.open_device(context, 0)
    if not device:
        raise DeviceError(Trouble.DEPTH_DRIVER, "the Kinect will not open; it needs its own power supply")
    arrived: list[Reading] = []

    def receive(_: object, disparity: np.ndarray, stamp: int) -> None:
        arrived.append(Reading(stamp, _MILLIMETRES.take(disparity, mode="clip"), NOMINAL_PINHOLE))

    library.set_depth_mode(device, library.RESOLUTION_MEDIUM, library.DEPTH_11BIT)
    library.set_depth_callback(device, receive)
    library.start_depth(device)
    while library.process_events(context) >= 0:
        yield from arrived
        arrived.clear()
    raise DeviceError(Trouble.DEPTH_SILENT)


DRIVER = Driver(
    name="Kinect v1",
    library="freenect",
    how_to_get="Debian's libfreenect-dev, then `make install-kinect-v1`",
    usb_ids="045e:02(ae|bf)",
    open=_open,
)
