"""Telling people from pets, heaps and furniture."""

from dataclasses import replace

import numpy as np
import pytest

from edge.alarm.timing import Timing
from edge.cameras import Use
from edge.depth.company import give_back
from edge.depth.foreground import Cloud, cluster
from edge.depth.personhood import Personhood
from edge.depth.pose import BodyPose, PoseEstimator
from edge.depth.things import discount_billowing, leave_heaps
from edge.depth.tracks import Track
from edge.detection.classifier import Classifier
from edge.events import Action, Command
from edge.geometry import Floor
from edge.people import Posture, Sighting
from simulator import furniture, props
from simulator.body import Part
from simulator.extras import Extras
from simulator.scene import Framing
from tests.scenes import events_of, names, new_loop, shoot, watch

BRISK = Timing(down_too_long_s=8, checking_s=6)
STANDING, LYING = {"top_m": 1.7, "is_down": False}, {"top_m": 0.3, "is_down": True}


def judged(*spells, lies_alone=False):
    """Each spell is its seconds, the network's chances in turn, whether it has moved, and its posture."""
    personhood = Personhood(BodyPose(np.zeros((20, 3)), spells[0][1][0], 0))
    personhood.lies_alone = lies_alone
    for seconds, chances, has_moved, posture in spells:
        for chance in np.resize(chances, round(seconds * 10)).tolist():
            personhood.weigh(chance, has_moved=has_moved, elapsed_s=0.1, **posture)
    return personhood


def block(x_m, top_m, width_m=0.3):
    """Points that fill an upright box, 3 m from the camera."""
    sides = (np.arange(0, width_m, 0.05) + x_m, np.arange(3, 3.2, 0.05), np.arange(0.1, top_m, 0.05))
    return np.stack(np.meshgrid(*sides), -1).reshape(-1, 3)


def cloud_of(*blocks):
    points_m = np.concatenate(blocks).astype(np.float32)
    return Cloud(np.arange(len(points_m)), points_m, np.full(len(points_m), 0.002))


def followed(clouds, room=None):
    """A track that looks like someone upright in each cloud, at 10 frames a second."""
    upright = BodyPose(np.zeros((20, 3)), 1, 0)
    track = Track(1, 0, clouds[0], upright)
    for t, cloud in enumerate(clouds[1:], 1):
        track.see(t / 10, cloud, upright, 0.1)
        if room and track.moved_s == t / 10:
            discount_billowing(track, room)
    return track


@pytest.mark.parametrize(("lands_at_m", "is_left"), [(1.3, True), (0.4, False)])
def test_a_track_is_let_go_on_a_heap_that_lay_there_while_they_stood(lands_at_m, is_left):
    walk = [cloud_of(block(x_m, 1.7)) for x_m in np.arange(0, 1, 0.1)]
    track = followed([*walk, cloud_of(block(1, 1.7), block(1.3, 0.4, 0.6))])
    track.see(1.5, cloud_of(block(lands_at_m, 0.4, 0.6)), BodyPose(np.zeros((20, 3)), 0, 1), 0.1)
    leave_heaps(1.5, [track])
    assert track.personhood.is_disproved == is_left != track.is_person


@pytest.mark.parametrize(("top_m", "is_proven"), [(2.2, False), (0.9, True)])
def test_moving_to_and_fro_against_something_tall_proves_nobody(top_m, is_proven):
    swings = [cloud_of(block(x_m, 1.7)) for x_m in 0.4 + 0.4 * np.sin(np.arange(40) / 3)]
    assert followed(swings, cloud_of(block(0, top_m, 1.2))).personhood.is_proven == is_proven


@pytest.mark.parametrize(("rises_in_s", "is_given_back"), [(0.1, True), (2, False)])
def test_a_casualty_who_seems_to_spring_up_is_the_doubtful_shape_that_still_lies_there(
    rises_in_s, is_given_back
):
    body, joints_m = cloud_of(block(0, 0.4, 1.5)), np.zeros((20, 3))
    casualty = Track(1, 0, body, BodyPose(joints_m, 1, 1))
    casualty.see(4, body, BodyPose(joints_m, 1, 1), 4)
    t = 4 + rises_in_s
    casualty.see(t, cloud_of(block(1.6, 1.7)), BodyPose(joints_m, 1, 0), 0.3)
    shape = Track(2, t, body, BodyPose(joints_m, 0.5, 1))
    give_back(t, [casualty, shape], down={1})
    assert (shape.person == 1) == shape.is_person == is_given_back


def test_a_heap_that_looks_like_a_body_now_and_then_is_none():
    assert not judged((60.5, [1, 1, 1, 1, 1, 0.3, 0.6, 0.8], False, LYING)).is_person
    assert judged((2, [0.99], False, LYING)).is_person


def test_a_doubtful_shape_is_someone_only_if_it_lay_there_from_the_start_with_nobody_about():
    spell = (10, [0.75], False, LYING)
    assert judged(spell).is_disproved
    alone = judged(spell, lies_alone=True)
    assert alone.is_person
    alone.lies_alone = False
    for _ in range(50):
        alone.weigh(0.75, has_moved=False, elapsed_s=0.1, **LYING)
    assert alone.is_disproved and not alone.is_person


def test_someone_who_went_down_stays_a_person_but_a_track_that_jumped_to_a_thing_does_not():
    walking, heaped = (3, [1], True, STANDING), (600, [0], True, LYING)
    assert judged(walking, (0.4, [0.9], True, LYING), heaped).is_person
    assert judged(walking, heaped).is_disproved


