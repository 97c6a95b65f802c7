"""From timelines to what the classifiers are given."""

import hashlib
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from edge.cameras import Use
from edge.depth.tracks import MEASURES
from edge.detection.classifier import Classifier
from edge.detection.features import METHODS, VALUES_PER_STEP, Block, body_blocks
from edge.geometry import turn_about_z
from edge.inference import Model
from edge.loop import play
from edge.skeleton import ARMS_SWAPPED, LEFT, LEGS_SWAPPED, RIGHT
from edge.timeline import MAX_GAP_S, STEPS, Timeline
from models import SHIPPED
from tests.scenes import new_loop, shoot


@given(st.lists(st.floats(0.03, MAX_GAP_S - 0.01), min_size=40, max_size=60))
def test_a_second_becomes_8_even_steps_whatever_the_frame_rate(gaps_s):
    timeline, times = Timeline(), np.cumsum(gaps_s)
    for t in times:
        timeline.add(t, np.array([2 * t]))
    assert_allclose(timeline.window(times[-1]).ravel(), 2 * np.linspace(times[-1] - 1, times[-1], 8))


def test_no_window_spans_a_gap():
    timeline = Timeline()
    timeline.add(0, np.array([1.7]))
    timeline.add(0.6, np.array([0.2]))
    assert (timeline.window(0.6) == 0.2).all()


def test_features_are_free_of_place_heading_and_side(rng):
    joints, measures = rng.normal(size=(STEPS, 20, 3)), rng.random((STEPS, MEASURES))
    moved = (joints * (-1, 1, 1) @ turn_about_z(rng.uniform(0, 6)) + (3, -2, 0))[:, ARMS_SWAPPED][
        :, LEGS_SWAPPED
    ]
    here, there = (body_blocks(np.hstack([each.reshape(STEPS, -1), measures])) for each in (joints, moved))
    assert_allclose(here[Block.JOINTS], there[Block.JOINTS], atol=1e-9)


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_a_window_that_is_not_whole_never_reaches_a_model(method, monkeypatch):
    classifier = Classifier(method, SHIPPED)
    whole = {block: np.ones(STEPS * VALUES_PER_STEP[block]) for block in method.blocks}
    assert np.isfinite(classifier.score(whole))
    monkeypatch.setattr(Model, "run", lambda *_: pytest.fail("the model ran"))
    for block in method.blocks:
        assert classifier.score({name: values for name, values in whole.items() if name is not block}) is None
        for bad in (np.nan, np.inf, 1e300):
            assert classifier.score(whole | {block: np.r_[bad, whole[block][1:]]}) is None


def test_the_match_is_best_at_the_colour_frames_corrected_time():
    take = shoot("walk", fps=15)
    take = replace(take, scene=replace(take.scene, colour_delay_s=0.4))

    def mean_match(delay_s):
        loop = new_loop(take, Use.BOTH, take.scene.calibration.model_copy(update={"colour_delay_s": delay_s}))
        observer = loop.detector.observer
        return np.mean(
            [link.matches.at(99) for _ in play(loop, take.frames()) for link in observer.links.values()]
        )

    assert mean_match(0.4) > max(0.55, mean_match(0) + 0.1)


@pytest.mark.parametrize("name", ["pose", *(method.name for method in METHODS)])
def test_each_shipped_model_has_its_own_card(name):
    card = json.loads((SHIPPED / f"{name}.json").read_text())
    assert card["sha256"] == hashlib.sha256((SHIPPED / f"{name}.onnx").read_bytes()).hexdigest()
    assert "--quick" not in card["command"]
    assert card["data"] and card["inputs"] and card["scores"]


def test_the_joints_block(rng):
    joints = rng.normal(size=(STEPS, 20, 3))
    both = np.stack([joints[..., 2], np.linalg.norm(joints[..., :2] - joints[:, 3:4, :2], axis=2)], 1)
    both[..., LEFT], both[..., RIGHT] = np.sort([both[..., LEFT], both[..., RIGHT]], 0)
    yet_to_go = np.linalg.norm(joints[:, 3, :2] - joints[-1, 3, :2], axis=1)
    expected = np.column_stack([both.reshape(STEPS, -1), yet_to_go])
    assert_allclose(body_blocks(joints.reshape(STEPS, -1))[Block.JOINTS], expected.ravel(), atol=1e-12)
