"""The colour camera's pose, lens and delay: those that lay the walker's skeleton on their silhouette."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import map_coordinates
from scipy.optimize import least_squares

from calibration.lens_files import check_lens_suits
from calibration.paths import Bodies, Paths
from calibration.silhouettes import find_silhouettes
from calibration.walk import LONGEST_DELAY_S, Walk
from edge.calibration import Calibration
from edge.detection.match import NEAREST_M, RADII_M, intersection_over_union, rasterise
from edge.errors import FallwatchError
from edge.geometry import Lens, Pose
from edge.kernels import Array
from edge.skeleton import BONES, TRUNK

MIN_MOMENTS, MAX_MOMENTS = 50, 160
GUESS_MOMENTS = 30
MIN_SILHOUETTE_PX = 40
# Cylinders only resemble a body. The points that depth measured on it must land inside the silhouette.
STRAY_WEIGHT, MAX_STRAY_PX = 10.0, 3.0
OUTLIER_PX = 0.7
# A walk along one line leaves the camera free to swing about it.
MIN_SPREAD_M = 0.22
MIN_MATCH = 0.5
# Two halves of the walk, solved apart, must put the floor in the same place.
MAX_DOUBT_M, MAX_DOUBT_S = 0.16, 0.05
BLOCK_S = 2.0
NEAR_WALK_M = 0.5
FOCAL_GUESSES_PER_WIDTH = (0.42, 0.6, 0.85)

# The unknowns: the rotation vector; where the walk's middle is in the picture; the logarithms of its pixels
# per metre and of the focal length; k1; the delay; and the girth of trunk, arms and legs. Put so, a longer
# lens further away is a change in one unknown, and not a narrow valley across four.
_TURN, _MIDDLE, _SCALE, _FOCAL, _K1, _DELAY = slice(0, 3), slice(3, 5), 5, 6, 7, 8
_GIRTH_OF_BONE = np.array([9] * 3 + [10] * 8 + [11] * 8)
# Large enough to move the drawn skeleton by a good part of a pixel.
_STEPS = np.array([0.03, 0.03, 0.02, 0.7, 0.7, 0.02, 0.08, 0.03, 0.02, 0.06, 0.12, 0.12])
_USUAL_K1, _K1_SPREAD = -0.08, 0.01
_HIGH_CEILING_M, _CEILING_SPREAD_M = 3.0, 0.01
_GIRTHS, _USUAL_GIRTH, _GIRTH_SPREAD = slice(9, 12), 0.9, 0.012
_TOO_LITTLE = "Both cameras saw too little; walk alone for half a minute, wholly in view of both."


class PoorWalkError(FallwatchError):
    """Says what to do differently."""


@dataclass(frozen=True)
class Solution:
    calibration: Calibration
    match: float
    """The median overlap of the skeleton and the silhouette."""
    doubt_m: float
    moments: int


def solve_walk(walk: Walk, lens: Lens | None = None) -> Solution:
    """With the colour camera's `lens`, if that has been measured."""
    if lens and walk.colour_size_px:
        check_lens_suits(lens, walk.colour_size_px)
    problem = _Problem(walk, lens)
    everything = np.arange(len(problem.arrivals_s))
    solved = problem.refine(problem.first_guess(), everything)
    match = problem.match(solved)
    if match < MIN_MATCH:
        raise PoorWalkError(
            "The cameras disagree on the walker; walk alone, in good light, in clothes unlike the floor."
        )
    is_even = problem.arrivals_s // BLOCK_S % 2 == 0
    one, other = (problem.refine(solved, everything[half]) for half in (is_even, ~is_even))
    doubt_m = problem.floor_difference_m(one, other)
    if not (doubt_m < MAX_DOUBT_M and abs(one[_DELAY] - other[_DELAY]) < MAX_DOUBT_S):
        raise PoorWalkError(
            "The walk leaves the answer in doubt; walk for longer, out to the edges of both views."
        )
    assert walk.colour_size_px
    calibration = Calibration(
        depth_lens=walk.depth_lens,
        floor=walk.floor,
        colour_lens=problem.lens(solved).resized(*walk.colour_size_px),
        colour_pose=problem.pose(solved),
        colour_delay_s=float(np.clip(solved[_DELAY], 0, 1)),
    )
    return Solution(calibration, match, doubt_m, len(everything))


def _shape(mask: Array) -> Array:
    """In pixels: the middle, and the root of the covariance as a symmetric matrix."""
    left, top, width, height = cv2.boundingRect(mask)
    moments = cv2.moments(mask[top : top + height + 1, left : left + width + 1])
    if not (count := moments["m00"]):
        return np.zeros(5)
    across, both, down = moments["mu20"] / count + 0.1, moments["mu11"] / count, moments["mu02"] / count + 0.1
    root = np.sqrt(across * down - both**2)
    spread = np.array([across + root, np.sqrt(2) * both, down + root]) / np.sqrt(across + down + 2 * root)
    return np.array([left + moments["m10"] / count, top + moments["m01"] / count, *(2 * spread)])


