"""SmartFallMM's real skeletons into the shipped skeleton classifier.

The set has no pictures, so what the hub would measure on a body is taken from points on these skeletons.
"""

import re
import warnings
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.depth.foreground import HEIGHT_RANGE_M, Cloud
from edge.depth.pose import BodyPose
from edge.depth.tracks import Track
from edge.detection.classifier import Classifier
from edge.detection.confirming import Scores, opinion_of
from edge.detection.features import SKELETON, body_blocks
from edge.detection.match import RADII_M
from edge.errors import FallwatchError
from edge.geometry import Floor
from edge.kernels import Array
from edge.progress import progress
from edge.skeleton import BONES, Joint
from simulator.body import (
    FLESH_M,
    STANDARD_BONES_M,
    STANDARD_HEIGHT_M,
    STANDARD_RIG_M,
    Body,
    is_on_floor,
    unit,
)
from training.suites.baseline import BaselineRule
from training.suites.counts import Counts

FPS, AZURE_JOINTS, FIRST_FALL = 30, 32, 10
CLIP_NAME = re.compile(r"S\d+A(\d+)T\d+\.csv(\.gz)?", re.IGNORECASE)
# Each of the rig's points is midway between two of the Azure Kinect's.
FROM_AZURE = np.array([(29, 31), (5, 12), (1, 2), (18, 22), *((j, j) for j in np.r_[5:9, 12:16, 18:26])])
# Upright is this straight from ankles to shoulders, and within this angle of the camera's own up.
STRAIGHT_SHARE, UPRIGHT_COS = 0.93, np.cos(np.radians(30))
FEET, KNEES = [Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE], [Joint.LEFT_KNEE, Joint.RIGHT_KNEE]
POINTS_PER_BONE = 8
# A camera sees one side of each limb, and the trunk hides a part of that.
SEEN_SHARE = 0.6
# The clips end as people land or rise, so the last skeleton is held.
HELD_S = 1.0


@dataclass(frozen=True)
class SmartfallScores(Counts):
    baseline: Counts
    missed: list[str]
    flagged: list[str]


def evaluate_smartfall(folder: Path, models: Path) -> SmartfallScores:
    named = [(path, match) for path in sorted(folder.rglob("*")) if (match := CLIP_NAME.fullmatch(path.name))]
    if not named:
        raise FallwatchError(f"{folder}: no SxxAyyTzz.csv here; name SmartFallMM's folder of skeletons.")
    classifier, is_fall = Classifier(SKELETON, models), np.array([int(m[1]) >= FIRST_FALL for _, m in named])
    ours, rule = np.array(
        [_fires(_read(p), classifier) for p, _ in progress(named, "Scoring clips", len(named))]
    ).T
    names = np.array([path.name.partition(".")[0] for path, _ in named])

    def counts(fires: Array) -> Counts:
        return Counts(*(int(each.sum()) for each in (is_fall, is_fall & fires, ~is_fall, ~is_fall & fires)))

    return SmartfallScores(
        **vars(counts(ours)),
        baseline=counts(rule),
        missed=names[is_fall & ~ours].tolist(),
        flagged=names[~is_fall & ours].tolist(),
    )


def _read(path: Path) -> Array:
    try:
        with warnings.catch_warnings(action="error"):
            rows = np.loadtxt(path, delimiter=",", encoding="utf-8-sig", ndmin=2)
        return np.asarray_chkfinite(rows).reshape(len(rows), AZURE_JOINTS, 3)[:, FROM_AZURE].mean(2) / 1000
    except (ValueError, UserWarning, EOFError, OSError, zlib.error) as error:
        raise FallwatchError(f"{path}: not rows of {3 * AZURE_JOINTS} numbers; fetch it again.") from error


