"""The paper's experiment, on simulated clips: its features, its protocol and its hard cases."""

from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from edge.depth.pose import PoseEstimator
from edge.detection.features import VALUES_PER_STEP, Block, Method, Window, figure_blocks
from edge.detection.observer import Observer
from edge.frames import DepthFrame
from edge.kernels import Array
from edge.progress import progress
from edge.skeleton import JOINTS
from edge.timeline import STEPS, WINDOW_S
from simulator.clip import Clip, load_clips
from simulator.scene import Framing, compose
from simulator.shoot import Shoot

SAMPLES, FOLDS, REPEATS, COMPONENTS = 40, 5, 25, 10
PENALTY = 10.0
# The skeleton is in metres. One standard deviation of an appended value counts as this many.
APPENDED_M = 0.25
# Of a joint's height, its distance from the hips, and the hips' travel; and of each one's change in a step.
JOINT_WEIGHTS, SPEED_WEIGHT = (1.0, 0.3, 2.0), 3.0
# 64 samples support a smoother boundary than scikit-learn's usual one, which is 1.
SHARPNESS = 0.5
STEP_S = WINDOW_S / (STEPS - 1)
# Of every five clips, one is at the edge of the depth camera's view and one behind furniture.
FRAMINGS = (Framing.CLEAR, Framing.EDGE, Framing.CLEAR, Framing.HIDDEN, Framing.CLEAR)
# The paper's general activity has sitting and lying on a couch, and no lying on the floor.
NOT_GENERAL_ACTIVITY = ("lie-floor-front", "lie-floor-back")
METHODS = (
    Method("skeleton", (Block.JOINTS,)),
    Method("ellipse", (Block.ELLIPSE,)),
    Method("fusion_a", (Block.JOINTS, Block.ELLIPSE)),
    Method("fusion_b", (Block.JOINTS, Block.ELLIPSE, Block.MATCH)),
)
# Josemans, Englebienne and Kröse, VISAPP 2013, table 1.
PUBLISHED = {
    "skeleton": (0.969, 0.926),
    "ellipse": (0.907, 1.0),
    "fusion_a": (0.921, 0.92),
    "fusion_b": (0.984, 0.987),
}


@dataclass(frozen=True)
class Rates:
    tpr: float
    tnr: float
    tpr_variance: float
    tnr_variance: float
    without_window: int
    """Clips in which a camera had nobody to offer. They count as "no fall"."""
    paper_tpr: float
    paper_tnr: float


def evaluate_paper(models: Path, seed: int) -> dict[str, Rates]:
    rng, estimator = np.random.default_rng((seed, 4)), PoseEstimator(models)
    clips = [clip for clip in load_clips() if not clip.script.captions]
    falls = [clip for clip in clips if clip.is_fall]
    others = [clip for clip in clips if not clip.is_fall and clip.script.name not in NOT_GENERAL_ACTIVITY]
    cases: list[tuple[Clip, Framing]] = []
    for group in (falls, others):
        shuffled = [group[index] for index in rng.permutation(len(group))]
        cases += islice(zip(cycle(shuffled), cycle(FRAMINGS)), SAMPLES)
    windows = [_window(*case, rng, estimator) for case in progress(cases, "Simulating clips", len(cases))]
    is_fall = np.array([clip.is_fall for clip, _ in cases])
    return {method.name: _cross_validate(method, windows, is_fall, seed) for method in METHODS}


def _window(clip: Clip, framing: Framing, rng: np.random.Generator, estimator: PoseEstimator) -> Window:
    """The second up to an activity's key moment, or a fall's first second. The paper's falls were all over
    within that; where ours are slower, the window moves on until it holds the landing.
    """
    scene, script, starts_s = compose(clip, rng, framing), clip.script, 0.5
    end_s = starts_s + (
        script.key_s if script.fall_s is None else max(script.fall_s + WINDOW_S, script.key_s + STEP_S)
    )
    shoot = Shoot(scene, int(rng.integers(2**31)), end_s + 1, starts_s, depth_fps=15, small=True)
    observer = Observer(scene.calibration, estimator)
    for frame in shoot.frames():
        if isinstance(frame, DepthFrame):
            observer.see_depth(frame)
        elif observer.see_colour(frame) >= end_s:
            break
    # As in the paper there is one person: the largest body, and the largest silhouette.
    window: Window = {Block.MATCH: np.zeros(STEPS)}
    if figure := max(observer.figures, key=lambda each: each.silhouette.area, default=None):
        window |= figure_blocks(figure.timeline.window(end_s)) if figure.timeline.covers(end_s, end_s) else {}
    if track := max(observer.people, key=lambda each: (each.seen_s, each.cloud.area_m2), default=None):
        window |= observer.body_window(track, end_s)
        if link := observer.links.get(track.person):
            window[Block.MATCH] = link.matches.window(end_s).ravel()
    return window


def _cross_validate(method: Method, windows: list[Window], is_fall: Array, seed: int) -> Rates:
    rows = [method.inputs(window) for window in windows]
    is_whole = np.array([row is not None for row in rows])
    inputs = np.array([np.zeros(method.size) if row is None else row for row in rows])
    rates = []
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=REPEATS, random_state=seed)
    for train, test in folds.split(inputs, is_fall):
        train = train[is_whole[train]]
        features = _features(method).fit(inputs[train])
        known = features.transform(inputs[train])
        svm = SVC(C=PENALTY, gamma=SHARPNESS / known.var(0).sum()).fit(known, is_fall[train])
        says_fall = np.zeros(len(inputs), bool)
        says_fall[is_whole] = svm.predict(features.transform(inputs[is_whole]))
        rates.append((says_fall[test][is_fall[test]].mean(), 1 - says_fall[test][~is_fall[test]].mean()))
    (tpr, tnr), (tpr_variance, tnr_variance) = np.mean(rates, 0).tolist(), np.var(rates, 0).tolist()
    return Rates(tpr, tnr, tpr_variance, tnr_variance, int((~is_whole).sum()), *PUBLISHED[method.name])


def _features(method: Method) -> ColumnTransformer:
    """Ten principal components of the skeleton, with the other values appended."""
    parts, start = [], 0
    for block in method.blocks:
        columns = list(range(start, start := start + STEPS * VALUES_PER_STEP[block]))
        steps = {
            Block.JOINTS: (FunctionTransformer(_heights_and_speeds), PCA(COMPONENTS, svd_solver="full")),
            Block.ELLIPSE: (FunctionTransformer(_since_the_start), StandardScaler()),
            Block.MATCH: (StandardScaler(),),
        }
        parts.append((block.value, make_pipeline(*steps[block]), columns))
    weights = {block.value: APPENDED_M for block in method.blocks if block is not Block.JOINTS}
    return ColumnTransformer(parts, transformer_weights=weights)


def _heights_and_speeds(joints: Array) -> Array:
    """The same values, weighted so that ten components keep what a fall changes, and not the arms' spread."""
    steps = joints.reshape(len(joints), STEPS, -1) * np.repeat(JOINT_WEIGHTS, (JOINTS, JOINTS, 1))
    return np.concatenate([steps, SPEED_WEIGHT * np.diff(steps, axis=1)], 1).reshape(len(joints), -1)


def _since_the_start(ellipses: Array) -> Array:
    ratios, distances = ellipses[:, ::2], ellipses[:, 1::2]
    return np.hstack([np.log(ratios[:, 1:] / ratios[:, :1]), distances[:, 1:] - distances[:, :1]])
