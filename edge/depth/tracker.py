"""Sharing out each frame's foreground among the tracks."""

from collections.abc import Collection, Iterator
from itertools import combinations

import numpy as np

from edge.depth.foreground import Cloud, cluster
from edge.depth.grid import Viewpoint
from edge.depth.pose import PoseEstimator
from edge.depth.tracks import Track
from edge.kernels import Array, kernel

# Each track costs a run of the pose network, so their number bounds a frame's time.
MAX_SEEN_TRACKS = 6
NEW_TRACK_AREA_M2 = 0.05
KEEP_TRACK_AREA_M2 = 0.02
# A body's surface is within this distance of its last skeleton, plus what it can have moved since.
REACH_M, SPEED_M_S, MAX_REACH_M = 0.3, 2.0, 0.8
# A track takes a cluster if this share of the cluster is in reach, or of what is in reach is the cluster.
CLAIM_SHARE = 0.3
# Two trunks cannot be this close: both tracks follow one person.
SAME_TRUNK_M = 0.22
FORGET_THING_S, FORGET_PERSON_S = 0.3, 3.0


class Tracker:
    def __init__(self, estimator: PoseEstimator, ids: Iterator[int]) -> None:
        self.tracks: list[Track] = []
        self._estimator, self._ids = estimator, ids

    def follow(
        self, t: float, elapsed_s: float, cloud: Cloud, depth_m: Array, view: Viewpoint, down: Collection[int]
    ) -> None:
        """The people in `down` are waited for, however long they are out of sight."""
        labels, count = cluster(cloud)
        areas_m2 = np.bincount(labels, cloud.areas_m2, count)
        free = np.ones(count, bool)
        # People in view choose first, so that a visitor who walks past is not taken for someone lost there.
        ranks: tuple[list[Track], ...] = ([], [], [])
        for track in self.tracks:
            lost = int(t - track.seen_s > elapsed_s + FORGET_THING_S)
            ranks[lost if track.is_person or track.person in down else 2].append(track)
        for rivals in filter(None, ranks):
            owners = _claim(t, rivals, cloud, labels, areas_m2, free)
            for index, track in enumerate(rivals):
                own = cloud[np.flatnonzero(owners == index)]
                if own.area_m2 >= KEEP_TRACK_AREA_M2:
                    track.see(t, own, self._estimator.estimate(own, depth_m, view), elapsed_s)
                else:
                    track.miss(t)
        self._drop_doubles(t, down)
        self.tracks = [
            track
            for track in self.tracks
            if track.person in down
            or t - track.seen_s <= (FORGET_PERSON_S if track.is_person else FORGET_THING_S)
        ]
        self._start(t, [cloud[labels == label] for label in _largest(areas_m2 * free)], depth_m, view)

    def _start(self, t: float, bodies: list[Cloud], depth_m: Array, view: Viewpoint) -> None:
        seen = [track for track in self.tracks if track.seen_s == t]
        for body in bodies[: max(1, MAX_SEEN_TRACKS - len(seen))]:
            if len(seen) >= MAX_SEEN_TRACKS:
                # Clutter must not keep a person out: the smallest thing makes way for something larger.
                things = [
                    track for track in seen if not track.is_person and track.cloud.area_m2 < body.area_m2
                ]
                if not things:
                    return
                self.tracks.remove(min(things, key=lambda track: track.cloud.area_m2))
            self.tracks.append(Track(next(self._ids), t, body, self._estimator.estimate(body, depth_m, view)))

    def _drop_doubles(self, t: float, down: Collection[int]) -> None:
        people = [track for track in self.tracks if track.is_person and track.seen_s == t]
        for older, newer in combinations(people, 2):
            if np.linalg.norm(older.trunk_m - newer.trunk_m) < SAME_TRUNK_M:
                double = older if newer.person in down else newer
                if double in self.tracks and double.person not in down:
                    self.tracks.remove(double)


def _largest(areas_m2: Array) -> Array:
    order = np.argsort(-areas_m2)[:MAX_SEEN_TRACKS]
    return order[areas_m2[order] >= NEW_TRACK_AREA_M2]


def _claim(t: float, rivals: list[Track], cloud: Cloud, labels: Array, areas_m2: Array, free: Array) -> Array:
    """Each point's owner among the rivals, or -1. The clusters that they take are struck from `free`."""
    distances_m = nearest_joint_m(cloud.points_m, np.array([track.joints_m for track in rivals], np.float32))
    nearest = distances_m.argmin(0)
    claims = np.zeros((len(rivals), len(free)), bool)
    for index, track in enumerate(rivals):
        reach_m = min(REACH_M + SPEED_M_S * (t - track.seen_s), MAX_REACH_M)
        near = (distances_m[index] < reach_m) & (nearest == index)
        near_m2 = np.bincount(labels, cloud.areas_m2 * near, len(free)) * free
        claims[index] = near_m2 > CLAIM_SHARE * np.minimum(areas_m2, near_m2.sum())
    taken = claims.sum(0) > 0
    free &= ~taken
    return np.where(taken[labels], np.where(claims[:, labels], distances_m, np.inf).argmin(0), -1)


@kernel
def nearest_joint_m(points: Array, skeletons: Array) -> Array:
    """From each skeleton to each point."""
    xs, ys, zs = points[:, 0].copy(), points[:, 1].copy(), points[:, 2].copy()
    squares = np.full((len(skeletons), len(points)), np.inf, np.float32)
    for index in range(len(skeletons)):
        least = squares[index]
        for x, y, z in skeletons[index]:
            for i in range(len(points)):
                least[i] = min(least[i], (xs[i] - x) ** 2 + (ys[i] - y) ** 2 + (zs[i] - z) ** 2)
    return np.sqrt(squares)
