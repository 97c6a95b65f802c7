"""Compiling every kernel before watching starts, since compiling would stall the loop for seconds."""

from pathlib import Path

import numpy as np

from edge.calibration import Calibration
from edge.cameras import Use
from edge.depth.background import tolerance_m
from edge.detection.match import intersection_over_union, rasterise
from edge.frames import ColourFrame, DepthFrame
from edge.geometry import Floor
from edge.loop import Loop


def warm_up(models: Path) -> None:
    """A block comes to stand before a wall."""
    loop = Loop(Calibration(floor=Floor(up=(0, -1, 0), camera_height_m=1)), models, Use.BOTH)
    for step in range(8):
        t, depth_mm, bgr = (
            step / 5,
            np.full((60, 80), 4000 + step, np.uint16),
            np.full((60, 80, 3), 99, np.uint8),
        )
        if step:
            depth_mm[15:45, 30:45], bgr[15:45, 30:45] = 2000, 200
        loop.step(t, DepthFrame(t, depth_mm))
        loop.step(t, ColourFrame(t, bgr))
    tolerance_m(1.0), tolerance_m(np.ones(1))
    mask = rasterise(np.ones((1, 5)), 4, 4)
    intersection_over_union(mask, mask)
