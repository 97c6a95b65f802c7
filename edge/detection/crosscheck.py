"""One camera putting the other right."""

import math
from collections.abc import Collection

import numpy as np

from edge.calibration import RESTS, ZoneKind
from edge.colour.figures import Figure
from edge.depth import hiding
from edge.depth.personhood import PERSON_TOP_M
from edge.depth.tracks import Track
from edge.detection import overhead
from edge.detection.observer import Observer
from edge.timeline import MAX_GAP_S

# Depth finds a spot empty if nothing that it cannot name is this near: that may be part of a body.
EMPTY_WITHIN_M = 1.0
# The middle of someone who stands, and a height at which the shortest would show.
WAIST_M, STANDING_M = 0.85, 1.35
# If they go on in a figure this new, their old one is something that they have put down or stepped over.
PARTED_WITHIN_S = 1.5
# A thing's figure that grows this much has been joined by someone.
JOINED_AT_GROWTH = 2.0


def depth_sees_nobody(observer: Observer, figure: Figure, t: float) -> bool:
    """A figure on floor that depth finds empty is light or shadow. One where it knows a thing is that."""
    depth, pose = observer.depth, observer.calibration.colour_pose
    if not (depth and pose and t - depth.seen_s <= MAX_GAP_S):
        return False
    ends_m = overhead.on_plane_m(figure.ellipse.ends, pose, overhead.LYING_HEIGHT_M)
    if ends_m is None or not (depth.has_view_of(spot_m := ends_m.mean(0)) or depth.knows_thing_at(spot_m)):
        return False
    return all(
        math.dist(track.centre_m[:2], spot_m[:2]) > EMPTY_WITHIN_M
        for track in depth.tracks
        if t - track.told_s > MAX_GAP_S or not (track.is_person or track.is_known_thing)
    )


class LastSeenUp:
    """Whoever depth last saw upright. While their figure stays where depth would see them stand, and it sees
    nobody, they are down behind something."""

    def __init__(self) -> None:
        self._figure: Figure | None = None
        self._up_s = -math.inf

    def see(self, observer: Observer, t: float, down: Collection[int]) -> None:
        figures = [
            figure
            for track in (observer.depth.tracks if observer.depth else ())
            if t - track.seen_s <= MAX_GAP_S and track.last_top_m > PERSON_TOP_M
            if not track.personhood.looks_like_a_thing and (figure := _figure_of(track, observer))
        ]
        if not figures:
            return
        before, self._figure, self._up_s = self._figure, figures[0], t
        is_just_parted = t - figures[0].born_s < PARTED_WITHIN_S
        if before and before not in figures and before.person not in down and is_just_parted:
            before.be_left_behind()

    def is_hidden_low(self, figure: Figure, observer: Observer, t: float) -> bool:
        depth, calibration, ellipse = observer.depth, observer.calibration, figure.ellipse
        if figure is not self._figure or t - self._up_s < hiding.GONE_AFTER_S or calibration.zones is None:
            return False
        if not (depth and (pose := calibration.colour_pose) and t - depth.seen_s <= MAX_GAP_S):
            return False
        middle = np.array([[ellipse.x, ellipse.y]])
        stands_m, lies_m = (overhead.on_plane_m(middle, pose, z) for z in (WAIST_M, overhead.LYING_HEIGHT_M))
        if stands_m is None or lies_m is None or overhead.is_in(ellipse, calibration, *RESTS, ZoneKind.DOOR):
            return False
        head_m = hiding.SEATED_HEAD_M if overhead.body_ends_m(ellipse, pose) is None else STANDING_M
        return hiding.hides_a_body(depth, lies_m[0]) and hiding.would_show(depth, stands_m[0], head_m)


class KnownThings:
    """A figure that depth has seen to be a pet stays one where depth cannot follow it."""

    def __init__(self) -> None:
        self._areas: dict[Figure, float] = {}

    def __contains__(self, figure: Figure) -> bool:
        return figure in self._areas

    def see(self, observer: Observer, t: float) -> None:
        tracks = observer.depth.tracks if observer.depth else []
        for track in tracks:
            is_thing = t - track.told_s <= MAX_GAP_S and track.is_known_thing
            if is_thing and (figure := _figure_of(track, observer)):
                self._areas.setdefault(figure, figure.silhouette.area)
        if self._areas:
            theirs = [_figure_of(track, observer) for track in tracks if track.is_person]
            self._areas = {
                figure: area
                for figure, area in self._areas.items()
                if figure in observer.figures and figure not in theirs
                if figure.silhouette.area < JOINED_AT_GROWTH * area
            }


def _figure_of(track: Track, observer: Observer) -> Figure | None:
    """A head above a sofa is too little for a skeleton, and so for a link."""
    if link := observer.links.get(track.person):
        return link.figure
    if not (pose := observer.calibration.colour_pose):
        return None
    x, y, z = pose.to_camera(track.centre_m).tolist()
    reaches = {
        figure: math.hypot(figure.ellipse.x - x / z, figure.ellipse.y - y / z) / figure.ellipse.major
        for figure in observer.figures
        if figure.has_moved and z > 0
    }
    return min((figure for figure in reaches if reaches[figure] < 1), key=reaches.__getitem__, default=None)
