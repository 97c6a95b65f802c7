"""The scenarios in which nobody needs help. Each is someone's routine, with one more thing going on."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from edge.calibration import Zone, ZoneKind
from edge.geometry import turn_about_z
from edge.kernels import Array
from simulator import furniture, props
from simulator.baking import home_acts
from simulator.body import Body, Part, unit
from simulator.chaining import hips_of, joined, moved, stroll
from simulator.clip import CLIP_FPS, Clip, rig_at
from simulator.extras import Extras, Mirror
from simulator.furniture import Piece, Rng
from simulator.scene import Scene, compose
from training.suites.homes.routine import Habit, routine
from training.suites.homes.staging import Episode, baked, episode, furnished, stance

EPISODE_S = 300.0
Goings = Callable[[Scene, Rng], Callable[[float], Extras]]


def _habits(rng: Rng, *habits: Habit) -> Episode:
    return episode(compose(routine(rng, EPISODE_S, habits), rng), rng, EPISODE_S)


def _beside(goings: Goings, rng: Rng) -> Episode:
    scene = compose(routine(rng, EPISODE_S), rng)
    return episode(scene, rng, EPISODE_S, extras=goings(scene, rng))


def _upright_times_s(scene: Scene, rng: Rng, count: int) -> Array:
    """Early in the clip, when the resident stands on open floor."""
    hips_m = scene.rig_m[: round(EPISODE_S * CLIP_FPS / 2), 3]
    is_open = (hips_m[:, 2] > 0.75 * scene.body.scale) & (
        np.linalg.norm(hips_m - scene.pieces[2].centre_m, axis=1) > 1.4
    )
    return np.sort(rng.choice(np.flatnonzero(is_open), count)) / CLIP_FPS


def _round(
    scene: Scene, rng: Rng, stops: int, speed_m_s: float, rest_s: float
) -> Callable[[float], tuple[Array, float, float]]:
    """Going from one open place to the next: where, which way, and how far from being on the move."""
    places_m = np.array(
        [stance(scene.rig_m, t)[0] for t in rng.permutation(_upright_times_s(scene, rng, stops))]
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


def _dog(scene: Scene, rng: Rng) -> Callable[[float], Extras]:
    at, large = _round(scene, rng, 5, 0.7, 110), props.Dog.random(rng, (0.85, 1.15))

    def extras(t: float) -> Extras:
        place_m, heading_rad, settled_s = at(t)
        dog = large.posed(min(1.0, settled_s), 9 * t * (not settled_s))
        return Extras([(dog.placed(place_m, heading_rad), Part.SHOES)] * (t > 0))

    return extras


def _vacuum(scene: Scene, rng: Rng) -> Callable[[float], Extras]:
    at = _round(scene, rng, 60, 0.25, 0.5)
    return lambda t: Extras([(props.robot_vacuum().placed(*at(t)[:2]), Part.SHOES)])


def _put_down(
    thing: Callable[[Rng], Callable[[float], Piece]], scene: Scene, rng: Rng
) -> Callable[[float], Extras]:
    """It goes with the resident for a few seconds, and then stays. It is told how far it has fallen."""
    (left_s,), shape = _upright_times_s(scene, rng, 1), thing(rng)

    def extras(t: float) -> Extras:
        at_m, facing_rad = stance(scene.rig_m, min(t, left_s))
        piece = shape(float(np.clip((t - left_s) / 0.6, 0, 1)) ** 2).placed(
            at_m + 0.5 * turn_about_z(facing_rad)[:2, 0], facing_rad
        )
        return Extras([(piece, Part.SHOES)] * bool(t > left_s - 4))

    return extras


def _furniture(rng: Rng) -> Callable[[float], Piece]:
    piece = (furniture.chair, furniture.table, furniture.carton)[rng.integers(3)](rng)
    return lambda _: piece


def _far_side(scene: Scene, rng: Rng) -> tuple[Array, float]:
    """A place just beyond where the resident goes, and the heading back toward them."""
    places_m = scene.rig_m[::24, 3, :2]
    outward = turn_about_z(rng.uniform(-1.2, 1.2))[:2, :2] @ unit(places_m.mean(0))
    reach_m = ((places_m - places_m.mean(0)) @ outward).max() + 0.5
    return places_m.mean(0) + reach_m * outward, float(np.arctan2(*-outward[::-1]))


def _television(rng: Rng) -> Episode:
    scene = compose(routine(rng, EPISODE_S), rng)
    at_m, facing_rad = _far_side(scene, rng)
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


def _curtains(scene: Scene, rng: Rng) -> Callable[[float], Extras]:
    place, folds = _far_side(scene, rng), np.arange(9)
    sway = lambda t: 0.15 * (1 + np.sin(0.3 * t)) * (1 + np.sin(1.7 * t + 0.6 * folds)) / 2  # noqa: E731
    return lambda t: Extras([(props.curtain(sway(t)).placed(*place), Part.SHOES)])


def _sun(scene: Scene, rng: Rng) -> Callable[[float], Extras]:
    """A window's patch crosses the floor, far faster than the sun does, and clouds pass."""
    at, turn = _round(scene, rng, 8, 0.02, 0), turn_about_z(rng.uniform(0, np.pi))
    clouds = rng.random(100) < 0.4

    def glow(t: float, points_m: Array) -> Array:
        inside_m = (0.85, 0.3) - np.abs(((points_m - np.r_[at(t)[0], 0]) @ turn)[..., :2])
        return 1 + 0.7 * (1 - np.interp(t / 4, range(100), clouds)) * np.clip(inside_m.min(2) / 0.06, 0, 1)

    return lambda t: Extras(glow=partial(glow, t))


