import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.overhead import PoorWalkError, solve_walk
from calibration.walk import WalkWatcher
from edge.calibration import Calibration
from edge.cameras import Use
from edge.geometry import Lens, LensModel, Pose
from edge.recordings.mcap_writer import write_mcap
from models import SHIPPED
from simulator.wander import wander
from tests.recordings import DATA
from tests.scenes import clip_named, shoot, uncalibrated
from training.suites import walks

LENSES = {
    "brown": Lens(
        width=480, height=360, fx=400, fy=400, cx=245, cy=176, distortion=(-0.25, 0.08, 0.004, -0.003, 0)
    ),
    "fisheye": Lens(width=480, height=360, fx=175, fy=175, cx=236, cy=184, model=LensModel.FISHEYE),
}


def photograph(folder, lens, count=9, tilt_rad=0.45):
    """A board of 9x6 inner corners, in squares, held about."""
    rng, rays = np.random.default_rng(0), lens.resized(2 * lens.width, 2 * lens.height).rays()
    for number in range(count):
        turn = cv2.Rodrigues(rng.uniform(-1, 1, 3) * (tilt_rad, tilt_rad, 0.3))[0]
        middle = lens.unproject(rng.uniform((190, 150), (290, 210))) * lens.fx / rng.uniform(24, 32)
        x, y, _ = np.moveaxis(
            (rays * (middle @ turn[:, 2] / (rays @ turn[:, 2]))[..., None] - middle) @ turn, 2, 0
        )
        is_black = (np.abs(x) < 5) & (np.abs(y) < 3.5) & ((np.floor(x) + np.floor(y + 0.5)) % 2 == 0)
        picture = cv2.resize(
            np.where(is_black, 30, 220).astype(np.uint8),
            (lens.width, lens.height),
            interpolation=cv2.INTER_AREA,
        )
        cv2.imwrite(folder / f"{number}.png", cv2.GaussianBlur(picture, (0, 0), 0.7))
        (folder / f"{number}.png").rename(folder / f"Photo {number}.PNG")


@pytest.mark.parametrize("model", LENSES)
def test_a_lens_and_its_model_are_found_from_photos_among_stray_files(run, tmp_path, model):
    photograph(tmp_path, LENSES[model])
    (tmp_path / "Thumbs.db").write_bytes(b"\0")
    (tmp_path / "cut.jpg").write_bytes(b"\xff\xd8")
    cv2.imwrite(tmp_path / "wall.jpg", np.full((360, 480), 99, np.uint8))
    cv2.imwrite(tmp_path / "large.jpg", cv2.resize(cv2.imread(tmp_path / "Photo 0.PNG"), (960, 720)))
    cv2.imwrite(tmp_path / "holiday.png", np.zeros((4000, 6000), np.uint8))
    turned = b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0"
    jpeg = cv2.imencode(".jpg", cv2.imread(tmp_path / "Photo 1.PNG"))[1].tobytes()
    (tmp_path / "Café.JPG").write_bytes(
        jpeg[:2] + b"\xff\xe1\0" + bytes([len(turned) + 2]) + turned + jpeg[2:]
    )
    assert cv2.imread(tmp_path / "Café.JPG").shape[:2] == (480, 360)
    found = json.loads(run("calibrate", "lens", tmp_path, "--board", "9X6", "--json").stdout)
    assert (found["model"], found["fx"]) == (model, pytest.approx(LENSES[model].fx, rel=0.01))
    assert found["rms_px"] < 0.3
    assert found["skipped"].keys() >= {"cut.jpg", "wall.jpg", "large.jpg", "holiday.png"}
    assert "Café.JPG" not in found["skipped"]


def test_photos_that_cannot_give_a_lens_are_refused_with_what_to_do(run, tmp_path):
    photograph(tmp_path, LENSES["brown"], count=6, tilt_rad=0)
    assert "tilt it" in run("calibrate", "lens", tmp_path, "--board", "9x6").stderr
    assert "count the corners" in run("calibrate", "lens", tmp_path, "--board", "10x7").stderr
    assert "such as 9x6" in run("calibrate", "lens", tmp_path).stderr


MATRIX, TERMS = "[ 400., 0., 245., 0.,\n      401., 176., 0., 0., 1. ]", "[ -2.5e-01, 0.08, 0., 0., 1e-3 ]"
SIZE = "image_width: 480\nimage_height: 360\n"
FILES = {
    "opencv": f"%YAML:1.0\n---\n{SIZE}camera_matrix: !!opencv-matrix\n  rows: 3\n  data:\n    {MATRIX}\n"
    f"distortion_coefficients: !!opencv-matrix\n  data: {TERMS}\n",
    "ros": f"{SIZE}camera_matrix:\n  data: {MATRIX}\ndistortion_model: plumb_bob\n"
    f"distortion_coefficients:\n  data: {TERMS}\n",
    "short keys": f"K: {MATRIX}\nD: [{TERMS}]\n",
}


