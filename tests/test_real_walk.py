"""The tracker and the walk solver on real frames, judged by silhouettes that are none of their making."""

import json

import cv2
import numpy as np
import pytest

from edge.calibration import Calibration
from edge.cameras import Use
from edge.geometry import Lens
from edge.loop import Loop, play
from edge.recordings.opening import open_recording
from models import SHIPPED
from tests.recordings import DATA

DEPTH_LENS = Lens(width=640, height=480, fx=567.90, fy=568.86, cx=312.12, cy=242.57)
COLOUR_LENS = Lens(width=640, height=480, fx=534.29, fy=534.75, cx=309.57, cy=243.07)
DEPTH_TO_COLOUR_M = (-0.0263, 0.0003, -0.0008)
needs_walkers = pytest.mark.skipif(not (DATA / "walkers").is_dir(), reason="needs $FALLWATCH_DATA/walkers")


def overlap(project):
    """The mean intersection over union, in the frames that show someone."""
    recording = open_recording(DATA / "walkers", 1000)
    depths_m = (
        np.array([frame.depth_mm for frame in recording.frames(Use.DEPTH)], np.float32)[:, ::2, ::2] / 1000
    )
    pictures = np.array([cv2.resize(frame.bgr, (160, 120)) for frame in recording.frames(Use.COLOUR)], float)
    pictures *= 128 / np.median(pictures[:, :, 100:], (1, 2), keepdims=True)  # nobody walks on the right
    room_m, room, rays = np.quantile(depths_m, 0.9, 0), np.median(pictures, 0), DEPTH_LENS.rays()[::2, ::2]
    scores = []
    for depth_m, picture in zip(depths_m, pictures, strict=True):
        is_near = ((depth_m > 0) & (depth_m < 5) & (depth_m < 0.85 * room_m)).astype(np.uint8)
        is_near = cv2.morphologyEx(is_near, cv2.MORPH_OPEN, np.ones((5, 5))) > 0
        if is_near.mean() > 0.03:
            u, v = (project(rays[is_near] * depth_m[is_near, None]).T + 0.5) / 4
            laid = np.histogram2d(v, u, (120, 160), ((0, 120), (0, 160)))[0] > 0
            seen = cv2.medianBlur((np.abs(picture - room).max(2) > 50).astype(np.uint8), 3) > 0
            scores.append((laid & seen).sum() / (laid | seen).sum())
    return np.mean(scores)


@needs_walkers
def test_the_solved_pose_lays_depth_on_colour_as_well_as_the_published_one(run):
    intrinsics = ",".join(str(getattr(DEPTH_LENS, key)) for key in ("fx", "fy", "cx", "cy"))
    answer = run("calibrate", DATA / "walkers", "--depth-scale", 1000, "--intrinsics", intrinsics, "--json")
    found = Calibration.model_validate(json.loads(answer.stdout)["calibration"])
    solved = overlap(
        lambda points: found.colour_lens.project(
            found.colour_pose.to_camera(found.floor.camera_pose.to_floor(points))
        )
    )
    published = overlap(lambda points: COLOUR_LENS.project(points + DEPTH_TO_COLOUR_M))
    print(f"solved {solved:.3f}, published {published:.3f}")
    assert solved >= published


@needs_walkers
def test_all_five_who_cross_the_room_are_tracked_and_nobody_falls():
    loop, most = Loop(Calibration(depth_lens=DEPTH_LENS), SHIPPED, Use.DEPTH), 0
    for step in play(loop, open_recording(DATA / "walkers", 1000).frames(Use.DEPTH)):
        assert not step.events
        most = max(most, sum(track.top_m > 1.4 for track in loop.detector.observer.people))
    assert most == 5
