"""What else is in the room at one moment, beside its furniture and the one body that a scene is about."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from edge.geometry import turn_about_z
from edge.kernels import Array
from simulator.body import Part
from simulator.furniture import Piece


@dataclass(frozen=True)
class Extras:
    props: Sequence[tuple[Piece, Part]] = ()
    """Each has the colour of that part of the body."""
    light: float = 1.0
    is_infrared: bool = False
    glow: Callable[[Array], Array] | None = None
    """A factor on the brightness of the room's points, such as sunlight."""


NO_EXTRAS = Extras()


@dataclass(frozen=True)
class Mirror:
    """It shows the floor and the body, and no furniture."""

    pane: Piece

    def reflected(self, capsules: Array) -> Array:
        normal = turn_about_z(self.pane.heading_rad)[:, 0]
        ends = capsules[:, :6].reshape(-1, 3)
        ends = ends - 2 * ((ends - self.pane.centre_m) @ normal)[:, None] * normal
        return np.column_stack([ends.reshape(-1, 6), capsules[:, 6]])
