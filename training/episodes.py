"""Windows for the classifiers: simulated episodes, seen through the firmware's own stages."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

import numpy as np

from edge.calibration import Calibration
from edge.depth.pose import PoseEstimator
from edge.detection.features import ELLIPSE, FUSION_B, SKELETON, Method, Window
from edge.detection.observer import Observer
from edge.frames import DepthFrame
from edge.kernels import Array
from edge.recordings.recording import Truth
from edge.skeleton import TRUNK
from simulator import props
from simulator.baking import rare_falls
from simulator.baking.repertoire import bake, leave
from simulator.body import Part
from simulator.clip import Clip
from simulator.extras import Extras
from simulator.scene import Framing, Scene, compose
from simulator.shoot import Shoot
from training.motions import Motions, excerpt

EPISODES_PER_SHARD = 100
# The three ways in which the detector looks at a person. Fusion A learns from fusion B's windows.
SOURCES = (SKELETON, ELLIPSE, FUSION_B)
# The hard cases are the slow fall and the brisk lying down, so clips are played toward those.
FALL_SPEEDS, DAILY_SPEEDS = (0.88, 1.1), (0.9, 1.45)
# Whoever walks out of the picture shrinks to a trailing leg, and people do that all day.
LEAVING_SHARE = 0.1
RARE_FALLS_SHARE, TAKES_SHARE, PROPS_SHARE = 0.08, 0.14, 0.15
# What looks most like a fall is shown most.
EMPHASIS = {"lie-floor-front": 3.0, "lie-floor-back": 2.5, "kneel": 1.5, "walk": 0.4, "gesture": 0.3}
WINDOW_EVERY_S = 0.095
# A window that ends this close about the landing shows a fall.
FALL_FROM_S, FALL_UNTIL_S = -0.1, 0.35
# From a little after balance is lost until the landing has left the window, either answer will do.
UNSURE_FROM_S, UNSURE_UNTIL_S = 0.1, 1.1
# A track or figure further than this from the body is something else.
SAME_BODY_M, SAME_FIGURE = 0.9, 0.3


class Label(IntEnum):
    UNSURE = -1
    OTHER = 0
    FALL = 1


@dataclass(frozen=True, slots=True)
class Glimpse:
    """A window that ends at `t`."""

    source: Method
    t: float
    window: Window
    is_the_person: bool


def glimpses(shoot: Shoot, calibration: Calibration, estimator: PoseEstimator) -> Iterator[Glimpse]:
    observer, pose = Observer(calibration, estimator), shoot.scene.colour_pose
    for frame in shoot.frames():
        if isinstance(frame, DepthFrame):
            observer.see_depth(frame)
            t, source, window_of = frame.t, SKELETON, observer.body_window
        else:
            t, source, window_of = observer.see_colour(frame), FUSION_B, observer.fused_window
        rig_m = shoot.rig_m(t)
        if rig_m is None:
            continue
        trunk_m = rig_m[TRUNK].mean(0)
        people = observer.people
        distances_m = [float(np.linalg.norm((track.trunk_m - trunk_m)[:2])) for track in people]
        for track, distance_m in zip(people, distances_m, strict=True):
            yield Glimpse(source, t, window_of(track, t), distance_m < SAME_BODY_M)
        if source is FUSION_B:
            x, y, z = pose.to_camera(rig_m.mean(0))
            for figure in observer.figures:
                if figure.has_moved:
                    is_them = np.hypot(figure.ellipse.x - x / z, figure.ellipse.y - y / z) < SAME_FIGURE
                    yield Glimpse(ELLIPSE, t, observer.figure_window(figure, t), is_them)


def label(glimpse: Glimpse, truth: Truth) -> Label:
    for fall in truth.falls:
        if glimpse.is_the_person and FALL_FROM_S <= glimpse.t - fall.landed_s <= FALL_UNTIL_S:
            return Label.FALL
        if fall.began_s + UNSURE_FROM_S < glimpse.t < fall.landed_s + UNSURE_UNTIL_S:
            return Label.UNSURE
    return Label.OTHER


def make_shard(motions: Motions, models: Path, seed: int, held_out: bool, index: int, path: Path) -> None:
    rng = np.random.default_rng((seed, 3, held_out, index))
    estimator, own = PoseEstimator(models), motions.own(held_out)
    takes = [take for take in motions.takes(held_out) if not take.script.stunt]
    rows: dict[Method, list[Array]] = {source: [] for source in SOURCES}
    landings_s = []
    for episode in range(EPISODES_PER_SHARD):
        shoot, calibration = _stage(_choose(own, takes, rng), rng)
        truth = shoot.truth
        landings_s.append(truth.falls[0].landed_s if truth.falls else np.nan)
        add_rows(rows, episode, glimpses(shoot, calibration, estimator), truth)
    np.savez(path, landings_s=landings_s, allow_pickle=False, **as_tables(rows))


def add_rows(rows: dict[Method, list[Array]], episode: int, seen: Iterable[Glimpse], truth: Truth) -> None:
    taken_s = dict.fromkeys(SOURCES, -np.inf)
    for glimpse in seen:
        source, inputs = glimpse.source, glimpse.source.inputs(glimpse.window)
        if inputs is not None and not 0 < glimpse.t - taken_s[source] < WINDOW_EVERY_S:
            taken_s[source] = glimpse.t
            rows[source].append(np.r_[episode, glimpse.t, label(glimpse, truth), inputs].astype(np.float32))


def as_tables(rows: dict[Method, list[Array]]) -> dict[str, Array]:
    return {
        source.name: np.array(rows[source], np.float32).reshape(-1, 3 + source.size) for source in SOURCES
    }


def _choose(own: list[Clip], takes: list[Clip], rng: np.random.Generator) -> Clip:
    source = rng.random()
    if source < LEAVING_SHARE:
        return bake("leave", leave, rng)
    if source < LEAVING_SHARE + RARE_FALLS_SHARE:
        return (rare_falls.in_two_stages if rng.random() < 0.5 else rare_falls.onto_a_mattress)(rng)
    if takes and source > 1 - TAKES_SHARE:
        return excerpt(takes, rng)
    weights = np.array([EMPHASIS.get(clip.script.name, 1.0) for clip in own])
    return own[rng.choice(len(own), p=weights / weights.sum())]


def _stage(clip: Clip, rng: np.random.Generator) -> tuple[Shoot, Calibration]:
    clip = clip.paced(rng.uniform(*(FALL_SPEEDS if clip.is_fall else DAILY_SPEEDS)))
    scene = compose(clip, rng, list(Framing)[rng.choice(3, p=(0.55, 0.3, 0.15))])
    starts_s = 0.3
    if rng.random() < 0.35:  # in view from the first frame, and perhaps about to fall
        latest_s = clip.script.fall_s if clip.script.fall_s is not None else clip.script.key_s - 1
        starts_s = -max(0.0, latest_s - rng.uniform(0.1, 2.5))
    fps = float(rng.choice([10, 15, 15, 30]))
    duration_s = starts_s + min(clip.duration_s, clip.script.key_s + 4)
    shoot = Shoot(scene, int(rng.integers(2**31)), duration_s, starts_s, fps, min(fps, 15), small=True)
    if rng.random() < PROPS_SHARE:
        shoot = replace(shoot, extras=_something_underfoot(scene, rng))
    # A measured delay is a little off.
    delay_s = max(0.0, scene.colour_delay_s + rng.normal(0, 0.02))
    return shoot, scene.calibration.model_copy(update={"colour_delay_s": delay_s})


def _something_underfoot(scene: Scene, rng: np.random.Generator) -> Callable[[float], Extras]:
    """It has just arrived, somewhere along the way, so that neither background holds it."""
    place_m = scene.rig_m[rng.integers(len(scene.rig_m)), 3] + rng.normal(0, 0.3, 3)
    extras = Extras([(props.any_prop(rng).placed(place_m, rng.uniform(0, 7)), Part.SHOES)])
    return lambda t: extras if t >= 0 else Extras()
