"""People walking about, as each camera saw them."""

from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from edge.calibration import Calibration
from edge.colour import canvas
from edge.depth.pose import PoseEstimator
from edge.depth.tracks import Track
from edge.detection.observer import Observer
from edge.frames import ColourFrame, DepthFrame, Frame
from edge.geometry import Floor, Lens
from edge.kernels import Array
from edge.people import Posture
from edge.skeleton import Joint

# Less of a body than this gives a skeleton that is mostly a guess.
WHOLE_BODY_M2, STANDING_TOP_M = 0.22, 1.25
SURFACE_POINTS = 48
# The last two minutes in which anyone showed.
PICTURE_EVERY_S, MAX_PICTURES, MAX_STRIDES = 0.095, 1200, 7200
# The colour camera can lag by this much, so its pictures matter for that long after depth has seen someone.
LONGEST_DELAY_S = 0.6
ROOM_PICTURES = 30


@dataclass(frozen=True, slots=True)
class Stride:
    """One person in one depth frame. In the camera's frame, since the floor is refined as they walk."""

    t: float
    person: int
    joints_m: Array
    surface_m: Array
    is_whole: bool


@dataclass
class Walk:
    depth_lens: Lens | None = None
    floor: Floor | None = None
    colour_size_px: tuple[int, int] | None = None
    strides: deque[Stride] = field(default_factory=lambda: deque(maxlen=MAX_STRIDES))
    pictures: deque[ColourFrame] = field(default_factory=lambda: deque(maxlen=MAX_PICTURES))
    """As they came, only smaller."""
    empty_pictures: deque[ColourFrame] = field(default_factory=lambda: deque(maxlen=ROOM_PICTURES))
    """From while depth saw nobody."""

    def path_m(self, most: int) -> Array:
        """Places on the plan where someone was wholly in the depth camera's view."""
        whole = [each for each in self.strides if each.is_whole]
        places_m = np.reshape(
            [each.joints_m[Joint.HIP_CENTRE] for each in whole[:: len(whole) // most + 1]], (-1, 3)
        )
        return (self.floor.camera_pose.to_floor(places_m) if self.floor else places_m)[:, :2]


class WalkWatcher:
    def __init__(self, known: Calibration, models: Path) -> None:
        """Of what is `known`, the depth lens and the floor are used."""
        self.walk = Walk()
        self.observer = Observer(
            Calibration(depth_lens=known.depth_lens, floor=known.floor), PoseEstimator(models)
        )
        self._canvas: canvas.Canvas | None = None
        self._rng = np.random.default_rng(0)

    def see(self, frame: Frame) -> None:
        if isinstance(frame, DepthFrame):
            self._see_depth(frame)
        else:
            self._see_colour(frame)

    def _see_depth(self, frame: DepthFrame) -> None:
        self.observer.see_depth(frame)
        walk, stage = self.walk, self.observer.depth
        if not (stage and stage.view) or (walk.strides and frame.t <= walk.strides[-1].t):
            return
        walk.depth_lens, walk.floor, pose = stage.lens, stage.view.floor, stage.view.pose
        for track in self.observer.people:
            if track.told_s == frame.t and track.has_moved:
                surface_m = pose.to_camera(self._rng.choice(track.cloud.points_m, SURFACE_POINTS))
                walk.strides.append(
                    Stride(frame.t, track.person, pose.to_camera(track.joints_m), surface_m, _is_whole(track))
                )

    def _see_colour(self, frame: ColourFrame) -> None:
        walk, size_px = self.walk, (frame.bgr.shape[1], frame.bgr.shape[0])
        if not self._canvas or walk.colour_size_px != size_px:
            self._canvas, walk.colour_size_px = canvas.Canvas(canvas.usual_lens(*size_px)), size_px
            walk.pictures.clear()
            walk.empty_pictures.clear()
        is_busy = walk.strides and frame.t - walk.strides[-1].t < LONGEST_DELAY_S
        pictures = walk.pictures if is_busy else walk.empty_pictures
        if not pictures or frame.t - pictures[-1].t >= PICTURE_EVERY_S:
            pictures.append(ColourFrame(frame.t, self._canvas.paint(frame.bgr)))


def _is_whole(track: Track) -> bool:
    return (
        track.posture is Posture.UP and track.cloud.area_m2 > WHOLE_BODY_M2 and track.top_m > STANDING_TOP_M
    )
