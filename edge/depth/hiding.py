"""Whether someone has gone behind furniture on their way to the floor."""

import math

import numpy as np

from edge.depth.stage import DepthStage
from edge.depth.tracks import Track
from edge.kernels import Array

GONE_AFTER_S, LINGERS_S = 1.0, 1.5
# A fold of a curtain can look like someone, and sink, but not for this long.
FOLLOWED_S = 1.0
# They were on their way down: their top had dropped this far when it was last measured.
SUNK_M = 0.25
# From standing to gone this quickly is no way to lie down on a sofa that has its back to the camera.
SUDDEN_S = 1.0
# Nobody sits down this quickly, so it is enough that they would show if they stood.
PLUNGE_S = 0.45
# Anyone who stood or sat there would show at the first height; a body on the floor is at the second.
SEATED_HEAD_M, LYING_M = 1.1, 0.25
# It must be so to either side as well, or they may have left by a door or the picture's edge.
ASIDE_M = 0.45


def has_sunk_from_view(track: Track, stage: DepthStage, knows_rest_zones: bool) -> bool:
    if not track.personhood.is_proven or track.told_s - track.born_s < FOLLOWED_S:
        return False
    if stage.seen_s - track.seen_s < GONE_AFTER_S:
        return False
    if track.last_top_m > track.standing_m - SUNK_M:
        return False
    if not knows_rest_zones and track.told_s - track.stood_s > SUDDEN_S:
        return False
    if track.seen_s - track.told_s > LINGERS_S:
        return False
    head_m = SEATED_HEAD_M
    if knows_rest_zones and track.told_s - track.stood_s <= PLUNGE_S:
        head_m = max(head_m, track.standing_m - SUNK_M)
    spot_m = track.told_at_m
    # A body can land so huddled that it is taken for a thing.
    is_hidden = hides_a_body(stage, spot_m) or stage.knows_thing_at(spot_m)
    return is_hidden and would_show(stage, spot_m, head_m)


def would_show(stage: DepthStage, spot_m: Array, head_m: float) -> bool:
    x, y, _ = spot_m
    aside_m = ASIDE_M * np.array([y, -x, 0]) / math.hypot(x, y)
    return bool(stage.has_view_of((x, y, head_m) + np.array([[-1], [0], [1]]) * aside_m).all())


def hides_a_body(stage: DepthStage, spot_m: Array) -> bool:
    return not stage.has_view_of(np.array([*spot_m[:2], LYING_M]))
