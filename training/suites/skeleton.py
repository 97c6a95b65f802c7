"""The pose network on UTD-MHAD's real depth frames, against the Kinect SDK's skeletons."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from edge.depth.foreground import find_foreground
from edge.depth.grid import Grid, Viewpoint
from edge.depth.pose import PoseEstimator
from edge.errors import FallwatchError
from edge.geometry import Floor, Lens
from edge.kernels import Array
from edge.progress import progress
from edge.skeleton import JOINTS, Joint

LENS = Lens(width=320, height=240, fx=285.63, fy=285.63, cx=160, cy=120)
LEVEL = (0.0, -1.0, 0.0)
# The room has been cut out of these frames, and the soles with it.
SOLES_M = 0.03


@dataclass(frozen=True)
class SkeletonScores:
    clips: int
    frames: int
    frames_with_nobody: int
    mean_mm: float
    within_10cm: float
    scatter_mm: float
    """The mean error about each joint's own median: what is left if both agree on where a joint is."""
    joints_mm: dict[str, float]


def evaluate_skeleton(folder: Path, models: Path) -> SkeletonScores:
    files = {path.name.lower(): path for path in sorted(folder.rglob("*"))}
    pairs = [
        (path, files[labels])
        for name, path in files.items()
        if name.endswith("_depth.mat") and (labels := name.replace("_depth.mat", "_skeleton.mat")) in files
    ]
    if not pairs:
        raise FallwatchError(
            f"{folder}: no pair of *_depth.mat and *_skeleton.mat here; name UTD-MHAD's folder."
        )
    estimator = PoseEstimator(models)
    offsets_m = np.concatenate(
        [_offsets_m(*pair, estimator) for pair in progress(pairs, "Scoring clips", len(pairs))]
    )
    found_m = offsets_m[np.isfinite(offsets_m).all((1, 2))]
    found = np.linalg.norm(found_m, axis=2)
    if not len(found):
        raise FallwatchError(f"{folder}: no frame shows a person; name UTD-MHAD's folder.")
    return SkeletonScores(
        clips=len(pairs),
        frames=len(found),
        frames_with_nobody=len(offsets_m) - len(found),
        mean_mm=1000 * float(found.mean()),
        within_10cm=float((found < 0.1).mean()),
        scatter_mm=1000 * float(np.linalg.norm(found_m - np.median(found_m, 0), axis=2).mean()),
        joints_mm={joint.name.lower(): 1000 * float(found[:, joint].mean()) for joint in Joint},
    )


def _offsets_m(depth_path: Path, skeleton_path: Path, estimator: PoseEstimator) -> Array:
    """(frames, joints, 3). Left and right are as the firmware gives them: nothing is swapped to fit."""
    grid = Grid(LENS)
    frames = [grid.sample(depth_mm) for depth_mm in _read(depth_path, "d_depth", (LENS.height, LENS.width))]
    truths_m = _read(skeleton_path, "d_skel", (JOINTS, 3)) * (1, -1, 1)
    lowest_m = float(np.median([(depth_m * grid.rays[..., 1]).max() for depth_m in frames]))
    view = Viewpoint(grid, Floor(up=LEVEL, camera_height_m=lowest_m + SOLES_M))
    offsets_m = np.full((min(len(frames), len(truths_m)), JOINTS, 3), np.nan)
    for row, depth_m, truth_m in zip(offsets_m, frames, truths_m, strict=False):
        body = find_foreground(depth_m, np.zeros_like(depth_m), view)
        if len(body):
            joints_m = estimator.estimate(body, depth_m, view).joints_m
            row[:] = joints_m - view.pose.to_floor(truth_m)
    return offsets_m


def _read(path: Path, name: str, shape: tuple[int, int]) -> Array:
    try:
        return np.moveaxis(loadmat(path)[name].reshape(*shape, -1), 2, 0)
    except (MatReadError, OSError, ValueError, KeyError, IndexError, TypeError) as error:
        raise FallwatchError(f"{path}: not a whole MATLAB file with {name}; fetch it again.") from error
