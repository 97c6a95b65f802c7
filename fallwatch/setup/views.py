"""The cameras' live views, and advice on their aim."""

import cv2
import numpy as np

from calibration.room import CELL_M, cells_in_view
from edge.calibration import Calibration
from edge.colour.stage import DARK_LEVEL
from edge.depth.floor import find_floor
from edge.depth.hiding import LYING_M
from edge.depth.stage import DepthStage
from edge.detection.match import NEAREST_M
from edge.detection.observer import Observer
from edge.frames import ColourFrame
from edge.kernels import Array
from edge.skeleton import BONES
from edge.supervision.colour_watch import BLACK_LEVEL
from edge.supervision.depth_watch import SAME_BELOW, depth_difference
from edge.troubles import Trouble
from fallwatch.drawing import INK, MAGENTA, depth_view

ENOUGH_FLOOR_M2 = 3.0
HEAD_M, ENOUGH_HEADS = 1.65, 0.3
GLARE_LEVEL, GLARE_SHARE = 250, 0.25
ON_FLOOR_M = 0.06
FLOOR_TINT = (230, 160, 60)
SEAT_M = 0.45
FROM_ABOVE_PX = 480


def has_been_turned(stage: DepthStage) -> bool:
    """The stage keeps its floor and its background, and someone who is aiming the camera wants neither."""
    if not stage.view or (background_m := stage.background_m) is None:
        return False
    floor = find_floor(stage.depth_m, stage.grid.rays)
    return (
        bool(floor and not floor.is_like(stage.view.floor))
        or depth_difference(background_m, stage.depth_m) > SAME_BELOW
    )


def depth_advice(stage: DepthStage) -> tuple[bool, str]:
    """Whether the aim is good, and what to say."""
    if not stage.sees_anything:
        return False, Trouble.DEPTH_COVERED.explain()
    if not stage.view:
        return False, Trouble.NO_FLOOR.explain()
    lying = cells_in_view(stage, LYING_M)
    seen = f"It is {stage.view.height_m:.1f} m up and watches {lying.sum() * CELL_M**2:.0f} m² of floor."
    if lying.sum() * CELL_M**2 < ENOUGH_FLOOR_M2:
        return False, f"{seen} That is little: point it across the room, from a corner, past the furniture."
    if (lying & cells_in_view(stage, HEAD_M)).sum() < ENOUGH_HEADS * lying.sum():
        return False, f"{seen} It cuts off a standing person's head: tilt it up."
    return True, f"{seen} Check that the blue part is floor, and that it covers where people walk."


def colour_advice(frame: ColourFrame) -> tuple[bool, str]:
    levels = frame.bgr[::8, ::8].max(2)
    if levels.mean() < BLACK_LEVEL:
        how = "black: uncover it, or" if levels.mean() < DARK_LEVEL else "dim:"
        return False, f"The picture is {how} turn on a light."
    if (levels > GLARE_LEVEL).mean() > GLARE_SHARE:
        return False, "Much of the picture is glare: turn it away from windows and lamps."
    return (
        True,
        "Point it straight down, at the middle of the floor and at what furniture hides from the side.",
    )


def depth_picture(stage: DepthStage) -> Array:
    view = depth_view(stage)
    if stage.view:
        heights_m = stage.depth_m * stage.view.rays[..., 2] + stage.view.height_m
        small = ((np.abs(heights_m) < ON_FLOOR_M) & (stage.depth_m > 0)).view(np.uint8)
        is_floor = cv2.resize(cv2.medianBlur(small, 3), view.shape[1::-1]) > 0
        view[is_floor] = 0.4 * view[is_floor] + 0.6 * np.array(FLOOR_TINT)
    return view


def colour_picture(frame: ColourFrame, observer: Observer, calibration: Calibration) -> Array:
    """With each skeleton from depth drawn where this calibration puts it."""
    view, t = frame.bgr.copy(), frame.t - calibration.colour_delay_s
    lens, pose, floor = calibration.colour_lens, calibration.colour_pose, calibration.floor
    if lens and pose and floor and observer.depth and (seen_from := observer.depth.view):
        for track in observer.people:
            joints_m = floor.camera_pose.to_floor(seen_from.pose.to_camera(track.joints_at(t)))
            points_m = pose.to_camera(joints_m)
            if track.timeline.covers(t, t) and points_m[:, 2].min() > NEAREST_M:
                pixels = lens.resized(*view.shape[1::-1]).project(points_m).clip(-9999, 9999).astype(np.int32)
                for colour, width in ((INK, 6), (MAGENTA, 3)):
                    cv2.polylines(view, list(pixels[BONES]), False, colour, width, cv2.LINE_AA)
    return view


def from_above(frame: ColourFrame, calibration: Calibration, low_m: Array, high_m: Array) -> Array:
    """The picture laid on this part of the plan, so that what is at a seat's height is in its true place."""
    assert calibration.colour_lens and calibration.colour_pose
    across, down = np.linspace((low_m[0], high_m[1]), (high_m[0], low_m[1]), FROM_ABOVE_PX).T
    places_m = np.dstack([*np.meshgrid(across, down), np.full((FROM_ABOVE_PX,) * 2, SEAT_M)])
    points_m = calibration.colour_pose.to_camera(places_m)
    lens = calibration.colour_lens.resized(*frame.bgr.shape[1::-1])
    pixels = np.where(points_m[..., 2:] > NEAREST_M, lens.project(points_m), -9).astype(np.float32)
    return cv2.remap(frame.bgr, pixels[..., 0], pixels[..., 1], cv2.INTER_LINEAR, borderValue=(128, 128, 128))
