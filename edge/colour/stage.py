"""The colour stage as a whole."""

from collections.abc import Collection, Iterator

import cv2
import numpy as np

from edge.colour.canvas import Canvas
from edge.colour.figures import Figure, follow
from edge.colour.segmenter import Segmenter
from edge.colour.silhouette import Ellipse, find_silhouettes, silhouette_of
from edge.geometry import Lens
from edge.kernels import Array
from edge.timeline import MAX_GAP_S

# Below this mean level there is only noise to see.
DARK_LEVEL = 12
# Whatever stays put this long, and is not someone who is down, joins the background.
ABSORB_UNMOVED_S, ABSORB_MOVED_S = 30.0, 600.0
# What has just appeared may yet walk. After this, the background starts to learn it.
NEWCOMER_S = 2.0
# A picture turns grey when no tile has a tint. It stays so until more have one than a person could cover.
GREY_LEVELS, TINTED_LEVELS, TINTED_TILES = 2, 4, 5
_TILES = (4, 3)
_MARGIN = np.ones((5, 5), np.uint8)


class ColourStage:
    def __init__(self, lens: Lens, ids: Iterator[int]) -> None:
        self.lens = lens
        self.canvas = Canvas(lens)
        self.figures: list[Figure] = []
        self.sees_anything = True
        self.foreground = np.zeros(self.canvas.covered.shape, np.uint8)
        self.picture = np.zeros((*self.foreground.shape, 3), np.uint8)
        self._ids = ids
        self._segmenter: Segmenter | None = None
        self._is_grey: bool | None = None
        self.seen_s = -np.inf

    @property
    def background(self) -> Array | None:
        return self._segmenter.background if self._segmenter else None

    def recall(self, t: float, background: Array, down: dict[int, Ellipse]) -> None:
        """Start from an earlier background, with these people down."""
        if background.shape == self.picture.shape:
            self._segmenter, self.seen_s = Segmenter(background, self.canvas.covered), t
            for person, ellipse in down.items():
                self.figures.append(Figure(person, t - MAX_GAP_S, silhouette_of(ellipse, self.canvas)))
                self.figures[-1].has_moved = self.figures[-1].is_obscured = True

    def see(self, t: float, bgr: Array, down: Collection[int] = ()) -> None:
        """The figures in `down` are never taken for background, and never forgotten."""
        picture = self.picture = self.canvas.paint(bgr)
        tiles = cv2.resize(picture, _TILES, interpolation=cv2.INTER_AREA).reshape(-1, 3).tolist()
        self.sees_anything = max(map(sum, zip(*tiles, strict=True))) >= DARK_LEVEL * len(tiles)
        if not self.sees_anything:
            self._obscure()
            return
        self._follow_infrared(sorted(max(tile) - min(tile) for tile in tiles), down)
        elapsed_s, self.seen_s = min(t - self.seen_s, MAX_GAP_S), t
        segmenter = self._segmenter = self._segmenter or Segmenter(picture, self.canvas.covered)
        self.foreground = segmenter.segment(picture)
        if segmenter.light_changed:
            self._obscure()
        self.figures = follow(
            self.figures, t, find_silhouettes(self.foreground, self.canvas), self._ids, down
        )

        people, fallen = np.zeros((2, *self.foreground.shape), np.uint8)
        for figure in list(self.figures):
            patience_s = ABSORB_MOVED_S if figure.has_moved else ABSORB_UNMOVED_S
            if figure.person in down:
                fallen |= figure.silhouette.mask
            elif figure.seen_s == t and t - figure.still_since_s > patience_s:
                segmenter.absorb(cv2.dilate(figure.silhouette.mask, _MARGIN))
                self.figures.remove(figure)
            elif figure.has_moved or t - figure.still_since_s < NEWCOMER_S:
                people |= figure.silhouette.mask
        segmenter.learn(people | fallen, fallen, elapsed_s)

    def _obscure(self) -> None:
        for figure in self.figures:
            figure.timeline.clear()
            figure.is_obscured = True

    def _follow_infrared(self, tints: list[float], down: Collection[int]) -> None:
        """Every dye looks different by it, so the room is learnt anew, but for where someone lies."""
        was_grey = self._is_grey
        self._is_grey = tints[-TINTED_TILES] < TINTED_LEVELS if was_grey else tints[-1] < GREY_LEVELS
        if self._segmenter and was_grey not in (None, self._is_grey):
            room: Array = self.picture
            self.figures = [figure for figure in self.figures if figure.person in down]
            for figure in self.figures:
                room = cv2.inpaint(room, cv2.dilate(figure.silhouette.mask, _MARGIN), 3, cv2.INPAINT_TELEA)
            self._segmenter = Segmenter(room, self.canvas.covered)
            self._obscure()