def _lights(_: Scene, rng: Rng) -> Callable[[float], Extras]:
    levels = rng.choice([0.0005, 0.1, 0.4, 1.0, 1.6], 20)
    return lambda t: Extras(light=levels[int(t / 23)])


def _infrared(_: Scene, rng: Rng) -> Callable[[float], Extras]:
    every_s = rng.uniform(30, 60)
    return lambda t: Extras(
        light=0.15 if t % every_s > every_s - 0.6 else 1, is_infrared=t // every_s % 2 == 1
    )


def _mirror(rng: Rng) -> Episode:
    scene = compose(routine(rng, EPISODE_S), rng)
    place, pane = _far_side(scene, rng), Piece(np.array([furniture.box(0, 0, 0.02, 1.2, 0.1, 2.0)]))
    return episode(replace(scene, mirror=Mirror(pane.placed(*place))), rng, EPISODE_S)


def _wheelchair(rng: Rng) -> Episode:
    scene = compose(routine(rng, EPISODE_S), rng)
    at, seated_m = (
        _round(scene, rng, 40, 0.4, 6),
        scene.body.perform(baked(home_acts.sit_still, rng).rig_m)[-1],
    )
    rig_m = np.array(
        [moved(seated_m, hips_of(seated_m), *at(t)[:2]) for t in np.arange(0, EPISODE_S, 1 / CLIP_FPS)]
    )
    rig_m[..., 2] += 0.08
    chair = props.wheelchair(seated_m[3, 2] - 0.02)
    extras = lambda t: Extras([(chair.placed(*stance(rig_m, t)), Part.SHOES)] * (t >= 0))  # noqa: E731
    return episode(replace(scene, rig_m=rig_m), rng, EPISODE_S, extras=extras)


def _door(rng: Rng) -> Episode:
    """Through a doorway, round the corner for a minute and a half, and back."""
    scene = compose(routine(rng, 60), rng)
    door_m, inward_rad = _far_side(scene, rng)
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


def _child(scene: Scene, rng: Rng) -> Callable[[float], Extras]:
    child = replace(Body.random(rng), height_m=rng.uniform(0.95, 1.3), stoop_rad=0)
    play: Clip = routine(
        rng, 1.5 * EPISODE_S, [("kneel", 90), ("lie-floor-front", 30), ("lie-floor-back", 5)]
    )
    rig_m, shape = child.perform(play.paced(1.5).rig_m), child.shape()
    rig_m = moved(rig_m, np.zeros(2), stance(scene.rig_m, _upright_times_s(scene, rng, 1)[0])[0], 0)
    return lambda t: Extras([(Piece(capsules=shape.capsules(rig_at(rig_m, t))), Part.SHOES)] * (t > 0))


DAILY: dict[str, Callable[[Rng], Episode]] = {
    "drops-onto-sofa": lambda rng: _habits(rng, (home_acts.drop_onto_a_sofa, 10)),
    "sleeps-on-sofa": lambda rng: _habits(rng, ("lie-sofa", 130)),
    "ties-shoes": lambda rng: _habits(rng, ("lunge", 15), ("bend", 15)),
    "picks-things-up": lambda rng: _habits(rng, ("bend", 1), ("squat", 2)),
    "kneels": lambda rng: _habits(rng, ("kneel", 30)),
    "leaves-by-the-door": _door,
    "dog": partial(_beside, _dog),
    "robot-vacuum": partial(_beside, _vacuum),
    "dropped-coat": partial(_beside, partial(_put_down, props.coat)),
    "laundry": partial(_beside, partial(_put_down, props.laundry)),
    "moved-furniture": partial(_beside, partial(_put_down, _furniture)),
    "television": _television,
    "curtains": partial(_beside, _curtains),
    "moving-sun": partial(_beside, _sun),
    "lights-switched": partial(_beside, _lights),
    "infrared": partial(_beside, _infrared),
    "mirror": _mirror,
    "wheelchair": _wheelchair,
}
_ON_THE_FLOOR: dict[str, Callable[[Rng], Episode]] = {
    "exercises": lambda rng: _habits(rng, (home_acts.exercise, 0)),
    "children": partial(_beside, _child),
}


def _with_floor_time(make: Callable[[Rng], Episode], rng: Rng) -> Episode:
    return replace(make(rng), has_floor_time=True)


REPORTED: dict[str, Callable[[Rng], Episode]] = {
    **_ON_THE_FLOOR,
    **{f"{name}-in-floor-time": partial(_with_floor_time, make) for name, make in _ON_THE_FLOOR.items()},
}
