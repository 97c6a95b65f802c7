"""Each colour and fusion kernel against a plain NumPy statement of it."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from edge.colour import eigenbackground, likelihood, segmenter
from edge.detection.match import intersection_over_union, rasterise


def hsv(planes):
    degrees, saturation, value = cv2.cvtColor(planes.T[None].clip(0, 255) / 255, cv2.COLOR_BGR2HSV)[0].T
    return degrees / 360, saturation, value


def test_hsv_differences(rng):
    picture, background = rng.uniform(-10, 270, (2, 3, 3000)).astype(np.float32)
    picture[:, :100], background[:, 50:150] = picture[0, :100], 0  # grey, and black
    (hue, saturation, value), (usual_hue, usual_saturation, usual_value) = hsv(picture), hsv(background)
    greyer, darker = (
        np.minimum(saturation * value, usual_saturation * usual_value),
        np.minimum(value, usual_value),
    )
    shade = np.clip(usual_value - value, 0, likelihood.SHADOW_DEPTH * usual_value)
    expected = [
        np.abs((hue - usual_hue + 0.5) % 1 - 0.5) * greyer**2 / (greyer**2 + likelihood.HALF_HUE_CHROMA**2),
        (saturation - usual_saturation) * darker**2 / (darker**2 + likelihood.HALF_SATURATION_VALUE**2),
        value - usual_value + (1 - likelihood.SHADOW_WEIGHT) * shade,
    ]
    assert_allclose(likelihood.differences(picture, background), expected, atol=1e-4)


def test_log_likelihood_is_that_of_three_gaussians(rng):
    difference, sigma = rng.normal(0, 0.05, (3, 500)), rng.uniform(0.02, 0.1, (3, 500))

    def density(x):
        return (np.exp(-0.5 * (x / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))).prod(0)

    found = likelihood.log_likelihood(difference.astype(np.float32), (sigma**2).astype(np.float32))
    assert_allclose(found, np.log(density(difference) / density(0)), rtol=1e-4)


def test_projection_and_reconstruction(rng):
    basis = rng.normal(0, 30, (6, 900)).astype(np.float32)
    change = (rng.normal(size=6) @ basis + 200 * (rng.random(900) < 0.1)).astype(np.float32)
    weights = trust = (rng.random(900) < 0.8).astype(np.float32)
    for _ in range(eigenbackground.ROUNDS):
        expected = np.linalg.lstsq((basis * np.sqrt(weights)).T, change * np.sqrt(weights))[0]
        weights = trust / (1 + ((change - expected @ basis) / eigenbackground.OUTLIER_LEVELS) ** 2)

    amounts = eigenbackground.project(basis, change, trust)
    assert_allclose(amounts, expected, atol=1e-3)
    assert_allclose(eigenbackground.combine(change, basis, amounts), change + amounts @ basis, atol=1e-3)


def test_learning(rng):
    mean, residual = rng.uniform(0, 255, (2, 3, 400)).astype(np.float32)
    variance, difference = (
        rng.uniform(0, (0.02, 0.3), (3, 400, 2)).astype(np.float32).transpose(2, 0, 1).copy()
    )
    busy, dt = (rng.random(400) < 0.3).astype(np.uint8), 0.3
    expected_mean = np.where(busy, mean, mean + dt / segmenter.MEAN_MEMORY_S * residual)
    surprise = np.minimum(difference**2, segmenter.MAX_SURPRISE * variance)
    spread = np.where(busy, variance, variance + dt / segmenter.VARIANCE_MEMORY_S * (surprise - variance))
    expected_variance = spread.clip(likelihood.MIN_SIGMA[:, None] ** 2, likelihood.MAX_SIGMA[:, None] ** 2)

    segmenter._learn(mean, variance, residual, difference, busy, dt)
    assert_allclose(mean, expected_mean, rtol=1e-5)
    assert_allclose(variance, expected_variance, rtol=1e-4)


def test_cylinders_and_their_overlap(rng):
    rods = np.column_stack([rng.uniform(-30, 90, (8, 4)), rng.uniform(1, 7, 8)])
    rods[0, 2:4] = rods[0, :2]
    pixels = np.dstack(np.meshgrid(np.arange(64), np.arange(48)))[:, :, None] - rods[:, :2]
    axes = rods[:, 2:4] - rods[:, :2]
    along = ((pixels * axes).sum(3) / np.maximum((axes**2).sum(1), 1e-9)).clip(0, 1)
    expected = (np.linalg.norm(pixels - along[..., None] * axes, axis=3) <= rods[:, 4]).any(2)
    other = rng.random(expected.shape) < 0.4

    drawn = rasterise(rods, 48, 64)
    assert_array_equal(drawn, expected)
    overlap = (expected & other).sum() / (expected | other).sum()
    assert intersection_over_union(drawn, other.view(np.uint8)) == pytest.approx(overlap)


def test_rods_that_are_not_finite_draw_nothing_outside_the_mask():
    assert not rasterise(np.array([[np.nan] * 5, [1e30, 1e30, 1e30, 1e30, 2]]), 10, 10).any()
