"""A choice among the two cameras."""

from enum import StrEnum


class Use(StrEnum):
    DEPTH = "depth"
    COLOUR = "colour"
    BOTH = "both"

    def includes(self, other: "Use") -> bool:
        return self in (other, Use.BOTH)


class DepthModel(StrEnum):
    AUTO = "auto"
    KINECT_V2 = "kinect_v2"
    REALSENSE = "realsense"
    KINECT_V1 = "kinect_v1"
    NONE = "none"
