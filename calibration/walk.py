"""One person walking about, as each camera saw them."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from edge.calibration import Calibration
from edge.colour.silhouette import Silhouette
from edge.depth.pose import PoseEstimator
from edge.detection.observer import Observer
from edge.frames import ColourFrame, DepthFrame, Frame
from edge.geometry import Floor, Lens
from edge.kernels import Array
from edge.people import Posture

# Less of a body than this gives a skeleton that is mostly a guess.
WHOLE_BODY_M2, STANDING_TOP_M = 0.22, 1.25
# Five minutes at 30 frames a second.
MAX_SIGHTINGS = 9000


@dataclass
class Walk:
    depth_lens: Lens | None = None
    floor: Floor | None = None
    colour_size_px: tuple[int, int] | None = None
    skeleton_times_s: list[float] = field(default_factory=list)
    skeletons_m: list[Array] = field(default_factory=list)
    """In the depth camera's frame, since the floor is refined as the walk goes on."""
    arrival_times_s: list[float] = field(default_factory=list)
    silhouettes: list[Array] = field(default_factory=list)
    """Masks in the colour picture as it came, only smaller."""


class WalkWatcher:
    """Moments with more than one person in view are left out."""

    def __init__(self, depth_lens: Lens | None, models: Path) -> None:
        self.walk = Walk()
        self._observer = Observer(Calibration(depth_lens=depth_lens), PoseEstimator(models))

    def see(self, frame: Frame) -> None:
        if isinstance(frame, DepthFrame):
            self._see_depth(frame)
        else:
            self._see_colour(frame)

    def _see_depth(self, frame: DepthFrame) -> None:
        self._observer.see_depth(frame)
        walk, stage = self.walk, self._observer.depth
        if not (stage and stage.view):
            return
        walk.depth_lens, walk.floor = stage.lens, stage.view.floor
        people = [track for track in self._observer.people if track.told_s == frame.t and track.has_moved]
        is_later = not walk.skeleton_times_s or frame.t > walk.skeleton_times_s[-1]
        if len(people) == 1 and is_later and len(walk.skeletons_m) < MAX_SIGHTINGS:
            (track,) = people
            if (
                track.posture is Posture.UP
                and track.cloud.area_m2 > WHOLE_BODY_M2
                and track.top_m > STANDING_TOP_M
            ):
                walk.skeleton_times_s.append(frame.t)
                walk.skeletons_m.append(stage.view.pose.to_camera(track.joints_m))

    def _see_colour(self, frame: ColourFrame) -> None:
        t, walk = self._observer.see_colour(frame), self.walk
        walk.colour_size_px = walk.colour_size_px or (frame.bgr.shape[1], frame.bgr.shape[0])
        moving = [each.silhouette for each in self._observer.figures if each.seen_s == t and each.has_moved]
        largest: Silhouette | None = max(moving, key=lambda each: each.area, default=None)
        is_same_size = walk.colour_size_px == frame.bgr.shape[1::-1]
        if largest and is_same_size and len(walk.silhouettes) < MAX_SIGHTINGS:
            walk.arrival_times_s.append(frame.t)
            walk.silhouettes.append(largest.mask.astype(np.uint8))
