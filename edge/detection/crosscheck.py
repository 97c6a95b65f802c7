"""One camera putting the other right."""

import math

from edge.colour.figures import Figure
from edge.detection import overhead
from edge.detection.observer import Observer
from edge.timeline import MAX_GAP_S

# Depth finds a spot empty if nothing that it cannot name is this near: that may be part of a body.
EMPTY_WITHIN_M = 1.0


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
        if t - track.told_s > MAX_GAP_S or not (track.is_person or track.personhood.looks_like_a_thing)
    )
