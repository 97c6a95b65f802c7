"""Fitting the four PCA + RBF-SVM classifiers, scoring them, and exporting them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from edge.detection.features import FUSION_A, FUSION_B, VALUES_PER_STEP, Block, Method
from edge.kernels import Array
from edge.timeline import STEPS
from training.episodes import Label
from training.suites.counts import FOUND_WITHIN_S

# Each block's share of the distance between two windows, however many values it has.
WEIGHTS = {Block.JOINTS: 1.0, Block.MEASURES: 1.0, Block.ELLIPSE: 0.4, Block.OUTLINE: 0.7, Block.MATCH: 0.3}
COMPONENTS = {"skeleton": 32, "ellipse": 20, "fusion_a": 44, "fusion_b": 44}
PENALTY = 3.0
# Of the kernel, against the usual rule. A wider one carries over better from simulation to real people.
SHARPNESS = 0.4
FIRST_NEGATIVES = 8000
MINING_ROUNDS = 2
# A slower fall looks like lying down on purpose, so depth leaves it to "down too long". Colour cannot.
SLOW_S = 1.0
# A window from a user's own recording counts as this many simulated ones.
RECORDED_WEIGHT = 5.0


@dataclass(frozen=True)
class Windows:
    """In order of episode, then of time."""

    episodes: Array
    times_s: Array
    labels: Array
    inputs: Array
    landings_s: Array
    """For each episode; NaN where nobody falls."""
    are_recorded: Array

    @property
    def are_slow(self) -> Array:
        """Whether each window is of a fall that was already under way long before it landed."""
        is_early = (self.labels == Label.UNSURE) & (self.times_s < self.landings_s[self.episodes] - SLOW_S)
        return np.isin(self.episodes, self.episodes[is_early])

    @classmethod
    def load(cls, shards: list[Path], method: Method) -> "Windows":
        landings_s: list[float] = []
        tables, are_recorded = [], []
        for shard in shards:
            with np.load(shard) as stored:
                table = stored[(FUSION_B if method is FUSION_A else method).name]
                table[:, 0] += len(landings_s)
                tables.append(table[:, : 3 + method.size])
                landings_s += stored["landings_s"].tolist()
                are_recorded += ["is_recorded" in stored] * len(table)
        rows = np.concatenate(tables)
        return cls(
            rows[:, 0].astype(int),
            rows[:, 1],
            rows[:, 2],
            rows[:, 3:],
            np.array(landings_s),
            np.array(are_recorded),
        )


def fit(method: Method, windows: Windows, seed: int) -> Pipeline:
    """Most windows are plainly no fall. The SVM starts on a few, and is then shown those it finds hard."""
    rng = np.random.default_rng(seed)
    is_left_out = windows.are_slow & ~windows.are_recorded & (Block.JOINTS in method.blocks)
    falls = np.flatnonzero((windows.labels == Label.FALL) & ~is_left_out)
    others = np.flatnonzero(windows.labels == Label.OTHER)
    chosen = np.r_[falls, rng.permutation(others)[:FIRST_NEGATIVES]]
    scaler = StandardScaler().fit(windows.inputs[chosen])
    for_each_value = [(block, STEPS * VALUES_PER_STEP[block]) for block in method.blocks]
    scaler.scale_ *= np.concatenate([np.full(size, np.sqrt(size) / WEIGHTS[b]) for b, size in for_each_value])
    pca = PCA(COMPONENTS[method.name], svd_solver="full").fit(scaler.transform(windows.inputs[chosen]))
    points = pca.transform(scaler.transform(windows.inputs))
    weights = np.where(windows.are_recorded, RECORDED_WEIGHT, 1.0)
    svm = SVC(C=PENALTY, gamma=SHARPNESS / float(points[chosen].var(0).sum()), cache_size=1000)
    svm.fit(points[chosen], windows.labels[chosen] == Label.FALL, weights[chosen])
    for _ in range(MINING_ROUNDS):
        chosen = np.union1d(chosen, others[svm.decision_function(points[others]) > -1])
        svm.fit(points[chosen], windows.labels[chosen] == Label.FALL, weights[chosen])
    return make_pipeline(scaler, pca, svm)


def score(method: Method, model: Pipeline, windows: Windows) -> dict[str, float]:
    """By episode, counting only those in which this classifier had a window to judge."""
    fires = model.decision_function(windows.inputs) > method.threshold
    in_time = np.abs(windows.times_s - windows.landings_s[windows.episodes]) <= FOUND_WITHIN_S
    daily = np.isnan(windows.landings_s)[windows.episodes]

    def count(rows: Array) -> int:
        return len(np.unique(windows.episodes[rows]))

    return {
        "episodes": len(windows.landings_s),
        "falls": int(np.isfinite(windows.landings_s).sum()),
        "falls_judged": count(windows.labels == Label.FALL),
        "falls_judged_and_found": count(
            fires & in_time & np.isin(windows.episodes, windows.episodes[windows.labels == Label.FALL])
        ),
        "daily_judged": count(daily),
        "daily_flagged": count(daily & fires),
        "support_vectors": len(model[-1].support_),
    }


def export(method: Method, model: Pipeline, path: Path) -> None:
    """As two products of matrices. ONNX Runtime's own SVM operator takes one support vector at a time."""
    scaler, pca, svm = (step for _, step in model.steps)
    axes, supports = pca.components_ / scaler.scale_, svm.support_vectors_
    weights = {
        "axes": axes.T,
        "shift": -axes @ scaler.mean_ - pca.components_ @ pca.mean_,
        "supports": 2 * svm.gamma * supports.T,
        "their_squares": -svm.gamma * np.square(supports).sum(1),
        "gamma": svm.gamma,
        "votes": svm.dual_coef_.T,
        "intercept": svm.intercept_,
    }
    graph = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["" : 17]>
        {method.name} (float[1, {method.size}] window) => (float[1, 1] score) {{
            point = Gemm(window, axes, shift)
            products = Gemm(point, supports, their_squares)
            square = ReduceSumSquare(point)
            our_square = Mul(square, gamma)
            exponents = Sub(products, our_square)
            likeness = Exp(exponents)
            score = Gemm(likeness, votes, intercept)
        }}""")
    graph.graph.initializer.extend(
        onnx.numpy_helper.from_array(np.asarray(value, np.float32), name) for name, value in weights.items()
    )
    onnx.save(graph, path)
