"""A choice among the two cameras."""

from enum import StrEnum


class Use(StrEnum):
    DEPTH = "depth"
    COLOUR = "colour"
    BOTH = "both"

    def includes(self, other: "Use") -> bool:
        return self in (other, Use.BOTH)
