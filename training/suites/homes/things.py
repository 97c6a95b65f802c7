"""Pets, belongings and children that move about during a routine."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from edge.geometry import turn_about_z
from simulator import furniture, props
from simulator.baking import home_acts
from simulator.body import Body, Part
from simulator.chaining import hips_of, moved
from simulator.clip import CLIP_FPS, Clip, rig_at
from simulator.extras import Extras
from simulator.furniture import Piece, Rng
from simulator.scene import Scene, compose
from training.suites.homes.days import EPISODE_S, far_side, going_round, upright_times_s
from training.suites.homes.routine import routine
from training.suites.homes.staging import Episode, baked, episode, stance


def dog(scene: Scene, rng: Rng, stops: int = 5, rest_s: float = 110) -> Callable[[float], Extras]:
    at, large = going_round(scene, rng, stops, 0.7, rest_s), props.Dog.random(rng, (0.85, 1.15))

    def extras(t: float) -> Extras:
        place_m, heading_rad, settled_s = at(t)
        dog = large.posed(min(1.0, settled_s), 9 * t * (not settled_s))
        return Extras([(dog.placed(place_m, heading_rad), Part.SHOES)] * (t > 0))

    return extras


def vacuum(scene: Scene, rng: Rng) -> Callable[[float], Extras]:
    at = going_round(scene, rng, 60, 0.25, 0.5)
    return lambda t: Extras([(props.robot_vacuum().placed(*at(t)[:2]), Part.SHOES)])


def put_down(
    thing: Callable[[Rng], Callable[[float], Piece]], scene: Scene, rng: Rng
) -> Callable[[float], Extras]:
    """It goes with the resident for a few seconds, and then stays. It is told how far it has fallen."""
    (left_s,), shape = upright_times_s(scene, rng, 1), thing(rng)

    def extras(t: float) -> Extras:
        at_m, facing_rad = stance(scene.rig_m, min(t, left_s))
        piece = shape(float(np.clip((t - left_s) / 0.6, 0, 1)) ** 2).placed(
            at_m + 0.5 * turn_about_z(facing_rad)[:2, 0], facing_rad
        )
        return Extras([(piece, Part.SHOES)] * bool(t > left_s - 4))

    return extras


def a_piece(rng: Rng) -> Callable[[float], Piece]:
    piece = (furniture.chair, furniture.table, furniture.carton)[rng.integers(3)](rng)
    return lambda _: piece


def curtains(scene: Scene, rng: Rng) -> Callable[[float], Extras]:
    place, folds = far_side(scene, rng), np.arange(9)
    sway = lambda t: 0.15 * (1 + np.sin(0.3 * t)) * (1 + np.sin(1.7 * t + 0.6 * folds)) / 2  # noqa: E731
    return lambda t: Extras([(props.curtain(sway(t)).placed(*place), Part.SHOES)])


def wheelchair(rng: Rng) -> Episode:
    scene = compose(routine(rng, EPISODE_S), rng)
    at, seated_m = (
        going_round(scene, rng, 40, 0.4, 6),
        scene.body.perform(baked(home_acts.sit_still, rng).rig_m)[-1],
    )
    rig_m = np.array(
        [moved(seated_m, hips_of(seated_m), *at(t)[:2]) for t in np.arange(0, EPISODE_S, 1 / CLIP_FPS)]
    )
    rig_m[..., 2] += 0.08
    chair = props.wheelchair(seated_m[3, 2] - 0.02)
    extras = lambda t: Extras([(chair.placed(*stance(rig_m, t)), Part.SHOES)] * (t >= 0))  # noqa: E731
    return episode(replace(scene, rig_m=rig_m), rng, EPISODE_S, extras=extras)


def child(scene: Scene, rng: Rng) -> Callable[[float], Extras]:
    child = replace(Body.random(rng), height_m=rng.uniform(0.95, 1.3), stoop_rad=0)
    play: Clip = routine(
        rng, 1.5 * EPISODE_S, [("kneel", 90), ("lie-floor-front", 30), ("lie-floor-back", 5)]
    )
    rig_m, shape = child.perform(play.paced(1.5).rig_m), child.shape()
    rig_m = moved(rig_m, np.zeros(2), stance(scene.rig_m, upright_times_s(scene, rng, 1)[0])[0], 0)
    return lambda t: Extras([(Piece(capsules=shape.capsules(rig_at(rig_m, t))), Part.SHOES)] * (t > 0))