def on_the_floor(rigs_m: Array) -> Array:
    """In the floor's frame, which is taken from the upright frames. Whatever sinks below it is lifted."""
    chain_m = np.stack(
        [rigs_m[:, FEET].mean(1), rigs_m[:, KNEES].mean(1), rigs_m[:, 3], rigs_m[:, 1]], 1
    )  # ankles, knees, hips, shoulders
    whole_m = chain_m[:, -1] - chain_m[:, 0]
    is_straight = np.linalg.norm(whole_m, axis=1) > STRAIGHT_SHARE * np.linalg.norm(
        np.diff(chain_m, axis=1), axis=2
    ).sum(1)
    is_upright = is_straight & (-unit(whole_m)[:, 1] > UPRIGHT_COS)
    up = unit(np.median(whole_m[is_upright], 0)) if is_upright.any() else np.array([0.0, -1.0, 0.0])
    soles_m = (rigs_m[:, FEET] @ up).min(1) - STANDARD_RIG_M[Joint.LEFT_ANKLE, 2]
    rigs_m = Floor(up=up.tolist(), camera_height_m=1).camera_pose.to_floor(rigs_m)
    rigs_m[..., 2] -= 1 + np.median(soles_m[is_upright] if is_upright.any() else soles_m)
    rigs_m[..., 2] = np.maximum(rigs_m[..., 2], FLESH_M)
    return rigs_m


def _fires(in_camera_m: Array, classifier: Classifier) -> tuple[bool, bool]:
    """Whether the classifier does, and the baseline rule. A row that repeats is lost tracking."""
    is_new = np.r_[True, np.diff(in_camera_m, axis=0).any((1, 2))]
    rigs_m = on_the_floor(in_camera_m[is_new])
    bones_m = np.median(np.linalg.norm(np.diff(rigs_m[:, BONES], axis=2), axis=3), 0)
    body = Body(
        STANDARD_HEIGHT_M * float(bones_m.sum() / STANDARD_BONES_M.sum()), 1, 0, np.ones(len(BONES)), False
    )
    scores, rule, track, fired, rule_fired = Scores(), BaselineRule(), None, False, False
    rows = np.r_[np.where(is_new, np.cumsum(is_new) - 1, -1), [len(rigs_m) - 1] * round(HELD_S * FPS)]
    for frame, row in enumerate(rows):
        t, rig_m = frame / FPS, rigs_m[row]
        pose = BodyPose(body.kinect_joints(rig_m), 1.0, float(is_on_floor(rig_m / body.scale)))
        track = track or Track(0, t, _surface(rig_m), pose)
        if row < 0:
            track.miss(t)
        elif frame:
            track.see(t, _surface(rig_m), pose, 1 / FPS)
        scores.forget_stale(t)
        fired |= bool(scores.confirm(opinion_of(classifier, body_blocks(track.timeline.window(t))), 0, t))
        rule_fired |= rule.fires(t, [track])
    return fired, rule_fired


def _surface(rig_m: Array) -> Cloud:
    """Points along the bones, as many on each as its size calls for, on the side of them that is up."""
    ends_m = rig_m[BONES]
    lengths_m = np.linalg.norm(ends_m[:, 1] - ends_m[:, 0], axis=1)
    areas_m2 = 2 * RADII_M * lengths_m * SEEN_SHARE
    edges = np.r_[0, np.cumsum(areas_m2)]
    places = np.interp(
        np.linspace(0, edges[-1], POINTS_PER_BONE * len(BONES), endpoint=False), edges, range(len(edges))
    )
    bones, shares = places.astype(int), (places % 1)[:, None]
    points_m = (1 - shares) * ends_m[bones, 0] + shares * ends_m[bones, 1]
    points_m[:, 2] += FLESH_M[BONES[bones, 1]] / 2
    points_m[:3] = rig_m[Joint.HEAD] + (0, 0, FLESH_M[Joint.HEAD] / 2)
    points_m[:, 2] = np.maximum(points_m[:, 2], HEIGHT_RANGE_M[0])
    return Cloud(np.arange(len(points_m)), points_m, np.full(len(points_m), edges[-1] / len(points_m)))
