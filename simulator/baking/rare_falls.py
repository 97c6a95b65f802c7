"""Falls that go down in two stages, or stop short of the floor. The classifiers alone learn from them."""

import numpy as np

from edge.geometry import turn_about_z
from edge.skeleton import TRUNK, Joint
from simulator.baking import poses
from simulator.baking.actor import FEET, KNEES, Actor
from simulator.baking.falls import Mishap, fall
from simulator.baking.repertoire import bake
from simulator.clip import Clip, Support

MATTRESS_M = (2.0, 1.8)


def in_two_stages(rng: np.random.Generator) -> Clip:
    return bake("buckle", _buckle, rng)


def _buckle(actor: Actor) -> None:
    """The legs give way, and the rest goes over from there."""
    rng, is_to_knees = actor.rng, actor.rng.random() < 0.6
    actor.walk(rng.uniform(1.0, 2.2), rng.normal(0, 0.6))
    began_s = actor.now_s
    pose, planted = (poses.kneel(rng), KNEES) if is_to_knees else (poses.squat(rng), FEET)
    actor.move(pose, rng.uniform(0.45, 0.9), planted)
    direction_rad = rng.normal(0, 0.9) + np.pi * (not is_to_knees)
    fall(actor, Mishap("topple", direction_rad, braced=rng.random() < 0.7))
    actor.fall_s = began_s


def onto_a_mattress(rng: np.random.Generator) -> Clip:
    """Or a crash mat, or a low bed: from standing, and with no attempt to sit first."""
    while True:
        actor, direction_rad = Actor(rng), rng.uniform(-np.pi, np.pi)
        actor.walk(rng.uniform(1.0, 2.2), rng.normal(0, 0.6))
        toward = turn_about_z(actor.heading_rad + direction_rad)[:, 0]
        actor.support = Support(
            kind="bed",
            centre_m=(actor.hips_m + (0.3 + MATTRESS_M[0] / 2) * toward)[:2].tolist(),
            heading_rad=actor.heading_rad + direction_rad + np.pi,
            depth_m=MATTRESS_M[0],
            width_m=MATTRESS_M[1],
            height_m=rng.uniform(0.25, 0.5),
        )
        fall(actor, Mishap("topple", direction_rad, braced=rng.random() < 0.7))
        rest_m = actor.frames[-1][:, 2] - actor.support.height_m
        if rest_m[Joint.HEAD] > 0 and rest_m[TRUNK].max() < 0.3:
            return actor.clip("onto-a-mattress")
