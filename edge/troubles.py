"""Every way in which the hub can fail to see, with what to do about it."""

from enum import Enum


class Trouble(Enum):
    DEPTH_SILENT = "The depth camera sends no pictures: check its cable and power."
    DEPTH_EMPTY = "The depth camera measures nothing: uncover it, and point it into the room."
    NO_FLOOR = "No floor in view: tilt the depth camera until a square metre shows."
    COLOUR_SILENT = "The colour camera sends no pictures: check its cable, power and network."
    TOO_DARK = "Too dark for the colour camera, and no depth camera can see: turn on a light."

    @property
    def key(self) -> str:
        return self.name.lower()
