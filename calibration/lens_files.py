"""A lens from the YAML files that OpenCV and ROS write."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import yaml

from edge.errors import FallwatchError
from edge.geometry import Lens, LensModel
from edge.kernels import Array

MAX_LENGTH = 2_000_000
# More than any lens has. YAML's references could otherwise make a small file hold billions.
MAX_TERMS = 16
MATRIX_KEYS = ("camera_matrix", "cameramatrix", "k", "mtx")
DISTORTION_KEYS = ("distortion_coefficients", "distcoeffs", "dist_coeffs", "d", "dist")
FISHEYE_NAMES = ("equidistant", "fisheye")


def read_lens(path: Path, file: BinaryIO) -> tuple[Lens, bool]:
    """And whether the file gives the picture's size. If not, the lens's centre is taken for the picture's."""
    stored, size_px = _parse(path, file), None
    matrix, terms = _numbers(path, stored, MATRIX_KEYS), _numbers(path, stored, DISTORTION_KEYS)
    is_fisheye = (
        str(stored.get("distortion_model")).lower() in FISHEYE_NAMES or stored.get("fisheye_model") == "1"
    )
    if (
        terms.size == 4
        and not is_fisheye
        and "distortion_model" not in stored
        and "fisheye_model" not in stored
    ):
        raise FallwatchError(
            f"{path}: four terms suit two models; add `distortion_model: fisheye` or `plumb_bob`."
        )
    if terms[5 - is_fisheye :].any():
        raise FallwatchError(
            f"{path}: it has more distortion terms than Fallwatch models; calibrate from photos."
        )
    try:
        matrix = matrix.reshape(3, 3)
        if "image_width" in stored:
            size_px = (int(stored["image_width"]), int(stored["image_height"]))
        size = size_px or (round(2 * matrix[0, 2]), round(2 * matrix[1, 2]))
        return Lens.of(size, matrix, terms[:5], LensModel.FISHEYE if is_fisheye else LensModel.BROWN), bool(
            size_px
        )
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        raise FallwatchError(
            f"{path}: its camera matrix or image size is not that of a lens; export it again."
        ) from error


def check_lens_suits(lens: Lens, size_px: tuple[int, int]) -> None:
    """A stream of another shape is cropped or squeezed, and there is no telling which."""
    width, height = size_px
    if not np.isclose(lens.width / lens.height, width / height, rtol=0.02):
        raise FallwatchError(
            f"The lens is for {lens.width}x{lens.height} pictures and the camera sends {width}x{height}; "
            "measure it on a stream of that shape."
        )


def _parse(path: Path, file: BinaryIO) -> dict[str, Any]:
    try:
        data = file.read(MAX_LENGTH + 1)
        if len(data) > MAX_LENGTH:
            raise FallwatchError(
                f"{path}: over {MAX_LENGTH // 10**6} MB, so not a lens file; check the name."
            )
        text = data.decode("utf-8-sig")
        # OpenCV's first line is not YAML. The base loader keeps every value as text, whatever its tag.
        stored = yaml.load(re.sub(r"%YAML.*", "", text.expandtabs()), yaml.BaseLoader)
        return {key.lower(): value for key, value in stored.items()}
    except (yaml.YAMLError, UnicodeDecodeError, AttributeError, RecursionError) as error:
        raise FallwatchError(
            f"{path}: not an OpenCV or ROS calibration in UTF-8 YAML; check the file."
        ) from error


def _numbers(path: Path, stored: dict[str, Any], keys: tuple[str, ...]) -> Array:
    value = next((stored[key] for key in keys if key in stored), None)
    values = value.get("data") if isinstance(value, dict) else value
    with suppress(ValueError, TypeError):
        if isinstance(values, list):
            rows = [row if isinstance(row, list) else [row] for row in values[:MAX_TERMS]]
            return np.array([float(each) for row in rows for each in row[:MAX_TERMS]])
    raise FallwatchError(f"{path}: {keys[0]} is missing, or is not a list of numbers; check the file.")
