"""Acts of `evaluate homes` that no model is trained on."""

import numpy as np

from edge.geometry import turn_about_z
from simulator.baking import poses
from simulator.baking.actor import FEET, HIPS, KNEES, Actor
from simulator.baking.repertoire import ACTS
from simulator.clip import CLIP_FPS


def _lose_balance(actor: Actor) -> None:
    actor.walk(actor.rng.uniform(1.0, 2.2), actor.rng.normal(0, 0.6))
    actor.fall_s = actor.now_s


def slide_down_a_wall(actor: Actor) -> None:
    rng = actor.rng
    _lose_balance(actor)
    actor.move(poses.sit(rng, -5), rng.uniform(2, 5), HIPS)
    actor.move(poses.sit_on_floor(rng) | {"neck": 35}, rng.uniform(1.5, 4), HIPS)
    actor.mark()


def land_seated(actor: Actor) -> None:
    _lose_balance(actor)
    actor.move(poses.sit_on_floor(actor.rng), actor.rng.uniform(0.6, 1.0), FEET)
    actor.mark()


def land_kneeling(actor: Actor) -> None:
    _lose_balance(actor)
    actor.move(poses.kneel(actor.rng), actor.rng.uniform(0.5, 0.9), KNEES)
    actor.mark()


def crawl_and_fail_to_rise(actor: Actor) -> None:
    rng = actor.rng
    _lose_balance(actor)
    actor.move(poses.all_fours(rng), 0.5, KNEES)
    actor.move(poses.lie(rng, 90, 0), 0.35, KNEES)
    actor.mark()
    for _ in range(8):
        actor.wait(rng.uniform(2, 5))
        actor.move(poses.all_fours(rng), 2.0, KNEES)
        turn_rad = rng.uniform(0.8, 1.6)
        step_m = 0.35 * turn_about_z(actor.heading_rad + turn_rad / 2)[:, 0]
        actor.move(poses.all_fours(rng), 2.5, KNEES, turn_rad, shift_m=step_m)
        actor.move(poses.kneel(rng), 1.5, KNEES)
        actor.move(poses.lie(rng, 90, rng.choice([0, 80, -80])), 1.5, KNEES)


def drop_onto_a_sofa(actor: Actor) -> None:
    rng = actor.rng
    actor.walk(1.2)
    actor.move(poses.stand(rng), 0.8, HIPS, turn_rad=np.pi)
    actor.sit_down("sofa", rng.uniform(0.35, 0.55))
    actor.move(poses.sit(rng, rng.uniform(-45, -25)), 0.25, HIPS, seated=True)
    actor.mark()
    actor.move(poses.sit(rng, 25), 1.0, HIPS, seated=True)
    actor.move(poses.stand(rng), 1.5)


def sit_still(actor: Actor) -> None:
    actor.move(poses.sit(actor.rng, -5), 0.1, HIPS)
    actor.mark()


def exercise(actor: Actor) -> None:
    """A minute and a half of sit-ups."""
    ACTS["lie-floor-back"](actor)
    key = round(actor.key_s * CLIP_FPS)
    rising, lying = actor.frames[key:], actor.frames[key - 30 : key]
    actor.frames[key:] = (lying[::-1] + lying) * 36 + rising
