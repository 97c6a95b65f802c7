"""Decoding stored pictures."""

import cv2
import numpy as np

from edge.kernels import Array
from edge.recordings.recording import check_size

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def decode(name: object, data: bytes, flags: int) -> Array | None:
    """None if the data is not a whole picture."""
    try:
        picture = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        return None
    if picture is not None:
        check_size(name, picture.shape[1], picture.shape[0])
    return picture
