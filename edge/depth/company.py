"""Keeping two people apart when they touch, and so are one cluster."""

import math
from collections.abc import Collection

import numpy as np

from edge.depth.claims import nearest_joint_m
from edge.depth.foreground import Cloud, cluster
from edge.depth.tracks import Track
from edge.people import Posture
from edge.skeleton import Joint

# This much surface, this far from every joint at two searches running, is no part of that body.
COMPANY_AREA_M2, APART_M, SEARCH_EVERY_S, UPRIGHT_M = 0.08, 0.35, 0.3, 1.0
# A body that newly shows this near to where a casualty lay this lately is that casualty.
SAME_SPOT_M, GIVE_BACK_WITHIN_S = 0.6, 5.0
# Nobody who has lain for a while stands at full height this soon, so then a doubtful shape will do.
SPRANG_UP_S = 1.0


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


def give_back(t: float, tracks: list[Track], down: Collection[int]) -> None:
    """A casualty's track can slide onto a helper who bends over them. They have not got up, though."""
    for risen in tracks:
        if risen.person in down and risen.posture is Posture.UP and t - risen.lay_s < GIVE_BACK_WITHIN_S:
            has_sprung = risen.stood_s == t < risen.lay_settled_s + SPRANG_UP_S
            for left in tracks:
                is_new = left is not risen and left.born_s > risen.lay_s - 1
                is_there = math.dist(left.centre_m, risen.lay_at_m) < SAME_SPOT_M
                is_body = left.is_person or (has_sprung and not left.personhood.looks_like_a_thing)
                if is_new and is_there and is_body and left.lay_s == t:
                    left.personhood.vouch()
                    risen.person, left.person, risen.lay_s = left.person, risen.person, -math.inf
                    break
