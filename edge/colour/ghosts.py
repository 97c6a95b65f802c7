"""Ghosts: where the background still holds someone or something that has left.

A real thing's outline is an edge in the picture. A ghost's is an edge in the background.
"""

import cv2
import numpy as np

from edge.kernels import Array

# The outline near a ghost's pixel is this much sharper in the background. Dark trousers beside a dark
# cupboard can be so too, so the outline further round must agree, unless the near one is plain.
CONTRAST, PLAIN_CONTRAST = 2.0, 6.0
NEAR_PX, AROUND_PX = 13, 31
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
    now, before = (_edges(planes[box]) * outline for planes in (picture, background))

    def is_sharper(contrast: float, side_px: int) -> Array:
        return cv2.blur(before - contrast * now, (side_px, side_px)) > 0.1

    if not (is_ghost := is_sharper(CONTRAST, NEAR_PX)).any():
        return ghosts
    is_ghost &= is_sharper(PLAIN_CONTRAST, NEAR_PX) | is_sharper(CONTRAST, AROUND_PX)
    is_still = np.abs(picture[box] - earlier[box]).max(0) < STILL_LEVELS
    ghosts[box] = foreground[box] & is_still & is_ghost
    return cv2.morphologyEx(ghosts, cv2.MORPH_OPEN, _AROUND)


def _edges(planes: Array) -> Array:
    return np.sum([cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _AROUND) for plane in planes], 0)
