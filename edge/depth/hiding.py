"""Whether someone has gone behind furniture on their way to the floor."""

import numpy as np

from edge.depth.stage import DepthStage
from edge.depth.tracks import Track

GONE_AFTER_S = 1.0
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
    if not track.has_moved or stage.seen_s - track.seen_s < GONE_AFTER_S:
        return False
    if track.seen_s - track.told_s > GONE_AFTER_S or track.top_m > track.standing_m - SUNK_M:
        return False
    if not knows_rest_zones and track.told_s - track.stood_s > SUDDEN_S:
        return False
    spot_m = track.told_at_m * (1, 1, 0)
    aside_m = ASIDE_M * np.array([spot_m[1], -spot_m[0], 0]) / np.linalg.norm(spot_m)
    head_m = SEATED_HEAD_M
    if knows_rest_zones and track.told_s - track.stood_s <= PLUNGE_S:
        head_m = max(head_m, track.standing_m - SUNK_M)
    heads_m = [spot_m + side * aside_m + (0, 0, head_m) for side in (-1, 0, 1)]
    *heads_show, body_shows = stage.has_view_of(np.array([*heads_m, np.add(spot_m, (0, 0, LYING_M))]))
    return all(heads_show) and not body_shows
