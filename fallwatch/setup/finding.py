"""Finding what is plugged in, and a network camera's stream."""

import re
import subprocess
import threading
from contextlib import closing
from pathlib import Path

from edge.errors import FallwatchError
from edge.sensors.colour_feed import NO_SUCH_PATH
from edge.sensors.rig import Feeds
from edge.settings import ColourSettings
from edge.troubles import DeviceError, Trouble

DEVICES = Path("/dev")
# Each make's small stream, over RTSP.
STREAM_PATHS = {
    "Amcrest, Dahua, Imou or Lorex": ("/cam/realmonitor?channel=1&subtype=1",),
    "Annke or Hikvision": ("/Streaming/Channels/102",),
    "Axis": ("/axis-media/media.amp?resolution=640x480",),
    "Foscam": ("/videoSub",),
    "Hanwha or Wisenet": ("/profile3/media.smp", "/profile2/media.smp"),
    "Reolink": ("/Preview_01_sub", "/h264Preview_01_sub"),
    "TP-Link Tapo or VIGI": ("/stream2",),
    "Uniview": ("/media/video2",),
}
_HOST_AND_PORT = re.compile(r"([A-Za-z0-9._-]+|\[[0-9A-Fa-f:]+\])(:\d{1,5})?/?")
# A RealSense shows its depth and infrared streams as cameras too.
_NOT_COLOUR = "RealSense"


def usb_cameras() -> list[Path]:
    return sorted(path for path in DEVICES.glob("v4l/by-id/*-index0") if _NOT_COLOUR not in path.name)


def serial_ports() -> list[Path]:
    return sorted(DEVICES.glob("serial/by-id/*"))


def keys() -> list[Path]:
    return sorted(DEVICES.glob("input/by-id/*-event-kbd"))


def sound_devices() -> list[str]:
    try:
        listing = subprocess.run(["aplay", "-L"], capture_output=True, text=True, timeout=3).stdout
    except (OSError, subprocess.TimeoutExpired):
        listing = ""
    return ["default", *re.findall(r"^(?:plughw|hdmi):\S+", listing, re.MULTILINE)]


def stream_urls(address: str, make: str) -> list[str]:
    """A whole address is taken as it is. With no known make, every make's path is worth a try."""
    address = address.strip()
    if "://" in address:
        return [address]
    if not _HOST_AND_PORT.fullmatch(address):
        raise FallwatchError(
            "Give the camera's address, such as 192.168.1.20, or its stream's, with rtsp://."
        )
    paths = STREAM_PATHS.get(make) or [path for paths in STREAM_PATHS.values() for path in paths]
    return [f"rtsp://{address.rstrip('/')}{path}" for path in paths]


def first_that_shows(cameras: list[ColourSettings], feeds: Feeds) -> int:
    """Only a wrong path leads on to the next, since cameras lock an account after a few wrong passwords."""
    for index, camera in enumerate(cameras):
        try:
            with closing(feeds.colour(camera, threading.Event()).frames()) as frames:
                next(frames)
            return index
        except DeviceError as error:
            if error.trouble is Trouble.COLOUR_PASSWORD:
                raise FallwatchError(
                    f"{error.trouble.text}: use those set in the camera's own app."
                ) from None
            if error.trouble is not Trouble.COLOUR_GARBLED and error.detail != NO_SUCH_PATH:
                raise FallwatchError(error.trouble.explain(error.detail)) from None
    raise FallwatchError(
        "The camera answers, but sends no video there: give its stream's whole address, from its manual."
    )
