import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.io import savemat

from edge.cameras import Use
from edge.depth.grid import usual_lens
from edge.geometry import Floor
from models import SHIPPED
from simulator.depth_camera import DepthCamera
from simulator.scene import compose
from simulator.shoot import Shoot
from tests.recordings import DATA, urfd_picture, write_video
from tests.scenes import clip_named, shoot
from training.suites import paper, skeleton


def test_the_demo_walks_sits_falls_and_switches_both_pins(run):
    story = "walks in.*sits down.*trips.*fall .*checking.*alarm: GPIO17 is high.*closed: GPIO27 is high"
    out = run("demo", "--fast").stdout
    assert re.search(story, out, re.DOTALL)
    assert out.count(" fall ") == 1


def test_a_simulated_recording_replays_and_is_never_overwritten(run, tmp_path):
    made = run("simulate", tmp_path / "new", "--activity", "Trip-Walking", "--stay", 0)
    out = run("replay", made.stdout.strip()).stdout
    found_s, landed_s = re.search(
        r"([\d.]+) s +fall .*fusion_b.*landing at ([\d.]+)", out, re.DOTALL
    ).groups()
    assert float(found_s) == pytest.approx(float(landed_s), abs=1)
    assert "already exists" in run("simulate", tmp_path / "new", "--activity", "trip-walking").stderr


def test_an_unknown_activity_lists_the_choices(run, tmp_path):
    assert "trip-walking" in run("simulate", tmp_path, "--activity", "juggle").stderr


def test_bench_prints_its_keys(run, tmp_path):
    figures = json.loads(
        run("bench", "--json", "--scenes", 1, "--seconds", 1, "--plot", tmp_path / "b.png").stdout
    )
    keys = ("frame_ms", "colour_ms", "mog2_ms", "peak_rss_mb", "output_p99_ms", "cpu_share", "start_s")
    assert all(figures[key] > 0 for key in keys)
    assert list(figures["by_people_ms"]) == ["0", "1", "2", "4"] and "1920x1080" in figures["by_size_ms"]
    assert (tmp_path / "b.png").read_bytes().startswith(b"\x89PNG")


def test_the_paper_suite_scores_all_four_methods(run, monkeypatch):
    monkeypatch.setattr(paper, "SAMPLES", 12)
    monkeypatch.setattr(paper, "REPEATS", 2)
    scores = json.loads(run("evaluate", "paper", "--json").stdout)
    assert sorted(scores["order"]) == ["ellipse", "fusion_a", "fusion_b", "skeleton"]
    assert scores["fusion_b"]["tpr"] + scores["fusion_b"]["tnr"] > 1.5


def test_the_urfd_suite_scores_whatever_its_folder_holds(run, tmp_path):
    rows = ["\ufeffClip,Frame,Label", ""]
    for name, activity, white_mm in (("fall-07", "trip-walking", 6000), ("adl-02", "bend", 7000)):
        clip = clip_named(activity)
        scene = compose(clip, np.random.default_rng(1), depth_lens=usual_lens(320, 240))
        frames = Shoot(scene, 0, clip.script.key_s + 1).frames(Use.DEPTH)
        write_video(
            tmp_path / f"{name}-cam0.mp4", [urfd_picture(frame.depth_mm, white_mm) for frame in frames]
        )
        rows.append(f"{name.upper()}, {round(30 * (clip.script.key_s + 0.5))}, 1")
    assert "urfall-cam0-falls.csv" in run("evaluate", "urfd", tmp_path).stderr
    (tmp_path / "urfall-cam0-falls.csv").write_bytes("\r\n".join(rows[:3]).encode())
    scores = json.loads(run("evaluate", "urfd", tmp_path, "--json").stdout)
    expected = {"falls": 1, "falls_found": 1, "daily": 1, "daily_flagged": 0}
    assert {key: scores[key] for key in expected} == expected
    assert (scores["falls_alarmed"], scores["baseline"]["falls"]) == (1, 1)


def test_the_skeleton_suite_measures_the_error(run, tmp_path):
    scene = shoot("gesture").scene
    floor = Floor(up=skeleton.LEVEL, camera_height_m=1.0)
    scene = replace(scene, pieces=scene.pieces[:1], floor=floor)
    rig_m = scene.body.perform(scene.clip.rig_m[0]) @ [[0, -1, 0], [1, 0, 0], [0, 0, 1]] + (0, 2.9, 0)
    camera = DepthCamera(scene, np.random.default_rng(1), skeleton.LENS)
    hits = camera.stage.with_body(rig_m)
    depth_mm = camera.measure(hits) * (hits.solids >= camera.stage.first_body_solid)
    joints = floor.camera_pose.to_camera(scene.body.kinect_joints(rig_m * (-1, 1, 1))) * (1, -1, 1)
    savemat(tmp_path / "a1_s1_t1_depth.mat", {"d_depth": depth_mm[..., None]})
    errors_mm = []
    for shift_m in (0, 0.5):
        savemat(
            tmp_path / "a1_s1_t1_skeleton.mat",
            {"d_skel": joints[..., None] + shift_m * np.eye(3)[2, :, None]},
        )
        errors_mm.append(json.loads(run("evaluate", "skeleton", tmp_path, "--json").stdout)["mean_mm"])
    assert errors_mm[0] < 80 and 420 < errors_mm[1] < 580
    (tmp_path / "a1_s1_t1_depth.mat").write_bytes(b"MATLAB")
    assert "a1_s1_t1_depth.mat" in run("evaluate", "skeleton", tmp_path).stderr


@pytest.mark.parametrize("suite", ["urfd", "skeleton", "smartfall", "segmentation", "recordings"])
def test_a_folder_without_the_data_is_named(run, suite, tmp_path):
    for folder in (tmp_path, tmp_path / "absent"):
        result = run("evaluate", suite, folder)
        assert result.returncode and result.stderr.startswith(str(folder))


@pytest.mark.parametrize("fault", ["missing", "damaged", "other inputs"])
def test_a_bad_model_is_refused_by_name(run, tmp_path, fault):
    folder = shutil.copytree(SHIPPED, tmp_path / "models")
    (folder / "ellipse.onnx").unlink()
    if fault != "missing":
        (folder / "ellipse.onnx").write_bytes(
            (SHIPPED / "skeleton.onnx").read_bytes()[: 99 if fault == "damaged" else None]
        )
    assert run("demo", "--fast", "--models", folder).stderr.startswith(str(folder / "ellipse.onnx"))


def test_the_hub_imports_nothing_that_only_training_needs():
    script = (
        "import sys;"
        "sys.modules.update(dict.fromkeys(['torch', 'sklearn', 'mujoco', 'pybvh', 'onnx']));"
        "import fallwatch.bench.report, fallwatch.calibrate, fallwatch.demo.live, fallwatch.demo.story,"
        "fallwatch.doctor, fallwatch.simulate;"
        "import fallwatch.cli; fallwatch.cli.main()"
    )
    result = subprocess.run([sys.executable, "-c", script, "train"], capture_output=True, text=True)
    assert re.fullmatch(r"\w+ is not installed.*`make install.*\n", result.stderr)


@pytest.mark.skipif(not (DATA / "urfd").is_dir(), reason="needs the URFD clips in $FALLWATCH_DATA/urfd")
@pytest.mark.parametrize(("clip", "expected"), [("fall-01", ["fall", "checking"]), ("adl-01", [])])
def test_real_clips(run, clip, expected):
    lines = run("replay", DATA / f"urfd/{clip}-cam0.mp4", "--json").stdout.splitlines()
    assert [json.loads(line)["event"] for line in lines] == expected
