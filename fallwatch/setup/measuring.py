"""The three things that the wizard measures by watching: the empty room, the walk, and a chessboard."""

import time
from copy import copy
from dataclasses import replace

import cv2
import numpy as np

from calibration.chessboard import MIN_PHOTOS, Photos, find_corners, fit_lens
from calibration.room import draw_plan, propose_zones
from calibration.walk_child import solve_in_child
from edge.calibration import Calibration, Zone
from edge.cameras import Use
from edge.colour.canvas import Canvas
from edge.colour.stage import DARK_LEVEL
from edge.depth.stage import REFIT_AT_S
from edge.detection.memory import Memory
from edge.errors import FallwatchError
from edge.frames import ColourFrame
from edge.geometry import Lens
from edge.kernels import Array
from edge.timeline import MAX_GAP_S
from edge.troubles import Trouble
from fallwatch.setup.job import Job
from fallwatch.setup.studio import Studio

LOOK_EVERY_S = 0.25
EMPTY_ROOM_S = REFIT_AT_S[-1] + 1
# Between the first and last pictures of an empty room, less than this share changes by this much.
STIR_LEVELS, STIR_SHARE = 40, 0.015
WALK_S, LONGEST_WALK_S = 30.0, 180.0
BOARD_VIEWS, BOARD_MOVED_SHARE, LONGEST_BOARD_S = 15, 0.04, 600.0


def measure_room(job: Job, studio: Studio, cameras: Use) -> tuple[Calibration, tuple[Zone, ...]]:
    """The depth camera's part of a calibration, and the zones that it proposes."""
    studio.begin(Calibration())
    began_s = time.monotonic()
    while (share := (time.monotonic() - began_s) / EMPTY_ROOM_S) < 1:
        job.report("Looking at the empty room. Please stay out.", share, LOOK_EVERY_S)
    with studio.watcher(Calibration()) as watcher:
        for camera, silent in ((Use.DEPTH, Trouble.DEPTH_SILENT), (Use.COLOUR, Trouble.COLOUR_SILENT)):
            if cameras.includes(camera) and not studio.latest(camera):
                raise FallwatchError(silent.explain())
        stage, pictures = watcher.observer.depth, watcher.walk.empty_pictures
        if watcher.walk.strides:
            raise FallwatchError("Someone was in view: leave the room, take any pet along, and try again.")
        if cameras is Use.COLOUR:
            if pictures[-1].bgr.mean() < DARK_LEVEL:
                raise FallwatchError(Trouble.TOO_DARK.explain())
            if (cv2.absdiff(pictures[0].bgr, pictures[-1].bgr).max(2) > STIR_LEVELS).mean() > STIR_SHARE:
                raise FallwatchError(
                    "Something moved: leave the room, turn the television off, and try again."
                )
            return Calibration(), ()
        if not (stage and stage.view):
            raise FallwatchError(Trouble.NO_FLOOR.explain())
        found = Calibration(depth_lens=stage.lens, floor=stage.view.floor, plan=draw_plan(stage))
        return found, propose_zones(stage)


def empty_room(studio: Studio, calibration: Calibration) -> Memory:
    """Both backgrounds, as far as the studio has them, for the loop to start from."""
    with studio.watcher(calibration) as watcher:
        walk, stage = watcher.walk, watcher.observer.depth
        depth_m, pictures = stage.background_m if stage else None, [each.bgr for each in walk.empty_pictures]
    if not (pictures and calibration.colour_lens and walk.colour_size_px):
        return Memory(depth_m)
    canvas = Canvas(calibration.colour_lens.resized(*walk.colour_size_px))
    return Memory(depth_m, canvas.paint(np.median(pictures, 0).astype(np.uint8)))


def measure_walk(job: Job, studio: Studio, known: Calibration, lens: Lens | None) -> Calibration:
    with studio.watcher(known) as watcher:
        watcher.walk.strides.clear()
        watcher.walk.pictures.clear()
    end_s, walked_s = time.monotonic() + LONGEST_WALK_S, 0.0
    while walked_s < WALK_S and time.monotonic() < end_s and not job.is_hurried:
        with studio.watcher(known) as watcher:
            times_s = [stride.t for stride in watcher.walk.strides if stride.is_whole]
        walked_s = float(np.minimum(np.diff(times_s), MAX_GAP_S).sum())
        is_seen = times_s and time.monotonic() - times_s[-1] < 2
        text = (
            "Keep walking in loops, all over the floor."
            if is_seen
            else "Walk to where the hub can see all of you."
        )
        job.report(text, walked_s / WALK_S, LOOK_EVERY_S)
    job.report("You can stop. The hub is working it out.", 1)
    with studio.watcher(known) as watcher:
        walk = watcher.walk
        walk = replace(
            walk,
            strides=copy(walk.strides),
            pictures=copy(walk.pictures),
            empty_pictures=copy(walk.empty_pictures),
        )
    return solve_in_child(walk, lens)


def measure_lens(job: Job, studio: Studio, known: Calibration, board: tuple[int, int]) -> Lens:
    """A view counts when the board has been held still, somewhere new."""
    views: list[Array] = []
    end_s, last, size_px = time.monotonic() + LONGEST_BOARD_S, None, (0, 0)
    while len(views) < BOARD_VIEWS and time.monotonic() < end_s and not job.is_hurried:
        text = (
            "Now move and tilt it, and hold still."
            if last is not None
            else "Show the camera the whole board."
        )
        job.report(f"{len(views)} of {BOARD_VIEWS} views. {text}", len(views) / BOARD_VIEWS, LOOK_EVERY_S)
        with studio.watcher(known):
            frame = studio.latest(Use.COLOUR)
        if isinstance(frame, ColourFrame):
            size_px = (frame.bgr.shape[1], frame.bgr.shape[0])
            corners = find_corners(cv2.cvtColor(frame.bgr, cv2.COLOR_BGR2GRAY), board)
            if corners is not None and last is not None:
                moved = [np.abs(corners - other).max() / size_px[0] for other in (last, *views)]
                if moved[0] < BOARD_MOVED_SHARE / 4 and min(moved[1:], default=1) > BOARD_MOVED_SHARE:
                    views.append(corners)
            last = corners
    if len(views) < MIN_PHOTOS:
        raise FallwatchError(
            f"The board showed in {len(views)} views, and {MIN_PHOTOS} are needed; check its size."
        )
    return fit_lens("The chessboard", Photos(size_px, views, {}), board).lens
