"""A short slice of `evaluate homes`."""

import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from edge.timeline import MAX_GAP_S
from models import SHIPPED
from training.suites.homes.streaming import SCENARIOS, stage, stream


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_scenario_can_be_staged_and_filmed_from_end_to_end(scenario):
    shoot = stage(scenario, 0, 0).shoot
    slow = replace(shoot, depth_fps=0.1, colour_fps=0.1)
    assert len(list(islice(slow.frames(), 200))) >= 20


@pytest.mark.parametrize(("seed", "number"), [(0, 4), (1, 10)])
def test_someone_who_stands_against_the_fallen_neither_hides_them_nor_gets_up_for_them(seed, number):
    (events,) = stream("second-person", stage("second-person", seed, number), SHIPPED, ["fusion_b"]).values()
    assert events[-1].what == "alarm"


@pytest.mark.parametrize(
    ("scenario", "number", "seconds"),
    [("dog", 2, 45), ("dog", 3, 140), ("dog", 8, 170), ("laundry", 5, 130), ("infrared", 3, 70)],
)
def test_no_track_or_figure_stays_behind_on_a_thing(scenario, number, seconds):
    episode = stage(scenario, 1, number)
    episode = replace(episode, shoot=replace(episode.shoot, duration_s=seconds))
    assert stream(scenario, episode, SHIPPED, ["fusion_b"]) == {"fusion_b": []}


def test_a_whole_day_has_an_hourly_visit_a_night_in_infrared_and_no_gap():
    shoot = stage("whole-day", 0, 0).shoot
    times_s = np.array(list(shoot.times_s(0, 10)))
    assert times_s[-1] > 24 * 3600 - 1 and np.diff(times_s).max() < MAX_GAP_S
    assert sum(shoot.rig_m(3600 * hour + 60) is not None for hour in range(24)) == 15
    assert [shoot.extras(3600 * hour).is_infrared for hour in (6, 16, 20)] == [False, False, True]


def test_a_slice_alarms_on_falls_is_quiet_by_day_and_is_not_run_twice(run, tmp_path):
    only = [
        f"--only={name}" for name in ("wall-slide", "in-the-dark", "with-a-walker", "dog", "Sleeps-On-Sofa")
    ]
    command = ("evaluate", "homes", "--falls", 2, "--hours", 0.1, "--work", tmp_path, "--json", *only)
    scores = json.loads(run(*command).stdout)
    assert [scores[key] for key in ("falls", "falls_alarmed", "false_alarms")] == [6, 6, 0]
    assert scores["hours"] == pytest.approx(1 / 6)
    assert scores["alarmed_interval"] == pytest.approx([0.54, 1], abs=0.01)
    assert scores["false_alarms_a_day_interval"] == pytest.approx([0, 3.689 * 24 * 6], rel=0.01)
    assert scores["scenarios"]["in-the-dark"]["methods"]["colour"]["falls_alarmed"] == 0
    made = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.npz")}
    assert json.loads(run(*command, "--plot", tmp_path / "homes.png").stdout) == scores
    assert (tmp_path / "homes.png").read_bytes().startswith(b"\x89PNG")
    assert len(made) == 8 and made == {path: path.stat().st_mtime_ns for path in made}
    assert "choose among wall-slide" in run("evaluate", "homes", "--only", "cat").stderr
