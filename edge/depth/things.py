"""Keeping pets, heaps and curtains from passing for a person."""

import math
from collections.abc import Collection

import numpy as np

from edge.depth.claims import nearest_joint_m
from edge.depth.company import UPRIGHT_M
from edge.depth.foreground import Cloud
from edge.depth.personhood import PERSON_TOP_M, PLAINLY_THING_BELOW, RAISED_TOP_M
from edge.depth.tracks import TELLING_AREA_M2, Track
from edge.kernels import Array
from edge.people import Posture
from edge.skeleton import JOINTS
from edge.timeline import MAX_GAP_S

# A newer shape may be a piece of someone.
KEEPS_AFTER_S = 0.3
JOSTLED_WITHIN_M, RAISED_AREA_M2 = 1.2, 0.03
# Someone who newly shows this near to where and when a track last stood is that track's person,
PARTED_WITHIN_M, PARTED_WITHIN_S = 0.9, 2.0
# if within this long the track has been empty for a moment, or has held something low and doubtful.
WALK_ON_WITHIN_S, GONE_S, DOUBTFUL_BELOW = 4.0, 0.25, 0.8
# A shape is in the place of another if this share of its points are near that one's.
IN_PLACE_SHARE = 0.8
UNSTIRRED_M, LEFT_WITHIN_S = 0.08, 4.0
# A curtain billows this far, on the plan, from where it hangs.
BILLOWS_M = 0.35


def outlines_m(t: float, tracks: list[Track]) -> dict[Track, Array]:
    """Points spread over each thing, in place of a skeleton. By them it keeps its share of a cluster."""
    return {
        thing: thing.cloud.points_m[np.arange(JOINTS) * len(thing.cloud) // JOINTS]
        for thing in tracks
        if thing.personhood.passes_for_a_thing and t - thing.told_s < MAX_GAP_S
        if t - thing.born_s > KEEPS_AFTER_S
    }


def heaps_beside(track: Track, own: Cloud, labels: Array) -> list[int]:
    """The low clusters among the points of someone upright, who stands in another."""
    if track.posture is not Posture.UP or not len(own) or labels.min() == labels.max():
        return []
    heights_m = own.points_m[:, 2]
    large = np.flatnonzero(np.bincount(labels, own.areas_m2) >= TELLING_AREA_M2).tolist()
    low = [label for label in large if heights_m[labels == label].max() < RAISED_TOP_M]
    return low if own.areas_m2[heights_m > RAISED_TOP_M].sum() > RAISED_AREA_M2 else []


def discount_jostling(t: float, tracks: list[Track]) -> None:
    """The middle of a low shape shifts as someone's legs hide it or touch it. It has not moved by that."""
    walkers = [track for track in tracks if track.is_person and track.was_up_s == t]
    for shape in tracks:
        if shape.is_person or shape.top_m >= RAISED_TOP_M:
            continue
        if any(math.dist(shape.centre_m[:2], each.centre_m[:2]) < JOSTLED_WITHIN_M for each in walkers):
            shape.discount_moving()


def discount_billowing(track: Track, room: Cloud) -> None:
    """What seems to move but stays all up against something tall may be a curtain's folds, swinging out."""
    on_plan = np.array([1, 1, 0], np.float32)
    tall_m = room.points_m[room.points_m[:, 2] > UPRIGHT_M]
    if _is_in_place(track.cloud.points_m * on_plan, tall_m * on_plan, BILLOWS_M):
        track.discount_moving()
        track.personhood.is_proven = False


def leave_heaps(t: float, tracks: list[Track]) -> None:
    """What lay just there while they still stood is not where they fell: they have left it behind."""
    for track in tracks:
        is_heap = track.top_m < RAISED_TOP_M and track.person_chance < PLAINLY_THING_BELOW
        is_lately_up = track.is_person and track.told_s == t < track.stood_s + LEFT_WITHIN_S
        if (
            is_heap
            and is_lately_up
            and _is_in_place(track.cloud.points_m, track.stood_as.points_m, UNSTIRRED_M)
        ):
            track.personhood.disprove()


def walk_on(t: float, tracks: list[Track], down: Collection[int]) -> None:
    """A track can stay with a dog or a coat, while its person is parted from it and taken for a newcomer."""
    for left in tracks:
        if not (left.is_person or left.person in down) or t - left.was_up_s > WALK_ON_WITHIN_S:
            continue
        is_gone = t - left.seen_s > GONE_S and left.posture is not Posture.DOWN
        if not (is_gone or (left.top_m < UPRIGHT_M and left.person_chance < DOUBTFUL_BELOW)):
            continue
        for walker in tracks:
            is_new = abs(walker.born_s - left.was_up_s) < PARTED_WITHIN_S and walker.person not in down
            is_there = math.dist(walker.born_at_m[:2], left.was_up_at_m[:2]) < PARTED_WITHIN_M
            is_up = walker.is_person and walker.was_up_s == t and walker.top_m > PERSON_TOP_M
            if walker is not left and is_new and is_there and is_up:
                walker.person = left.person
                tracks.remove(left)
                return


def _is_in_place(points_m: Array, others_m: Array, within_m: float) -> bool:
    return bool(np.mean(nearest_joint_m(points_m, others_m[None]) < within_m) > IN_PLACE_SHARE)
