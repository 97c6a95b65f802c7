"""The clips of our own making. `python -m simulator.baking.repertoire` bakes the set that ships."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

import numpy as np

from edge.geometry import turn_about_z
from simulator.baking import poses
from simulator.baking.actor import FEET, HIPS, KNEES, Actor
from simulator.baking.falls import Cause, Mishap, fall
from simulator.body import is_on_floor
from simulator.clip import SHIPPED_CLIPS, Clip, save_clips

SHIPPED_ROUNDS = 4


def _arrive(actor: Actor) -> None:
    actor.walk(actor.rng.uniform(1.0, 2.2), actor.rng.normal(0, 0.6))


def _walk(actor: Actor) -> None:
    _arrive(actor)
    actor.mark()
    actor.walk(actor.rng.uniform(2, 4), actor.rng.uniform(-3, 3))


def leave(actor: Actor) -> None:
    """Far enough to pass out of any camera's view."""
    actor.walk(1.0, stop=False)
    actor.mark()
    actor.walk(4.0, actor.rng.normal(0, 0.8), stop=False)


def _gesture(actor: Actor) -> None:
    rng = actor.rng
    for _ in range(6):
        twist = {"waist_twist": rng.normal(0, 12), "waist_side": rng.normal(0, 5)}
        actor.move(poses.stand(rng) | poses.busy_arms(rng) | twist, rng.uniform(0.5, 1.2))
    actor.mark()


def _stoop(pose: Callable[[poses.Rng], dict[str, float]], actor: Actor) -> None:
    rng = actor.rng
    _arrive(actor)
    actor.move(pose(rng), rng.uniform(0.6, 1.8))
    actor.mark()
    actor.wait(rng.uniform(0.2, 1.5))
    actor.move(poses.stand(rng), rng.uniform(0.8, 1.8))


def _take_seat(actor: Actor, kind: Literal["chair", "sofa", "bed"], along_m: float = 0.0) -> None:
    actor.walk(actor.rng.uniform(0.9, 1.8), actor.rng.normal(0, 0.4))
    actor.move(
        poses.stand(actor.rng), 1.0, HIPS, turn_rad=actor.rng.choice([-1, 1]) * actor.rng.uniform(2, 3)
    )
    actor.sit_down(kind, actor.rng.uniform(0.55, 1.8), along_m)


def _sit(kind: Literal["chair", "sofa"], actor: Actor) -> None:
    rng = actor.rng
    _take_seat(actor, kind)
    actor.mark()
    actor.move(poses.sit(rng, rng.uniform(-35 if kind == "sofa" else -12, 0)), 0.6, HIPS, seated=True)
    actor.move(poses.sit(rng, 0) | poses.busy_arms(rng), 1.0, HIPS, seated=True)
    shoes = poses.sit(rng, 30) | {"waist": rng.uniform(10, 50), "back": 20, "shoulder": 80, "elbow": 10}
    actor.move(shoes, rng.uniform(0.7, 1.5), HIPS, seated=True)
    actor.move(poses.stand(rng), rng.uniform(1.0, 2.0))


def _recline(actor: Actor, kind: Literal["sofa", "bed"]) -> float:
    """Sit, then swing the legs up and lie back. Returns the side on which the edge now is."""
    rng = actor.rng
    side = float(rng.choice([-1, 1]))
    _take_seat(actor, kind, along_m=0.05 * side)
    back_m = turn_about_z(actor.heading_rad)[:, 0] * -0.12
    pose = poses.lie(rng, rng.uniform(-90, -76), rng.choice([0, 0, 80, -80]))
    actor.move(pose, rng.uniform(0.8, 2.5), HIPS, turn_rad=side * np.pi / 2, seated=True, shift_m=back_m)
    return -side


def _rest(kind: Literal["sofa", "bed"], actor: Actor) -> None:
    _recline(actor, kind)
    actor.mark()
    actor.wait(1.5)
    actor.retrace(actor.key_s - 2.5, slower=1.1)


def _get_down(way: str, actor: Actor) -> None:
    """On purpose, and so in stages, each under control; then up again."""
    rng = actor.rng
    _arrive(actor)
    began_s, pace = actor.now_s, rng.uniform(0.85, 1.7)
    actor.move(poses.squat(rng) if way == "back" or rng.random() < 0.5 else poses.lunge(rng, 1), 1.2 * pace)
    if way == "back":
        actor.move(poses.sit_on_floor(rng), 0.9 * pace, FEET)
        actor.wait(rng.uniform(0, 0.6))
        actor.move(poses.lie(rng, -90, rng.choice([0, 0, 80, -80])), 1.5 * pace, HIPS)
    elif way == "knees":
        actor.move(poses.kneel(rng), 0.8 * pace, KNEES)
    else:
        actor.move(poses.all_fours(rng), 0.9 * pace, KNEES)
        actor.wait(rng.uniform(0, 0.6))
        actor.move(poses.lie(rng, 90, rng.choice([0, 80, -80])), 1.3 * pace, KNEES)
    actor.mark()
    actor.wait(1.2)
    actor.retrace(began_s, slower=rng.uniform(0.8, 1.2))


