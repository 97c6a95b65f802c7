"""Ghosts: where the background still holds someone or something that has left.

A real thing's outline is an edge in the picture. A ghost's is an edge in the background.
"""

import cv2
import numpy as np

from edge.kernels import Array

# The outline near a ghost's pixel is this much sharper in the background.
CONTRAST = 1.8
NEAR_PX = 13
# A ghost does not move: it has changed less than this since the last look.
STILL_LEVELS = 14
_AROUND = np.ones((3, 3), np.uint8)


def find_ghosts(foreground: Array, picture: Array, earlier: Array, background: Array) -> Array:
    """A mask. The three pictures are (3, rows, columns). Each part of a silhouette is judged by the outline
    nearest to it, since a ghost often touches the person who left it."""
    ghosts = np.zeros_like(foreground)
    left, top, width, height = cv2.boundingRect(cv2.dilate(foreground, _AROUND, iterations=2))
    if not width:
        return ghosts
    box = np.s_[..., top : top + height, left : left + width]
    outline = cv2.morphologyEx(foreground[box], cv2.MORPH_GRADIENT, _AROUND)
    now, before = (
        cv2.blur(_edges(planes[box]) * outline, (NEAR_PX, NEAR_PX)) for planes in (picture, background)
    )
    is_still = np.abs(picture[box] - earlier[box]).max(0) < STILL_LEVELS
    ghosts[box] = foreground[box] & is_still & (before > CONTRAST * now + 0.1)
    return cv2.morphologyEx(ghosts, cv2.MORPH_OPEN, _AROUND)


def _edges(planes: Array) -> Array:
    return np.sum([cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _AROUND) for plane in planes], 0)
