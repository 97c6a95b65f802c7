"""The suites that read a folder, on small ones made here."""

import json

import cv2
import numpy as np
import pytest

from edge.errors import FallwatchError
from edge.recordings.mcap_writer import write_mcap
from tests.scenes import clip_named, shoot
from training.labels import labelled_in
from training.suites import smartfall


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    fall = shoot("trip-walking")
    write_mcap(folder / "Zoë, falling.mcap", fall.recording)
    write_mcap(folder / "walk.mcap", shoot("walk").recording)
    return folder, fall.truth.falls[0].landed_s


def test_recordings_are_scored_against_their_labels(run, recordings):
    folder, landed_s = recordings
    (folder / "labels.csv").write_text(f'"Zoë, falling.mcap",fall,{landed_s}\nwalk.mcap,daily\n')
    scores = json.loads(run("evaluate", "recordings", folder, "--json").stdout)
    assert [scores[key] for key in ("falls", "falls_found", "daily", "daily_flagged")] == [1, 1, 1, 0]
    (folder / "labels.csv").write_text('"Zoë, falling.mcap",daily\nwalk.mcap,fall,2\n')
    out = run("evaluate", "recordings", folder).stdout
    assert "falling.mcap: flagged at" in out and "walk.mcap: missed" in out
    (folder / "labels.csv").write_text("walk.mcap,fall,900\n")
    assert "give seconds, not frames" in run("evaluate", "recordings", folder).stderr


@pytest.mark.parametrize(
    "text",
    [
        '"Zoë, falling.mcap",fall,2.5\nwalk.mcap,daily',
        "\ufeffRecording;Label;Seconds\r\n\r\nZoë, falling.mcap ; FALL ; 2,5\r\nWALK.MCAP;Daily;\r\n;;\r\n",
        'seconds,note,recording,label\n2.5,,"Zoë, falling.mcap",fall\n,a note,walk.mcap,daily',
        "Zoë, falling.mcap\tfall\t2.5\ta note\nwalk.mcap\tdaily\nwalk.mcap\tdaily\n",
    ],
)
def test_labels_read_the_same_however_they_were_saved(recordings, text):
    (recordings[0] / "labels.csv").write_bytes(text.encode())
    found = {each.path.name: each.landings_s for each in labelled_in(recordings[0])}
    assert found == {"Zoë, falling.mcap": (2.5,), "walk.mcap": ()}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run.mcap,daily", "no recording called 'run.mcap'"),
        (",daily", "no recording"),
        ("walk.mcap,fell,3", "expected recording,fall"),
        ("walk.mcap,daily,3", "expected recording,fall"),
        ("walk.mcap,fall,0:03", "such as 12.5"),
        ("walk.mcap,fall,nan", "such as 12.5"),
        ("walk.mcap,fall,3", "both fall and daily"),
    ],
)
def test_a_bad_label_is_refused_by_its_line(recordings, line, words):
    (recordings[0] / "labels.csv").write_text(f"walk.mcap,daily\n\n{line}\n")
    with pytest.raises(FallwatchError, match=f"line 3: .*{words}"):
        labelled_in(recordings[0])


def test_segmentation_counts_only_the_frames_and_pixels_that_are_scored(run, tmp_path):
    for part in ("input", "groundtruth"):
        (tmp_path / "room" / part).mkdir(parents=True)
    for number in range(1, 13):
        picture, truth = np.full((120, 160, 3), 120, np.uint8), np.zeros((120, 160), np.uint8)
        if number > 2:
            picture[40:80, 5 * number : 5 * number + 40] = (20, 20, 200)
            truth[40:80, 5 * number : 5 * number + 20] = 255
            truth[40:80, 5 * number + 20 : 5 * number + 30] = 170
        cv2.imwrite(tmp_path / f"room/input/in{number:06}.png", picture)
        cv2.imwrite(tmp_path / f"room/groundtruth/gt{number:06}.png", truth)
    (tmp_path / "room/temporalROI.txt").write_text("5 12\r\n")
    (scene,) = json.loads(run("evaluate", "segmentation", tmp_path, "--json").stdout)["scenes"].values()
    assert scene == pytest.approx({"frames": 8, "precision": 2 / 3, "recall": 1, "f_measure": 0.8}, abs=0.02)


def test_smartfall_finds_the_floor_under_a_tilted_camera_and_scores_its_clips(run, tmp_path):
    for name, clip in (("S01A11T01", "topple-standing"), ("S01A02T01", "sit-chair")):
        take = shoot(clip_named(clip), clip_starts_s=0)
        rigs_m = np.array([take.rig_m(t) for t in np.arange(0, take.duration_s, 1 / 30)])
        azure = np.zeros((len(rigs_m), 32, 3))
        azure[:, smartfall.FROM_AZURE.T] = rigs_m[:, None] @ cv2.Rodrigues(np.array([1.8, 0, 0]))[0].T
        np.savetxt(tmp_path / f"{name}.csv.gz", 1000 * azure.reshape(-1, 96), delimiter=",")
    scores = json.loads(run("evaluate", "smartfall", tmp_path, "--json").stdout)
    assert [scores[key] for key in ("falls", "falls_found", "daily", "daily_flagged")] == [1, 1, 1, 0]
    (tmp_path / "S01A03T01.csv").write_text("1,2,3")
    assert "S01A03T01.csv: not rows of 96" in run("evaluate", "smartfall", tmp_path).stderr
