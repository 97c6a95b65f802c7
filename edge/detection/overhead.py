"""Whether a figure is down, from the overhead camera alone."""

import math

import numpy as np

from edge.calibration import RESTS, Calibration, ZoneKind
from edge.colour.figures import Figure, apart
from edge.colour.silhouette import Ellipse
from edge.geometry import Pose
from edge.kernels import Array
from edge.people import Posture

LYING_HEIGHT_M = 0.15
USUAL_CEILING_M = 2.5
BODY_LENGTH_M = (1.15, 2.4)
BODY_WIDTH_M = (0.2, 1.0)
# Whoever stands or sits casts a shape on the floor that starts beside the spot below the camera and
# points away from it. One that passes this far to the side, or this far through the spot, is lying.
SIDEWAYS_M, THROUGH_M = 0.6, 0.55
# Whoever is still within this share of their own length of where they fell has stayed put.
STAYED_PUT = 0.8
# The body comes to rest a little after the fall is seen.
SETTLE_S = 1.0
# Someone who walks past a pet or a shadow makes one long silhouette with it, but not for this long.
LYING_FOR_S = 3.0


def on_plane_m(places: Array, pose: Pose, height_m: float) -> Array | None:
    """Where the rays through places in the picture meet a level plane; None if any does not."""
    rays = np.column_stack([places, np.ones(len(places))]) @ np.array(pose.rotation).T
    reach = (height_m - pose.position_m[2]) / np.minimum(rays[:, 2:], -1e-6)
    return pose.position_m + rays * reach if (rays[:, 2] < -0.1).all() else None


def looking_down(height_m: float = USUAL_CEILING_M) -> Pose:
    """With the top of the picture at the top of the plan."""
    return Pose.of(np.diag([1.0, -1.0, -1.0]), np.array([0, 0, height_m]))


def is_resting(ellipse: Ellipse, calibration: Calibration) -> bool:
    return is_in(ellipse, calibration, *RESTS)


def is_in(ellipse: Ellipse, calibration: Calibration, *kinds: ZoneKind) -> bool:
    pose = calibration.colour_pose
    if not pose:
        return False
    for zone in calibration.zones_of(*kinds):
        point_m = on_plane_m(np.array([[ellipse.x, ellipse.y]]), pose, zone.height_m + LYING_HEIGHT_M)
        if point_m is not None and zone.contains(point_m[0]):
            return True
    return False


def body_ends_m(ellipse: Ellipse, pose: Pose) -> Array | None:
    """Its ends on the floor, if it has the size of someone stretched out there."""
    ends_m = on_plane_m(ellipse.ends, pose, LYING_HEIGHT_M)
    length_m = 0.0 if ends_m is None else math.dist(*ends_m)
    is_long = BODY_LENGTH_M[0] < length_m < BODY_LENGTH_M[1]
    return ends_m if is_long and BODY_WIDTH_M[0] < length_m / ellipse.ratio < BODY_WIDTH_M[1] else None


def is_lying(ellipse: Ellipse, pose: Pose) -> bool:
    """Someone who lies pointing away from the camera looks like someone standing, and is not found."""
    if (ends_m := body_ends_m(ellipse, pose)) is None:
        return False
    near, far = sorted(ends_m[:, :2] - pose.position_m[:2], key=np.linalg.norm)
    outward = far / np.linalg.norm(far)
    sideways_m = abs(near[0] * outward[1] - near[1] * outward[0])
    return bool(sideways_m > SIDEWAYS_M or near @ outward < -THROUGH_M)


class OverheadPosture:
    """One for each figure."""

    def __init__(self, t: float, fell_at: Ellipse | None) -> None:
        self._fell_s, self._fell_at, self._upright_s = -np.inf, fell_at, t

    def judge(self, figure: Figure, t: float, fell: bool, calibration: Calibration) -> Posture:
        ellipse, pose = figure.ellipse, calibration.colour_pose
        if fell:
            self._fell_s = t
        if t - self._fell_s <= SETTLE_S:
            self._fell_at = ellipse
        if self._fell_at and apart(ellipse, self._fell_at) > STAYED_PUT * self._fell_at.major:
            self._fell_at = None
        if is_resting(ellipse, calibration):
            return Posture.UP
        if not (pose and is_lying(ellipse, pose)):
            self._upright_s = t
        if self._fell_at or t - self._upright_s >= LYING_FOR_S:
            return Posture.DOWN
        return Posture.UP if self._upright_s == t else Posture.UNSURE
