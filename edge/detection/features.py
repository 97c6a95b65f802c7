"""What the classifiers are given: one second of a person, free of where they are and which way they face."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from edge.depth.tracks import MEASURES, SKELETON_VALUES
from edge.kernels import Array
from edge.skeleton import JOINTS, LEFT, RIGHT, Joint
from edge.timeline import STEPS


class Block(StrEnum):
    JOINTS = "joints"
    """Each joint's height, its distance on the plan from the hips, and how far the hips have yet to go."""
    MEASURES = "measures"
    """Four heights of the body's points, the root of its visible area, and the chance that it is down."""
    ELLIPSE = "ellipse"
    """The axis ratio, and the distance from the picture's centre."""
    OUTLINE = "outline"
    """Both axes, the root of the area, how cut off it is, how outward it points, how far it has yet to go."""
    MATCH = "match"
    """The intersection over union of the skeleton's cylinders and the silhouette."""


VALUES_PER_STEP = {
    Block.JOINTS: 2 * JOINTS + 1,
    Block.MEASURES: MEASURES,
    Block.ELLIPSE: 2,
    Block.OUTLINE: 6,
    Block.MATCH: 1,
}
Window = dict[Block, Array]
"""Each block that is known, flat, step after step."""


@dataclass(frozen=True)
class Method:
    name: str
    blocks: tuple[Block, ...]
    threshold: float = 0.0
    """How far past its boundary the SVM must be. It learnt from many falls, and a home has hardly any."""

    @property
    def size(self) -> int:
        return STEPS * sum(VALUES_PER_STEP[block] for block in self.blocks)

    def inputs(self, window: Window) -> Array | None:
        """None if anything is missing or not finite: ONNX Runtime would call NaN a fall."""
        if any(block not in window for block in self.blocks):
            return None
        with np.errstate(over="ignore"):
            values = np.concatenate([window[block] for block in self.blocks], dtype=np.float32)
        return values if np.isfinite(values).all() else None


SKELETON = Method("skeleton", (Block.JOINTS, Block.MEASURES), 0.6)
ELLIPSE = Method("ellipse", (Block.ELLIPSE, Block.OUTLINE), 0.2)
FUSION_A = Method("fusion_a", SKELETON.blocks + ELLIPSE.blocks, 0.4)
FUSION_B = Method("fusion_b", (*FUSION_A.blocks, Block.MATCH), 0.4)
METHODS = (SKELETON, ELLIPSE, FUSION_A, FUSION_B)


def body_blocks(samples: Array) -> Window:
    """From a window of a depth track's timeline."""
    joints_m = samples[:, :SKELETON_VALUES].reshape(STEPS, JOINTS, 3)
    hips_m = joints_m[:, Joint.HIP_CENTRE, :2]
    plan_m = joints_m[..., :2] - hips_m[:, None]
    both = np.stack([joints_m[..., 2], np.hypot(plan_m[..., 0], plan_m[..., 1])], 1)
    # Left and right are a guess, so each pair is given as its lesser and its greater.
    left, right = both[..., LEFT], both[..., RIGHT]
    both[..., LEFT], both[..., RIGHT] = np.minimum(left, right), np.maximum(left, right)
    joints = np.column_stack([both.reshape(STEPS, -1), _yet_to_go(hips_m)])
    return {Block.JOINTS: joints.ravel(), Block.MEASURES: samples[:, SKELETON_VALUES:].ravel()}


def figure_blocks(samples: Array) -> Window:
    """From a window of a colour figure's timeline."""
    outline = np.column_stack([samples[:, 2:-2], _yet_to_go(samples[:, -2:])])
    return {Block.ELLIPSE: samples[:, :2].ravel(), Block.OUTLINE: outline.ravel()}


def _yet_to_go(places: Array) -> Array:
    return np.hypot(*(places - places[-1]).T)
