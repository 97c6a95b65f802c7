"""Foreground from colour, with a background that keeps learning."""

import cv2
import numpy as np

from edge.colour.eigenbackground import Eigenbackground
from edge.colour.flicker import Flicker
from edge.colour.ghosts import find_ghosts
from edge.colour.light import LocalLight
from edge.colour.likelihood import MAX_SIGMA, MIN_SIGMA, differences, log_likelihood
from edge.kernels import Array, kernel, single

# Foreground is where a pixel and its neighbours are this unlikely, on average. No one of them can make it so.
FOREGROUND_BELOW, WORST_FIT = -9.0, -20.0
MEAN_MEMORY_S, VARIANCE_MEMORY_S = 12.0, 8.0
# One picture counts for at most this many variances, so that a passer-by leaves no blind spot.
MAX_SURPRISE = np.float32(16)
LEARN_EVERY_S, SNAPSHOT_EVERY_S = 0.25, 20.0
# Nobody covers this share of an overhead view: the light has changed.
NEW_LIGHT_SHARE = 0.4

_CLOSE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
_MARGIN = np.ones((5, 5), np.uint8)


class Segmenter:
    def __init__(self, bgr: Array, covered: Array) -> None:
        self.mask: Array = np.zeros(covered.shape, np.uint8)
        self.light_changed = False
        self._covered = covered
        self._picture = self._background = self._learnt_from = planes(bgr.copy())
        self._model = Eigenbackground(self._picture.ravel())
        self._variance = np.repeat(MIN_SIGMA[:, None] ** 2, covered.size, 1)
        self._people = self.mask.copy()
        self._light, self._flicker = LocalLight(covered.shape), Flicker(covered.shape)
        self._heed: Array = covered.astype(np.float32)
        self._since_learning_s = self._since_snapshot_s = 0.0

    @property
    def background(self) -> Array:
        """The empty room under the last picture's light."""
        return self._background.T.clip(0, 255).astype(np.uint8).reshape(*self.mask.shape, 3)

    def segment(self, bgr: Array) -> Array:
        """The foreground as a mask of 0 and 1."""
        self._picture = planes(bgr)
        self._compare(self.mask.view(np.bool_) < self._covered)
        self.light_changed = cv2.countNonZero(self.mask) > NEW_LIGHT_SHARE * self.mask.size
        if self.light_changed:
            self._compare((self._people == 0) & self._covered)
            self._snapshot(self._people)
            self._compare((self._people == 0) & self._covered)
        return self.mask

    def learn(self, people: Array, down: Array, elapsed_s: float) -> None:
        """Take in the last picture, but for the mask `people`. Nothing in the mask `down` is a ghost."""
        self._people = people
        self._flicker.see(self._fit, float(elapsed_s))
        self._since_learning_s += elapsed_s
        self._since_snapshot_s += elapsed_s
        if self._since_learning_s < LEARN_EVERY_S:
            return
        self._heed = (self._covered * self._flicker.heed(down)).astype(np.float32, copy=False)
        busy = cv2.dilate(people, _MARGIN)
        _learn(
            self._model.mean.reshape(3, -1),
            self._variance,
            self._picture,
            self._background,
            self._difference,
            busy.ravel(),
            self._since_learning_s,
        )
        self._since_learning_s = 0.0
        pictures = (
            each.reshape(3, *busy.shape) for each in (self._picture, self._learnt_from, self._background)
        )
        ghosts: Array = find_ghosts(self.mask, *pictures) & ~down
        self._learnt_from = self._picture
        if ghosts.any():
            fringe: Array = cv2.dilate(ghosts, _MARGIN)
            self.absorb(ghosts | (fringe & ~self.mask & ~down))
        elif self._since_snapshot_s >= SNAPSHOT_EVERY_S:
            self._snapshot(cv2.bitwise_or(busy, self.mask))

    def absorb(self, region: Array) -> None:
        """What the last picture shows in this mask is part of the room."""
        pixels = np.flatnonzero(region)
        self._model.mean.reshape(3, -1)[:, pixels] += self._picture[:, pixels] - self._background[:, pixels]
        self._model.refresh()

    def _compare(self, trusted: Array) -> None:
        self._background = self._model.reconstruct(self._picture.ravel(), trusted).reshape(3, -1)
        relit = self._light.relit(self._background, self._picture, self.mask)
        self._difference = differences(self._picture, relit)
        self._fit = log_likelihood(self._difference, self._variance).reshape(trusted.shape)
        self.mask = cleaned(self._fit, self._heed)

    def _snapshot(self, hidden: Array) -> None:
        self._model.remember(np.where(hidden.ravel(), self._background, self._picture).ravel())
        self._since_snapshot_s = 0.0


def cleaned(fit: Array, heed: Array) -> Array:
    """The foreground, from each pixel's log-likelihood and a factor on it."""
    return cv2.morphologyEx(_unlikely(fit, heed), cv2.MORPH_CLOSE, _CLOSE)


@kernel
def _unlikely(fit: Array, heed: Array) -> Array:
    """Each neighbour counts half as much as the pixel, and each corner a quarter."""
    (rows, columns), worst = fit.shape, single(WORST_FIT)
    mask, line = np.empty((rows, columns), np.uint8), np.empty(columns + 2, np.float32)
    for v in range(rows):
        line[:], middle, out = 0, line[1:], mask[v]
        for row, weight in ((abs(v - 1), 1), (v, 2), (v + 1 if v + 1 < rows else v - 1, 1)):
            fits, heeds = fit[row], heed[row]
            for u in range(columns):
                middle[u] += single(weight) * max(fits[u] * heeds[u], worst)
        line[0], line[-1] = line[2], line[-3]
        for u in range(columns):
            out[u] = line[u] + single(2) * line[u + 1] + line[u + 2] < single(16 * FOREGROUND_BELOW)
    return mask


@kernel
def planes(bgr: Array) -> Array:
    values, result = bgr.reshape(-1), np.empty((3, bgr.size // 3), np.float32)
    blue, green, red = result[0], result[1], result[2]
    for i in range(len(blue)):
        blue[i], green[i], red[i] = values[3 * i], values[3 * i + 1], values[3 * i + 2]
    return result


@kernel
def _learn(
    mean: Array, variance: Array, picture: Array, background: Array, difference: Array, busy: Array, dt: float
) -> None:
    mean_rate, variance_rate = np.float32(dt / MEAN_MEMORY_S), np.float32(dt / VARIANCE_MEMORY_S)
    for plane in range(3):
        least, most = MIN_SIGMA[plane] ** 2, MAX_SIGMA[plane] ** 2
        for i in range(len(busy)):
            free = np.float32(busy[i] == 0)
            mean[plane, i] += free * mean_rate * (picture[plane, i] - background[plane, i])
            known = variance[plane, i]
            spread = known + free * variance_rate * (
                min(difference[plane, i] ** 2, MAX_SURPRISE * known) - known
            )
            variance[plane, i] = min(max(spread, least), most)
