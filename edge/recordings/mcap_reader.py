"""Reading our own recordings. From the front, without the index, so that a file that is cut short plays."""

import struct
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from foxglove_schemas_protobuf.CompressedImage_pb2 import CompressedImage
from foxglove_schemas_protobuf.RawImage_pb2 import RawImage
from google.protobuf.message import DecodeError
from mcap.exceptions import McapError
from mcap.records import Channel, Chunk, McapRecord, Message, Metadata
from mcap.stream_reader import StreamReader, breakup_chunk
from zstandard import ZstdError

from edge.alarm.timing import Timing
from edge.calibration import Calibration
from edge.cameras import Use
from edge.errors import FallwatchError
from edge.frames import ColourFrame, DepthFrame, Frame
from edge.recordings import mcap_format as names
from edge.recordings.pictures import decode
from edge.recordings.recording import CutShortError, Recording, Truth, check_size

MAGIC = b"\x89MCAP0\r\n"
MAX_RECORD_BYTES = 256 << 20
# Our metadata comes straight after the header.
FRONT_RECORDS = 4
_CAMERAS = {names.DEPTH_TOPIC: Use.DEPTH, names.COLOUR_TOPIC: Use.COLOUR}
_DAMAGE = (McapError, ZstdError, DecodeError, struct.error, ValueError, OverflowError, MemoryError)


def open_mcap(path: Path, depth_scale: float | None = None) -> Recording:
    try:
        front = islice(_records(path), FRONT_RECORDS)
        facts = next(
            (r.metadata for r in front if isinstance(r, Metadata) and r.name == names.METADATA), None
        )
    except _DAMAGE as error:
        raise FallwatchError(f"{path}: cut off before its first frame; copy it again.") from error
    if facts is None:
        raise FallwatchError(f"{path}: an MCAP file, but not a Fallwatch recording.")
    if facts.get("version") != names.VERSION:
        raise FallwatchError(f"{path}: written by a newer Fallwatch; upgrade to play it.")
    try:
        cameras = Use(facts["cameras"])
        return Recording(
            frames=partial(_frames, path, 1000 / depth_scale if depth_scale else None),
            holds=cameras,
            usual=cameras,
            calibration=Calibration.model_validate_json(facts["calibration"]),
            timing=Timing.model_validate_json(facts["timing"]),
            duration_s=float(facts["duration_s"]) if "duration_s" in facts else None,
            truth=Truth.model_validate_json(facts["truth"]) if "truth" in facts else None,
        )
    except (KeyError, ValueError) as error:
        raise FallwatchError(f"{path}: its calibration is damaged; copy it again.") from error


def _records(path: Path) -> Iterator[McapRecord]:
    with path.open("rb") as file:
        reader = StreamReader(file, emit_chunks=True, validate_crcs=True, record_size_limit=MAX_RECORD_BYTES)
        for record in reader.records:
            if not isinstance(record, Chunk):
                yield record
            elif record.uncompressed_size > MAX_RECORD_BYTES:
                raise FallwatchError(
                    f"{path}: a chunk unpacks to over {MAX_RECORD_BYTES >> 20} MB, so it is damaged."
                )
            else:
                yield from breakup_chunk(record, validate_crc=True)


def _frames(path: Path, mm_per_unit: float | None, use: Use) -> Iterator[Frame]:
    topics: dict[int, str] = {}
    first_ns, t = None, None
    try:
        for record in _records(path):
            if isinstance(record, Channel):
                topics[record.id] = record.topic
            elif isinstance(record, Message) and (topic := topics.get(record.channel_id)) in _CAMERAS:
                first_ns = record.log_time if first_ns is None else first_ns
                if use.includes(_CAMERAS[topic]):
                    frame = to_frame(
                        path, topic, (record.log_time - first_ns) / 1e9, record.data, mm_per_unit
                    )
                    t = frame.t
                    yield frame
    except _DAMAGE as error:
        if t is None:
            raise FallwatchError(f"{path}: cut off before its first frame; copy it again.") from error
        raise CutShortError(f"{path}: cut short or damaged; played as far as {t:.1f} s.") from error
    if t is None:
        raise FallwatchError(f"{path}: the recording holds no frames.")


def to_frame(path: Path, topic: str, t: float, data: bytes, mm_per_unit: float | None = None) -> Frame:
    if topic == names.COLOUR_TOPIC:
        bgr = decode(path, CompressedImage.FromString(data).data, cv2.IMREAD_COLOR)
        if bgr is None:
            raise ValueError("not a picture")
        return ColourFrame(t, bgr)
    image = RawImage.FromString(data)
    check_size(path, image.width, image.height)
    if image.encoding != names.DEPTH_ENCODING or not image.data:
        raise ValueError("not a depth picture")
    depth = np.frombuffer(image.data, "<u2").reshape(image.height, image.width)
    return DepthFrame(t, depth * np.float32(mm_per_unit) if mm_per_unit else depth)
