"""Decoding stored pictures."""

from pathlib import Path

import cv2
import numpy as np

from edge.errors import FallwatchError
from edge.geometry import MAX_SIDE_PX
from edge.kernels import Array
from edge.recordings.recording import check_size

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
# Twice what the largest frame takes with no compression.
MAX_PICTURE_BYTES = 100_000_000


def read_picture(path: Path, flags: int) -> Array | None:
    if path.stat().st_size > MAX_PICTURE_BYTES:
        raise FallwatchError(f"{path}: over {MAX_PICTURE_BYTES // 10**6} MB, so not a frame; scale it down.")
    return decode(path, path.read_bytes(), flags)


def decode(name: object, data: bytes, flags: int) -> Array | None:
    """None if the data is not a whole picture."""
    try:
        picture = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error as error:
        if "CV_IO_MAX_IMAGE" in str(error):  # the limit that the package `fallwatch` sets
            raise FallwatchError(f"{name}: over {MAX_SIDE_PX} pixels a side; scale it down.") from error
        return None
    if picture is not None:
        check_size(name, picture.shape[1], picture.shape[0])
    return picture
