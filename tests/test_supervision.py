"""Cameras that fail, through the whole loop, on a clock that the test owns."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge.alarm.timing import Timing
from edge.cameras import Use
from edge.frames import ColourFrame, DepthFrame, camera_of
from edge.geometry import Floor, Pose
from edge.outputs.signals import Sound
from edge.sensors.colour_feed import Freshness
from tests.scenes import events_of, names, new_loop, shoot, uncalibrated

FROM_S = 3.0


def empty_room(seconds, seed=0):
    return replace(shoot("walk", seed, fps=4), clip_starts_s=1e6, duration_s=seconds)


def troubles(events):
    return [(event.what.value, event.detail["trouble"]) for event in events if "trouble" in event.detail]


def spoilt(take, camera, spoil, until_s):
    """Between two times, each frame of one camera is replaced by what `spoil` makes of it, or dropped."""
    for frame in take.frames():
        if camera_of(frame) is not camera or not FROM_S <= frame.t < until_s:
            yield frame
        elif other := spoil(frame):
            yield other


def check_noticed_and_cleared(take, frames, key, within_s, until_s):
    loop = new_loop(take)
    raised, cleared = events = events_of(loop, frames)
    assert troubles(events) == [("trouble", key), ("trouble_cleared", key)]
    assert FROM_S < raised.t < FROM_S + within_s
    assert until_s <= cleared.t < until_s + 6
    assert loop.detector.observer.calibration == take.scene.calibration


@pytest.mark.parametrize("camera", [Use.DEPTH, Use.COLOUR])
def test_an_unplugged_camera(camera):
    take = empty_room(15)
    check_noticed_and_cleared(take, spoilt(take, camera, lambda _: None, 10), f"{camera}_silent", 5, 10)


def test_a_camera_that_gives_a_frame_now_and_then_is_one_trouble():
    take = empty_room(30)
    frames = spoilt(take, Use.DEPTH, lambda frame: frame if frame.t % 4 == 0 else None, 25)
    check_noticed_and_cleared(take, frames, "depth_silent", 5, 25)


def test_depth_that_repeats_exactly():
    take = empty_room(15)
    still = next(take.frames(Use.DEPTH))
    frames = spoilt(take, Use.DEPTH, lambda frame: replace(still, t=frame.t), 10)
    check_noticed_and_cleared(take, frames, "depth_frozen", 5, 10)


@pytest.mark.parametrize("camera", [Use.DEPTH, Use.COLOUR])
def test_a_covered_camera(camera, rng):
    def cover(frame):
        if isinstance(frame, DepthFrame):
            return replace(frame, depth_mm=frame.depth_mm * 0)
        glow = np.linspace(70, 120, frame.bgr.shape[1])[:, None] + rng.normal(0, 2, frame.bgr.shape)
        return replace(frame, bgr=glow.astype(np.uint8))

    take = empty_room(31, int(rng.integers(99)))
    check_noticed_and_cleared(take, spoilt(take, camera, cover, 25), f"{camera}_covered", 60, 25)


def knocked(take, degrees):
    turn, scene = cv2.Rodrigues(np.radians([degrees, 0.0, 0.0]))[0], take.scene
    floor = Floor(up=(turn @ scene.floor.up).tolist(), camera_height_m=scene.floor.camera_height_m)
    pose = Pose.of(np.array(scene.colour_pose.rotation) @ turn, np.array(scene.colour_pose.position_m))
    return replace(take, scene=replace(scene, floor=floor, colour_pose=pose))


@pytest.mark.parametrize("camera", [Use.DEPTH, Use.COLOUR])
@pytest.mark.parametrize("seed", [0, 1])
def test_a_camera_that_is_moved_and_put_back(camera, seed):
    take = empty_room(37, seed)
    askew = {frame.t: frame for frame in knocked(take, 12).frames(camera)}
    check_noticed_and_cleared(take, spoilt(take, camera, lambda f: askew[f.t], 30), f"{camera}_moved", 60, 30)


@pytest.mark.parametrize("degrees", [-4, 12])
def test_a_fall_after_the_depth_camera_has_sagged_or_been_knocked_still_alarms(degrees):
    take = shoot("trip-walking", fps=8, clip_starts_s=40, stay_s=22)
    before = list(replace(take, duration_s=FROM_S).frames(Use.DEPTH))
    after = [frame for frame in knocked(take, degrees).frames(Use.DEPTH) if frame.t >= FROM_S]
    loop = new_loop(take, Use.DEPTH)
    assert names(events_of(loop, before + after))[-3:] == ["fall", "checking", "alarm"]
    found = loop.detector.observer.depth.view.floor.up
    assert np.dot(found, knocked(take, degrees).scene.floor.up) > np.cos(np.radians(1.5))


def frozen_with_a_clock(take):
    still = next(take.frames(Use.COLOUR)).bgr

    def freeze(frame):
        picture = cv2.rectangle(still.copy(), (0, 0), (40, 8), (0, 0, 0), -1)
        return ColourFrame(frame.t, cv2.putText(picture, f"{frame.t:.0f}", (1, 7), 0, 0.25, (255, 255, 255)))

    return freeze


def test_unchanging_colour_is_trouble_only_while_depth_sees_movement():
    take = empty_room(30)
    assert events_of(new_loop(take), spoilt(take, Use.COLOUR, frozen_with_a_clock(take), 99)) == []
    take = shoot("walk", clip_starts_s=4, stay_s=6)
    until_s = take.duration_s - 4
    events = events_of(new_loop(take), spoilt(take, Use.COLOUR, frozen_with_a_clock(take), until_s))
    assert troubles(events) == [("trouble", "colour_frozen"), ("trouble_cleared", "colour_frozen")]
    assert 4 < events[0].t < 4 + 5


def test_darkness_is_trouble_only_when_no_working_camera_can_see():
    take = empty_room(20)
    dark = list(spoilt(take, Use.COLOUR, lambda frame: replace(frame, bgr=frame.bgr // 60), 99))
    assert events_of(new_loop(take), dark) == []
    loop = new_loop(take)
    events = events_of(loop, [frame for frame in dark if frame.t < 10 or isinstance(frame, ColourFrame)])
    assert troubles(events) == [("trouble", "depth_silent"), ("trouble", "too_dark")]
    assert loop.supervisor.is_blind
    assert loop.signals.sound is Sound.TROUBLE


def test_the_change_to_infrared_is_no_trouble_and_no_fall(rng):
    def infrared(frame):
        share = min(1, (frame.t - FROM_S) / 1.0)
        grey = (frame.bgr @ (0.1, 0.2, 0.5))[..., None] * np.linspace(0.7, 1.2, frame.bgr.shape[1])[:, None]
        return replace(frame, bgr=((1 - share) * frame.bgr + share * grey).astype(np.uint8))

    take = empty_room(30, int(rng.integers(99)))
    assert events_of(new_loop(take), spoilt(take, Use.COLOUR, infrared, 99)) == []


def test_the_other_camera_finds_a_fall_while_one_is_silent():
    take = shoot("trip-walking", clip_starts_s=6, stay_s=7)
    loop = new_loop(take, timing=Timing(checking_s=6))
    events = events_of(loop, spoilt(take, Use.COLOUR, lambda _: None, 99))
    assert names(events) == ["trouble", "fall", "checking", "alarm"]


def test_an_uncalibrated_camera_that_stays_where_it_was_moved_to_is_accepted(monkeypatch):
    monkeypatch.setattr("edge.supervision.supervisor.NEW_VIEW_AFTER_S", 8)
    take = empty_room(40)
    askew = {frame.t: frame for frame in knocked(take, 12).frames(Use.DEPTH)}
    frames = list(spoilt(take, Use.DEPTH, lambda frame: askew[frame.t], 99))
    assert names(events_of(new_loop(take, calibration=uncalibrated(take)), frames)) == [
        "trouble",
        "trouble_cleared",
    ]
    assert names(events_of(new_loop(take), frames)) == ["trouble"]


def test_a_frame_that_sat_in_a_buffer_is_not_fresh_and_a_drifting_clock_is():
    freshness = Freshness()
    assert all(freshness.is_fresh(t * 0.9995, 500 + t) for t in range(100_000))
    last_s, arrived_s = 99_999 * 0.9995, 500 + 99_999
    assert not freshness.is_fresh(last_s, arrived_s + 0.1)
    assert not freshness.is_fresh(last_s + 0.1, arrived_s + 3)
