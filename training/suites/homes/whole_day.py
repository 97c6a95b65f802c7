"""Twenty-four hours of one home without a break, for what short episodes lack: nights and slow change."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from edge.kernels import Array
from simulator import props
from simulator.clip import CLIP_FPS, rig_at
from simulator.extras import Extras
from simulator.furniture import Rng
from simulator.scene import Scene, compose
from simulator.shoot import Shoot
from training.suites.homes import light, things
from training.suites.homes.days import EPISODE_S, HOUR_S
from training.suites.homes.doorway import leaving_by_a_door
from training.suites.homes.routine import routine
from training.suites.homes.staging import FPS, Episode

BEGINS_AT_H, DAY_H = 6, 24
UP_AND_ABOUT_H, SUN_UP_H, LAMP_ON_H, COAT_H = (7, 22), (6.5, 19.5), (18, 23), (9, 20)
# A visit is this much of a routine, backward from the door and then forward to it.
ROUTINE_S = 150.0
# An empty room is filmed at about the least rate that the hub follows, which keeps a day to minutes.
EMPTY_FPS = 3.0
INFRARED_BELOW, LAMP = 0.1, 0.6


@dataclass(frozen=True)
class _Day(Shoot):
    """The scene's motion is one visit to the room, which is made at the start of each waking hour."""

    def rig_m(self, t: float) -> Array | None:
        return rig_at(self.scene.rig_m, t % HOUR_S) if self._is_visited(t) else None

    def times_s(self, first_s: float, fps: float) -> Iterator[float]:
        t = first_s
        while t < self.duration_s:
            yield t
            t += 1 / (fps if self._is_visited(t) else EMPTY_FPS)

    def _is_visited(self, t: float) -> bool:
        is_awake = UP_AND_ABOUT_H[0] <= _hour(t) < UP_AND_ABOUT_H[1]
        return is_awake and t % HOUR_S < len(self.scene.rig_m) / CLIP_FPS


def whole_day(rng: Rng) -> Episode:
    """The sun crosses the floor, a lamp is lit, and the night is in infrared. A dog moves from bed to bed
    with nobody there, and a coat that is dropped in the morning lies until evening."""
    scene = compose(routine(rng, ROUTINE_S, [("lie-sofa", 40), ("kneel", 15), ("squat", 2)]), rng)
    left, calibration = leaving_by_a_door(scene, rng)
    visited = replace(left, rig_m=np.concatenate([left.rig_m[::-1], left.rig_m]))
    seed, extras = int(rng.integers(2**31)), _goings(scene, rng, len(left.rig_m) / CLIP_FPS)
    return Episode(_Day(visited, seed, DAY_H * HOUR_S, 0.0, FPS, FPS, True, extras), calibration)


def _hour(t: float) -> float:
    return (BEGINS_AT_H + t / HOUR_S) % DAY_H


def _goings(scene: Scene, rng: Rng, routine_starts_s: float) -> Callable[[float], Extras]:
    dog, coat = things.dog(scene, rng, stops=60, rest_s=1500), things.put_down(props.coat, scene, rng)
    sun, coat_goes_s = light.sun(scene, rng), (COAT_H[1] - BEGINS_AT_H) * HOUR_S + routine_starts_s

    def extras(t: float) -> Extras:
        hour = _hour(t)
        risen = (hour - SUN_UP_H[0]) / (SUN_UP_H[1] - SUN_UP_H[0])
        level = 1.3 * np.sin(np.pi * np.clip(risen, 0, 1)) + LAMP * (LAMP_ON_H[0] < hour < LAMP_ON_H[1])
        left = (
            coat(t - (COAT_H[0] - BEGINS_AT_H) * HOUR_S - routine_starts_s).props if t < coat_goes_s else ()
        )
        is_infrared = bool(level < INFRARED_BELOW)
        return Extras(
            [*dog(t).props, *left],
            light=1.0 if is_infrared else float(level),
            is_infrared=is_infrared,
            glow=sun(risen * EPISODE_S).glow if 0.25 < risen < 0.5 else None,
        )

    return extras
