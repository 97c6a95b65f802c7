"""The scenarios that must end in an alarm."""

from collections.abc import Callable
from functools import partial

import numpy as np

from edge.geometry import turn_about_z
from edge.skeleton import Joint
from simulator import furniture, props
from simulator.baking import home_acts
from simulator.baking.actor import Actor
from simulator.baking.repertoire import ACTS
from simulator.body import Body, Part, unit
from simulator.chaining import hips_of, moved
from simulator.clip import Clip, rig_at
from simulator.extras import Extras
from simulator.furniture import Piece, Rng
from simulator.scene import Framing, Scene, compose
from training.suites.homes.days import HOUR_S
from training.suites.homes.staging import EMPTY_AT_FIRST_S, Episode, baked, episode, furnished, stance

# Down for a minute, checked for 20 s, and some slack.
ALARM_WITHIN_S = 100.0
UPRIGHT_FALLS = [name for name in ACTS if name.endswith(("-walking", "-standing"))]


def _any_fall(rng: Rng) -> Clip:
    return baked(str(rng.choice(UPRIGHT_FALLS)), rng)


def _until_alarm(scene: Scene, rng: Rng, extras: Callable[[float], Extras] = lambda _: Extras()) -> Episode:
    return episode(scene, rng, EMPTY_AT_FIRST_S + scene.clip.script.key_s + ALARM_WITHIN_S, extras=extras)


def _plain(act: str | Callable[[Actor], None], rng: Rng) -> Episode:
    return _until_alarm(compose(baked(act, rng), rng), rng)


def _wall_slide(rng: Rng) -> Episode:
    """The camera is on the same side of the wall."""
    clip = baked(home_acts.slide_down_a_wall, rng)
    while True:
        scene = compose(clip, rng)
        at_m, facing_rad = stance(scene.rig_m, clip.duration_s)
        ahead = turn_about_z(facing_rad)[:2, 0]
        if ahead @ unit(at_m) < -0.3:
            wall = Piece(np.array([furniture.box(0, 0, 0.1, 1.6, 0, scene.ceiling_m)]))
            return _until_alarm(furnished(scene, wall.placed(at_m - 0.35 * ahead, facing_rad)), rng)


def _out_of_bed(rng: Rng) -> Episode:
    scene = compose(baked("topple-bed", rng), rng)
    covered_s = (scene.clip.script.fall_s or 0) - 1.2
    return _until_alarm(
        scene, rng, lambda t: Extras([(props.blanket(rig_at(scene.rig_m, t)), Part.SHOES)] * (t > covered_s))
    )


def _behind_sofa(rng: Rng) -> Episode:
    while True:
        scene = compose(_any_fall(rng), rng, Framing.HIDDEN)
        if len(scene.pieces) > 2 and scene.pieces[2].kind == "sofa":
            return _until_alarm(scene, rng)


def _toward_camera(rng: Rng) -> Episode:
    clip = baked("trip-walking", rng)
    while True:
        scene = compose(clip, rng)
        head_m, hips_m = scene.rig_m[-1, [Joint.HEAD, Joint.HIP_CENTRE], :2]
        if unit(head_m - hips_m) @ unit(hips_m) < -0.93:
            return _until_alarm(scene, rng)


def _with_walker(rng: Rng) -> Episode:
    scene = compose(baked(str(rng.choice(["trip-walking", "slip-walking"])), rng).paced(0.85), rng)
    fall_s = scene.clip.script.fall_s or 0

    def extras(t: float) -> Extras:
        frame = props.walking_frame(np.pi / 2 * float(np.clip((t - fall_s) / 0.8, 0, 1)) ** 2)
        return Extras([(frame.placed(*stance(scene.rig_m, min(t, fall_s))), Part.SHOES)] * (t >= 0))

    return _until_alarm(scene, rng, extras)


def _down_at_start(rng: Rng) -> Episode:
    scene = compose(_any_fall(rng), rng)
    return episode(scene, rng, ALARM_WITHIN_S, clip_starts_s=-scene.clip.duration_s)


def _second_person(rng: Rng) -> Episode:
    scene, other = compose(_any_fall(rng), rng), Body.random(rng)
    rig_m, shape, turn_rad = (
        other.perform(baked("gesture", rng).rig_m),
        other.shape(),
        rng.uniform(0, 2 * np.pi),
    )
    aside_m = rng.uniform(0.7, 1.2) * turn_about_z(turn_rad)[:2, 0]
    rig_m = moved(rig_m, hips_of(rig_m[0]), hips_of(scene.rig_m[-1]) + aside_m, turn_rad + np.pi)

    def extras(t: float) -> Extras:
        capsules = shape.capsules(rig_at(rig_m, abs(t % 6 - 3)))
        return Extras([(Piece(capsules=capsules[shape.parts == part]), part) for part in Part] * (t >= 0))

    return _until_alarm(scene, rng, extras)


def _an_hour(rng: Rng) -> Episode:
    """Alarms are resolved as they come, and the last must still be coming back at the end."""
    scene = compose(_any_fall(rng), rng)
    dusk = lambda t: Extras(light=max(0.002, 1.5 * np.cos(np.pi * t / HOUR_S) ** 2))  # noqa: E731
    return episode(scene, rng, HOUR_S, extras=dusk)


LONG_FALL = "still-for-an-hour"
FALLS: dict[str, Callable[[Rng], Episode]] = {
    "wall-slide": _wall_slide,
    "off-a-chair": partial(_plain, "slip-chair"),
    "out-of-bed-with-blanket": _out_of_bed,
    "behind-the-sofa": _behind_sofa,
    "edge-of-view": lambda rng: _until_alarm(compose(_any_fall(rng), rng, Framing.EDGE), rng),
    "toward-the-camera": _toward_camera,
    "in-the-dark": lambda rng: _until_alarm(
        compose(_any_fall(rng), rng), rng, lambda _: Extras(light=0.0005)
    ),
    "with-a-walker": _with_walker,
    "ends-seated": partial(_plain, home_acts.land_seated),
    "ends-kneeling": partial(_plain, home_acts.land_kneeling),
    "crawls": partial(_plain, home_acts.crawl_and_fail_to_rise),
    "down-at-start": _down_at_start,
    "second-person": _second_person,
    LONG_FALL: _an_hour,
}
