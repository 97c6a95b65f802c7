"""The depth stage as a whole. It needs no calibration, and no empty room to start in."""

from collections.abc import Collection, Iterator

import cv2
import numpy as np

from edge.depth.background import DepthBackground, tolerance_m
from edge.depth.floor import find_floor
from edge.depth.foreground import Cloud, cluster, find_foreground
from edge.depth.grid import NEAREST_M, Grid, Viewpoint
from edge.depth.pose import PoseEstimator
from edge.depth.resting import RestingThings
from edge.depth.things import discount_billowing
from edge.depth.tracker import Tracker
from edge.depth.tracks import Track
from edge.geometry import Floor, Lens
from edge.kernels import Array
from edge.timeline import MAX_GAP_S

# A picture with fewer readings than this share shows nothing.
MIN_READINGS = 0.02
# The floor is fitted again as the background's noise averages out, and each second until there is one.
REFIT_AT_S = (0.3, 2.0, 8.0)
RETRY_S = 1.0
# Every sensor sees a person this far away, also where it sees nothing behind them.
SURE_RANGE_M = 4.0
# A mount that sags by a few degrees puts a fallen body under the floor, so the floor follows it. A larger
# change is another surface, or a camera that has been moved.
CREEP_EVERY_S, CREEP_DEG, CREEP_M = 30.0, (1.5, 10.0), 0.15
# At the start, whatever has a body's size and looks this much like a person is taken out of the background.
SURVEY_AREA_M2 = (0.12, 1.6)
SURVEY_CHANCE = 0.4
# A new shape is kept whole this long. Before a dark floor it would fade before it had been judged.
ON_TRIAL_S = 5.0


class DepthStage:
    def __init__(self, lens: Lens, floor: Floor | None, estimator: PoseEstimator, ids: Iterator[int]) -> None:
        self.lens = lens
        self.grid = Grid(lens)
        self.view = Viewpoint(self.grid, floor) if floor else None
        self.sees_anything = True
        self.depth_m = np.zeros(self.grid.rays.shape[:2], np.float32)
        self._background: DepthBackground | None = None
        self._estimator = estimator
        self._tracker = Tracker(estimator, ids)
        self._fit_at_s, self._settled_at_s = (
            (CREEP_EVERY_S, 0.0) if floor else (0.0, REFIT_AT_S[-1] + RETRY_S)
        )
        self._surveyed = False
        self._things = RestingThings()
        self.seen_s = -np.inf

    @property
    def tracks(self) -> list[Track]:
        return self._tracker.tracks

    @property
    def background_m(self) -> Array | None:
        return self._background.trusted_m.copy() if self._background else None

    def recall(self, t: float, background_m: Array, down: dict[int, Array]) -> None:
        """Start from an earlier background, with people down at these joints."""
        if background_m.shape == self.depth_m.shape:
            self._background, self._surveyed, self.seen_s = DepthBackground(background_m), True, t
            self._tracker.tracks += [
                Track.of_someone_down(person, t - 1, joints_m) for person, joints_m in down.items()
            ]

    def see(self, t: float, depth_mm: Array, down: Collection[int] = ()) -> None:
        """The people in `down` are never taken for background, and never forgotten."""
        depth_m = self.depth_m = self.grid.sample(depth_mm)
        self.sees_anything = cv2.countNonZero(depth_m) >= MIN_READINGS * depth_m.size
        if not self.sees_anything:
            return
        elapsed_s, self.seen_s = min(t - self.seen_s, MAX_GAP_S), t
        if self._background is None:
            self._background, elapsed_s = DepthBackground(depth_m), 0.0
        background = self._background
        if background.age_s >= self._fit_at_s:
            self._fit_floor(background)
        people = np.zeros(depth_m.shape, np.bool_)
        if self.view:
            if not self._surveyed:
                self._survey(background, self.view)
            cloud = find_foreground(depth_m, background.trusted_m, self.view)
            self._tracker.follow(t, elapsed_s, cloud, depth_m, self.view, down)
            for track in self.tracks:
                if track.moved_s == t:
                    discount_billowing(track, _all_of(background.trusted_m, self.view))
                pixels, is_on_trial = track.cloud.pixels, track.told_s == t < track.born_s + ON_TRIAL_S
                if track.seen_s == t and track.is_thing_at_rest and track.person not in down:
                    self._things.absorb(track, depth_m, background)
                elif track.is_person or track.person in down:
                    people.ravel()[pixels] = True
                elif is_on_trial:
                    self._things.wake_near(track.centre_m, background)
                    # It may be the wall, showing where someone sat at the start.
                    people.ravel()[pixels] = ~background.is_seen_through(pixels, depth_m)
        if elapsed_s:
            background.learn(depth_m, people, elapsed_s)

    def has_view_of(self, points_m: Array) -> Array:
        """Whether something at each point would show: in the picture, in range, and behind nothing."""
        if not (self.view and self._background):
            return np.zeros(points_m.shape[:-1], bool)
        in_camera, lens = self.view.pose.to_camera(points_m), self.grid.lens
        range_m, (u, v) = in_camera[..., 2], np.moveaxis(lens.project(in_camera), -1, 0)
        is_framed = (range_m > NEAREST_M) & (u >= 0) & (u < lens.width) & (v >= 0) & (v < lens.height)
        behind_m = self._background.depth_m[(v * is_framed).astype(int), (u * is_framed).astype(int)]
        is_clear = behind_m > range_m + tolerance_m(range_m.ravel()).reshape(range_m.shape)
        return is_framed & (is_clear | ((behind_m == 0) & (range_m < SURE_RANGE_M)))

    def knows_thing_at(self, spot_m: Array) -> bool:
        """Whether something that was seen to be no person came to rest there, and has not gone."""
        return self._things.is_at(spot_m, self.depth_m)

    def _fit_floor(self, background: DepthBackground) -> None:
        floor, age_s = find_floor(background.depth_m, self.grid.rays), background.age_s
        is_settling = age_s < self._settled_at_s or not self.view
        if floor and (is_settling or (self.view and _has_crept(self.view.floor, floor))):
            if self.view and abs(floor.camera_height_m - self.view.height_m) > tolerance_m(3.0):
                for track in self.tracks:  # their heights jump, and they have not moved
                    track.timeline.clear()
            self.view = Viewpoint(self.grid, floor)
        later_s = [each_s for each_s in REFIT_AT_S if age_s < each_s < self._settled_at_s]
        self._fit_at_s = min([*later_s, age_s + (CREEP_EVERY_S if self.view else RETRY_S)])

    def _survey(self, background: DepthBackground, view: Viewpoint) -> None:
        self._surveyed = True
        everything = _all_of(self.depth_m, view)
        labels, count = cluster(everything)
        areas_m2 = np.bincount(labels, everything.areas_m2, count)
        for label in np.flatnonzero((areas_m2 > SURVEY_AREA_M2[0]) & (areas_m2 < SURVEY_AREA_M2[1])):
            body = everything[labels == label]
            if self._estimator.estimate(body, self.depth_m, view).person_chance > SURVEY_CHANCE:
                background.doubt(body.pixels)


def _all_of(depth_m: Array, view: Viewpoint) -> Cloud:
    return find_foreground(depth_m, np.zeros_like(depth_m), view)


def _has_crept(known: Floor, found: Floor) -> bool:
    return (
        CREEP_DEG[0] < known.turn_deg(found) < CREEP_DEG[1]
        and abs(known.camera_height_m - found.camera_height_m) < CREEP_M
    )
