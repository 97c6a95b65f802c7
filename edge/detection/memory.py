"""What the cameras' stages need after a restart to find again someone who is down."""

from dataclasses import dataclass, field

from edge.colour.silhouette import Ellipse
from edge.kernels import Array


@dataclass
class Memory:
    """The two backgrounds, and by person the joints or the ellipse of each who is down."""

    depth_m: Array | None = None
    bgr: Array | None = None
    bodies: dict[int, Array] = field(default_factory=dict)
    figures: dict[int, Ellipse] = field(default_factory=dict)
