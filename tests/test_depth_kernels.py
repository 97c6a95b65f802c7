"""Each depth kernel against a plain NumPy statement of it."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

from edge.depth import background, crop, foreground, grid, pose
from edge.depth.claims import CLAIM_SHARE, claim, nearest_joint_m
from edge.geometry import Floor, Lens, turn_about_z
from edge.skeleton import ARMS_SWAPPED, LEGS_SWAPPED

LENS = Lens.centred(60, 44, 50)


def tolerance_m(depth_m):
    return 0.05 + 0.006 * depth_m**2


def blocky_depth(rng):
    depth_m = np.kron(rng.uniform(1, 4, (11, 10)), np.ones((4, 6))) + rng.normal(0, 0.02, (44, 60))
    return (depth_m * (rng.random(depth_m.shape) > 0.1)).astype(np.float32)


def viewpoint(rng):
    pitch = rng.uniform(0, 0.5)
    floor = Floor(up=(0, -np.cos(pitch), -np.sin(pitch)), camera_height_m=rng.uniform(0.8, 2))
    return grid.Viewpoint(grid.Grid(LENS), floor)


def test_sampling_keeps_every_nth_valid_reading_in_metres(rng):
    depth_mm = rng.choice([np.nan, np.inf, -5, 0, 100, 9000, *rng.integers(500, 7000, 10)], (424, 512))
    metres = depth_mm[::3, ::3] / 1000
    expected = np.where((metres >= grid.NEAREST_M) & (metres <= grid.FARTHEST_M), metres, 0)
    assert_allclose(grid.Grid(grid.KINECT_V2).sample(np.asfortranarray(depth_mm)), expected, rtol=1e-6)


def test_background_learning(rng):
    far, seen = blocky_depth(rng), blocky_depth(rng)
    seen[:15] = far[:15] + 0.01 * (far[:15] > 0)
    timers = rng.choice([0, 0.06, 0.48, 4.98, 19.98], (3, *far.shape)).astype(np.float32)
    people, dt, rate = rng.random(far.shape) < 0.3, 0.04, 0.2

    behind_s, in_front_s, silent_s = timers
    silent = seen == 0
    in_front = ~silent & ((far == 0) | (seen < far - tolerance_m(far)))
    behind = ~silent & ~in_front & (seen > far + tolerance_m(far)) & ~people
    expected_timers = [
        np.where(behind, behind_s + dt, 0),
        np.where(silent, in_front_s, np.where(in_front & ~people, in_front_s + dt, 0)),
        np.where(silent, silent_s + dt, 0),
    ]
    patience_s = np.where(far > 0, background.ABSORB_S, background.ABSORB_INTO_VOID_S)
    expected = np.select(
        [
            silent & (expected_timers[2] > background.VOID_S),
            in_front & (expected_timers[1] > patience_s),
            behind & (behind_s > 0) & (behind_s + dt >= background.REVEAL_S),
            ~(silent | in_front | behind | people),
        ],
        [0, seen, seen, far + rate * (seen - far)],
        far,
    )

    background._learn(far, timers, seen, people, dt, rate)
    assert_allclose(far, expected, atol=1e-5)
    assert_allclose(timers, expected_timers, atol=1e-5)


def test_foreground(rng):
    seen, far, view = blocky_depth(rng), blocky_depth(rng), viewpoint(rng)
    points = seen[..., None] * view.rays + (0, 0, view.height_m)
    low, high = foreground.HEIGHT_RANGE_M
    is_near = (seen > 0) & ((far == 0) | (seen < far - tolerance_m(far)))
    near = seen * (is_near & (points[..., 2] > low) & (points[..., 2] < high))
    around = sliding_window_view(np.pad(near, 1), (3, 3))
    alike = np.abs(around - near[..., None, None]) < (tolerance_m(near) + 0.05)[..., None, None]
    keep = (near > 0) & (alike.sum((2, 3)) - 1 >= foreground.MIN_NEIGHBOURS)

    cloud = foreground.find_foreground(seen, far, view)
    assert len(cloud) > 50
    assert_array_equal(cloud.pixels, np.flatnonzero(keep))
    assert_allclose(cloud.points_m, points[keep], atol=1e-5)
    assert_allclose(cloud.areas_m2, (seen[keep] / LENS.fx) ** 2, rtol=1e-5)


def test_crop(rng):
    seen, view = blocky_depth(rng), viewpoint(rng)
    everything = foreground.find_foreground(seen, np.zeros_like(seen), view)
    body = everything[everything.pixels % LENS.width < 25]
    v, u = np.divmod(body.pixels, LENS.width)
    centre, distance = body.points_m.mean(0, np.float64) * (1, 1, 0), seen[v, u].mean()
    side = max(crop.MARGIN * (max(np.ptp(v), np.ptp(u)) + 1), crop.MIN_SIDE_M * LENS.fx / distance)
    offsets = side * ((np.arange(crop.CROP_PX) + 0.5) / crop.CROP_PX - 0.5)
    rows, columns = np.meshgrid(
        *(np.floor((i.min() + i.max() + 1) / 2 + offsets).astype(int) for i in (v, u)), indexing="ij"
    )
    inside = (rows >= 0) & (rows < LENS.height) & (columns >= 0) & (columns < LENS.width)
    at = rows.clip(0, LENS.height - 1), columns.clip(0, LENS.width - 1)
    points = seen[at][..., None] * view.rays[at] + (0, 0, view.height_m)
    is_body = inside & np.isin(rows * LENS.width + columns, body.pixels)
    hides = (seen[at] > 0) & (seen[at] < distance - crop.HIDES_FROM_M) & (points[..., 2] > 0.12)
    turned = (points - centre) @ turn_about_z(-np.arctan2(*centre[:2])) * is_body[..., None]

    expected = [*np.moveaxis(turned, 2, 0), is_body, ~inside | (hides & ~is_body)]
    assert_allclose(crop.crop_body(body, seen, view).picture, expected, atol=1e-4)


def test_nearest_joint(rng):
    points, skeletons = rng.standard_normal((200, 3), np.float32), rng.standard_normal((3, 20, 3), np.float32)
    expected = np.linalg.norm(points - skeletons[:, :, None], axis=3).min(1)
    assert_allclose(nearest_joint_m(points, skeletons), expected, atol=1e-5)


def test_clusters_are_the_connected_cells_of_the_plan(rng):
    points = rng.uniform(-2, 2, (300, 3)).astype(np.float32)
    cells, plan = (
        np.floor(points[:, :2] / foreground.PLAN_CELL_M).astype(int) + 20,
        np.zeros((40, 40), np.uint8),
    )
    plan[*cells.T] = 1
    expected = cv2.connectedComponents(plan)[1][*cells.T]
    labels, count = foreground.cluster(foreground.Cloud(np.arange(300), points, np.ones(300)))
    assert_array_equal(labels[:, None] == labels, expected[:, None] == expected)
    assert set(labels) == set(range(count))


def test_claims(rng):
    points, skeletons = rng.standard_normal((300, 3), np.float32), rng.standard_normal((3, 20, 3), np.float32)
    labels, areas, reaches = rng.integers(40, size=300), rng.random(300), rng.uniform(0.3, 0.8, 3)
    free = np.bincount(labels, areas) * (rng.random(40) < 0.8)
    distances = nearest_joint_m(points, skeletons)
    is_near = (distances < reaches[:, None]) & (distances == distances.min(0)) & (free[labels] > 0)
    near = np.array([np.bincount(labels, areas * each) for each in is_near])
    claims = near > CLAIM_SHARE * np.minimum(free, near.sum(1, keepdims=True))
    expected = np.where(claims.any(0)[labels], np.where(claims[:, labels], distances, np.inf).argmin(0), -1)
    still_free = free * ~claims.any(0)

    assert_array_equal(claim(skeletons, reaches, points, areas, labels, free), expected)
    assert_array_equal(free, still_free)


def test_joints_are_placed_with_left_on_the_left(rng):
    joints, axes, origin = rng.standard_normal((20, 3), np.float32), turn_about_z(0.4), np.array([1.0, 2, 0])
    expected = joints[ARMS_SWAPPED] if joints[4, 0] > joints[8, 0] else joints
    expected = expected[LEGS_SWAPPED] if joints[12, 0] > joints[16, 0] else expected
    assert_allclose(pose._placed(joints, axes, origin), expected @ axes.T + origin, atol=1e-6)


def test_a_cluster_with_no_inside_has_no_area(rng):
    mask = np.zeros((44, 60), np.uint8)
    mask[2:20, 3:30], mask[2:40, 40:42], mask[30:32, 2:35] = rng.random((18, 27)) < 0.9, 1, 1
    count, labels = cv2.connectedComponents(mask)
    pixels, areas_m2 = np.flatnonzero(mask), rng.random(mask.sum())
    labels = labels.flat[pixels].astype(np.int64) - 1
    inner = cv2.erode(mask, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))).flat[pixels]
    is_solid = np.bincount(labels, inner) >= foreground.SOLID_SHARE * np.bincount(labels)
    assert is_solid.sum() == 1
    found_m2 = foreground.solid_areas_m2(pixels, areas_m2, labels, count - 1, 60)
    assert_allclose(found_m2, np.bincount(labels, areas_m2) * is_solid)
