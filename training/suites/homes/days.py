"""What the scenarios of daily life share: a routine, and places about it."""

from collections.abc import Callable

import numpy as np

from edge.geometry import turn_about_z
from edge.kernels import Array
from simulator.body import unit
from simulator.clip import CLIP_FPS
from simulator.extras import Extras
from simulator.furniture import Rng
from simulator.scene import Scene, compose
from training.suites.homes.routine import Habit, routine
from training.suites.homes.staging import Episode, episode, stance

EPISODE_S, HOUR_S = 300.0, 3600.0
Goings = Callable[[Scene, Rng], Callable[[float], Extras]]


def with_habits(rng: Rng, *habits: Habit) -> Episode:
    return episode(compose(routine(rng, EPISODE_S, habits), rng), rng, EPISODE_S)


def beside(goings: Goings, rng: Rng) -> Episode:
    scene = compose(routine(rng, EPISODE_S), rng)
    return episode(scene, rng, EPISODE_S, extras=goings(scene, rng))


def upright_times_s(scene: Scene, rng: Rng, count: int) -> Array:
    """Early in the clip, when the resident stands on open floor."""
    hips_m = scene.rig_m[: round(EPISODE_S * CLIP_FPS / 2), 3]
    is_open = (hips_m[:, 2] > 0.75 * scene.body.scale) & (
        np.linalg.norm(hips_m - scene.pieces[2].centre_m, axis=1) > 1.4
    )
    return np.sort(rng.choice(np.flatnonzero(is_open), count)) / CLIP_FPS


def going_round(
    scene: Scene, rng: Rng, stops: int, speed_m_s: float, rest_s: float
) -> Callable[[float], tuple[Array, float, float]]:
    """Going from one open place to the next: where, which way, and how far from being on the move."""
    places_m = np.array(
        [stance(scene.rig_m, t)[0] for t in rng.permutation(upright_times_s(scene, rng, stops))]
    )
    legs_m = np.diff(places_m, axis=0)
    spans_s = np.column_stack([np.linalg.norm(legs_m, axis=1) / speed_m_s + 0.1, np.full(stops - 1, rest_s)])
    times_s, corners_m = np.r_[0, np.cumsum(spans_s)], np.repeat(places_m, 2, 0)[1:]

    def at(t: float) -> tuple[Array, float, float]:
        span = int(np.clip(np.searchsorted(times_s, t) - 1, 0, spans_s.size - 1))
        settled_s = min(t - times_s[span], times_s[span + 1] - t) * (span % 2)
        place_m = np.array([np.interp(t, times_s, axis) for axis in corners_m.T])
        return place_m, float(np.arctan2(*legs_m[span // 2, ::-1])), max(0.0, float(settled_s))

    return at


def far_side(scene: Scene, rng: Rng) -> tuple[Array, float]:
    """A place just beyond where the resident goes, and the heading back toward them."""
    places_m = scene.rig_m[::24, 3, :2]
    outward = turn_about_z(rng.uniform(-1.2, 1.2))[:2, :2] @ unit(places_m.mean(0))
    reach_m = ((places_m - places_m.mean(0)) @ outward).max() + 0.5
    return places_m.mean(0) + reach_m * outward, float(np.arctan2(*-outward[::-1]))
