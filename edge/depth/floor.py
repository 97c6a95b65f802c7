"""Finding the floor in one depth picture.

The largest plane is usually a wall. The floor is the plane whose own surface faces up, that is the right
way up for the camera, and that has nothing beneath it.
"""

import cv2
import numpy as np

from edge.geometry import Floor
from edge.kernels import Array

CAMERA_HEIGHT_M = (0.3, 3.3)
# Looking further down than this, a camera cannot tell the floor from the wall that a level one faces.
PITCH_DOWN_DEG = (-25.0, 75.0)
MAX_ROLL_DEG = 25.0
ON_PLANE_M = 0.03
BENEATH_M = 0.12
# A point beneath a plane counts this many times against it, which rules out beds and tables.
BENEATH_PENALTY = 3.0
# A glossy floor may return only a hundredth of the picture.
MIN_SHARE_OF_PICTURE = 0.004
FACING_COS = np.cos(np.radians(25))
PARALLEL_COS = np.cos(np.radians(5))
SQUARE_SIN, SQUARE_SHARE = np.sin(np.radians(8)), 0.75
SEAT_M = 0.25
GUESSES = 256
SAMPLE_POINTS = 2500
NORMAL_REACH_PX = 2


def find_floor(depth_m: Array, rays: Array) -> Floor | None:
    rng = np.random.default_rng(0)
    points, normals = surface(depth_m, rays)
    if len(points) < MIN_SHARE_OF_PICTURE * depth_m.size or len(points) < 3:
        return None
    upward = np.flatnonzero(_plausible(normals, -(points * normals).sum(1), slack_deg=10))
    if len(upward) < 3:
        return None
    # Walls outnumber the floor, so the upward points are sampled apart from the rest.
    support = rng.permutation(upward)[:SAMPLE_POINTS]
    others = rng.permutation(len(points))[:SAMPLE_POINTS]
    ups, heights = _guess_planes(points[support], normals[support], rng)
    if not len(ups):
        return None

    on = (np.abs(points[support] @ ups.T + heights) < ON_PLANE_M) & (normals[support] @ ups.T > FACING_COS)
    margin_m = BENEATH_M + 0.02 * points[others, 2:]
    beneath = points[others] @ ups.T + heights < -margin_m
    votes = on.mean(0) * len(upward) - BENEATH_PENALTY * beneath.mean(0) * len(points)
    # A slanting plane can skim a sofa's back and the floor beyond it, but no wall is square to it.
    slant = np.abs(normals[others] @ ups.T)
    square = ((slant < SQUARE_SIN) | (slant > np.sqrt(1 - SQUARE_SIN**2))).mean(0)
    votes *= (
        square >= SQUARE_SHARE * square[votes >= min(votes.max(), MIN_SHARE_OF_PICTURE * depth_m.size)].max()
    )
    best = int(np.argmax(votes * ups[:, 1] ** 2))  # of two that both fit, the more upright
    if votes[best] < MIN_SHARE_OF_PICTURE * depth_m.size:
        return None
    # A bed that fills the view can outvote the strip of floor beside it.
    lower = (ups @ ups[best] > PARALLEL_COS) & (heights > heights[best] + SEAT_M)
    lower &= votes >= MIN_SHARE_OF_PICTURE * depth_m.size
    if lower.any():
        best = int(np.argmax(votes * lower))
    return _refine(points[upward], normals[upward], ups[best], heights[best])


def surface(depth_m: Array, rays: Array) -> tuple[Array, Array]:
    """The points that have readings around them, and their normals, turned to face the camera."""
    valid = (depth_m > 0).astype(np.float32)
    weight = cv2.blur(valid, (3, 3))
    smooth = cv2.blur(rays * depth_m[..., None], (3, 3)) / np.maximum(weight, 1e-3)[..., None]
    reach = NORMAL_REACH_PX
    inner, before, after = slice(reach, -reach), slice(None, -2 * reach), slice(2 * reach, None)
    seen = weight > 0.3
    keep = (depth_m[inner, inner] > 0) & seen[inner, before] & seen[inner, after]
    keep &= seen[before, inner] & seen[after, inner]
    across = (smooth[inner, after] - smooth[inner, before])[keep]
    down = (smooth[after, inner] - smooth[before, inner])[keep]
    normals = np.cross(down, across)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-9)
    return smooth[inner, inner][keep], normals


def _plausible(ups: Array, heights_m: Array, slack_deg: float = 0.0) -> Array:
    pitch_deg = np.degrees(np.arctan2(-ups[..., 2], -ups[..., 1]))
    return (
        (pitch_deg > PITCH_DOWN_DEG[0] - slack_deg)
        & (pitch_deg < PITCH_DOWN_DEG[1] + slack_deg)
        & (np.abs(ups[..., 0]) < np.sin(np.radians(MAX_ROLL_DEG + slack_deg)))
        & (heights_m > CAMERA_HEIGHT_M[0] * (slack_deg == 0))
        & (heights_m < CAMERA_HEIGHT_M[1] + slack_deg / 10)
    )


def _guess_planes(points: Array, normals: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Planes through three points each, kept where all three face the way that the plane does."""
    # Seeds come evenly from every tilt, or a wall seen at a slant would supply them all.
    tilt = np.digitize(normals[:, 1], (-0.9, -0.7, -0.4))
    chance = 1 / np.bincount(tilt)[tilt]
    seeds = rng.choice(len(points), GUESSES, p=chance / chance.sum())
    mates = rng.integers(len(points), size=(GUESSES, 48))
    off_plane_m = np.abs(((points[mates] - points[seeds, None]) * normals[seeds, None]).sum(2))
    alike = ((normals[mates] * normals[seeds, None]).sum(2) > FACING_COS) & (off_plane_m < 0.2)
    second, third = np.take_along_axis(mates, np.argsort(~alike, axis=1, kind="stable")[:, :2], 1).T
    ups = np.cross(points[second] - points[seeds], points[third] - points[seeds])
    ups /= np.maximum(np.linalg.norm(ups, axis=1, keepdims=True), 1e-9)
    agreement = (ups * normals[seeds]).sum(1)
    ups *= np.sign(agreement)[:, None]
    heights = -(ups * points[seeds]).sum(1)
    keep = _plausible(ups, heights) & (np.abs(agreement) > FACING_COS)
    return ups[keep], heights[keep]


def _refine(points: Array, normals: Array, up: Array, height_m: float) -> Floor | None:
    for _ in range(3):
        on = points[(np.abs(points @ up + height_m) < ON_PLANE_M) & (normals @ up > FACING_COS)]
        if len(on) < 3:
            return None
        centre = on.mean(0)
        fitted = np.linalg.eigh(np.cov(on.T))[1][:, 0]
        up = fitted * np.sign(fitted @ up)
        height_m = float(-up @ centre)
    if not _plausible(up, np.array(height_m)):
        return None
    return Floor(up=up.tolist(), camera_height_m=height_m)
