"""What can be wrong with colour pictures that keep coming."""

import math

import cv2
import numpy as np

from edge.colour.stage import ColourStage
from edge.depth.tracks import Track
from edge.detection.match import cylinders, rasterise
from edge.geometry import Pose
from edge.kernels import Array
from edge.skeleton import TRUNK
from edge.supervision.shift import LOOK_EVERY_S, Shift
from edge.timeline import MAX_GAP_S
from edge.troubles import Trouble

# A step in brightness of this ratio is an edge, in any light. A cloth over the lens shows none.
EDGE_RATIO, MIN_EDGE_SHARE = 0.05, 0.01
COVERED_AFTER_S = 15.0
# Noise makes edges in the dark: this is added to every level, and a dimmer picture is not compared.
BLACK_LEVEL = 40
# A change of light makes up to a third of the edges differ.
SAME_BELOW, MOVED_ABOVE = 0.42, 0.58
# Depth has seen someone go this far, and the picture there has not changed. Twice running, it is frozen.
WALKED_M, STRIKES = 0.5, 2
# The skeleton of someone who lies still can jump as far.
WALKER_TOP_M = 1.15
CHANGE_LEVELS, CHANGED_SHARE = 6, 0.1
MIN_BODY_PX = 40
# More of the picture than a printed clock can change.
ALIVE_SHARE = 0.02


def edges(picture: Array) -> Array:
    """Each pixel's edge, as a vector with its angle doubled: infrared can swap light and dark."""
    grey = cv2.GaussianBlur(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32), (0, 0), 1.2)
    brightness = np.log(grey + BLACK_LEVEL)
    across, down = (cv2.Sobel(brightness, cv2.CV_32F, *order, scale=0.5) for order in ((1, 0), (0, 1)))
    square = across**2 + down**2
    return (
        np.array([across**2 - down**2, 2 * across * down])
        * (square > EDGE_RATIO**2)
        / np.maximum(square, 1e-9)
    )


def edge_difference(usual: Array, now: Array) -> float:
    """Of the edges in whichever view has fewer, since poor light loses some and sunlight adds some."""
    fewer = min(np.square(usual).sum(), np.square(now).sum())
    return float(1 - (usual * now).sum() / max(fewer, 1))


class ColourWatch:
    def __init__(self) -> None:
        self.shift = Shift(edge_difference, SAME_BELOW, MOVED_ABOVE)
        self._blank_since_s = math.inf
        self._looked_s = -math.inf
        self._strikes = 0
        self._anchor: tuple[int, Array, Array, Array] | None = None
        """A person, where their trunk was, their cylinders' mask, and the picture then."""
        self._frozen_picture: Array | None = None

    def see(self, t: float, stage: ColourStage, people: list[Track], pose: Pose | None) -> set[Trouble]:
        if not stage.sees_anything:
            self._blank_since_s, self._strikes, self._anchor, self._frozen_picture = math.inf, 0, None, None
            return {Trouble.TOO_DARK}
        if t - self._looked_s >= LOOK_EVERY_S:
            self._looked_s, view = t, edges(stage.picture)
            if np.square(view).sum() < MIN_EDGE_SHARE * stage.foreground.size:
                self._blank_since_s = min(self._blank_since_s, t)
            else:
                self._blank_since_s = math.inf
                if stage.picture.mean() > BLACK_LEVEL:
                    self.shift.look(t, view)
        if (
            self._frozen_picture is not None
            and _changes(self._frozen_picture, stage.picture).mean() > ALIVE_SHARE
        ):
            self._strikes, self._anchor, self._frozen_picture = 0, None, None
        if pose and self._blank_since_s == math.inf:
            self._compare_with_depth(stage, people, pose)
        faults = {
            Trouble.COLOUR_COVERED: t - self._blank_since_s > COVERED_AFTER_S,
            Trouble.COLOUR_FROZEN: self._frozen_picture is not None,
            Trouble.COLOUR_MOVED: self.shift.moved_since_s is not None,
        }
        return {trouble for trouble, is_faulty in faults.items() if is_faulty}

    def _compare_with_depth(self, stage: ColourStage, people: list[Track], pose: Pose) -> None:
        """A still room compresses to identical frames, so only depth can tell that it should change."""
        t, picture = stage.seen_s, stage.picture
        track = next(
            (
                each
                for each in people
                if each.has_moved and each.top_m > WALKER_TOP_M and t - each.told_s < MAX_GAP_S
            ),
            None,
        )
        if not track:
            return
        joints_m = track.joints_at(t)
        trunk_m = joints_m[TRUNK].mean(0)
        anchor = self._anchor if self._anchor and self._anchor[0] == track.person else None
        if anchor and math.dist(anchor[1], trunk_m) < WALKED_M:
            return
        body = (
            rasterise(cylinders(joints_m, stage.canvas.lens, pose), *picture.shape[:2]).view(bool)
            & stage.canvas.covered
        )
        if anchor and anchor[3].shape == picture.shape and min(body.sum(), anchor[2].sum()) >= MIN_BODY_PX:
            has_changed = _changes(anchor[3], picture)[body | anchor[2]].mean() > CHANGED_SHARE
            self._strikes = 0 if has_changed else self._strikes + 1
            self._frozen_picture = picture if self._strikes >= STRIKES else None
        self._anchor = (track.person, trunk_m, body, picture)


def _changes(before: Array, after: Array) -> Array:
    if before.shape != after.shape:
        return np.ones(after.shape[:2], bool)
    return cv2.absdiff(before, after).max(2) > CHANGE_LEVELS
