"""What needs PyTorch, MuJoCo or onnx."""

import json

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from edge.depth.crop import CROP_SHAPE
from edge.detection.classifier import Classifier
from edge.detection.features import METHODS, VALUES_PER_STEP
from edge.inference import Model
from edge.recordings.mcap_writer import write_mcap
from edge.timeline import STEPS
from simulator.baking.repertoire import ACTS, bake
from simulator.body import clearance_m, is_on_floor
from tests.bvh import write_bvh
from tests.scenes import shoot
from training import classifiers, pose_data, pose_training, train
from training.pose_net import PoseNet, Shipped


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_an_exported_classifier_agrees_with_scikit_learn(method, tmp_path):
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=400)
    inputs = (rng.normal(size=(400, method.size)) + labels[:, None] * 0.3).astype(np.float32)
    model = classifiers.fit(
        method,
        classifiers.Windows(
            *np.zeros((2, 300), int), labels[:300], inputs[:300], np.zeros(1), np.zeros(300, bool)
        ),
        0,
    )
    classifiers.export(method, model, tmp_path / f"{method.name}.onnx")
    exported, edges = (
        Classifier(method, tmp_path),
        np.cumsum([STEPS * VALUES_PER_STEP[b] for b in method.blocks]),
    )
    scores = [
        exported.score(dict(zip(method.blocks, np.split(row, edges[:-1]), strict=True)))
        for row in inputs[300:]
    ]
    assert_allclose(scores, model.decision_function(inputs[300:]) - method.threshold, atol=1e-4)
    assert np.mean((np.array(scores) > -method.threshold) == labels[300:]) > 0.75


def test_the_exported_pose_network_agrees_with_pytorch(tmp_path):
    torch.manual_seed(0)
    net, pictures = PoseNet(), torch.rand(8, *CROP_SHAPE)
    net(pictures)  # so that batch normalisation has something to fold in
    pose_training.export(net, tmp_path / "pose.onnx")
    model = Model(tmp_path / "pose.onnx", CROP_SHAPE)
    with torch.no_grad():
        expected = Shipped(net).eval()(pictures)
    for row, picture in enumerate(pictures.numpy()):
        for found, wanted in zip(model.run(picture), expected, strict=True):
            assert_allclose(found, wanted[row], atol=1e-4)
    assert b"site-packages" not in (tmp_path / "pose.onnx").read_bytes()


def test_a_stored_picture_is_the_firmwares_to_within_a_step(rng):
    body, hidden = rng.random((2, *CROP_SHAPE[1:])) < 0.4
    picture = np.array(
        [*rng.uniform((-1, -1, 0), (1, 1, 2), (*body.shape, 3)).T * body, body, hidden & ~body]
    )
    stored = torch.from_numpy(pose_data.pack(picture))[None]
    assert_allclose(pose_training.unpack(stored)[0], picture, atol=pose_data.STEP_M)


@pytest.mark.parametrize("name", ACTS)
def test_each_act_bakes_and_stays_above_the_floor(name):
    clip = bake(name, ACTS[name], np.random.default_rng(7))
    assert clearance_m(clip.rig_m).min() > -0.1
    assert is_on_floor(clip.rig_m[-1]) == name.startswith(("trip", "slip", "faint", "topple"))


def test_train_makes_models_that_load_and_a_second_run_makes_the_same(run, tmp_path, monkeypatch):
    monkeypatch.setattr(train, "QUICK", train.Effort(2, 2, 400, 1, 1))
    write_bvh(tmp_path / "stroll.bvh")
    for out in ("first", "second"):
        result = run("train", tmp_path / out, "--quick", "--work", tmp_path / "work", "--motions", tmp_path)
        assert result.returncode == 0, result.stderr
    for path in (tmp_path / "first").iterdir():
        assert path.read_bytes() == (tmp_path / "second" / path.name).read_bytes()
    assert json.loads((tmp_path / "first/pose.json").read_text())["scores"]["up_mean_mm"] < 250
    assert json.loads((tmp_path / "first/skeleton.json").read_text())["data"]["motion_capture_takes"] == 1
    assert run("demo", "--fast", "--models", tmp_path / "first").returncode == 0

    take, command = shoot("trip-walking"), ("train", tmp_path / "own", "--quick", "--work", tmp_path / "work")
    write_mcap(tmp_path / "fall.mcap", take.recording)
    command += ("--motions", tmp_path, "--recordings", tmp_path)
    (tmp_path / "labels.csv").write_text("\nfall.mcap,fall\n")
    assert "labels.csv, line 2" in run(*command).stderr
    (tmp_path / "labels.csv").write_text(f"fall.mcap,fall,{take.truth.falls[0].landed_s}\n")
    assert run(*command).returncode == 0
    before, after = (
        json.loads((tmp_path / out / "skeleton.json").read_text())["data"] for out in ("first", "own")
    )
    assert after["recordings"] == 1 and after["fall_windows"] > before["fall_windows"]
    assert run("evaluate", "recordings", tmp_path, "--models", tmp_path / "own").returncode == 0
