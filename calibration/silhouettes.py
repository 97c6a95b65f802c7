"""The walkers' silhouettes. With the whole walk at hand, the room is what each pixel mostly shows."""

import cv2
import numpy as np

from calibration.walk import ROOM_PICTURES, Walk
from edge.colour.likelihood import MAX_SIGMA, MIN_SIGMA, differences, log_likelihood
from edge.colour.segmenter import cleaned, planes
from edge.kernels import Array

LEVELS_PER_BAND, MIN_BAND_PX = 16, 20
# No level's gain differs by more than this share from the picture's, though people may cover most of it.
MAX_BEND = 0.3
# The spread is read from the quieter pictures, since a walker may cover a pixel in half of them.
QUIET_QUANTILE, SIGMAS_AT_QUANTILE = 0.3, 0.385
# A piece with less than this share of the largest is a shadow or a flicker.
MIN_PIECE_SHARE = 0.12


def find_silhouettes(walk: Walk, chosen: Array) -> list[Array]:
    """A mask of 0 and 1 for each of these pictures."""
    shape = walk.pictures[0].bgr.shape[:2]
    spread = np.linspace(0, len(walk.pictures) - 1, ROOM_PICTURES).astype(int)
    samples = [planes(each.bgr) for each in (*walk.empty_pictures, *(walk.pictures[i] for i in spread))]
    room = np.median(samples, 0)
    room = np.median([_exposed_as(room, sample) for sample in samples], 0)
    errors = [differences(sample, _exposed_as(sample, room)) for sample in samples]
    sigma = np.quantile(np.abs(errors), QUIET_QUANTILE, 0) / SIGMAS_AT_QUANTILE
    variance = np.clip(sigma, MIN_SIGMA[:, None], MAX_SIGMA[:, None]).astype(np.float32) ** 2
    pictures = (planes(walk.pictures[index].bgr) for index in chosen)
    fits = (log_likelihood(differences(each, _exposed_as(each, room)), variance) for each in pictures)
    return [_large_pieces(cleaned(fit.reshape(shape), np.ones(shape, np.float32))) for fit in fits]


def _exposed_as(model: Array, picture: Array) -> Array:
    """By a tone curve for each channel, since a camera's exposure also bends and clips the levels."""
    result = np.empty_like(picture)
    for channel, (wanted, levels) in enumerate(zip(model, picture, strict=True)):
        bands, ratios = levels[::5] // LEVELS_PER_BAND, (wanted[::5] + 1) / (levels[::5] + 1)
        is_room = np.abs(np.log(ratios / np.quantile(ratios, 0.5, method="lower"))) < MAX_BEND
        bands, ratios = bands[is_room], ratios[is_room]
        names, counts = np.unique(bands, return_counts=True)
        medians = ratios[np.lexsort((ratios, bands))][np.cumsum(counts) - (counts + 1) // 2]
        enough = counts >= min(MIN_BAND_PX, counts.max())
        curve = np.interp(np.arange(256), (names[enough] + 0.5) * LEVELS_PER_BAND, medians[enough])
        result[channel] = np.minimum((levels + 1) * curve[levels.astype(np.uint8)] - 1, 255)
    return result


def _large_pieces(mask: Array) -> Array:
    _, labels = cv2.connectedComponents(cv2.dilate(mask, np.ones((5, 5), np.uint8)))
    areas = np.bincount(labels.ravel(), mask.ravel())
    return mask & (areas >= MIN_PIECE_SHARE * areas.max())[labels]
