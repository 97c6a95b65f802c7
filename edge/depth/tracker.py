"""Sharing out each frame's foreground among the tracks."""

import math
from collections.abc import Collection, Iterator
from itertools import combinations

import numpy as np

from edge.depth.foreground import Cloud, cluster
from edge.depth.grid import Viewpoint
from edge.depth.pose import PoseEstimator
from edge.depth.tracks import Track
from edge.kernels import Array, kernel
from edge.people import Posture
from edge.skeleton import Joint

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
# This much surface, this far from every joint at two searches running, is no part of that body.
COMPANY_AREA_M2, APART_M, SEARCH_EVERY_S, UPRIGHT_M = 0.08, 0.35, 0.3, 1.0
# What is parted from someone has a person's claim to its points for this long, to show that it is one.
VIES_FOR_S = 1.0
# A body that newly shows this near to where a casualty lay this lately is that casualty.
SAME_SPOT_M, GIVE_BACK_WITHIN_S = 0.6, 5.0


class Tracker:
    def __init__(self, estimator: PoseEstimator, ids: Iterator[int]) -> None:
        self.tracks: list[Track] = []
        self._estimator, self._ids = estimator, ids

    def follow(
        self, t: float, elapsed_s: float, cloud: Cloud, depth_m: Array, view: Viewpoint, down: Collection[int]
    ) -> None:
        """The people in `down` are waited for, however long they are out of sight."""
        labels, count = cluster(cloud)
        free_m2 = np.bincount(labels, cloud.areas_m2, count).astype(float, copy=False)
        # People in view choose first, so that a visitor who walks past is not taken for someone lost there.
        ranks: tuple[list[Track], ...] = ([], [], [])
        for track in self.tracks:
            lost = int(t - track.seen_s > elapsed_s + FORGET_THING_S)
            is_someone = track.is_person or track.person in down or t < track.vies_until_s
            ranks[lost if is_someone else 2].append(track)
        for rivals in filter(None, ranks):
            skeletons = np.array([track.joints_m for track in rivals], np.float32)
            reaches_m = np.array(
                [min(REACH_M + SPEED_M_S * (t - each.seen_s), MAX_REACH_M) for each in rivals]
            )
            owners = claim(skeletons, reaches_m, cloud.points_m, cloud.areas_m2, labels, free_m2)
            for index, track in enumerate(rivals):
                own = cloud[owners == index]
                pose = (
                    self._estimator.estimate(own, depth_m, view)
                    if own.area_m2 >= KEEP_TRACK_AREA_M2
                    else None
                )
                if pose and track.is_something_else(own, pose):
                    if not np.isin(labels[owners != index], labels[owners == index]).any():
                        free_m2 += np.bincount(labels[owners == index], own.areas_m2, count)
                    pose = None
                if pose:
                    track.see(t, own, pose, elapsed_s)
                else:
                    track.miss(t)
        self._give_back(t, down)
        self._drop_doubles(t, down)
        self.tracks = [
            track
            for track in self.tracks
            if track.person in down
            or t - track.seen_s <= (FORGET_PERSON_S if track.is_person else FORGET_THING_S)
        ]
        self._start(t, [cloud[labels == label] for label in _largest(free_m2)], depth_m, view)
        seen = [track for track in self.tracks if track.seen_s == t]
        for track in seen[: MAX_SEEN_TRACKS - len(seen)]:
            if track.is_person and t - track.searched_s >= SEARCH_EVERY_S:
                self._part(t, track, depth_m, view)

    def _part(self, t: float, track: Track, depth_m: Array, view: Viewpoint) -> None:
        """Two who touch are one cluster, and the skeleton fits one. What it leaves may be the other."""
        had_company, track.searched_s = track.has_company_s == track.searched_s, t
        distances_m = nearest_joint_m(track.cloud.points_m, track.joints_m[None].astype(np.float32))
        rest = track.cloud[distances_m[0] > APART_M]
        if rest.area_m2 < COMPANY_AREA_M2:
            return
        labels, count = cluster(rest)
        other = rest[labels == np.bincount(labels, rest.areas_m2, count).argmax()]
        # The skeleton of someone who lies is too rough to say where they end.
        is_either_up = max(track.joints_m[Joint.HEAD, 2], other.points_m[:, 2].max()) > UPRIGHT_M
        if other.area_m2 >= COMPANY_AREA_M2 and is_either_up:
            track.has_company_s = t
            if had_company and (pose := self._estimator.estimate(other, depth_m, view)).person_chance > 0.5:
                self.tracks.append(Track(next(self._ids), t, other, pose))
                self.tracks[-1].vies_until_s = t + VIES_FOR_S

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

    def _give_back(self, t: float, down: Collection[int]) -> None:
        """A casualty's track can slide onto a helper who bends over them. They have not got up, though."""
        for risen in self.tracks:
            if risen.person in down and risen.posture is Posture.UP and t - risen.lay_s < GIVE_BACK_WITHIN_S:
                for left in self.tracks:
                    is_lying = left.is_person and left.lay_s == t and left is not risen
                    if (
                        is_lying
                        and math.dist(left.centre_m, risen.lay_at_m) < SAME_SPOT_M
                        and left.born_s > risen.lay_s - 1
                    ):
                        risen.person, left.person, risen.lay_s = left.person, risen.person, -math.inf
                        break

    def _drop_doubles(self, t: float, down: Collection[int]) -> None:
        people = [track for track in self.tracks if track.is_person and track.seen_s == t]
        for older, newer in combinations(people, 2):
            if np.linalg.norm(older.trunk_m - newer.trunk_m) < SAME_TRUNK_M:
                double = older if newer.person in down else newer
                if double in self.tracks and double.person not in down:
                    self.tracks.remove(double)


def _largest(areas_m2: Array) -> list[int]:
    large = sorted(
        (-area_m2, label) for label, area_m2 in enumerate(areas_m2.tolist()) if area_m2 >= NEW_TRACK_AREA_M2
    )
    return [label for _, label in large[:MAX_SEEN_TRACKS]]


@kernel
def claim(
    skeletons: Array, reaches_m: Array, points: Array, areas_m2: Array, labels: Array, free_m2: Array
) -> Array:
    """Each point's owner among the skeletons, or -1. Clusters that they take are struck from `free_m2`."""
    distances_m, rivals = nearest_joint_m(points, skeletons), len(skeletons)
    near_m2, claims = np.zeros((rivals, len(free_m2))), np.zeros((rivals, len(free_m2)), np.bool_)
    for i in range(len(points)):
        nearest = 0
        for rival in range(1, rivals):
            nearest = rival if distances_m[rival, i] < distances_m[nearest, i] else nearest
        if distances_m[nearest, i] < reaches_m[nearest] and free_m2[labels[i]]:
            near_m2[nearest, labels[i]] += areas_m2[i]
    for rival in range(rivals):
        in_reach_m2 = near_m2[rival].sum()
        for label in range(len(free_m2)):
            claims[rival, label] = near_m2[rival, label] > CLAIM_SHARE * min(free_m2[label], in_reach_m2)
    owners = np.full(len(points), -1)
    for i in range(len(points)):
        for rival in range(rivals):
            if claims[rival, labels[i]] and (
                owners[i] < 0 or distances_m[rival, i] < distances_m[owners[i], i]
            ):
                owners[i], free_m2[labels[i]] = rival, 0
    return owners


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