def test_a_dog_that_lies_down_joins_the_room_within_seconds_and_is_remembered_until_it_goes():
    take = shoot("gesture", 1, clip_starts_s=99)
    spot_m = take.scene.rig_m[0, 3] * (1, 1, 0)
    dog = props.Dog(1.1, 1, 1, 1, 0, 0).posed(1, 0).placed(spot_m, 0)
    take = replace(take, duration_s=6, extras=lambda t: Extras([(dog, Part.TOP)] * (1 < t + 99 < 5)))
    loop, frames = new_loop(take, Use.DEPTH), list(take.frames(Use.DEPTH))
    events_of(loop, frames[:15])
    depth = loop.detector.observer.depth
    assert len(depth.tracks) == 1 and not depth.knows_thing_at(spot_m)
    events_of(loop, frames[15:45])
    assert all(track.cloud.area_m2 < 0.1 for track in depth.tracks) and depth.knows_thing_at(spot_m)
    events_of(loop, frames[45:])
    assert not depth.knows_thing_at(spot_m)


def test_a_dog_that_shifts_in_its_bed_shows_whole_again():
    take = shoot("gesture", 1, clip_starts_s=99)
    dog, spot_m = props.Dog(1.3, 1, 1, 1, 0, 0).posed(1, 0), take.scene.rig_m[0, 3] * (1, 1, 0)

    def pixels_after_shifting(comes_s):
        def extras(t):
            shifted = dog.placed(np.add(spot_m, (0.5 * (t + 99 > 4), 0, 0)), 0)
            return Extras([(shifted, Part.TOP)] * (t + 99 > comes_s))

        loop = new_loop(take, Use.DEPTH)
        events_of(loop, replace(take, duration_s=4.8, extras=extras).frames(Use.DEPTH))
        return sum(len(track.cloud) for track in loop.detector.observer.depth.tracks)

    assert pixels_after_shifting(comes_s=1) > 0.9 * pixels_after_shifting(comes_s=4) > 0


def test_a_dog_that_comes_up_against_someone_stays_a_thing_of_its_own():
    take = shoot("gesture", 1, clip_starts_s=0.5)
    dog, spot_m = props.Dog(1.1, 1, 1, 1, 0, 0), take.scene.rig_m[72, 3] * (1, 1, 0)
    walking = lambda t: dog.posed(0, 9 * t).placed(np.add(spot_m, (0.7 * t - 2.6, -0.2, 0)), 0)  # noqa: E731
    take = replace(take, duration_s=3.6, extras=lambda t: Extras([(walking(t), Part.TOP)] * (t > 0)))
    loop = new_loop(take, Use.DEPTH)
    events_of(loop, take.frames(Use.DEPTH))
    tracks = [track for track in loop.detector.observer.depth.tracks if track.told_s > 3.45]
    assert sorted(track.is_person for track in tracks) == [False, True]
    assert cluster(cloud_of(*(track.cloud.points_m for track in tracks)))[1] == 1


@pytest.mark.parametrize(("act", "story"), [("slip-walking", ["down", "checking", "alarm"]), ("gesture", [])])
def test_colour_finds_someone_whom_depth_would_see_standing_and_does_not(monkeypatch, act, story):
    monkeypatch.setattr(Classifier, "score", lambda *_: None)
    monkeypatch.setattr("edge.detection.detector.has_sunk_from_view", lambda *_, **__: False)
    monkeypatch.setattr("edge.detection.overhead.is_lying", lambda *_: False)
    take = shoot(act, 3, 18, Framing.HIDDEN)
    screen = furniture.Piece(np.array([furniture.box(0, 0, 0.1, 4, 0, 0.8)]))
    spot_m = take.scene.rig_m[-1, 3] * (1, 1, 0)
    pieces = [*take.scene.pieces[:2], screen.placed(0.45 * spot_m, np.arctan2(spot_m[1], spot_m[0]))]
    floor = Floor(up=(0, -1, 0), camera_height_m=0.9)
    take = replace(take, scene=replace(take.scene, pieces=pieces, floor=floor))
    assert names(watch(take, timing=BRISK)) == story
    assert watch(take, Use.DEPTH, timing=BRISK) == watch(take, Use.COLOUR, timing=BRISK) == []


def test_a_track_left_on_a_heap_alarms_until_someone_has_come_and_resolved_it(monkeypatch):
    take, estimate = shoot("trip-walking", stay_s=70, fps=5), PoseEstimator.estimate
    loop = new_loop(take, Use.DEPTH, timing=Timing(checking_s=6, down_too_long_s=8, alarm_returns_s=10))
    frames = list(take.frames(Use.DEPTH))
    assert "alarm" in names(events_of(loop, frames[:100]))
    monkeypatch.setattr(PoseEstimator, "estimate", lambda *args: replace(estimate(*args), person_chance=0.0))
    events_of(loop, frames[100:150])
    loop.step(loop.now_s, commands=[Command(Action.RESOLVE)])
    assert names(events_of(loop, frames[150:220])) == ["alarm"]
    loop.alarm.step(loop.now_s, [Sighting(99, Posture.UP)], [Command(Action.RESOLVE)])
    assert events_of(loop, frames[220:]) == []
    assert not loop.detector.observer.people
