"""Sharing out each frame's foreground among the tracks."""

import math
from collections.abc import Collection, Iterator
from itertools import combinations

import numpy as np

from edge.depth.claims import claim
from edge.depth.company import find_company, give_back
from edge.depth.foreground import Cloud, cluster, solid_areas_m2
from edge.depth.grid import Viewpoint
from edge.depth.pose import PoseEstimator
from edge.depth.things import discount_jostling, heaps_beside, leave_heaps, outlines_m, walk_on
from edge.depth.tracks import Track
from edge.kernels import Array
from edge.people import Posture
from edge.timeline import MAX_GAP_S

# Each track costs a run of the pose network, so their number bounds a frame's time.
MAX_SEEN_TRACKS = 6
NEW_TRACK_AREA_M2 = 0.05
KEEP_TRACK_AREA_M2 = 0.02
# A body's surface is within this distance of its last skeleton, plus what it can have moved since.
REACH_M, SPEED_M_S, MAX_REACH_M = 0.3, 2.0, 0.8
# Two trunks cannot be this close: both tracks follow one person.
SAME_TRUNK_M = 0.22
FORGET_THING_S, FORGET_PERSON_S = 0.3, 3.0
# What may be someone has a person's claim to its points, until it has been a scrap for this long.
VIES_FOR_S = 1.0
# What shows this soon was there before the camera started.
AT_THE_START_S = 3.0
# Two people have been in company if both were followed this long, and are taken to be for this long after.
NEWCOMER_S, COMPANY_LASTS_S = 1.0, 5.0


class Tracker:
    def __init__(self, estimator: PoseEstimator, ids: Iterator[int]) -> None:
        self.tracks: list[Track] = []
        self._estimator, self._ids = estimator, ids
        self._began_s, self._is_anyone_up = math.inf, False
        self._two_up_s = -math.inf

    def follow(
        self, t: float, elapsed_s: float, cloud: Cloud, depth_m: Array, view: Viewpoint, down: Collection[int]
    ) -> None:
        """The people in `down` are waited for, however long they are out of sight."""
        if not self._is_anyone_up:
            self._note_who_lies_alone(t)
        is_alone = self._is_alone(t)
        labels, count = cluster(cloud)
        free_m2 = solid_areas_m2(cloud.pixels, cloud.areas_m2, labels, count, depth_m.shape[1])
        things_m = outlines_m(t, self.tracks)
        # Those in view choose first, so that a visitor or a dog is not taken for someone lost there.
        ranks: tuple[list[Track], ...] = ([], [], [])
        for track in self.tracks:
            if track.is_lasting_heap and track.person not in down:  # its alarm was ended by someone present
                track.personhood.start_afresh()
            lost = int(t - track.seen_s > elapsed_s + FORGET_THING_S)
            vies = track.personhood.may_be_someone and t - track.told_s < VIES_FOR_S
            is_someone = track.is_person or track.person in down or vies
            ranks[lost if is_someone or track in things_m else 2].append(track)
        for rivals in filter(None, ranks):
            skeletons = np.array([things_m.get(track, track.joints_m) for track in rivals], np.float32)
            reaches_m = np.array(
                [min(REACH_M + SPEED_M_S * (t - each.seen_s), MAX_REACH_M) for each in rivals]
            )
            owners = claim(skeletons, reaches_m, cloud.points_m, cloud.areas_m2, labels, free_m2)
            for index, track in enumerate(rivals):
                own = cloud[owners == index]
                for label in heaps_beside(track, own, labels[owners == index]) if count > 1 else ():
                    if (owners[labels == label] == index).all():
                        owners[labels == label], free_m2[label] = -1, cloud.areas_m2[labels == label].sum()
                        own = cloud[owners == index]
                pose = (
                    self._estimator.estimate(own, depth_m, view)
                    if own.area_m2 >= KEEP_TRACK_AREA_M2
                    else None
                )
                if pose and is_alone and track.is_something_else(t, own, pose):
                    if not np.isin(labels[owners != index], labels[owners == index]).any():
                        free_m2 += np.bincount(labels[owners == index], own.areas_m2, count)
                    pose = None
                if pose:
                    track.see(t, own, pose, elapsed_s)
                else:
                    track.miss(t)
        discount_jostling(t, self.tracks)
        give_back(t, self.tracks, down)
        if is_alone:
            walk_on(t, self.tracks, down)
            leave_heaps(t, self.tracks)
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
            other = find_company(t, track)
            if other and (theirs := self._estimator.estimate(other, depth_m, view)).person_chance > 0.5:
                self.tracks.append(Track(next(self._ids), t, other, theirs))

    def _is_alone(self, t: float) -> bool:
        """Among two people, a body that is suddenly low is likelier one of them than a dog."""
        upright = [each for each in self.tracks if each.is_person and t - each.was_up_s < MAX_GAP_S]
        if sum(t - track.born_s > NEWCOMER_S for track in upright) > 1:
            self._two_up_s = t
        return t - self._two_up_s > COMPANY_LASTS_S

    def _note_who_lies_alone(self, t: float) -> None:
        self._began_s = min(self._began_s, t)
        self._is_anyone_up = any(track.is_person and track.posture is Posture.UP for track in self.tracks)
        for track in self.tracks:
            is_from_start = track.born_s - self._began_s < AT_THE_START_S
            track.personhood.lies_alone = is_from_start and not self._is_anyone_up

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


def _largest(areas_m2: Array) -> list[int]:
    large = sorted(
        (-area_m2, label) for label, area_m2 in enumerate(areas_m2.tolist()) if area_m2 >= NEW_TRACK_AREA_M2
    )
    return [label for _, label in large[:MAX_SEEN_TRACKS]]
