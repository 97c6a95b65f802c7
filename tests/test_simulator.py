from dataclasses import replace

import numpy as np
import pytest

from edge.cameras import Use
from edge.skeleton import TRUNK
from simulator.body import is_on_floor
from simulator.bvh import load_takes
from simulator.clip import rig_at
from simulator.colour_camera import ColourCamera
from tests.bvh import write_bvh
from tests.scenes import clip_named, clips, shoot


def test_the_same_seed_gives_the_same_frames():
    one, same, other = (next(shoot("walk", seed).frames(Use.DEPTH)).depth_mm for seed in (1, 1, 2))
    assert np.array_equal(one, same)
    assert not np.array_equal(one, other)


def test_every_shipped_fall_drops_to_the_floor_and_no_daily_clip_ends_there():
    for clip in clips():
        assert is_on_floor(clip.rig_m[-1]) == clip.is_fall, clip.script.name
        if clip.is_fall:
            before, after = (
                rig_at(clip.rig_m, t)[TRUNK, 2].mean() for t in (clip.script.fall_s, clip.script.key_s)
            )
            assert before > after + 0.2


def test_a_paced_clip_has_the_same_pose_at_its_key_moment():
    clip = clip_named("trip-walking")
    brisk = clip.paced(1.3)
    assert brisk.duration_s == pytest.approx(clip.duration_s / 1.3, abs=0.05)
    assert rig_at(brisk.rig_m, brisk.script.key_s) == pytest.approx(
        rig_at(clip.rig_m, clip.script.key_s), abs=0.05
    )


def test_a_body_casts_a_shadow_beside_it():
    scene = shoot("gesture").scene
    camera = ColourCamera(scene, np.random.default_rng(0), scene.colour_lens.resized(160, 120))
    empty, occupied = (camera.capture(rig_m, 0).sum(2, float) for rig_m in (None, scene.rig_m[0]))
    is_room = camera.stage.with_body(scene.rig_m[0]).solids < camera.stage.first_body_solid
    assert 0.002 < (occupied < 0.9 * empty)[is_room].mean() < 0.2


def test_colour_shows_the_past():
    take = shoot("walk", clip_starts_s=1.0)
    late, prompt = (replace(take, scene=replace(take.scene, colour_delay_s=delay_s)) for delay_s in (0.3, 0))
    pictures = [[frame.bgr.astype(int) for frame in each.frames(Use.COLOUR)] for each in (late, prompt)]
    assert (
        np.abs(pictures[0][33] - pictures[1][30]).max() < 25 < np.abs(pictures[0][33] - pictures[1][33]).max()
    )


def test_a_bvh_take_becomes_a_standard_body_on_the_floor(tmp_path):
    write_bvh(tmp_path / "Stroll.BVH")
    (clip,) = load_takes(tmp_path)
    assert clip.duration_s == pytest.approx(2, abs=0.1)
    assert clip.rig_m[0, 0, 2] == pytest.approx(1.6, abs=0.1)
    assert clip.rig_m[-1, 3, 0] > 1


@pytest.mark.parametrize("share", [0, 0.2, 0.9])
def test_a_bvh_file_that_is_cut_off_is_named(run, tmp_path, share):
    path = write_bvh(tmp_path / "take.bvh")
    path.write_text(path.read_text()[: int(share * path.stat().st_size)])
    assert run("simulate", tmp_path, "--motions", tmp_path).stderr.startswith(str(path))
