"""Someone who potters about one room, with a sofa in it, and is never still for long unless told."""

from collections.abc import Callable, Sequence

import numpy as np

from edge.kernels import Array
from simulator.baking.actor import Actor
from simulator.chaining import hips_of, moved, walking_to
from simulator.clip import CLIP_FPS, Clip, Script, Support
from simulator.furniture import Rng
from training.suites.homes.staging import baked

Habit = tuple[str | Callable[[Actor], None], float]
"""An act, and for how many seconds its key pose is held."""

USUAL: tuple[Habit, ...] = (("walk", 0), ("walk", 2), ("gesture", 1), ("bend", 1), ("sit-sofa", 8))
SOFA_M, SOFA_FACES_RAD = np.array([0.0, -1.45]), np.pi / 2
# Acts are about a place this near the middle, and keep this far from the sofa's.
NEAR_M, CLEAR_OF_SOFA_M, REACH_M = 0.9, 0.55, 2.0


def routine(rng: Rng, seconds: float, habits: Sequence[Habit] = ()) -> Clip:
    """Every other act is one of the `habits`, if there are any."""
    walk_m, sofa = baked("walk", rng).rig_m, baked("sit-sofa", rng).script.support
    assert sofa
    rig_m, count = _somewhere(baked("walk", rng), rng)[: round(CLIP_FPS)], 0
    parts, frames = [], 0
    while frames < seconds * CLIP_FPS:
        choices, count = habits if habits and count % 2 else USUAL, count + 1
        act, held_s = choices[int(rng.integers(len(choices)))]
        clip = baked(act, rng)
        then_m = (
            _on_the_sofa(clip, clip.script.support, sofa) if clip.script.support else _somewhere(clip, rng)
        )
        key = round(clip.script.key_s * CLIP_FPS)
        then_m = np.concatenate(
            [then_m[:key], np.repeat(then_m[key : key + 1], round(held_s * CLIP_FPS), 0), then_m[key:]]
        )
        rig_m = walking_to(rig_m[-1:], then_m, walk_m)
        parts.append(rig_m)
        frames += len(rig_m)
    rig_m = np.concatenate(parts)
    middle = int(np.linalg.norm(rig_m[:, 3, :2], axis=1).argmin())
    sofa = sofa.model_copy(update={"centre_m": tuple(SOFA_M), "heading_rad": SOFA_FACES_RAD})
    return Clip(Script(name="routine", key_s=middle / CLIP_FPS, support=sofa), rig_m)


def _on_the_sofa(clip: Clip, own: Support, sofa: Support) -> Array:
    """Each clip has a seat of its own height, so the body is raised or lowered as far as it is seated."""
    rig_m = moved(clip.rig_m, np.array(own.centre_m), SOFA_M, SOFA_FACES_RAD - own.heading_rad)
    seated = np.clip((0.8 - rig_m[:, 3, 2]) / (0.7 - own.height_m), 0, 1)
    rig_m[..., 2] += (sofa.height_m - own.height_m) * seated[:, None]
    return rig_m


def _somewhere(clip: Clip, rng: Rng) -> Array:
    key_m, tries = hips_of(clip.rig_m[round(clip.script.key_s * CLIP_FPS)]), []
    for _ in range(40):
        rig_m = moved(clip.rig_m, key_m, rng.uniform(-NEAR_M, NEAR_M, 2), rng.uniform(0, 2 * np.pi))
        into_sofa_m, beyond_m = (
            SOFA_M[1] + CLEAR_OF_SOFA_M - rig_m[..., 1].min(),
            np.abs(rig_m[..., :2]).max() - REACH_M,
        )
        tries.append((max(10 * into_sofa_m, beyond_m), rig_m))
        if tries[-1][0] < 0:
            break
    return min(tries, key=lambda each: each[0])[1]
