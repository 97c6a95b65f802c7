"""Compiling every kernel before watching starts, since compiling would stall the loop for seconds."""

from pathlib import Path

import numpy as np

from edge.calibration import Calibration
from edge.cameras import Use
from edge.colour.canvas import usual_lens
from edge.depth.background import tolerance_m
from edge.depth.claims import nearest_joint_m
from edge.detection.features import SKELETON, body_blocks
from edge.detection.match import cylinders, intersection_over_union, rasterise
from edge.detection.overhead import looking_down
from edge.frames import ColourFrame, DepthFrame
from edge.geometry import Floor
from edge.loop import Loop


def warm_up(models: Path) -> None:
    """A block comes to stand before a wall. What only a person would set going is then called outright."""
    loop = Loop(Calibration(floor=Floor(up=(0, -1, 0), camera_height_m=1)), models, Use.BOTH)
    for step in range(3):
        depth_mm, bgr = np.full((60, 80), 4000 + step, np.uint16), np.full((240, 320, 3), 99, np.uint8)
        if step:
            depth_mm[15:45, 30:45], bgr[60:180, 120:180] = 2000, 200
        loop.step(step / 5, DepthFrame(step / 5, depth_mm))
        loop.step(step / 5, ColourFrame(step / 5, bgr))
    assert loop.detector.observer.depth
    (block,) = loop.detector.observer.depth.tracks
    SKELETON.inputs(body_blocks(block.timeline.window(0)))
    nearest_joint_m(block.cloud.points_m, block.joints_m[None].astype(np.float32))
    mask = rasterise(cylinders(block.joints_m, usual_lens(4, 4), looking_down()), 4, 4)
    intersection_over_union(mask, mask)
    tolerance_m(1.0), tolerance_m(np.ones(1)), tolerance_m(np.ones((1, 1), np.float32))