def _fall(start: str, cause: Cause, actor: Actor) -> None:
    rng = actor.rng
    direction_rad = rng.uniform(-np.pi, np.pi)
    if start == "walking":
        actor.walk(rng.uniform(1.3, 2.5), rng.normal(0, 0.5), stop=False)
        direction_rad = rng.normal({"trip": 0, "slip": np.pi}.get(cause, direction_rad), 0.7)
    elif start == "standing":
        if rng.random() < 0.5:
            _arrive(actor)
        actor.move(poses.stand(rng) | (poses.busy_arms(rng) if rng.random() < 0.3 else {}), 1.3)
    elif start == "chair":
        _take_seat(actor, "chair")
        actor.move(poses.sit(rng, rng.uniform(-8, 15)), rng.uniform(1.2, 2.5), HIPS, seated=True)
        direction_rad = rng.uniform(-1.8, 1.8)
    else:
        direction_rad = _recline(actor, "bed") * np.pi / 2
        actor.wait(1.2)
    fall(actor, Mishap(cause, direction_rad, braced=rng.random() < (0.3 if cause == "faint" else 0.7)))


def _story(actor: Actor) -> None:
    actor.caption("walks in")
    actor.walk(2.6, 0.3)
    actor.move(poses.stand(actor.rng), 1.2, HIPS, turn_rad=2.2)
    actor.caption("sits down")
    actor.sit_down("chair", 1.4)
    actor.move(poses.sit(actor.rng, -5), 1.0, HIPS, seated=True)
    actor.wait(1.5)
    actor.caption("stands up and walks on")
    actor.move(poses.sit(actor.rng, 25), 0.6, HIPS, seated=True)
    actor.move(poses.stand(actor.rng), 1.3)
    actor.walk(1.6, 0.4, stop=False)
    actor.caption("trips, and stays down")
    fall(actor, Mishap("trip", 0.2, braced=True))


ACTS: dict[str, Callable[[Actor], None]] = {
    "walk": _walk,
    "gesture": _gesture,
    "bend": partial(_stoop, poses.bend),
    "squat": partial(_stoop, poses.squat),
    "lunge": partial(_stoop, lambda rng: poses.lunge(rng, rng.uniform(0.5, 1))),
    "sit-chair": partial(_sit, "chair"),
    "sit-sofa": partial(_sit, "sofa"),
    "lie-sofa": partial(_rest, "sofa"),
    "lie-bed": partial(_rest, "bed"),
    "kneel": partial(_get_down, "knees"),
    "lie-floor-front": partial(_get_down, "front"),
    "lie-floor-back": partial(_get_down, "back"),
    "trip-walking": partial(_fall, "walking", "trip"),
    "slip-walking": partial(_fall, "walking", "slip"),
    "faint-walking": partial(_fall, "walking", "faint"),
    "slip-standing": partial(_fall, "standing", "slip"),
    "faint-standing": partial(_fall, "standing", "faint"),
    "topple-standing": partial(_fall, "standing", "topple"),
    "faint-chair": partial(_fall, "chair", "faint"),
    "slip-chair": partial(_fall, "chair", "slip"),
    "topple-chair": partial(_fall, "chair", "topple"),
    "topple-bed": partial(_fall, "bed", "topple"),
}


def bake(name: str, act: Callable[[Actor], None], rng: np.random.Generator) -> Clip:
    """Some mishaps leave the body on its seat, or on its feet; those are tried again."""
    while True:
        actor = Actor(rng)
        act(actor)
        if actor.fall_s is None or is_on_floor(actor.frames[-1]):
            return actor.clip(name)


def bake_round(seed: tuple[int, ...]) -> Iterator[Clip]:
    """One clip of every act."""
    rng = np.random.default_rng(seed)
    return (bake(name, act, rng) for name, act in ACTS.items())


if __name__ == "__main__":
    shipped = [clip for index in range(SHIPPED_ROUNDS) for clip in bake_round((index,))]
    save_clips([*shipped, bake("story", _story, np.random.default_rng(0))], SHIPPED_CLIPS)
