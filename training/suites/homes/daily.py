"""The scenarios in which nobody needs help. Each is someone's routine, with one more thing going on."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from edge.calibration import Zone, ZoneKind
from edge.geometry import turn_about_z
from simulator import furniture, props
from simulator.baking import home_acts
from simulator.chaining import hips_of, joined, stroll
from simulator.clip import CLIP_FPS
from simulator.furniture import Piece, Rng
from simulator.scene import compose
from training.suites.homes import light, things
from training.suites.homes.days import EPISODE_S, beside, far_side, with_habits
from training.suites.homes.routine import routine
from training.suites.homes.staging import Episode, baked, episode, furnished


def _door(rng: Rng) -> Episode:
    """Through a doorway, round the corner for a minute and a half, and back."""
    scene = compose(routine(rng, 60), rng)
    door_m, inward_rad = far_side(scene, rng)
    walk_m, (inward, aside) = scene.body.perform(baked("walk", rng).rig_m), turn_about_z(inward_rad)[:2, :2].T
    way_m = [
        hips_of(scene.rig_m[-1]),
        door_m + 0.6 * inward,
        door_m - 0.6 * inward,
        door_m - 0.6 * inward + 1.3 * aside,
    ]
    rig_m = scene.rig_m
    for from_m, to_m in pairwise(way_m):
        rig_m = joined(rig_m, stroll(walk_m, from_m, to_m))
    rig_m = np.concatenate([rig_m, np.repeat(rig_m[-1:], round(90 * CLIP_FPS), 0), rig_m[::-1]])
    wall = Piece(np.array([furniture.box(0, side * 1.7, 0.12, 2.5, 0, scene.ceiling_m) for side in (-1, 1)]))
    made = episode(furnished(replace(scene, rig_m=rig_m), wall.placed(door_m, inward_rad)), rng, EPISODE_S)
    outline_m = door_m + 0.6 * np.array([inward + aside, inward - aside, -inward - aside, aside - inward])
    zones = (*(made.calibration.zones or ()), Zone(kind=ZoneKind.DOOR, outline_m=outline_m.tolist()))
    return replace(made, calibration=made.calibration.model_copy(update={"zones": zones}))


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
