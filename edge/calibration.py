"""What the hub knows about its cameras and its room. Whatever is missing, it finds out or does without."""

from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field

from edge.geometry import Floor, Lens, Pose, Record
from edge.kernels import Array


class RestZone(Record):
    """A bed, sofa or chair: its outline on the floor, and the height of what one lies or sits on."""

    outline_m: Annotated[tuple[tuple[float, float], ...], Field(min_length=3)]
    height_m: float

    def contains(self, point_m: Array) -> bool:
        outline = np.array(self.outline_m, np.float32)
        return cv2.pointPolygonTest(outline, (float(point_m[0]), float(point_m[1])), False) >= 0


class Calibration(Record):
    version: Literal[1] = 1
    depth_lens: Lens | None = None
    floor: Floor | None = None
    colour_lens: Lens | None = None
    colour_pose: Pose | None = None
    colour_delay_s: Annotated[float, Field(ge=0, le=1)] = 0.0
    rest_zones: tuple[RestZone, ...] = ()