@pytest.mark.parametrize("kind", FILES)
def test_a_lens_file_imports_as_people_save_it(run, tmp_path, kind):
    (tmp_path / "lens.yml").write_bytes(("\ufeff" + FILES[kind].replace("\n", "\r\n")).encode())
    found = json.loads(run("calibrate", "lens", tmp_path / "lens.yml", "--json").stdout)
    assert [found[key] for key in ("fx", "fy", "cx", "cy")] == [400, 401, 245, 176]
    assert found["distortion"] == [-0.25, 0.08, 0, 0, 0.001]
    assert found["size_is_known"] == (kind != "short keys")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not an OpenCV or ROS"),
        ("K: [1, 2", "not an OpenCV or ROS"),
        (f"K: {MATRIX}", "distortion_coefficients is missing"),
        (f"K: [1, 2]\nD: {TERMS}", "not that of a lens"),
        (f"K: {MATRIX}\nD: [0.1, 0, 0, 0]", "two models"),
        (f"K: {MATRIX}\nD: [0.1, 0, 0, 0, 0, 0.2, 0, 0]", "more distortion terms"),
    ],
)
def test_a_lens_file_that_is_wrong_or_ambiguous_is_named(run, tmp_path, text, words):
    (tmp_path / "lens.yml").write_text(text)
    error = run("calibrate", "lens", tmp_path / "lens.yml").stderr
    assert error.startswith(str(tmp_path / "lens.yml")) and words in error


@pytest.mark.skipif(not (DATA / "lenses").is_dir(), reason="needs real photos in $FALLWATCH_DATA/lenses")
@pytest.mark.parametrize(
    ("folder", "model", "fx"), [("chessboard", "brown", 535.9), ("fisheye", "fisheye", 227)]
)
def test_real_photos(run, folder, model, fx):
    found = json.loads(run("calibrate", "lens", DATA / "lenses" / folder, "--board", "9x6", "--json").stdout)
    assert (found["model"], found["fx"]) == (model, pytest.approx(fx, rel=0.01))


def walk_about(seed, reach_m=(1.0, 1.0), seconds=20):
    return shoot(wander(clip_named("walk"), np.random.default_rng(seed), reach_m, seconds), seed, 0)


def test_a_recorded_walk_gives_the_overhead_cameras_pose_and_delay(run, tmp_path):
    take = walk_about(13)
    truth, unknown = take.scene.calibration, Calibration(depth_lens=take.scene.depth_lens)
    write_mcap(tmp_path / "walk.mcap", replace(take.recording, calibration=unknown))
    found = Calibration.model_validate(
        json.loads(run("calibrate", tmp_path / "walk.mcap", "--json").stdout)["calibration"]
    )
    assert walks.floor_error_m(truth, found, take.scene.rig_m[0, 3]) < 0.1
    assert found.colour_delay_s == pytest.approx(truth.colour_delay_s, abs=0.03)


def test_the_walks_suite_measures_a_known_error_and_counts_its_rooms(run, monkeypatch):
    truth, middle_m = (scene := shoot("walk").scene).calibration, scene.rig_m[0, 3]
    shifted = Pose.of(np.array(truth.colour_pose.rotation), np.add(truth.colour_pose.position_m, (0.2, 0, 0)))
    wrong = truth.model_copy(update={"colour_pose": shifted})
    assert walks.floor_error_m(truth, wrong, middle_m) == pytest.approx(0.2, abs=0.002)
    monkeypatch.setattr(walks, "ROOMS", 1)
    assert json.loads(run("evaluate", "walks", "--json").stdout)["rooms"] == 1


def seen(take):
    watcher = WalkWatcher(uncalibrated(take), SHIPPED)
    for frame in take.frames():
        watcher.see(frame)
    return watcher.walk


def test_a_walk_that_cannot_determine_the_answer_is_refused_with_what_to_do():
    with pytest.raises(PoorWalkError, match="half a minute"):
        solve_walk(seen(walk_about(13, seconds=4)))
    with pytest.raises(PoorWalkError, match="walk in loops"):
        solve_walk(seen(walk_about(13, (1.2, 0.05), seconds=12)))
    walk = seen(walk_about(13, seconds=12))
    shuffled = np.random.default_rng(0).permutation([each.bgr for each in walk.pictures])
    pictures = [replace(each, bgr=bgr) for each, bgr in zip(walk.pictures, shuffled, strict=True)]
    with pytest.raises(PoorWalkError, match="walk alone"):
        solve_walk(replace(walk, pictures=pictures))


def test_a_walk_under_a_measured_fisheye():
    take = walk_about(13)
    lens = LENSES["fisheye"].resized(640, 480)
    take = replace(take, scene=replace(take.scene, colour_lens=lens))
    found = solve_walk(seen(take), lens).calibration
    assert found.colour_lens.model == "fisheye"
    assert walks.floor_error_m(take.scene.calibration, found, take.scene.rig_m[0, 3]) < 0.1


@pytest.mark.parametrize(("clip", "kind"), [("sit-sofa", "sofa"), ("lie-bed", "bed"), ("sit-chair", "chair")])
def test_depth_alone_gives_the_floor_and_proposes_what_one_rests_on(run, tmp_path, clip, kind):
    take = shoot(clip, seed=14, clip_starts_s=3)
    take = replace(take, duration_s=3, scene=replace(take.scene, pieces=take.scene.pieces[:3]))
    recording = replace(take.recording, holds=Use.DEPTH, usual=Use.DEPTH, calibration=uncalibrated(take))
    write_mcap(tmp_path / "room.mcap", recording)
    found = json.loads(run("calibrate", tmp_path / "room.mcap", "--json").stdout)["calibration"]
    (zone,), (truth,) = Calibration.model_validate(found).zones, take.scene.calibration.zones
    assert (zone.kind, zone.height_m) == (kind, pytest.approx(truth.height_m, abs=0.05))
    assert zone.contains(np.mean(truth.outline_m, 0))
