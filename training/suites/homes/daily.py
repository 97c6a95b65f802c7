"""The scenarios in which nobody needs help. Each is someone's routine, with one more thing going on."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from simulator import props
from simulator.baking import home_acts
from simulator.clip import CLIP_FPS
from simulator.furniture import Rng
from simulator.scene import compose
from training.suites.homes import light, things
from training.suites.homes.days import EPISODE_S, beside, with_habits
from training.suites.homes.doorway import leaving_by_a_door
from training.suites.homes.routine import routine
from training.suites.homes.staging import Episode, episode


def _door(rng: Rng) -> Episode:
    """Through a doorway, round the corner for a minute and a half, and back."""
    scene, calibration = leaving_by_a_door(compose(routine(rng, 60), rng), rng)
    rig_m = np.concatenate(
        [scene.rig_m, np.repeat(scene.rig_m[-1:], round(90 * CLIP_FPS), 0), scene.rig_m[::-1]]
    )
    return replace(episode(replace(scene, rig_m=rig_m), rng, EPISODE_S), calibration=calibration)


DAILY: dict[str, Callable[[Rng], Episode]] = {
    "drops-onto-sofa": lambda rng: with_habits(rng, (home_acts.drop_onto_a_sofa, 10)),
    "sleeps-on-sofa": lambda rng: with_habits(rng, ("lie-sofa", 130)),
    "ties-shoes": lambda rng: with_habits(rng, ("lunge", 15), ("bend", 15)),
    "picks-things-up": lambda rng: with_habits(rng, ("bend", 1), ("squat", 2)),
    "kneels": lambda rng: with_habits(rng, ("kneel", 30)),
    "leaves-by-the-door": _door,
    "dog": partial(beside, things.dog),
    "robot-vacuum": partial(beside, things.vacuum),
    "dropped-coat": partial(beside, partial(things.put_down, props.coat)),
    "laundry": partial(beside, partial(things.put_down, props.laundry)),
    "moved-furniture": partial(beside, partial(things.put_down, things.a_piece)),
    "television": light.television,
    "curtains": partial(beside, things.curtains),
    "moving-sun": partial(beside, light.sun),
    "lights-switched": partial(beside, light.lights),
    "infrared": partial(beside, light.infrared),
    "mirror": light.mirror,
    "wheelchair": things.wheelchair,
}
_ON_THE_FLOOR: dict[str, Callable[[Rng], Episode]] = {
    "exercises": lambda rng: with_habits(rng, (home_acts.exercise, 0)),
    "children": partial(beside, things.child),
}


def _with_floor_time(make: Callable[[Rng], Episode], rng: Rng) -> Episode:
    return replace(make(rng), has_floor_time=True)


REPORTED: dict[str, Callable[[Rng], Episode]] = {
    **_ON_THE_FLOOR,
    **{f"{name}-in-floor-time": partial(_with_floor_time, make) for name, make in _ON_THE_FLOOR.items()},
}
