"""What the hub knows about its cameras and its room. Whatever is missing, it finds out or does without."""

from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field

from edge.geometry import Floor, Lens, Pose, Record
from edge.kernels import Array

MAX_ZONES = 40

Coordinate = Annotated[float, Field(ge=-50, le=50)]
Outline = Annotated[tuple[tuple[Coordinate, Coordinate], ...], Field(min_length=3, max_length=500)]
"""A polygon on the floor."""


class ZoneKind(StrEnum):
    BED = "bed"
    SOFA = "sofa"
    CHAIR = "chair"
    DOOR = "door"
    """Whoever passes out of sight here has left, and has not sunk behind furniture."""
    IGNORED = "ignored"
    """A mirror, a screen or a dog's bed. Nothing that starts here counts."""


RESTS = (ZoneKind.BED, ZoneKind.SOFA, ZoneKind.CHAIR)


@lru_cache(2 * MAX_ZONES)
def _as_array(outline: Outline) -> Array:
    return np.array(outline, np.float32)


class Zone(Record):
    kind: ZoneKind
    outline_m: Outline
    height_m: Annotated[float, Field(ge=0, le=1.2)] = 0.0
    """Of what one lies or sits on."""

    def contains(self, point_m: Array) -> bool:
        return (
            cv2.pointPolygonTest(_as_array(self.outline_m), (float(point_m[0]), float(point_m[1])), False)
            >= 0
        )


Zones = Annotated[tuple[Zone, ...], Field(max_length=MAX_ZONES)]


class Plan(Record):
    """The room in outline, for people to find their way by. The detector does not use it."""

    seen_m: Annotated[tuple[Outline, ...], Field(max_length=100)] = ()
    """The floor on which the depth camera would see someone lying."""
    things_m: Annotated[tuple[Outline, ...], Field(max_length=100)] = ()
    """Walls and furniture."""


class Calibration(Record):
    version: Literal[1] = 1
    depth_lens: Lens | None = None
    floor: Floor | None = None
    colour_lens: Lens | None = None
    colour_pose: Pose | None = None
    colour_delay_s: Annotated[float, Field(ge=0, le=1)] = 0.0
    zones: Zones | None = None
    """None until someone has marked them. A room may well have none."""
    plan: Plan = Plan()

    def zones_of(self, *kinds: ZoneKind) -> list[Zone]:
        return [zone for zone in self.zones or () if zone.kind in kinds]
