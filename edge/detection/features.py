"""What the classifiers are given: one second of a person, free of where they are and which way they face."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from edge.depth.tracks import MEASURES, SKELETON_VALUES
from edge.kernels import Array, kernel
from edge.skeleton import JOINTS, LEFT, RIGHT, Joint
from edge.timeline import STEPS

# No body's values add up to this, and the squares of ones that do would overflow.
MAX_TOTAL = 1e12
STRIDE_DROP_M = 0.15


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
        values = np.concatenate([window[block] for block in self.blocks], dtype=float)
        return values.astype(np.float32) if _is_sane(values) else None


SKELETON = Method("skeleton", (Block.JOINTS, Block.MEASURES))
ELLIPSE = Method("ellipse", (Block.ELLIPSE, Block.OUTLINE), 0.2)
FUSION_A = Method("fusion_a", SKELETON.blocks + ELLIPSE.blocks, 0.4)
FUSION_B = Method("fusion_b", (*FUSION_A.blocks, Block.MATCH), 0.4)
METHODS = (SKELETON, ELLIPSE, FUSION_A, FUSION_B)


def body_blocks(samples: Array) -> Window:
    """From a window of a depth track's timeline."""
    return {Block.JOINTS: _joints(samples).ravel(), Block.MEASURES: samples[:, SKELETON_VALUES:].ravel()}


def has_dropped(window: Window) -> bool:
    """Whether the top of the body has come down by more than a stride brings it."""
    tops_m = window[Block.MEASURES][::MEASURES].tolist()
    return max(tops_m) - tops_m[-1] > STRIDE_DROP_M


def figure_blocks(samples: Array) -> Window:
    """From a window of a colour figure's timeline."""
    outline = samples[:, 2:-1].copy()
    outline[:, -1] = np.hypot(samples[:, -2] - samples[-1, -2], samples[:, -1] - samples[-1, -1])
    return {Block.ELLIPSE: samples[:, :2].ravel(), Block.OUTLINE: outline.ravel()}


@kernel
def _is_sane(values: Array) -> bool:
    return np.abs(values).sum() < MAX_TOTAL


@kernel
def _joints(samples: Array) -> Array:
    result, x = np.empty((len(samples), 2 * JOINTS + 1)), 3 * Joint.HIP_CENTRE.value
    for step in range(len(samples)):
        sample, out = samples[step], result[step]
        for joint in range(JOINTS):
            out[joint] = sample[3 * joint + 2]
            out[JOINTS + joint] = np.sqrt(
                (sample[3 * joint] - sample[x]) ** 2 + (sample[3 * joint + 1] - sample[x + 1]) ** 2
            )
        # Left and right are a guess, so each pair is given as its lesser and its greater.
        for pair in range(len(LEFT)):
            for left, right in ((LEFT[pair], RIGHT[pair]), (JOINTS + LEFT[pair], JOINTS + RIGHT[pair])):
                if out[left] > out[right]:
                    out[left], out[right] = out[right], out[left]
        out[-1] = np.hypot(sample[x] - samples[-1, x], sample[x + 1] - samples[-1, x + 1])
    return result
