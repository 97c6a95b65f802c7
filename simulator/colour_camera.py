"""The overhead camera: patterned surfaces under a lamp, with shadows, a wandering exposure and noise."""

import cv2
import numpy as np

from edge.geometry import Lens, Pose
from edge.kernels import Array, kernel
from simulator.body import Part, unit
from simulator.extras import NO_EXTRAS, Extras
from simulator.scene import Scene
from simulator.stage import FLOOR_MATERIAL, Stage

# Shadows come from a depth picture taken from the lamp, which looks straight down.
LAMP_LENS = Lens.centred(192, 192, 48.0)
LAMP_ROTATION = np.diag([1.0, -1.0, -1.0])
SHADOW_BIAS_M = 0.12
SPARE_PX = 32
GAMMA = 2.2


class ColourCamera:
    """`lens` may be the scene's at a lower resolution."""

    def __init__(self, scene: Scene, rng: np.random.Generator, lens: Lens | None = None) -> None:
        self.lens = lens = lens or scene.colour_lens
        self.stage = stage = Stage(scene, lens, scene.colour_pose)
        self._rng = rng
        self._lamp_m = np.r_[scene.colour_pose.position_m[:2] + rng.uniform(-1, 1, 2), scene.ceiling_m - 0.1]
        self._lamp = Stage(scene, LAMP_LENS, Pose.of(LAMP_ROTATION, self._lamp_m))
        self._ambient = rng.uniform(0.3, 0.8)
        self._paint = _paints(rng, stage.first_body_material)[stage.materials] * rng.uniform(0.85, 1.15, 3)
        points_m = stage.caster.origin_m + stage.caster.rays * np.minimum(stage.room.depth_m, 50)[..., None]
        self._points_m = points_m
        self._pattern = _pattern(rng, points_m, stage.materials[stage.room.solids] == FLOOR_MATERIAL)
        seen = (points_m - self._lamp_m) @ LAMP_ROTATION
        self._below_lamp_m = seen[..., 2].astype(np.float32)
        ahead_m = np.maximum(seen[..., 2:], 1e-3)
        pixels = np.rint(seen[..., :2] / ahead_m * LAMP_LENS.fx + LAMP_LENS.cx).clip(0, LAMP_LENS.width - 1)
        self._in_lamp = (pixels @ (1, LAMP_LENS.width)).astype(np.intp)
        self._penumbra_px = 2 * round(rng.uniform(0.008, 0.03) * lens.fx) + 1
        levels = rng.uniform(1.5, 6) * np.sqrt(lens.width / scene.colour_lens.width)
        self._noise = levels * rng.standard_normal(
            (lens.height + SPARE_PX, lens.width + SPARE_PX, 3), np.float32
        )
        self._exposure = rng.uniform(0.5, 1.5)
        self._drift = (rng.uniform(0, 0.2), rng.uniform(0.2, 1.5), rng.uniform(0, 2 * np.pi))
        self._jumps = [(rng.uniform(0, 25), rng.normal(0, 0.3)) for _ in range(2)]

    def capture(self, rig_m: Array | None, t: float, extras: Extras = NO_EXTRAS) -> Array:
        hits = self.stage.with_body(rig_m, extras)
        paint = self._paint * self._gain(t) * extras.light
        if extras.is_infrared:  # most dyes are clear to it, and the red filter passes it best
            paint = np.repeat(np.sqrt(paint[:, 2:]) * 0.6, 3, axis=1)
        pattern = (
            self._pattern * extras.glow(self._points_m).astype(np.float32) if extras.glow else self._pattern
        )
        nearest_m = self._lamp.with_body(rig_m, extras).depth_m.take(self._in_lamp)
        lit = (nearest_m > self._below_lamp_m - SHADOW_BIAS_M).astype(np.float32)
        top, left = self._rng.integers(SPARE_PX, size=2)
        return _shade(
            hits.depth_m,
            hits.normals,
            hits.solids,
            self.stage.caster.rays,
            self._lamp_m - self.stage.caster.origin_m,
            self._ambient,
            cv2.blur(lit, (self._penumbra_px, self._penumbra_px)),
            pattern,
            paint ** (1 / GAMMA) * 255,
            self.stage.first_body_solid,
            self._noise[top:, left:],
        )

    def _gain(self, t: float) -> float:
        """Automatic exposure hunts a little, and now and then steps."""
        amount, rate, phase = self._drift
        steps = sum(size * np.clip((t - at_s) / 0.3, 0, 1) for at_s, size in self._jumps)
        return self._exposure * np.exp(amount * np.sin(rate * t + phase) + steps)


