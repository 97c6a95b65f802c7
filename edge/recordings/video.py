"""Video files. A plain one is colour alone; URFD's have depth as grey on the left and colour on the right."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from edge.cameras import Use
from edge.errors import FallwatchError
from edge.frames import ColourFrame, DepthFrame, Frame
from edge.geometry import MAX_SIDE_PX
from edge.recordings.recording import CutShortError, Recording, check_size

URFD_SIZE_PX = (640, 240)
URFD_NAME = re.compile(r"(fall|adl)-\d+-cam([01])", re.IGNORECASE)
# The millimetres that white stands for.
URFD_FALL_MM, URFD_DAILY_MM, URFD_CEILING_MM = 6000, 7000, 3640
# Compression leaves grey with up to this much colour.
GREY_LEVELS = 4.0
# A container's stated length may be this much more than its frames last, and the file still be whole.
LENGTH_SLACK_S = 0.5
# A playlist is a list of addresses, which FFmpeg would follow.
_LOCAL_ONLY = {"protocol_whitelist": "file"}
_NOT_HUGE = {"max_pixels": str(MAX_SIDE_PX**2)}


def open_video(path: Path, depth_scale: float | None = None) -> Recording:
    with _open(path) as container:
        stream = container.streams.video[0]
        size, duration_s = (stream.cctx.width, stream.cctx.height), _stated_length_s(container)
    check_size(path, *size)
    name = URFD_NAME.search(path.name)
    if not (size == URFD_SIZE_PX and (name or depth_scale or _left_half_is_grey(path))):
        return Recording(partial(_plain_frames, path), Use.COLOUR, Use.COLOUR, duration_s=duration_s)
    from_ceiling = bool(name and name[2] == "1")
    daily = bool(name and name[1].lower() == "adl")
    white_mm = URFD_CEILING_MM if from_ceiling else URFD_DAILY_MM if daily else URFD_FALL_MM
    frames = partial(_urfd_frames, path, 1000 / depth_scale if depth_scale else white_mm / 255)
    return Recording(frames, Use.BOTH, Use.COLOUR if from_ceiling else Use.DEPTH, duration_s=duration_s)


def _open(path: Path) -> av.container.InputContainer:
    problem = f"{path}: not a recording or a video, or cut off before its first frame; check the file."
    try:
        container = av.open(path, container_options=_LOCAL_ONLY, options=_NOT_HUGE)
    except av.FFmpegError as error:
        raise FallwatchError(problem) from error
    # FFmpeg also opens a photo as a video of one frame, and a text as a film of its lines.
    is_still = container.format.name in ("tty", "image2") or container.format.name.endswith("_pipe")
    if is_still or not container.streams.video or not container.streams.video[0].cctx:
        container.close()
        raise FallwatchError(problem)
    return container


def _stated_length_s(container: av.container.InputContainer) -> float | None:
    stream = container.streams.video[0]
    if container.format.name == "avi" and stream.frames and stream.time_base:
        return float(stream.frames * stream.time_base)  # its duration is scaled to what is left of the file
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return container.duration / av.time_base if container.duration and len(container.streams) == 1 else None


def _pictures(path: Path) -> Iterator[tuple[float, av.VideoFrame]]:
    with _open(path) as container:
        stream = container.streams.video[0]
        period_s = 1 / float(stream.guessed_rate or 25)
        first_s, t, damaged = None, -period_s, False
        try:
            for packet in container.demux(stream):
                try:
                    pictures = packet.decode()
                except av.InvalidDataError:  # what follows the damage may be whole
                    damaged, pictures = True, []
                for picture in pictures:
                    if first_s is None:
                        first_s = picture.time or 0.0
                    t = t + period_s if picture.time is None else picture.time - first_s
                    check_size(path, picture.width, picture.height)
                    yield t, picture
        except av.FFmpegError:
            damaged = True
        if first_s is None:
            raise FallwatchError(f"{path}: no frame can be read from it; check the file.")
        if damaged or t + period_s + LENGTH_SLACK_S < (_stated_length_s(container) or 0):
            raise CutShortError(f"{path}: cut short or damaged; played as far as {t:.1f} s.")


def _plain_frames(path: Path, use: Use) -> Iterator[Frame]:
    """Upright, as a player shows them: a phone stores its picture as the sensor lay."""
    converter = VideoReformatter()
    for t, picture in _pictures(path):
        bgr = converter.reformat(picture, format="bgr24", threads=1).to_ndarray()
        yield ColourFrame(t, np.ascontiguousarray(np.rot90(bgr, round(picture.rotation / 90))))


def _urfd_frames(path: Path, mm_per_level: float, use: Use) -> Iterator[Frame]:
    half = URFD_SIZE_PX[0] // 2
    for t, picture in _pictures(path):
        if use.includes(Use.DEPTH):
            yield DepthFrame(t, picture.to_ndarray(format="gray")[:, :half] * np.float32(mm_per_level))
        if use.includes(Use.COLOUR):
            yield ColourFrame(t, picture.to_ndarray(format="bgr24")[:, half:])


def _left_half_is_grey(path: Path) -> bool:
    """How a URFD video is known after it has been renamed."""
    _, picture = next(_pictures(path))
    left, right = np.hsplit(np.ptp(picture.to_ndarray(format="bgr24"), axis=2), 2)
    return bool(left.mean() < min(GREY_LEVELS, right.mean() / 4))
