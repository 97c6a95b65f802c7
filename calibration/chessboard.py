"""A lens from photos of a chessboard."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge.errors import FallwatchError
from edge.geometry import MAX_SIDE_PX, Lens, LensModel
from edge.kernels import Array
from edge.progress import progress
from edge.recordings.pictures import read_picture

PHOTO_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")
BOARD = re.compile(r"\s*(\d{1,2})\s*[x×]\s*(\d{1,2})\s*", re.IGNORECASE)  # noqa: RUF001
MIN_PHOTOS = 5
# Boards are looked for in a copy this small, since a photo without one takes minutes at full size.
SEARCH_SIDE_PX = 1280
# Near the middle both models fit any lens, so the one that is unusual for its width must fit clearly better.
WIDE_BELOW_FOCAL_PER_WIDTH, HANDICAP = 0.4, 1.2
# A board that is never tilted fits any focal length.
MIN_TILT_SPREAD_DEG = 12.0
MAX_RMS_PER_WIDTH = 0.003


@dataclass(frozen=True)
class LensFit:
    lens: Lens
    rms_px: float
    turns: Array
    """The board's rotation vector in each photo."""


@dataclass(frozen=True)
class Photos:
    size_px: tuple[int, int]
    corners: list[Array]
    skipped: dict[str, str]
    """Each with the reason."""


def parse_board(text: str, field: str) -> tuple[int, int]:
    sides = BOARD.fullmatch(text)
    if not sides or min(map(int, sides.groups())) < 3:
        raise FallwatchError(f"{field}: give the inner corners across and down, such as 9x6.")
    return int(sides[1]), int(sides[2])


def find_boards(folder: Path, board: tuple[int, int]) -> Photos:
    paths = sorted(
        path for path in folder.iterdir() if path.suffix.lower() in PHOTO_SUFFIXES and path.is_file()
    )
    found, skipped = {}, {}
    for path in progress(paths, "Looking for the board", len(paths)):
        try:
            # As the sensor saw it, however the camera was held.
            grey = read_picture(path, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION)
        except FallwatchError:
            skipped[path.name] = f"over {MAX_SIDE_PX} pixels a side"
            continue
        if grey is None:
            skipped[path.name] = "not a whole picture"
        elif (corners := find_corners(grey, board)) is None:
            skipped[path.name] = "no board found"
        else:
            found[path.name] = ((grey.shape[1], grey.shape[0]), corners)
    size_px = Counter(size for size, _ in found.values()).most_common(1)[0][0] if found else (0, 0)
    skipped |= {name: "another size than the rest" for name, (size, _) in found.items() if size != size_px}
    kept = [corners for size, corners in found.values() if size == size_px]
    if len(kept) < MIN_PHOTOS and any("pixels" in why for why in skipped.values()):
        raise FallwatchError(f"{folder}: its photos are over {MAX_SIDE_PX} pixels a side; scale them down.")
    if len(kept) < MIN_PHOTOS:
        raise FallwatchError(
            f"{folder}: a board of {board[0]}x{board[1]} inner corners shows in {len(kept)} of {len(paths)} "
            f"photos, and {MIN_PHOTOS} are needed; count the corners where four squares meet."
        )
    return Photos(size_px, kept, skipped)


def find_corners(grey: Array, board: tuple[int, int]) -> Array | None:
    scale = min(1.0, SEARCH_SIDE_PX / max(grey.shape))
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
    is_found, corners = (
        cv2.findChessboardCorners(small, board, flags=flags) if min(small.shape) > 32 else (False, None)
    )
    if not is_found or corners is None:
        return None
    grid = ((corners + 0.5) / scale - 0.5).astype(np.float32).reshape(board[1], board[0], 2)
    # The window that refines a corner must not reach the next one.
    reach = max(2, int(min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1)) / 3))
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 0.005)
    return cv2.cornerSubPix(grey, grid.reshape(-1, 1, 2), (reach, reach), (-1, -1), until).reshape(-1, 2)


def fit_lens(folder: Path | str, photos: Photos, board: tuple[int, int]) -> LensFit:
    """With whichever model suits it."""
    points = np.zeros((board[0] * board[1], 3))
    points[:, :2] = np.dstack(np.meshgrid(*map(np.arange, board))).reshape(-1, 2)
    fits = [*_brown(photos, points), *_fisheye(photos, points)]
    best = min(fits, key=_handicapped_rms, default=None)
    if best is None or best.rms_px > MAX_RMS_PER_WIDTH * photos.size_px[0]:
        raise FallwatchError(
            f"{folder}: no lens fits these photos; use one camera, a flat board and sharp pictures."
        )
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in best.turns])
    if np.abs(normals @ normals.T).min() > np.cos(np.radians(MIN_TILT_SPREAD_DEG)):
        raise FallwatchError(
            f"{folder}: the board faces one way in every photo; tilt it differently each time."
        )
    return best


def _handicapped_rms(fit: LensFit) -> float:
    is_wide = fit.lens.fx < WIDE_BELOW_FOCAL_PER_WIDTH * fit.lens.width
    return fit.rms_px * (1 if is_wide == (fit.lens.model is LensModel.FISHEYE) else HANDICAP)


def _brown(photos: Photos, points: Array) -> Iterator[LensFit]:
    with suppress(cv2.error, ValueError):
        boards = [points.astype(np.float32)] * len(photos.corners)
        rms_px, matrix, terms, turns, _ = cv2.calibrateCamera(
            boards, photos.corners, photos.size_px, np.eye(3), np.zeros(5)
        )
        yield LensFit(Lens.of(photos.size_px, matrix, terms, LensModel.BROWN), rms_px, np.array(turns))


def _fisheye(photos: Photos, points: Array) -> Iterator[LensFit]:
    """OpenCV's own first guess fails on real photos, so it is given several."""
    boards, corners = (
        [points[None]] * len(photos.corners),
        [each[None].astype(float) for each in photos.corners],
    )
    flags = cv2.CALIB_USE_INTRINSIC_GUESS | cv2.CALIB_RECOMPUTE_EXTRINSIC | cv2.CALIB_FIX_SKEW
    for focal_per_width in (0.25, 0.35, 0.5):
        guess = Lens.centred(*photos.size_px, focal_per_width * photos.size_px[0]).matrix
        with suppress(cv2.error, ValueError):
            rms_px, matrix, terms, turns, _ = cv2.fisheye.calibrate(
                boards, corners, photos.size_px, guess, np.zeros(4), flags=flags
            )
            yield LensFit(Lens.of(photos.size_px, matrix, terms, LensModel.FISHEYE), rms_px, np.array(turns))