def _paints(rng: np.random.Generator, pieces: int) -> Array:
    """The reflectance, as blue, green and red, of each piece of the room and each part of the body."""
    count = pieces + len(Part)
    hsv = np.column_stack(
        [rng.uniform(0, 360, count), rng.beta(1.2, 2.2, count), rng.uniform(0.15, 0.9, count)]
    )
    wooden = rng.random(count) < 0.4
    wooden[pieces:] = False
    hsv[wooden, 0] = rng.uniform(20, 45, wooden.sum())
    hsv[FLOOR_MATERIAL, 2] = rng.uniform(0.3, 0.85)
    hsv[FLOOR_MATERIAL + 1, 1:] = rng.uniform((0, 0.7), (0.2, 0.95))  # the walls
    hsv[pieces + Part.SKIN] = rng.uniform((15, 0.25, 0.35), (30, 0.55, 0.95))
    hsv[pieces + Part.HAIR] = rng.uniform((15, 0, 0.08), (45, 0.4, 0.85))
    return cv2.cvtColor(hsv[None].astype(np.float32), cv2.COLOR_HSV2BGR)[0] ** GAMMA


def _pattern(rng: np.random.Generator, points_m: Array, is_floor: Array) -> Array:
    """Boards or tiles and a rug on the floor, and a faint mottle on everything, as a factor on brightness."""
    along = unit(np.r_[rng.normal(size=2), 0])
    x, y = points_m @ along, points_m @ np.cross(along, (0, 0, 1))
    shades = 1 + rng.uniform(0, 0.1) * rng.standard_normal((16, 16))
    size_m = rng.uniform((0.12, 0.4), (0.5, 1.5))
    floor = shades[(x // size_m[0]).astype(int) % 16, (y // size_m[1]).astype(int) % 16]
    middle = points_m[rng.integers(len(x)), rng.integers(x.shape[1])]
    on_rug = (np.abs(x - middle @ along) < 0.7) & (np.abs(y - middle @ np.cross(along, (0, 0, 1))) < 1.0)
    floor = np.where(on_rug, rng.uniform(0.55, 1.2) + 0.08 * np.sign(np.sin(18 * x)), floor)
    mottle = 1 + 0.03 * np.sin(9 * x + 3 * np.sin(7 * y)) * np.sin(11 * y + 8 * points_m[..., 2])
    return (np.where(is_floor, floor, 1) * mottle).astype(np.float32)


@kernel
def _shade(
    depth: Array,
    normals: Array,
    solids: Array,
    rays: Array,
    lamp: Array,
    ambient: float,
    lit: Array,
    pattern: Array,
    levels: Array,
    first_body_solid: int,
    noise: Array,
) -> Array:
    out = np.zeros((*depth.shape, 3), np.uint8)
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            solid = solids[v, u]
            if solid < 0:
                continue
            facing = square = 0.0
            for axis in range(3):
                toward = lamp[axis] - depth[v, u] * rays[v, u, axis]
                facing += toward * normals[v, u, axis]
                square += toward * toward
            direct = max(facing, 0.0) / np.sqrt(square) * 14 / (square + 7)
            is_body = solid >= first_body_solid
            light = ambient * (0.8 + 0.2 * normals[v, u, 2]) + (1 - ambient) * direct * (
                1 if is_body else lit[v, u]
            )
            shade = np.sqrt(light) * (1 if is_body else pattern[v, u])  # near enough to the gamma
            for channel in range(3):
                out[v, u, channel] = min(max(levels[solid, channel] * shade + noise[v, u, channel], 0), 255)
    return out
