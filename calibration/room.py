"""The empty room from its depth background: a plan, and what in it looks like a bed, a sofa or a chair."""

from collections.abc import Iterator

import cv2
import numpy as np

from edge.calibration import MAX_ZONES, Outline, Plan, Zone, ZoneKind
from edge.depth.floor import surface
from edge.depth.hiding import LYING_M
from edge.depth.stage import DepthStage
from edge.kernels import Array

CELL_M = 0.05
# Beyond this a body is too few pixels. The plan reaches as far to either side, and ahead.
REACH_M = 5.5
THING_HEIGHT_M = (0.12, 2.0)
MIN_OUTLINE_M2, MAX_OUTLINES = 0.04, 60
SEAT_HEIGHT_M, SEAT_FACING_UP = (0.3, 0.7), 0.75
SEAT_THICKNESS_M, MIN_SEAT_M2, MIN_FILL = 0.07, 0.07, 0.62
# A back rises this much above its seat, and no more: a wall is not one. A low table has none.
BACK_ABOVE_SEAT_M, BACK_WITHIN_M, MIN_BACK_M2 = (0.18, 0.75), 0.2, 0.02
MIN_SEAT_SIDE_M, SOFA_LENGTH_M, BED_SIZE_M = 0.25, 0.95, (0.9, 1.55)
# A sofa's back runs along this much of its length. A bed's is at one end.
BACKED_SHARE = 0.65
# The camera misses a seat's far edge.
MARGIN_M = 0.06

_SHAPE = (round(REACH_M / CELL_M), round(2 * REACH_M / CELL_M))
_CORNER_M = np.array([-REACH_M, 0])


def cells_in_view(stage: DepthStage, height_m: float) -> Array:
    """For each cell of the plan, whether the camera would see something this high above it."""
    cells_m = (np.dstack(np.meshgrid(*map(np.arange, _SHAPE[::-1]))) + 0.5) * CELL_M + _CORNER_M
    in_reach = np.linalg.norm(cells_m, axis=2) < REACH_M
    return stage.has_view_of(np.dstack([cells_m, np.full(_SHAPE, height_m)])) & in_reach


def draw_plan(stage: DepthStage) -> Plan:
    points_m, _ = _surface_m(stage)
    is_thing = (points_m[:, 2] > THING_HEIGHT_M[0]) & (points_m[:, 2] < THING_HEIGHT_M[1])
    things = _closed(cv2.dilate(_cells(points_m[is_thing]), np.ones((2, 2), np.uint8)), 3)
    seen = cv2.medianBlur(cells_in_view(stage, LYING_M).view(np.uint8), 5)
    return Plan(seen_m=_outlines(seen), things_m=_outlines(things))


def propose_zones(stage: DepthStage) -> tuple[Zone, ...]:
    points_m, facing_up = _surface_m(stage)
    heights_m = points_m[:, 2]
    level_m = points_m[
        (heights_m > SEAT_HEIGHT_M[0]) & (heights_m < SEAT_HEIGHT_M[1]) & (facing_up > SEAT_FACING_UP)
    ]
    zones = (_seat(slab_m, points_m) for slab_m in _slabs(level_m, _closed(_cells(level_m), 5), 3))
    return tuple(filter(None, zones))[:MAX_ZONES]


def _slabs(level_m: Array, cells: Array, neck: int) -> Iterator[Array]:
    """Pieces that touch are parted at their necks, or the rectangle around them would take in bare floor."""
    count, labels = cv2.connectedComponents(cells)
    owners = labels[_indices(level_m)]
    for label in range(1, count):
        piece = (labels == label).view(np.uint8)
        _, sides, _ = cv2.minAreaRect(cv2.findNonZero(piece))
        if piece.sum() < MIN_FILL * np.prod(np.add(sides, 1)):
            parted = cv2.morphologyEx(piece, cv2.MORPH_OPEN, np.ones((neck, neck), np.uint8))
            yield from _slabs(level_m, parted, neck + 2)
        elif label in owners:
            yield level_m[owners == label]


