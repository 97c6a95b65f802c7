import numpy as np
import pytest

from edge.cameras import Use
from edge.depth.background import DepthBackground
from edge.depth.floor import find_floor
from edge.depth.grid import Grid
from edge.frames import DepthFrame
from edge.loop import play
from edge.skeleton import TRUNK
from simulator.depth_camera import DepthCamera
from tests.scenes import clip_named, names, new_loop, shoot, uncalibrated


def test_the_floor_is_found_from_any_height_and_tilt_with_a_person_in_view():
    right = 0
    for seed in range(20):
        take = shoot("gesture", seed, clip_starts_s=0)
        grid, truth = Grid(Grid(take.scene.depth_lens).lens), take.scene.floor
        if floor := find_floor(grid.sample(next(take.frames(Use.DEPTH)).depth_mm), grid.rays):
            is_level = np.dot(floor.up, truth.up) > np.cos(np.radians(3))
            right += is_level and abs(floor.camera_height_m - truth.camera_height_m) < 0.1
    assert right >= 18


def test_the_background_takes_what_is_revealed_at_once_and_furniture_in_time_but_never_a_person():
    background = DepthBackground(np.array([[2, 4, 4]], np.float32))
    seen, people = np.array([[4, 2, 2]], np.float32), np.array([[False, False, True]])
    for tick in range(300):
        background.learn(seen, people, 0.1)
        if tick == 1:
            assert background.depth_m.tolist() == [[4, 4, 4]]
    assert background.depth_m.tolist() == [[4, 2, 4]]


def test_one_walker_is_one_track_whose_trunk_is_where_theirs_is(rng):
    take = shoot("bend", seed=int(rng.integers(99)))
    loop, people, errors_m = new_loop(take, Use.DEPTH), set(), []
    for step in play(loop, take.frames(Use.DEPTH)):
        for track in loop.detector.observer.people:
            if step.frame and step.frame.t > 2:
                people.add(track.person)
                errors_m.append(np.linalg.norm(track.trunk_m - take.joints_m(step.frame.t)[TRUNK].mean(0)))
    assert len(people) == 1
    assert np.median(errors_m) < 0.1


@pytest.mark.parametrize("calibrated", [True, False])
def test_a_fall_beside_someone_who_stands_by_alarms(calibrated):
    take = shoot("trip-walking", stay_s=22)
    scene = take.scene
    camera = DepthCamera(scene, np.random.default_rng(0), Grid(scene.depth_lens).lens)
    standing = scene.body.perform(clip_named("gesture").rig_m[0])
    bystander = scene.body.shape()
    beside_m = (scene.rig_m[-1, 3] + (0.3, 0.9, 0)) * (1, 1, 0)

    def frames():
        for t in np.arange(0, take.duration_s, 0.1):
            hits = camera.stage.with_body(take.rig_m(t)).copy()
            if t > 0.5:
                camera.stage.caster.add_capsules(
                    hits, bystander.capsules(standing + beside_m), camera.stage.first_body_solid
                )
            yield DepthFrame(t, camera.measure(hits))

    loop = new_loop(take, Use.DEPTH, None if calibrated else uncalibrated(take))
    assert names(event for step in play(loop, frames()) for event in step.events) == [
        "fall",
        "checking",
        "alarm",
    ]
    assert sorted(track.posture for track in loop.detector.observer.people) == ["down", "up"]


def test_a_doubted_shape_is_not_given_up_for_the_room_showing_past_its_edge_here_and_there():
    seen, pixels = np.full((1, 10), 2, np.float32), np.arange(10)
    background = DepthBackground(seen)
    background.doubt(pixels)
    for pixel in np.repeat(range(6), 3):
        is_past = pixels[None] == pixel
        background.learn(seen + 2 * is_past.astype(np.float32), ~is_past, 0.1)
    assert background.trusted_m.tolist() == [[4] * 6 + [0] * 4]
