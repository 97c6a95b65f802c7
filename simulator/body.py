"""Bodies: a rig of 20 points with capsules around it.

The rig has the skeleton's joints and bones, placed where the body really bends. `kinect_joints` moves
them to where the Kinect reports them.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from edge.kernels import Array
from edge.skeleton import BONES, JOINTS, Joint

STANDARD_HEIGHT_M = 1.72
HEIGHT_RANGE_M = (1.45, 1.95)


def _both_sides(left: list[tuple[float, float, float]]) -> list[tuple[float, float, float]]:
    return left + [(x, -y, z) for x, y, z in left]


# The standard body at attention, facing +x with its left toward +y.
STANDARD_RIG_M = np.array(
    [
        *[(0.0, 0.0, 1.615), (0.0, 0.0, 1.40), (0.0, 0.0, 1.16), (0.0, 0.0, 0.90)],
        *_both_sides([(0.0, 0.175, 1.40), (0.0, 0.175, 1.11), (0.0, 0.175, 0.86), (0.0, 0.175, 0.78)]),
        *_both_sides([(0.0, 0.085, 0.90), (0.0, 0.085, 0.49), (0.0, 0.085, 0.075), (0.13, 0.085, 0.035)]),
    ]
)
STANDARD_BONES_M = np.linalg.norm(STANDARD_RIG_M[BONES[:, 1]] - STANDARD_RIG_M[BONES[:, 0]], axis=1)
# From each point of the rig to the skin.
FLESH_M = np.array([0.10, 0.09, 0.11, 0.10] + [0.06, 0.045, 0.03, 0.03] * 2 + [0.09, 0.055, 0.05, 0.035] * 2)


class Part(IntEnum):
    SKIN = 0
    HAIR = 1
    TOP = 2
    TROUSERS = 3
    SHOES = 4


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def clearance_m(rig: Array, scale: float = 1.0) -> Array:
    """How far the lowest skin is above the floor."""
    return (rig[..., 2] - FLESH_M * scale).min(-1)


def with_bone_lengths(rig: Array, lengths_m: Array, stoop_rad: float = 0.0) -> Array:
    """The same pose on other bones, with the hips where they were and the upper back bent forward."""
    directions = unit(rig[..., BONES[:, 1], :] - rig[..., BONES[:, 0], :])
    if stoop_rad:
        leftward = rig[..., Joint.LEFT_SHOULDER, :] - rig[..., Joint.RIGHT_SHOULDER, :]
        for bone, share in enumerate((0.3, 1.0, 1.2)):
            along, angle = directions[..., bone, :], share * stoop_rad
            directions[..., bone, :] = along * np.cos(angle) + unit(np.cross(leftward, along)) * np.sin(angle)
    result = rig.astype(np.float64)
    for bone, (parent, child) in enumerate(BONES):
        result[..., child, :] = result[..., parent, :] + directions[..., bone, :] * lengths_m[bone]
    return result


def is_on_floor(rig: Array) -> Array:
    """Whether a standard body is lying, sitting or kneeling on the floor."""
    height = rig[..., 2]
    hips = height[..., Joint.HIP_CENTRE]
    knee = np.minimum(height[..., Joint.LEFT_KNEE], height[..., Joint.RIGHT_KNEE])
    return (hips < 0.24) | (height[..., Joint.SPINE] < 0.33) | ((knee < 0.13) & (hips < 0.62))


@dataclass(frozen=True)
class Body:
    height_m: float
    girth: float
    """1 is an average build; 0.8 is thin and 1.45 heavy."""
    stoop_rad: float
    proportions: Array
    skirt: bool

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Body":
        trunk, arm, leg = rng.normal(1, 0.04, (3, 4))
        arm[0] = rng.uniform(0.85, 1.12)  # the shoulders' width
        return cls(
            height_m=rng.uniform(*HEIGHT_RANGE_M),
            girth=rng.triangular(0.8, 1.0, 1.45),
            stoop_rad=rng.uniform(0.1, 0.55) if rng.random() < 0.25 else 0.0,
            proportions=np.r_[trunk[:3], arm, arm, leg, leg],
            skirt=rng.random() < 0.15,
        )

    @property
    def scale(self) -> float:
        return self.height_m / STANDARD_HEIGHT_M

    def perform(self, standard_rig: Array) -> Array:
        """A motion of the standard body, as this body makes it."""
        lengths_m = STANDARD_BONES_M * self.proportions * self.scale
        rig = with_bone_lengths(standard_rig * self.scale, lengths_m, self.stoop_rad)
        wanted_m = np.maximum(clearance_m(standard_rig), 0) * self.scale
        rig[..., 2] += (wanted_m - clearance_m(rig, self.scale))[..., None]
        return rig

    def kinect_joints(self, rig: Array) -> Array:
        """The Kinect puts the hips 80 mm and the ankles 40 mm above where the body bends; hip centre 74 mm
        and spine 137 mm above its hips; and shoulder centre 110 mm above the shoulders."""
        joints = rig.copy()
        hips, shoulders = rig[..., Joint.HIP_CENTRE, :], rig[..., Joint.SHOULDER_CENTRE, :]
        lower_back = unit(rig[..., Joint.SPINE, :] - hips) * self.scale
        neck = unit(rig[..., Joint.HEAD, :] - rig[..., Joint.SPINE, :]) * self.scale
        for hip in (Joint.LEFT_HIP, Joint.RIGHT_HIP):
            joints[..., hip, :] += 0.080 * lower_back
            joints[..., hip + 2, :] += 0.040 * self.scale * unit(rig[..., hip + 1, :] - rig[..., hip + 2, :])
        joints[..., Joint.HIP_CENTRE, :] = hips + (0.080 + 0.074) * lower_back
        joints[..., Joint.SPINE, :] = hips + (0.080 + 0.137) * lower_back
        joints[..., Joint.SHOULDER_CENTRE, :] = shoulders + 0.110 * neck
        return joints

    def shape(self) -> "Shape":
        return Shape(self)


class Shape:
    """A body's capsules. Each end is a fixed blend of the rig's points and of the way the chest faces."""

    def __init__(self, body: Body) -> None:
        at = np.eye(JOINTS + 1)
        head, neck, chest, hips, forward = at[0], at[1], at[2], at[3], at[JOINTS] * body.scale
        shoulders, pelvis = at[4] - at[8], at[12] - at[16]
        girth, limb, belly = body.girth, body.girth**0.7, max(0.0, body.girth - 1) * 0.12
        crown = head + 0.1 * (head - neck)
        capsules = [
            (head - 0.16 * (head - neck) + 0.02 * forward, head + 0.012 * forward, 0.074, Part.SKIN),
            (crown - 0.014 * forward, head - 0.014 * forward, 0.084, Part.HAIR),
            (neck, head, 0.052 * limb, Part.SKIN),
            (at[4], neck + 0.15 * (head - neck), 0.052 * limb, Part.TOP),
            (at[8], neck + 0.15 * (head - neck), 0.052 * limb, Part.TOP),
        ]
        # The trunk is a stack of crosswise capsules, which gives it its flat front and round sides.
        for centre, across, radius, part in (
            (hips - 0.01 * forward, 0.42 * pelvis, 0.108, Part.TROUSERS),
            (0.7 * hips + 0.3 * chest + belly * forward / 2, 0.36 * pelvis, 0.106, Part.TOP),
            (0.35 * hips + 0.65 * chest + belly * forward, 0.2 * pelvis + 0.06 * shoulders, 0.105, Part.TOP),
            (chest + belly * forward / 2, 0.17 * shoulders, 0.107, Part.TOP),
            (0.65 * chest + 0.35 * neck + 0.01 * forward, 0.2 * shoulders, 0.108, Part.TOP),
            (0.3 * chest + 0.7 * neck, 0.25 * shoulders, 0.094, Part.TOP),
        ):
            capsules.append((centre - across, centre + across, radius * girth, part))
        for arm, leg in ((4, 12), (8, 16)):
            mid_thigh, calf = (at[leg] + at[leg + 1]) / 2, (at[leg + 1] + at[leg + 2]) / 2
            capsules += [
                (at[arm], at[arm + 1], 0.05 * limb, Part.TOP),
                (at[arm + 1], at[arm + 2], 0.04 * limb, Part.TOP),
                (at[arm + 2], 1.5 * at[arm + 3] - 0.5 * at[arm + 2], 0.034, Part.SKIN),
                (at[leg], mid_thigh, 0.086 * limb, Part.TROUSERS),
                (mid_thigh, at[leg + 1], 0.07 * limb, Part.TROUSERS),
                (at[leg + 1], calf, 0.062 * limb, Part.TROUSERS),
                (calf, at[leg + 2], 0.052 * limb, Part.TROUSERS),
                (1.2 * at[leg + 2] - 0.2 * at[leg + 3], at[leg + 3], 0.044, Part.SHOES),
            ]
        if body.skirt:
            capsules += [
                (hips + drop * (at[13] - at[12]), hips + drop * (at[17] - at[16]), 0.13 * limb, Part.TROUSERS)
                for drop in (0.25, 0.5)
            ] + [(0.2 * hips + 0.8 * at[13], 0.2 * hips + 0.8 * at[17], 0.11 * limb, Part.TROUSERS)]
        starts, ends, radii, parts = (np.array(column) for column in zip(*capsules, strict=True))
        self._starts, self._ends, self._radii_m = starts, ends, radii * body.scale
        self.parts = parts

    def capsules(self, rig: Array) -> Array:
        """Rows of start, end and radius."""
        leftward = rig[Joint.LEFT_SHOULDER] - rig[Joint.RIGHT_SHOULDER]
        forward = unit(np.cross(leftward, rig[Joint.SHOULDER_CENTRE] - rig[Joint.HIP_CENTRE]))
        points = np.vstack([rig, forward])
        return np.column_stack([self._starts @ points, self._ends @ points, self._radii_m])
