"""What the scenarios have in common."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from edge.calibration import Calibration
from edge.kernels import Array
from edge.skeleton import Joint
from simulator.baking.actor import Actor
from simulator.baking.repertoire import ACTS, bake
from simulator.clip import Clip, rig_at
from simulator.furniture import Piece, Rng
from simulator.scene import Scene
from simulator.shoot import Shoot

FPS = 10.0
EMPTY_AT_FIRST_S = 2.0


@dataclass(frozen=True)
class Episode:
    shoot: Shoot
    calibration: Calibration
    """As the wizard would leave it, but exact."""
    has_floor_time: bool = False


def baked(act: str | Callable[[Actor], None], rng: Rng) -> Clip:
    return bake(act, ACTS[act], rng) if isinstance(act, str) else bake(act.__name__, act, rng)


def episode(scene: Scene, rng: Rng, seconds: float, **changes: Any) -> Episode:
    shoot = Shoot(scene, int(rng.integers(2**31)), seconds, EMPTY_AT_FIRST_S, FPS, FPS, small=True)
    return Episode(replace(shoot, **changes), scene.calibration)


def stance(rig_m: Array, t: float) -> tuple[Array, float]:
    """Where a body is on the plan, and which way it faces."""
    pose_m = rig_at(rig_m, t)
    x, y, _ = pose_m[Joint.LEFT_HIP] - pose_m[Joint.RIGHT_HIP]
    return pose_m[Joint.HIP_CENTRE, :2], float(np.arctan2(-x, y))


def furnished(scene: Scene, *pieces: Piece) -> Scene:
    return replace(scene, pieces=[*scene.pieces, *pieces])
