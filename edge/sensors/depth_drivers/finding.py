"""Finding whichever depth camera is plugged in."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType

from edge.cameras import DepthModel
from edge.sensors.depth_drivers import kinect_v1, kinect_v2, realsense
from edge.sensors.depth_drivers.driver import Driver, Reading
from edge.troubles import DeviceError, Trouble

DRIVERS = {
    DepthModel.KINECT_V2: kinect_v2.DRIVER,
    DepthModel.REALSENSE: realsense.DRIVER,
    DepthModel.KINECT_V1: kinect_v1.DRIVER,
}
USB_DEVICES = Path("/sys/bus/usb/devices")


def open_camera(model: DepthModel, playback: Path | None) -> Iterator[Reading]:
    error, present = DeviceError(Trouble.DEPTH_MISSING), plugged_in()
    for driver in DRIVERS.values() if model is DepthModel.AUTO else [DRIVERS[model]]:
        is_plugged_in = driver in present
        library = _import(driver)
        if library and (readings := driver.open(library, playback)):
            return readings
        if not library and (is_plugged_in or model is not DepthModel.AUTO):
            error = DeviceError(Trouble.DEPTH_LIBRARY, f"a {driver.name} needs {driver.how_to_get}")
        elif is_plugged_in:
            error = DeviceError(
                Trouble.DEPTH_DRIVER, f"the {driver.name} will not open; are the udev rules in?"
            )
    raise error


def plugged_in() -> list[Driver]:
    ids = list(_usb_ids())
    return [driver for driver in DRIVERS.values() if any(re.fullmatch(driver.usb_ids, each) for each in ids)]


def _import(driver: Driver) -> ModuleType | None:
    flags = sys.getdlopenflags()
    sys.setdlopenflags(os.RTLD_LAZY)  # libfreenect's own playback lacks functions that we never call
    try:
        return import_module(driver.library)
    except ImportError:
        return None
    finally:
        sys.setdlopenflags(flags)


def _usb_ids() -> Iterator[str]:
    for vendor in USB_DEVICES.glob("*/idVendor"):
        with suppress(OSError):  # unplugged just now
            yield f"{vendor.read_text().strip()}:{vendor.with_name('idProduct').read_text().strip()}"