def _seat(level_m: Array, room_m: Array) -> Zone | None:
    height_m = float(np.quantile(level_m[:, 2], 0.4, method="lower"))
    level_m = level_m[np.abs(level_m[:, 2] - height_m) < SEAT_THICKNESS_M]
    seat = _closed(_cells(level_m), 5)
    centre_m, sides_m, angle_deg = cv2.minAreaRect(level_m[:, :2].astype(np.float32))
    short_m, long_m = sorted(sides_m)
    if seat.sum() * CELL_M**2 < MIN_SEAT_M2 or short_m < MIN_SEAT_SIDE_M:
        return None
    back = _back(seat, room_m - (0, 0, height_m))
    along_rad = np.radians(angle_deg + 90 * (sides_m[1] > sides_m[0]))
    backed_m = CELL_M * len(np.unique((np.argwhere(back) @ (np.sin(along_rad), np.cos(along_rad))).round()))
    if short_m > BED_SIZE_M[0] and long_m > BED_SIZE_M[1] and backed_m < BACKED_SHARE * long_m:
        kind = ZoneKind.BED
    elif back.sum() * CELL_M**2 >= MIN_BACK_M2:
        kind = ZoneKind.SOFA if long_m > SOFA_LENGTH_M else ZoneKind.CHAIR
    else:
        return None
    corners_m = cv2.boxPoints((centre_m, [side + 2 * MARGIN_M for side in sides_m], angle_deg))
    return Zone(kind=kind, outline_m=corners_m.astype(float).round(2).tolist(), height_m=round(height_m, 2))


def _back(seat: Array, from_seat_m: Array) -> Array:
    low_m, high_m = BACK_ABOVE_SEAT_M
    rising = _cells(from_seat_m[(from_seat_m[:, 2] > low_m) & (from_seat_m[:, 2] < high_m)])
    towering = cv2.dilate(_cells(from_seat_m[from_seat_m[:, 2] > high_m]), np.ones((3, 3), np.uint8))
    beside = cv2.dilate(seat, np.ones((2 * round(BACK_WITHIN_M / CELL_M) + 1,) * 2, np.uint8))
    return rising & beside & (1 - towering)


def _surface_m(stage: DepthStage) -> tuple[Array, Array]:
    """The background's points that are on the plan, and how nearly each faces up."""
    background_m = stage.background_m
    assert stage.view and background_m is not None
    points, normals = surface(background_m, stage.grid.rays)
    points_m = stage.view.pose.to_floor(points)
    on_plan = (np.hypot(*points_m[:, :2].T) < REACH_M) & (points_m[:, 1] >= 0)
    return points_m[on_plan], normals[on_plan] @ stage.view.floor.up


def _indices(points_m: Array) -> tuple[Array, Array]:
    columns, rows = ((points_m[:, :2] - _CORNER_M) / CELL_M).astype(int).T
    return rows, columns


def _cells(points_m: Array) -> Array:
    cells = np.zeros(_SHAPE, np.uint8)
    cells[_indices(points_m)] = 1
    return cells


def _closed(cells: Array, gap: int) -> Array:
    return cv2.morphologyEx(cells, cv2.MORPH_CLOSE, np.ones((gap, gap), np.uint8))


def _outlines(cells: Array) -> tuple[Outline, ...]:
    """Of shapes and of their holes, to be filled by the even-odd rule."""
    contours, _ = cv2.findContours(cells, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    largest = sorted(contours, key=cv2.contourArea, reverse=True)[:MAX_OUTLINES]
    polygons = [
        cv2.approxPolyDP(each, 0.9, True)
        for each in largest
        if cv2.contourArea(each) * CELL_M**2 > MIN_OUTLINE_M2
    ]
    return tuple(
        ((each[:, 0] + 0.5) * CELL_M + _CORNER_M).round(2).tolist() for each in polygons if len(each) > 2
    )
