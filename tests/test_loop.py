"""Simulated rooms through the whole loop, with the shipped models."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from gpiozero.pins.mock import MockFactory

from edge.alarm.timing import Timing
from edge.calibration import Zone
from edge.cameras import Use
from edge.detection.classifier import Classifier
from edge.detection.memory import Memory
from edge.frames import ColourFrame, DepthFrame
from edge.geometry import Floor
from edge.loop import play
from edge.outputs.panel import Panel
from fallwatch.demo.pins import BUZZER_PIN, RELAY_PIN, WIRING
from simulator import furniture
from simulator.scene import Framing
from tests.scenes import clip_named, events_of, names, new_loop, shoot, uncalibrated, until_key, watch

FALL_STORY = ["fall", "checking", "alarm"]
BRISK = Timing(down_too_long_s=8, checking_s=6)


def test_a_fall_closes_the_relay_and_sounds_the_buzzer():
    take = shoot("trip-walking", stay_s=22)
    loop, buzzing_s, closed_s = new_loop(take), [], []
    pins = MockFactory()
    with closing(Panel(WIRING, lambda: pins)) as panel:
        for _ in play(loop, take.frames(), panel):
            buzzing_s += [loop.now_s] * int(pins.pin(BUZZER_PIN).state)
            closed_s += [loop.now_s] * int(pins.pin(RELAY_PIN).state)
    landed_s = take.truth.falls[0].landed_s
    assert buzzing_s[0] == pytest.approx(landed_s, abs=1)
    assert closed_s[0] == pytest.approx(landed_s + 20, abs=1)
    assert closed_s[-1] == loop.now_s
    assert len([t for t in buzzing_s if t < closed_s[0]]) < len([t for t in buzzing_s if t >= closed_s[0]])


@pytest.mark.parametrize(
    ("use", "model"), [(Use.BOTH, "fusion_b"), (Use.DEPTH, "skeleton"), (Use.COLOUR, "ellipse")]
)
def test_either_camera_alone_keeps_the_room_watched(use, model):
    runs = [watch(shoot(clip_named("trip-walking", n), n, stay_s=7), use, timing=BRISK) for n in range(4)]
    models = [events[0].detail["model"] for events in runs if names(events) == FALL_STORY]
    assert len(models) >= (2 if use is Use.COLOUR else 4)
    assert models.count(model) >= 2


def test_both_single_models_run_while_the_cameras_pose_is_unknown():
    take = shoot("trip-walking", stay_s=7)
    loop, models, events = new_loop(take, calibration=uncalibrated(take), timing=BRISK), set(), []
    for step in play(loop, take.frames()):
        events += step.events
        models |= {score.model for score in loop.detector.scores.values()}
    assert models == {"skeleton", "ellipse"}
    assert names(events) == FALL_STORY


def test_depth_carries_on_when_the_light_goes_out():
    take = shoot("slip-walking", stay_s=7)
    frames = (
        replace(f, bgr=f.bgr // 50) if isinstance(f, ColourFrame) and f.t > 1.5 else f for f in take.frames()
    )
    events = events_of(new_loop(take, timing=BRISK), frames)
    assert names(events) == FALL_STORY
    assert events[0].detail["model"] == "skeleton"


@pytest.mark.parametrize("fps", [8, 15, 30])
def test_the_frame_rate_does_not_matter(fps):
    take = shoot("topple-standing", seed=1, fps=fps)
    fall, *_ = watch(take, Use.DEPTH)
    assert fall.t == pytest.approx(take.truth.falls[0].landed_s, abs=0.6)


@pytest.mark.parametrize("name", ["faint-standing", "faint-chair"])
def test_a_fall_is_found_with_no_calibration_and_the_person_in_view_from_the_start(name):
    clip = clip_named(name)
    take = shoot(clip, seed=2, stay_s=7, clip_starts_s=1 - clip.script.fall_s)
    assert names(watch(take, Use.DEPTH, uncalibrated(take), BRISK)) == FALL_STORY


@pytest.mark.parametrize("framing", [Framing.EDGE, Framing.HIDDEN])
def test_a_fall_that_depth_hardly_sees_still_alarms(framing):
    runs = [watch(shoot("slip-walking", seed, 16, framing), timing=BRISK) for seed in range(3)]
    assert all("alarm" in names(events) for events in runs)


def test_vanishing_behind_furniture_on_the_way_down_is_being_down_though_no_fall_is_seen(monkeypatch):
    monkeypatch.setattr(Classifier, "score", lambda *_: -1.0)
    take = shoot("slip-walking", 3, 16, Framing.HIDDEN)
    screen = furniture.Piece(np.array([furniture.box(0, 0, 0.1, 4, 0, 0.75)]))
    spot_m = take.scene.rig_m[-1, 3] * (1, 1, 0)
    floor = Floor(up=(0, -1, 0), camera_height_m=0.9)
    pieces = [*take.scene.pieces[:2], screen.placed(0.45 * spot_m, np.arctan2(spot_m[1], spot_m[0]))]
    take = replace(take, scene=replace(take.scene, pieces=pieces, floor=floor))
    assert names(watch(take, Use.DEPTH, timing=BRISK)) == ["down", "checking", "alarm"]
    assert watch(take, Use.DEPTH, with_zone(take, "door", spot_m, 1.0), BRISK) == []


def with_zone(take, kind, middle_m, reach_m):
    outline_m = middle_m[:2] + reach_m * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    return take.scene.calibration.model_copy(
        update={"zones": (Zone(kind=kind, outline_m=outline_m.tolist()),)}
    )


@pytest.mark.parametrize("use", Use)
def test_a_fall_in_an_ignored_area_brings_nothing_but_one_in_a_doorway_alarms(use):
    take = shoot(clip_named("trip-walking", 1), 1, stay_s=13)
    ignored, door = (with_zone(take, kind, take.scene.rig_m[-1, 3], 2.0) for kind in ("ignored", "door"))
    assert watch(take, use, ignored, BRISK) == []
    assert names(watch(take, use, door, BRISK)) == FALL_STORY


def test_someone_who_is_down_stays_the_same_person_through_a_new_calibration():
    take = shoot("trip-walking", stay_s=2)
    loop, frames = new_loop(take, calibration=uncalibrated(take)), list(take.frames())
    events_of(loop, frames[:-20])
    down = set(loop.alarm.roll.casualties)
    loop.recalibrate(take.scene.calibration, Memory())
    events_of(loop, frames[-20:])
    (track,) = loop.detector.observer.people
    assert track.person in down and loop.now_s - track.told_s < 0.5


def test_lying_down_gently_and_staying_there_alarms_with_no_fall():
    take = shoot(until_key(clip_named("lie-floor-back")), stay_s=85, fps=5)
    assert names(watch(take)) == ["down", "checking", "alarm"]


def test_someone_who_is_already_down_at_the_start_alarms():
    clip = clip_named("trip-walking")
    take = shoot(clip, stay_s=18, clip_starts_s=-clip.duration_s)
    assert names(watch(take, Use.DEPTH, timing=BRISK)) == ["down", "checking", "alarm"]


def test_neither_background_absorbs_someone_who_is_down():
    take = shoot("trip-walking", stay_s=50, fps=5)
    loop = new_loop(take)
    events_of(loop, take.frames())
    observer = loop.detector.observer
    (track,) = observer.people
    assert loop.now_s - track.seen_s < 0.5
    assert observer.links[track.person].matches.at(loop.now_s)[0] > 0.3


def test_getting_up_after_a_fall_is_a_quiet_notice():
    clip = clip_named("trip-walking")
    there_and_back = replace(clip, rig_m=np.concatenate([clip.rig_m, np.repeat(clip.rig_m[::-1], 2, axis=0)]))
    assert names(watch(shoot(there_and_back, stay_s=20))) == ["fall", "checking", "recovered"]


@pytest.mark.parametrize("name", ["walk", "bend", "squat", "sit-chair", "sit-sofa", "lie-sofa", "lie-bed"])
def test_daily_life_and_resting_bring_no_event(name):
    assert watch(shoot(until_key(clip_named(name)), stay_s=12), timing=BRISK) == []


def test_walking_out_of_the_picture_is_neither_a_fall_nor_being_down(rng):
    take = shoot("walk", seed=int(rng.integers(999)))
    rig_m = take.scene.rig_m
    # Sideways, ever further, so that the last to be seen is a trailing foot.
    aside_m = np.maximum(np.arange(len(rig_m)) - 30, 0)[:, None, None] * (rng.choice([-0.05, 0.05]), 0, 0)
    take = replace(take, scene=replace(take.scene, rig_m=rig_m + aside_m), duration_s=take.duration_s + 10)
    assert watch(take, Use.DEPTH, timing=BRISK) == []


def test_going_blind_after_a_fall_is_trouble_and_ends_in_alarm():
    take = shoot("trip-walking")
    frames = list(take.frames(Use.DEPTH))
    back = [DepthFrame(frames[-1].t + 30 + n / 10, frames[-1 - n % 2].depth_mm) for n in range(40)]
    events = events_of(new_loop(take, Use.DEPTH), frames + back)
    assert names(events) == ["fall", "checking", "trouble", "alarm", "trouble_cleared"]
    assert events[2].detail["trouble"] == "depth_silent"
