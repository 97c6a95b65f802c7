"""Keeping a person apart from another, or from a thing, when they touch or nearly do."""

import math
from collections.abc import Collection

import numpy as np

from edge.depth.claims import nearest_joint_m
from edge.depth.foreground import Cloud, cluster
from edge.depth.personhood import PERSON_TOP_M
from edge.depth.tracks import Track
from edge.kernels import Array
from edge.people import Posture
from edge.skeleton import Joint

# This much surface, this far from every joint at two searches running, is no part of that body.
COMPANY_AREA_M2, APART_M, SEARCH_EVERY_S, UPRIGHT_M = 0.08, 0.35, 0.3, 1.0
# A body that newly shows this near to where a casualty lay this lately is that casualty.
SAME_SPOT_M, GIVE_BACK_WITHIN_S = 0.6, 5.0
# So is one that newly shows where they last stood, within this long of it, if their own track holds no body.
PARTED_WITHIN_S, WALK_ON_WITHIN_S, GONE_S = 2.0, 4.0, 0.25
PARTED_WITHIN_M, DOUBTFUL_BELOW = 0.9, 0.8
KEEPS_AFTER_S, GROWTH, GROWN_M = 0.3, 1.4, 0.25


def find_company(t: float, track: Track) -> Cloud | None:
    """The skeleton fits one of the two. What it leaves may be the other."""
    if not track.is_person or t - track.searched_s < SEARCH_EVERY_S:
        return None
    had_company, track.searched_s = track.has_company_s == track.searched_s, t
    distances_m = nearest_joint_m(track.cloud.points_m, track.joints_m[None].astype(np.float32))
    rest = track.cloud[distances_m[0] > APART_M]
    if rest.area_m2 < COMPANY_AREA_M2:
        return None
    labels, count = cluster(rest)
    other = rest[labels == np.bincount(labels, rest.areas_m2, count).argmax()]
    # The skeleton of someone who lies is too rough to say where they end.
    is_either_up = max(track.joints_m[Joint.HEAD, 2], other.points_m[:, 2].max()) > UPRIGHT_M
    if other.area_m2 < COMPANY_AREA_M2 or not is_either_up:
        return None
    track.has_company_s = t
    return other if had_company else None


def kept_by_things_m2(t: float, tracks: list[Track], cloud: Cloud, labels: Array, areas_m2: Array) -> Array:
    """Of each cluster: one that a thing had, and that has not grown, is no part of whoever passes near."""
    kept_m2 = np.zeros_like(areas_m2)
    for thing in tracks:
        if thing.is_person or not thing.personhood.looks_like_a_thing or t - thing.born_s < KEEPS_AFTER_S:
            continue
        if len(theirs := labels[np.isin(cloud.pixels, thing.cloud.pixels, kind="table")]):
            label = np.bincount(theirs).argmax()
            is_as_low = cloud.points_m[labels == label, 2].max() < thing.top_m + GROWN_M
            kept_m2[label] = areas_m2[label] * (is_as_low and areas_m2[label] < GROWTH * thing.cloud.area_m2)
    return kept_m2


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


def give_back(t: float, tracks: list[Track], down: Collection[int]) -> None:
    """A casualty's track can slide onto a helper who bends over them. They have not got up, though."""
    for risen in tracks:
        if risen.person in down and risen.posture is Posture.UP and t - risen.lay_s < GIVE_BACK_WITHIN_S:
            for left in tracks:
                is_new = left is not risen and left.born_s > risen.lay_s - 1
                is_there = math.dist(left.centre_m, risen.lay_at_m) < SAME_SPOT_M
                if is_new and is_there and left.is_person and left.lay_s == t:
                    risen.person, left.person, risen.lay_s = left.person, risen.person, -math.inf
                    break
