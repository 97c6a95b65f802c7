"""A depth sensor, with the faults of the real ones."""

import cv2
import numpy as np

from edge.geometry import Lens
from edge.kernels import Array, kernel
from simulator.body import Part
from simulator.extras import NO_EXTRAS, Extras
from simulator.raycast import Hits
from simulator.scene import Scene
from simulator.stage import FLOOR_MATERIAL, Stage

NEAREST_M = 0.5
# Structured light measures disparity in eighths of a pixel, over a 75 mm baseline at 580 px.
DISPARITY_STEP_PER_M = 1 / (8 * 580 * 0.075)
BASELINE_M = 0.075
SPARE_PX = 64


class DepthCamera:
    """Structured light or time of flight, drawn at random. `lens` may be the scene's, made smaller."""

    def __init__(self, scene: Scene, rng: np.random.Generator, lens: Lens | None = None) -> None:
        self.lens = lens = lens or scene.depth_lens
        self.stage = Stage(scene, lens, scene.floor.camera_pose)
        self._rng = rng
        structured = rng.random() < 0.55
        self._faults = np.array(
            [
                rng.uniform(0.001, 0.012),  # noise at any range, m
                rng.uniform(0.001, 0.0025) if structured else rng.uniform(0.0003, 0.001),  # and per m squared
                DISPARITY_STEP_PER_M * structured,
                rng.choice([-1, 1]) * BASELINE_M * lens.fx * structured * rng.uniform(0.3, 1),  # shadow, px m
                rng.uniform(0.0, 0.15) if structured else rng.uniform(0.2, 0.6),  # chance that an edge flies
                rng.uniform(0.001, 0.004) * lens.fx,  # how far edges wander, px
                rng.uniform(5.0, 8.0) if structured else rng.uniform(4.5, 6.0),  # range, m
                rng.uniform(0.0, 0.012),  # creases in clothes, m
            ]
        )
        # Light comes back while brightness * cos(incidence) / range stays above a patchy threshold.
        brightness = rng.uniform(5, 20, self.stage.first_body_material + len(Part))
        dark = rng.random(len(brightness)) < 0.1
        dark[self.stage.first_body_material + Part.HAIR] = rng.random() < 0.4
        dark[self.stage.first_body_material + Part.TOP] = False
        brightness[dark] = rng.uniform(0.7, 2.5, dark.sum())
        if rng.random() < 0.45:
            brightness[FLOOR_MATERIAL] = rng.uniform(1.6, 6) / scene.floor.camera_height_m  # glossy
        self._brightness = np.r_[brightness[self.stage.materials], 0]
        size = (lens.height + SPARE_PX, lens.width + SPARE_PX)
        self._white = rng.standard_normal(size, np.float32)
        patches = cv2.GaussianBlur(rng.standard_normal(size, np.float32), (0, 0), max(0.7, lens.fx / 120))
        self._patches = patches / patches.std()

    def capture(self, rig_m: Array | None, extras: Extras = NO_EXTRAS) -> Array:
        """16-bit millimetres, 0 where nothing came back."""
        return self.measure(self.stage.with_body(rig_m, extras))

    def measure(self, hits: Hits) -> Array:
        shifts = self._rng.integers(SPARE_PX, size=(5, 2))
        shifts[4] = 0  # some patches never move
        return _measure(
            hits.depth_m,
            hits.normals,
            hits.solids,
            self.stage.caster.rays,
            self._brightness,
            self.stage.first_body_solid,
            self._faults,
            self._white,
            self._patches,
            shifts,
        )


@kernel
def _measure(
    depth: Array,
    normals: Array,
    solids: Array,
    rays: Array,
    brightness: Array,
    first_body_solid: int,
    faults: Array,
    white: Array,
    patches: Array,
    shifts: Array,
) -> Array:
    noise_m, noise_per_m2, step, shadow_px_m, flying, wander_px, range_m, crease_m = faults
    rows, columns = depth.shape
    out = np.zeros((rows, columns), np.uint16)
    for v in range(rows):
        lit_up_to = -np.inf
        for column in range(columns):
            u = column if shadow_px_m >= 0 else columns - 1 - column
            first = patches[v + shifts[0, 0], u + shifts[0, 1]]
            second = patches[v + shifts[1, 0], u + shifts[1, 1]]
            grain, dice = white[v + shifts[2, 0], u + shifts[2, 1]], white[v + shifts[3, 0], u + shifts[3, 1]]
            fixed = patches[v + shifts[4, 0], u + shifts[4, 1]]
            y = min(max(int(v + 0.5 + wander_px * first), 0), rows - 1)
            x = min(max(int(u + 0.5 + wander_px * second), 0), columns - 1)
            z = np.float64(depth[y, x])
            # The projector sits beside the camera, and what it cannot see stays unlit.
            from_projector = column + abs(shadow_px_m) / depth[v, u]
            shadowed = from_projector < lit_up_to - 0.5
            lit_up_to = max(lit_up_to, from_projector)
            facing = -(
                normals[y, x, 0] * rays[y, x, 0]
                + normals[y, x, 1] * rays[y, x, 1]
                + normals[y, x, 2] * rays[y, x, 2]
            )
            faint = brightness[solids[y, x]] * facing < z * (0.3 + 0.07 * fixed + 0.05 * first)
            if shadowed or faint or not NEAREST_M < z < range_m or second + grain > 4.2:
                continue
            beside = depth[min(y + 1, rows - 1), min(x + 1, columns - 1)]
            if 0.15 < abs(beside - z) < range_m and abs(dice) * 0.8 < flying:
                z += (beside - z) * (abs(grain) * 7 % 1)
            if solids[y, x] >= first_body_solid:
                z += crease_m * fixed
            z += (noise_m + noise_per_m2 * z * z) * (0.7 * grain + 0.7 * second)
            if step > 0:
                z = 1 / (step * np.rint(1 / (z * step)))
            out[v, u] = min(max(z * 1000 + 0.5, 0), 65535)
    return out
