"""Tricks of the light during a routine."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from edge.geometry import turn_about_z
from edge.kernels import Array
from simulator import furniture
from simulator.extras import Extras, Mirror
from simulator.furniture import Piece, Rng
from simulator.scene import Scene, compose
from training.suites.homes.days import EPISODE_S, far_side, going_round
from training.suites.homes.routine import routine
from training.suites.homes.staging import Episode, episode, furnished


def television(rng: Rng) -> Episode:
    scene = compose(routine(rng, EPISODE_S), rng)
    at_m, facing_rad = far_side(scene, rng)
    screen = Piece(
        np.array([furniture.box(0, 0, 0.06, 1.2, 0.5, 1.2), furniture.box(0, 0, 0.4, 1.3, 0, 0.5)])
    )
    cuts = rng.uniform((0.3, 2, 2), (2.2, 9, 9), (1000, 3))

    def glow(t: float, points_m: Array) -> Array:
        level, across, up = cuts[int(t / 1.7)]
        ahead_m, aside_m, up_m = np.moveaxis((points_m - np.r_[at_m, 0]) @ turn_about_z(facing_rad), 2, 0)
        is_screen = (np.abs(ahead_m) < 0.05) & (np.abs(aside_m) < 0.6) & (up_m > 0.52)
        picture = level * (1 + 0.6 * np.sin(across * aside_m + 2 * t) * np.sin(up * up_m))
        return np.where(is_screen, picture, 1 + 0.12 * level * (ahead_m > 0) / (1 + ahead_m**2 + aside_m**2))

    scene = furnished(scene, screen.placed(at_m, facing_rad))
    return episode(scene, rng, EPISODE_S, extras=lambda t: Extras(glow=partial(glow, t)))


def sun(scene: Scene, rng: Rng) -> Callable[[float], Extras]:
    """A window's patch crosses the floor, far faster than the sun does, and clouds pass."""
    at, turn = going_round(scene, rng, 8, 0.02, 0), turn_about_z(rng.uniform(0, np.pi))
    clouds = rng.random(100) < 0.4

    def glow(t: float, points_m: Array) -> Array:
        inside_m = (0.85, 0.3) - np.abs(((points_m - np.r_[at(t)[0], 0]) @ turn)[..., :2])
        return 1 + 0.7 * (1 - np.interp(t / 4, range(100), clouds)) * np.clip(inside_m.min(2) / 0.06, 0, 1)

    return lambda t: Extras(glow=partial(glow, t))


def lights(_: Scene, rng: Rng) -> Callable[[float], Extras]:
    levels = rng.choice([0.0005, 0.1, 0.4, 1.0, 1.6], 20)
    return lambda t: Extras(light=levels[int(t / 23)])


def infrared(_: Scene, rng: Rng) -> Callable[[float], Extras]:
    every_s = rng.uniform(30, 60)
    return lambda t: Extras(
        light=0.15 if t % every_s > every_s - 0.6 else 1, is_infrared=t // every_s % 2 == 1
    )


def mirror(rng: Rng) -> Episode:
    scene = compose(routine(rng, EPISODE_S), rng)
    place, pane = far_side(scene, rng), Piece(np.array([furniture.box(0, 0, 0.02, 1.2, 0.1, 2.0)]))
    return episode(replace(scene, mirror=Mirror(pane.placed(*place))), rng, EPISODE_S)
