"""A colour camera: RTSP, MJPEG over HTTP, or USB."""

import math
import os
import threading
import time
from collections.abc import Generator, Iterable, Iterator

import av
from av.video.reformatter import VideoReformatter

from edge.frames import ColourFrame, Frame
from edge.geometry import MAX_SIDE_PX
from edge.sensors.feed import Feed
from edge.settings import ColourSettings
from edge.troubles import DeviceError, Trouble

OPEN_TIMEOUT_S, READ_TIMEOUT_S = 8.0, 2.0
# A stream may have to wait this long for its first key frame.
FIRST_PICTURE_S, NEXT_PICTURE_S = 15.0, 4.0
# Every frame must be decoded, but more pixels or frames than this tell the detector nothing.
LONGEST_SIDE_PX, MAX_FPS = 640, 15.0
# A frame this much later than the promptest has sat in a buffer. Clocks also drift apart, by far less.
STALE_S, DRIFT = 0.7, 0.002
NO_SUCH_PATH = "it has no stream at that path"

_PROMPT = {"analyzeduration": "300000", "max_pixels": str(MAX_SIDE_PX**2)}
_OPTIONS = {
    "rtsp": {"rtsp_transport": "tcp", "allowed_media_types": "video", "protocol_whitelist": "rtsp,rtp,tcp"},
    # A playlist or a redirection could send the hub to a host that its owner never named.
    "http": {
        "protocol_whitelist": "http,tcp",
        "format_whitelist": "mpjpeg,mjpeg,jpeg_pipe",
        "max_redirects": "0",
        "http_proxy": "",
    },
    "usb": {"video_size": "640x480"},
}


class Freshness:
    """Arrival is no proof that a frame is new. Its own time, beside that of the promptest frame, is."""

    def __init__(self) -> None:
        self._least_lag_s = math.inf
        self._stamp_s: float | None = None
        self._arrived_s = 0.0

    def is_fresh(self, stamp_s: float, arrived_s: float) -> bool:
        lag_s, has_stopped = arrived_s - stamp_s, stamp_s == self._stamp_s
        self._least_lag_s = min(self._least_lag_s + DRIFT * abs(arrived_s - self._arrived_s), lag_s)
        self._stamp_s, self._arrived_s = stamp_s, arrived_s
        return not has_stopped and lag_s - self._least_lag_s < STALE_S


class ColourFeed(Feed):
    # Cameras lock an account after a few quick wrong passwords, and take a minute to boot.
    longest_retry_s = 10.0

    def __init__(self, settings: ColourSettings, arrived: threading.Event) -> None:
        super().__init__("the colour camera", arrived)
        self._settings = settings
        self._kind = "usb" if settings.device else settings.address().partition(":")[0]

    def frames(self) -> Generator[Frame]:
        try:
            with av.open(
                self._settings.address(),
                "r",
                format="v4l2" if self._kind == "usb" else None,
                options=_PROMPT | _OPTIONS[self._kind],
                timeout=(OPEN_TIMEOUT_S, READ_TIMEOUT_S),
            ) as container:
                if not container.streams.video:
                    raise DeviceError(Trouble.COLOUR_GARBLED)
                yield from self._decode(container.demux(video=0))
        except av.FFmpegError as error:
            raise _named(error) from None  # FFmpeg's message repeats the address
        raise DeviceError(Trouble.COLOUR_SILENT, "the stream ended")

    def _decode(self, packets: Iterable[av.Packet]) -> Iterator[Frame]:
        scaler = VideoReformatter()  # a new one for each frame costs more than the scaling does
        freshness, due_s, has_picture = Freshness(), 0.0, False
        give_up_s = time.monotonic() + FIRST_PICTURE_S
        for packet in packets:
            try:
                pictures = packet.decode()
            except av.InvalidDataError:
                pictures = []
            now_s = time.monotonic()
            for picture in pictures:
                has_picture = True
                # Only RTSP carries the camera's own time.
                if (
                    self._kind == "rtsp"
                    and picture.time is not None
                    and not freshness.is_fresh(picture.time, now_s)
                ):
                    continue
                give_up_s = now_s + NEXT_PICTURE_S
                if now_s >= due_s:
                    due_s = max(due_s + 1 / MAX_FPS, now_s)
                    yield ColourFrame(now_s, _scaled_down(picture, scaler).to_ndarray())
            if self.stopping.is_set():
                return
            if now_s > give_up_s and has_picture:
                raise DeviceError(Trouble.COLOUR_SILENT, "its pictures come too late")
            if now_s > give_up_s:
                break
        if not has_picture:
            raise DeviceError(Trouble.COLOUR_GARBLED)


def _scaled_down(picture: av.VideoFrame, scaler: VideoReformatter) -> av.VideoFrame:
    scale = min(1.0, LONGEST_SIDE_PX / max(picture.width, picture.height))
    width, height = (max(1, round(side * scale)) for side in (picture.width, picture.height))
    return scaler.reformat(picture, width, height, "bgr24", interpolation="AREA", threads=1)


def _named(error: av.FFmpegError) -> DeviceError:
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return DeviceError(Trouble.COLOUR_PASSWORD)
    if isinstance(error, av.InvalidDataError | av.ArgumentError | av.DecoderNotFoundError):
        return DeviceError(Trouble.COLOUR_GARBLED)
    if isinstance(error, av.HTTPClientError):
        return DeviceError(Trouble.COLOUR_SILENT, NO_SUCH_PATH)
    if isinstance(error, av.ExitError | TimeoutError):
        return DeviceError(Trouble.COLOUR_SILENT, "it does not answer")
    return DeviceError(
        Trouble.COLOUR_SILENT, os.strerror(error.errno) if isinstance(error, OSError) and error.errno else ""
    )
