"""Figures: silhouettes followed over time."""

import math
from collections.abc import Collection, Iterator

import numpy as np

from edge.colour.silhouette import Ellipse, Silhouette
from edge.timeline import MAX_GAP_S, Timeline

# A figure goes on in a silhouette whose centre is within this much, plus half its length.
REACH = 0.12
# About a step. What has never moved this far is a patch of light, or something put down.
MOVED = 0.15
FORGET_S = 2.0


class Figure:
    def __init__(self, person: int, t: float, silhouette: Silhouette) -> None:
        self.person, self.born_s = person, t
        self.timeline = Timeline()
        self.has_moved = self.is_obscured = False
        """Obscured is lost from sight by a change of light, so that it may well be there still."""
        self.still_since_s, self._still_at = t, silhouette.ellipse
        self.see(t, silhouette)

    @property
    def ellipse(self) -> Ellipse:
        return self.silhouette.ellipse

    def see(self, t: float, silhouette: Silhouette) -> None:
        self.seen_s, self.silhouette, self.unseen_for_s, self.is_obscured = t, silhouette, 0.0, False
        shape = silhouette.ellipse
        # Seen from above, whoever stands points away from the picture's centre.
        outward = math.cos(2 * (shape.angle_rad - math.atan2(shape.y, shape.x))) * (1 - 1 / shape.ratio)
        outline = [shape.major, shape.minor, math.sqrt(silhouette.area), silhouette.cut, outward]
        self.timeline.add(t, np.array([shape.ratio, shape.distance, *outline, shape.x, shape.y]))
        if apart(shape, self._still_at) > MOVED:
            self.has_moved, self.still_since_s, self._still_at = True, t, shape

    def be_left_behind(self) -> None:
        """Its moving was someone else's, who has gone on without it."""
        self.has_moved, self._still_at = False, self.ellipse


def apart(one: Ellipse, other: Ellipse) -> float:
    return math.hypot(one.x - other.x, one.y - other.y)


def follow(
    figures: list[Figure], t: float, silhouettes: list[Silhouette], ids: Iterator[int], down: Collection[int]
) -> list[Figure]:
    """The figures after this frame. Those in `down` are waited for, however long they are out of sight."""
    pairs = []
    for figure in figures:
        for index, silhouette in enumerate(silhouettes):
            distance = apart(figure.ellipse, silhouette.ellipse)
            if distance < REACH + max(figure.ellipse.major, silhouette.ellipse.major) / 2:
                unlike = abs(math.sqrt(silhouette.area) - math.sqrt(figure.silhouette.area))
                pairs.append((distance + unlike + min(t - figure.seen_s, REACH), index, figure))
    owners: dict[int, Figure] = {}
    for _, index, figure in sorted(pairs, key=lambda pair: pair[0]):
        if index not in owners and figure.seen_s != t:
            owners[index] = figure
            figure.see(t, silhouettes[index])
    for _, index, figure in pairs:
        # Two people who meet make one long silhouette, suddenly, just as a fall does.
        owner, swallowed = owners.get(index), figure.has_moved and 0 < t - figure.seen_s < MAX_GAP_S
        if owner and swallowed and figure.silhouette.area > owner.silhouette.area / 4:
            owner.timeline.clear()
    for figure in figures:
        figure.unseen_for_s = t - figure.seen_s
    kept = [figure for figure in figures if t - figure.seen_s <= FORGET_S or figure.person in down]
    return kept + [Figure(next(ids), t, new) for index, new in enumerate(silhouettes) if index not in owners]
