"""The walk solver in simulated rooms, through the real tracker."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calibration.overhead import PoorWalkError, solve_walk
from calibration.walk import WalkWatcher
from edge.calibration import Calibration
from edge.detection.overhead import on_plane_m
from edge.kernels import Array
from edge.progress import progress
from edge.skeleton import Joint
from simulator.clip import load_clips
from simulator.scene import compose
from simulator.shoot import Shoot
from simulator.wander import wander

ROOMS = 50
WITHIN_M, WITHIN_S = 0.1, 0.03
# The floor is scored on a square of this half side, which reaches half a metre beyond the walk.
SCORED_M = 1.5


@dataclass(frozen=True)
class WalkScores:
    rooms: int
    refused: int
    right: int
    """Accepted, with the floor and the delay both within their limits."""
    median_m: float | None
    worst_m: float | None
    worst_delay_s: float | None
    slowest_solve_s: float


def evaluate_walks(models: Path, seed: int) -> WalkScores:
    walk = next(clip for clip in load_clips() if clip.script.name == "walk")
    errors_m, errors_s, slowest_s = [], [], 0.0
    for room in progress(range(ROOMS), "Walking about", ROOMS):
        rng = np.random.default_rng((seed, 7, room))
        scene = compose(wander(walk, rng), rng)
        watcher = WalkWatcher(Calibration(depth_lens=scene.depth_lens), models)
        for frame in Shoot(scene, room, scene.clip.duration_s, depth_fps=15, small=True).frames():
            watcher.see(frame)
        began_s = time.perf_counter()
        try:
            found = solve_walk(watcher.walk).calibration
        except PoorWalkError:
            continue
        finally:
            slowest_s = max(slowest_s, time.perf_counter() - began_s)
        errors_m.append(floor_error_m(scene.calibration, found, scene.rig_m[0, Joint.HIP_CENTRE]))
        errors_s.append(abs(found.colour_delay_s - scene.colour_delay_s))
    return WalkScores(
        rooms=ROOMS,
        refused=ROOMS - len(errors_m),
        right=sum(m <= WITHIN_M and s <= WITHIN_S for m, s in zip(errors_m, errors_s, strict=True)),
        median_m=float(np.median(errors_m)) if errors_m else None,
        worst_m=max(errors_m, default=None),
        worst_delay_s=max(errors_s, default=None),
        slowest_solve_s=slowest_s,
    )


def floor_error_m(truth: Calibration, found: Calibration, middle_m: Array) -> float:
    """The mean distance from points of the floor in the overhead view to where the answer puts them."""
    assert truth.floor and truth.colour_lens and truth.colour_pose
    assert found.floor and found.colour_lens and found.colour_pose
    offsets_m = np.dstack(np.meshgrid(*[np.linspace(-SCORED_M, SCORED_M, 9)] * 2)).reshape(-1, 2)
    floor_m = np.column_stack([offsets_m + middle_m[:2], np.zeros(len(offsets_m))])
    size_px = (truth.colour_lens.width, truth.colour_lens.height)
    pixels = truth.colour_lens.project(truth.colour_pose.to_camera(floor_m))
    in_view = ((pixels > 0) & (pixels < size_px)).all(1)
    placed_m = on_plane_m(
        found.colour_lens.resized(*size_px).unproject(pixels[in_view])[:, :2], found.colour_pose, 0
    )
    wanted_m = found.floor.camera_pose.to_floor(truth.floor.camera_pose.to_camera(floor_m[in_view]))
    return np.inf if placed_m is None else float(np.linalg.norm(placed_m - wanted_m, axis=1).mean())
