"""Depth as whole millimetres, with 0 for no reading. It needs only NumPy, as a driver's process does."""

import numpy as np
from numpy.typing import NDArray


def to_millimetres(values: NDArray[np.floating]) -> NDArray[np.uint16]:
    return np.where((values > 0) & (values < 65535), values + 0.5, 0).astype(np.uint16)
