"""Eigenbackgrounds: the empty room as a mean picture, and the few ways in which its light varies.

Pictures here are flat float32 arrays of three planes: blue, green and red, from 0 to 255.
"""

import numpy as np

from edge.kernels import Array, kernel

EIGENBACKGROUNDS = 4
SNAPSHOTS = 8
# A way of varying that changes pixels less than this is sensor noise.
MIN_CHANGE_LEVELS = 1.5
# The projection is fitted on one value in this many. A prime, so that they form no columns.
SAMPLE_EVERY = 23
# A value this far from the fit counts half in the next one, so that a new person does not bend it.
OUTLIER_LEVELS = 8.0
ROUNDS = 3


class Eigenbackground:
    def __init__(self, picture: Array) -> None:
        self.mean = picture.copy()
        self._deviations = np.zeros((1, picture.size), np.float32)
        self._eigen = np.zeros((0, picture.size), np.float32)
        self.refresh()

    def reconstruct(self, picture: Array, trusted: Array) -> Array:
        """The background under this picture's light, judged from the pixels set in the mask `trusted`."""
        return _reconstruct(picture, trusted.ravel(), self.mean, self._eigen, self._sampled)

    def remember(self, empty_room: Array) -> None:
        """Add a snapshot. When there are too many, the one most like another goes."""
        deviations = np.vstack([self._deviations, empty_room - self.mean])
        if len(deviations) > SNAPSHOTS:
            few = deviations[:, ::SAMPLE_EVERY]
            distances = np.linalg.norm(few[:, None] - few, axis=2) + np.diag(np.full(len(few), np.inf))
            deviations = np.delete(deviations, distances.min(1).argmin(), 0)
        shift = deviations.mean(0)
        self.mean += shift
        self._deviations = deviations = deviations - shift
        # There are far fewer snapshots than pixels, so PCA goes by way of their small Gram matrix.
        variances, mixes = np.linalg.eigh(deviations @ deviations.T / deviations.size)
        strongest = np.flatnonzero(variances > MIN_CHANGE_LEVELS**2)[-EIGENBACKGROUNDS:]
        self._eigen = (mixes[:, strongest].T / np.float32(np.sqrt(len(deviations)))) @ deviations
        self.refresh()

    def refresh(self) -> None:
        """Call when the mean has been changed much. Gain and white balance need no snapshot to be known."""
        places = np.arange(0, self.mean.size, SAMPLE_EVERY)
        gains = (3 * places // self.mean.size == np.arange(3)[:, None]) * self.mean[places]
        self._sampled = np.ascontiguousarray(np.vstack([gains, self._eigen[:, places]]))


@kernel
def _reconstruct(picture: Array, trusted: Array, mean: Array, eigen: Array, sampled: Array) -> Array:
    change, trust = np.empty(sampled.shape[1], np.float32), np.empty(sampled.shape[1], np.float32)
    pixel = 0
    for i in range(len(change)):
        change[i], trust[i] = picture[i * SAMPLE_EVERY] - mean[i * SAMPLE_EVERY], trusted[pixel]
        pixel += SAMPLE_EVERY - len(trusted) * (pixel + SAMPLE_EVERY >= len(trusted))
    amounts, result = project(sampled, change, trust), np.empty_like(mean)
    for plane in range(3):
        gain, usual, out = (
            np.float32(1 + amounts[plane]),
            mean.reshape(3, -1)[plane],
            result.reshape(3, -1)[plane],
        )
        for i in range(len(out)):
            out[i] = gain * usual[i]
    return add_rows(result, eigen, amounts[3:])


@kernel
def project(basis: Array, change: Array, trust: Array) -> Array:
    """Least squares, reweighted against outliers: how much of each row of the basis makes up the change."""
    rows, count = basis.shape
    weights, amounts = trust.copy(), np.zeros(rows)
    normal, target = np.empty((rows, rows + 1)), np.empty(count, np.float32)
    for _ in range(ROUNDS):
        for row in range(rows):
            for i in range(count):
                target[i] = weights[i] * basis[row, i]
            for column in range(rows + 1):
                other, total = change if column == rows else basis[column], np.float32(0)
                for i in range(count):
                    total += target[i] * other[i]
                normal[row, column] = total
            normal[row, row] = normal[row, row] * 1.00001 + 1  # a black room, or two rows alike
        for row in range(rows):  # Gauss-Jordan, as numba's solver would need SciPy on the hub
            normal[row] /= normal[row, row]
            for other_row in range(rows):
                if other_row != row:
                    normal[other_row] -= normal[other_row, row] * normal[row]
        amounts = normal[:, rows].copy()
        left = add_rows(change.copy(), basis, -amounts)
        for i in range(count):
            weights[i] = trust[i] / (1 + (left[i] / np.float32(OUTLIER_LEVELS)) ** 2)
    return amounts


@kernel
def add_rows(result: Array, basis: Array, amounts: Array) -> Array:
    """In place."""
    for row in range(len(basis)):
        amount, values = np.float32(amounts[row]), basis[row]
        for i in range(len(result)):
            result[i] += amount * values[i]
    return result
