"""Each of the simulator's kernels against a plain NumPy statement of it."""

import numpy as np
from numpy.testing import assert_allclose

from edge.geometry import Floor, Lens, turn_about_z
from simulator import colour_camera, depth_camera
from simulator.body import unit
from simulator.raycast import RayCaster
from tests.scenes import shoot

DEPTHS_M = np.arange(0.5, 5, 0.004)


def caster():
    return RayCaster(Lens.centred(36, 28, 30), Floor(up=(0, -1, 0), camera_height_m=1).camera_pose)


def check_against_marching(cast, hits, distance_m):
    """The depth is where a point moving along the ray first enters a solid; the normal is the slope."""
    inside = distance_m(cast.origin_m + cast.rays[:, :, None] * DEPTHS_M[:, None]) <= 0
    met = inside.any(2)
    assert met.sum() > 30
    assert (met != np.isfinite(hits.depth_m)).mean() < 0.005
    met &= np.isfinite(hits.depth_m)
    assert np.quantile(np.abs(hits.depth_m - DEPTHS_M[inside.argmax(2)])[met], 0.98) < 0.005
    points = cast.origin_m + cast.rays[met] * hits.depth_m[met][:, None].astype(float)
    slope = np.column_stack(
        [distance_m(points + step) - distance_m(points - step) for step in 1e-4 * np.eye(3)]
    )
    assert np.quantile(np.abs(unit(slope) - hits.normals[met]), 0.98) < 0.01


def test_boxes(rng):
    boxes = rng.uniform((-1, 2, 0.3, 0.2, 0.2, 0.2, 0), (1, 3.5, 1.7, 0.5, 0.5, 0.5, 6), (3, 7))
    cast = caster()
    cast.add_boxes(hits := cast.nothing(), boxes, 0)

    def distance_m(points):
        return np.min([(np.abs((points - b[:3]) @ turn_about_z(b[6])) - b[3:6]).max(-1) for b in boxes], 0)

    check_against_marching(cast, hits, distance_m)


def test_capsules(rng):
    rods = rng.uniform((-1, 2, 0, -1, 2, 0, 0.15), (1, 3.5, 2, 1, 3.5, 2, 0.3), (3, 7))
    cast = caster()
    cast.add_capsules(hits := cast.nothing(), rods, 0)

    def from_rod(points, start, axis):
        along = ((points - start) @ axis / (axis @ axis)).clip(0, 1)
        return np.linalg.norm(points - start - along[..., None] * axis, axis=-1)

    check_against_marching(
        cast, hits, lambda p: np.min([from_rod(p, r[:3], r[3:6] - r[:3]) - r[6] for r in rods], 0)
    )


def spied(monkeypatch, module, name):
    calls, kernel = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(arguments) or kernel(*arguments))
    return calls


def test_depth_faults(rng, monkeypatch):
    scene, calls = (
        shoot("walk", seed=int(rng.integers(99))).scene,
        spied(monkeypatch, depth_camera, "_measure"),
    )
    found = depth_camera.DepthCamera(scene, rng, scene.depth_lens.resized(128, 96)).capture(scene.rig_m[40])
    depth, normals, solids, rays, brightness, first_body, faults, white, patches, shifts = calls[0]
    noise_m, noise_per_m2, step, shadow, flying, wander, range_m, crease_m = faults
    v, u = np.indices(depth.shape)
    fields = (patches, patches, white, white, patches)
    first, second, grain, dice, fixed = (
        f[v + dv, u + du] for f, (dv, du) in zip(fields, shifts, strict=True)
    )
    y, x = (
        (v + 0.5 + wander * first).astype(int).clip(0, 95),
        (u + 0.5 + wander * second).astype(int).clip(0, 127),
    )
    z, beside = depth[y, x].astype(float), depth[(y + 1).clip(0, 95), (x + 1).clip(0, 127)]
    flip = np.s_[:, :: 1 if shadow >= 0 else -1]
    from_projector = u + abs(shadow) / depth[flip]
    shadowed = (from_projector < np.maximum.accumulate(from_projector, 1) - 0.5)[flip]
    faint = brightness[solids[y, x]] * -(normals * rays).sum(2)[y, x] < z * (
        0.3 + 0.07 * fixed + 0.05 * first
    )
    lost = shadowed | faint | (z <= depth_camera.NEAREST_M) | (z >= range_m) | (second + grain > 4.2)
    flies = (np.abs(beside - z) > 0.15) & (np.abs(beside - z) < range_m) & (np.abs(dice) * 0.8 < flying)
    z = np.where(flies, z + (beside - z) * (np.abs(grain) * 7 % 1), z) + crease_m * fixed * (
        solids[y, x] >= first_body
    )
    z += (noise_m + noise_per_m2 * z**2) * 0.7 * (grain + second)
    z = 1 / (step * np.rint(1 / (z * step))) if step else z
    assert (np.abs(found - np.where(lost, 0, z * 1000)) > 1).mean() < 0.001


def test_shading(rng, monkeypatch):
    scene, calls = (
        shoot("walk", seed=int(rng.integers(99))).scene,
        spied(monkeypatch, colour_camera, "_shade"),
    )
    found = colour_camera.ColourCamera(scene, rng, scene.colour_lens.resized(80, 60)).capture(
        scene.rig_m[40], 0
    )
    depth, normals, solids, rays, lamp, ambient, lit, pattern, levels, first_body, noise = calls[0]
    toward, is_body = lamp - depth[..., None] * rays, solids >= first_body
    direct = np.maximum((unit(toward) * normals).sum(2), 0) * 14 / ((toward**2).sum(2) + 7)
    light = ambient * (0.8 + 0.2 * normals[..., 2]) + (1 - ambient) * direct * np.where(is_body, 1, lit)
    shade = np.sqrt(light) * np.where(is_body, 1, pattern)
    assert_allclose(found, (levels[solids] * shade[..., None] + noise[:60, :80]).clip(0, 255), atol=1.01)