class _Problem:
    def __init__(self, walk: Walk, lens: Lens | None) -> None:
        if not walk.floor:
            raise PoorWalkError("The depth camera sees no floor; tilt it until a square metre shows.")
        arrivals_s = np.array([picture.t for picture in walk.pictures])
        if len(arrivals_s) < MIN_MOMENTS or not any(each.is_whole for each in walk.strides):
            raise PoorWalkError(_TOO_LITTLE)
        self._depth_pose = walk.floor.camera_pose
        self._paths = Paths(list(walk.strides), self._depth_pose)
        usable = np.flatnonzero(self._paths.are_known(arrivals_s))
        usable = usable[np.linspace(0, len(usable) - 1, min(len(usable), MAX_MOMENTS)).astype(int)]
        masks = find_silhouettes(walk, usable) if len(usable) else []
        shown = [index for index, mask in enumerate(masks) if mask.sum() >= MIN_SILHOUETTE_PX]
        if len(shown) < MIN_MOMENTS:
            raise PoorWalkError(_TOO_LITTLE)
        self.arrivals_s, self._masks = arrivals_s[usable[shown]], [masks[index] for index in shown]
        self._shapes = np.array([_shape(mask) for mask in self._masks])
        self._outside_px = np.array([cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3) for mask in self._masks])
        self._known_lens = lens and lens.resized(*self._masks[0].shape[::-1])
        self._places_m = self._paths.at(self.arrivals_s, 0).joints_m.mean(1)
        if np.linalg.eigvalsh(np.cov(self._places_m[:, :2].T))[0] < MIN_SPREAD_M**2:
            raise PoorWalkError("The walk covers too narrow a strip; walk in loops, across as well as along.")

    def lens(self, unknowns: Array) -> Lens:
        """k2 follows k1, so that the distortion never turns back on itself within the picture."""
        (height, width), k1 = self._masks[0].shape, float(unknowns[_K1])
        lens = Lens.centred(width, height, float(np.exp(unknowns[_FOCAL])))
        return self._known_lens or lens.model_copy(update={"distortion": (k1, 0.6 * k1**2, 0.0, 0.0, 0.0)})

    def pose(self, unknowns: Array) -> Pose:
        rotation = cv2.Rodrigues(unknowns[_TURN])[0]
        middle_m = np.r_[unknowns[_MIDDLE], self.lens(unknowns).fx] / np.exp(unknowns[_SCALE])
        return Pose.of(rotation, self._places_m.mean(0) - rotation @ middle_m)

    def first_guess(self) -> Array:
        """For each of a few lenses: from the middles alone, and then refined on a few moments."""
        few, guesses = np.arange(0, len(self._masks), max(1, len(self._masks) // GUESS_MOMENTS)), []
        for focal_per_width in FOCAL_GUESSES_PER_WIDTH[: 1 if self._known_lens else None]:
            tries = [
                guess(focal_per_width, delay_s)
                for guess in (self._from_middles, self._beside_depth)
                for delay_s in np.arange(0, LONGEST_DELAY_S, 0.1)
            ]
            found = [each for each in tries if each is not None]
            guesses.append(self.refine(min(found, key=lambda each: self._cost(each, few)), few))
        return min(guesses, key=lambda each: self._cost(each, np.arange(len(self._masks))))

    def refine(self, start: Array, moments: Array) -> Array:
        def residuals(steps: Array) -> Array:
            return self._residuals(start + (steps - 1) * _STEPS, moments)

        def slopes(steps: Array) -> Array:
            return np.column_stack(
                [residuals(steps + half) - residuals(steps - half) for half in np.eye(len(steps)) / 2]
            )

        # Not from 0, because the first step may be only as long as the start is.
        fit = least_squares(
            residuals, np.ones(len(start)), slopes, loss="soft_l1", f_scale=OUTLIER_PX, max_nfev=25, ftol=2e-4
        )
        return start + (fit.x - 1) * _STEPS

    def _usual(self, focal_per_width: float, delay_s: float) -> Array:
        focal_px = focal_per_width * self._masks[0].shape[1]
        return np.r_[np.zeros(6), np.log(focal_px), _USUAL_K1, delay_s, [_USUAL_GIRTH] * 3]

    def _placed(self, guess: Array, turn: Array, middle_m: Array) -> Array | None:
        """`middle_m` is the walk's middle in the camera's frame."""
        if middle_m[2] <= 0:
            return None
        scale = self.lens(guess).fx / middle_m[2]
        guess[_TURN], guess[_MIDDLE], guess[_SCALE] = turn.ravel(), middle_m[:2] * scale, np.log(scale)
        return guess

    def _from_middles(self, focal_per_width: float, delay_s: float) -> Array | None:
        guess, bodies = self._usual(focal_per_width, delay_s), self._paths.at(self.arrivals_s, delay_s)
        lens = self.lens(guess)
        is_found, turn, middle_m, _ = cv2.solvePnPRansac(
            bodies.joints_m[:, TRUNK].mean(1) - self._places_m.mean(0),
            lens.fx * lens.unproject(self._shapes[bodies.moments, :2])[:, :2],
            np.diag([lens.fx, lens.fx, 1]),
            np.zeros(5),
            reprojectionError=6,
            flags=cv2.SOLVEPNP_SQPNP,
        )
        return self._placed(guess, -turn, middle_m.ravel()) if is_found else None

    def _beside_depth(self, focal_per_width: float, delay_s: float) -> Array | None:
        """Where a depth camera's own colour camera is. It needs no telling of one walker from another."""
        turn, _ = cv2.Rodrigues(np.array(self._depth_pose.rotation))
        middle_m = self._depth_pose.to_camera(self._places_m.mean(0))
        return self._placed(self._usual(focal_per_width, delay_s), turn, middle_m)

    def _residuals(self, unknowns: Array, moments: Array) -> Array:
        bodies = self._paths.at(self.arrivals_s[moments], unknowns[_DELAY])
        drawn = np.array([_shape(mask) for mask in self._draw(unknowns, bodies, len(moments))])
        strays_px = STRAY_WEIGHT * self._strays_px(unknowns, bodies, moments)
        # Height, distortion and girth are usual until the walk says otherwise: legs of no girth fit anything.
        unusual = np.r_[
            max(0, self.pose(unknowns).position_m[2] - _HIGH_CEILING_M) / _CEILING_SPREAD_M,
            (unknowns[_K1] - _USUAL_K1) / _K1_SPREAD,
            (unknowns[_GIRTHS] - _USUAL_GIRTH) / _GIRTH_SPREAD,
        ]
        return np.r_[(drawn - self._shapes[moments]).ravel(), strays_px, unusual]

    def _cost(self, unknowns: Array, moments: Array) -> float:
        return float(np.hypot(OUTLIER_PX, self._residuals(unknowns, moments)).sum())

    def match(self, unknowns: Array) -> float:
        drawn = self._draw(unknowns, self._paths.at(self.arrivals_s, unknowns[_DELAY]), len(self._masks))
        return float(np.median(list(map(intersection_over_union, drawn, self._masks))))

    def floor_difference_m(self, one: Array, other: Array) -> float:
        """How far apart two answers put the floor where the walk was, and a step beyond."""
        outward = self._places_m - self._places_m.mean(0)
        floor_m = (
            self._places_m + NEAR_WALK_M * outward / np.linalg.norm(outward, axis=1, keepdims=True)
        ) * (1, 1, 0)
        pixels = self.lens(one).project(self.pose(one).to_camera(floor_m))
        pose = self.pose(other)
        rays = self.lens(other).unproject(pixels) @ np.array(pose.rotation).T
        again_m = pose.position_m - rays * pose.position_m[2] / rays[:, 2:]
        return float(np.linalg.norm(again_m - floor_m, axis=1).mean())

    def _draw(self, unknowns: Array, bodies: Bodies, count: int) -> list[Array]:
        lens = self.lens(unknowns)
        points = self._in_camera(unknowns, bodies.joints_m)
        ends_px = lens.project(points)[:, BONES].reshape(-1, len(BONES), 4)
        radii_px = lens.fx * unknowns[_GIRTH_OF_BONE] * RADII_M / points[:, BONES, 2].mean(2)
        rods = np.dstack([ends_px, radii_px])
        return [
            rasterise(rods[bodies.moments == moment].reshape(-1, 5), lens.height, lens.width)
            for moment in range(count)
        ]

    def _strays_px(self, unknowns: Array, bodies: Bodies, moments: Array) -> Array:
        """For each moment, how far outside the silhouette the points that depth measured fall."""
        lens = self.lens(unknowns)
        u, v = np.moveaxis(lens.project(self._in_camera(unknowns, bodies.surfaces_m)), 2, 0)
        where = np.broadcast_arrays(moments[bodies.moments, None], v, u)
        outside_px = np.minimum(map_coordinates(self._outside_px, where, order=1), MAX_STRAY_PX)
        people = np.bincount(bodies.moments, minlength=len(moments))
        return np.bincount(bodies.moments, outside_px.mean(1), len(moments)) / np.maximum(people, 1)

    def _in_camera(self, unknowns: Array, points_m: Array) -> Array:
        points = self.pose(unknowns).to_camera(points_m)
        points[..., 2] = np.maximum(points[..., 2], NEAREST_M)
        return points
