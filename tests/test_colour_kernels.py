"""Each colour and fusion kernel against a plain NumPy statement of it."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from edge.colour import canvas, eigenbackground, flicker, light, likelihood, segmenter, silhouette
from edge.detection.match import RADII_M, cylinders, intersection_over_union, rasterise
from edge.detection.overhead import looking_down
from edge.geometry import Lens
from edge.skeleton import BONES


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
    assert_allclose(
        eigenbackground.add_rows(change.copy(), basis, amounts), change + amounts @ basis, atol=1e-3
    )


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

    segmenter._learn(mean, variance, residual + 1, np.ones_like(mean), difference, busy, dt)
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


def test_cylinders_are_the_bones_as_the_camera_sees_them(rng):
    joints_m, lens, pose = rng.uniform(-1, 2, (20, 3)), Lens.centred(160, 120, 80), looking_down()
    points = pose.to_camera(joints_m)
    expected = np.column_stack(
        [lens.project(points)[BONES].reshape(-1, 4), 80 * RADII_M / points[BONES, 2].mean(1)]
    )
    assert_allclose(cylinders(joints_m, lens, pose), expected)


@pytest.mark.parametrize("side", [2, 3, 4, 16])
def test_averaging_squares(rng, side):
    bgr = rng.integers(256, size=(5 * side + 1, 7 * side + 1, 3), dtype=np.uint8)
    expected = bgr[:-1, :-1].reshape(5, side, 7, side, 3).mean((1, 3))
    assert_allclose(canvas.averaged(bgr, side), expected, atol=0.501)
    assert_array_equal(segmenter.planes(bgr), bgr.reshape(-1, 3).T)


def test_the_background_follows_each_planes_gain_where_it_is_trusted(rng):
    room, trusted = rng.uniform(50, 150, (3, 4800)).astype(np.float32), rng.random((60, 80)) < 0.4
    lit = room * np.float32([[0.7], [1.0], [1.3]])
    picture = np.where(trusted.ravel(), lit, np.float32(255))
    found = eigenbackground.Eigenbackground(room.ravel()).reconstruct(picture.ravel(), trusted)
    assert_allclose(found, lit.ravel(), atol=0.05)


def test_local_light(rng):
    background = rng.uniform(20, 200, (3, 24, 32)).astype(np.float32)
    picture = background * np.linspace(0.8, 1.3, 32, dtype=np.float32)
    picture[:, 5:15, 8:20], foreground = 90, np.zeros((24, 32), np.uint8)
    foreground[6:15, 9:20] = 1

    def cells(planes):
        return planes.reshape(*planes.shape[:-2], 12, 2, 16, 2).mean((-1, -3))

    def blur(plane, side):
        return cv2.blur(plane, (side, side), borderType=cv2.BORDER_REPLICATE)

    def variance(plane):
        return blur(plane**2, light.PATTERN_CELLS) - blur(plane, light.PATTERN_CELLS) ** 2

    now, usual = cells(picture) + light.BLACK_LEVEL, cells(background) + light.BLACK_LEVEL
    is_same = variance(np.log(now.sum(0) / usual.sum(0))) < light.SAME_PATTERN_SHARE * variance(
        np.log(usual.sum(0))
    )
    was_room = blur((cells(foreground) >= 0.5).astype(float), 3) < 0.01
    trust = np.maximum(is_same, was_room / (1 + (np.abs(np.log(now / usual)).max(0) / light.JUMP_SHARE) ** 4))
    known = blur(trust, light.SPREAD_CELLS) + light.LEAST_KNOWN_SHARE
    gains = [
        cv2.resize(1 + blur(trust * (each - 1), light.SPREAD_CELLS) / known, (32, 24)) for each in now / usual
    ]

    found = light.LocalLight((24, 32)).relit(background.reshape(3, -1), picture.reshape(3, -1), foreground)
    expected = (background + light.BLACK_LEVEL) * gains - light.BLACK_LEVEL
    assert np.abs(found.reshape(expected.shape) - expected).mean() < 0.2


def test_silhouettes_and_their_moments(rng):
    joined = cv2.dilate((rng.random((40, 60)) < 0.015).view(np.uint8), np.ones((5, 5), np.uint8))
    foreground, rim = (
        joined * (rng.random(joined.shape) < 0.7),
        (rng.random(joined.shape) < 0.2).view(np.uint8),
    )
    count, labels = cv2.connectedComponents(joined)
    masks = [mask for label in range(1, count) if (mask := foreground * (labels == label)).sum() >= 20]
    expected = [
        [each["m00"], (mask & rim).sum(), *(each[key] for key in ("m10", "m01", "m20", "m11", "m02"))]
        for mask in masks
        for each in [cv2.moments(mask, binaryImage=True)]
    ]
    found = silhouette._pieces(joined, foreground, rim, 20.0)
    assert expected and sorted(sums.tolist() for _, sums in found) == sorted(expected)
    assert_array_equal(sum(mask for mask, _ in found), sum(masks))


def test_the_vote_of_neighbours(rng):
    fit, heed = rng.uniform((-30, 0), (0, 1), (20, 30, 2)).astype(np.float32).transpose(2, 0, 1).copy()
    around = cv2.GaussianBlur(np.maximum(fit * heed, segmenter.WORST_FIT), (3, 3), 0)
    assert_array_equal(segmenter._unlikely(fit, heed), around < segmenter.FOREGROUND_BELOW)


def test_counting_flips(rng):
    rate, fit = rng.uniform((0, -12), (3, 0), (20, 30, 2)).astype(np.float32).transpose(2, 0, 1).copy()
    was_odd, is_odd = rng.random(fit.shape) < 0.5, fit < flicker.ODD_BELOW
    expected = rate + ((is_odd != was_odd) - 0.1 * rate) / flicker.MEMORY_S
    flicker._count_flips(rate, was_odd, fit, 0.1)
    assert_allclose(rate, expected, rtol=1e-5)
    assert_array_equal(was_odd, is_odd)
