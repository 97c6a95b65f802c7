"""A wall with a door in it, and the way out."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from edge.calibration import Calibration, Zone, ZoneKind
from edge.geometry import turn_about_z
from edge.kernels import Array
from simulator import furniture
from simulator.chaining import hips_of, joined, stroll
from simulator.furniture import Piece, Rng
from simulator.scene import Scene
from training.suites.homes.days import far_side
from training.suites.homes.staging import baked, furnished


def leaving_by_a_door(scene: Scene, rng: Rng) -> tuple[Scene, Calibration]:
    """The resident ends round the corner. The calibration has the doorway's zone."""
    door_m, inward_rad = far_side(scene, rng)
    walk_m, (inward, aside) = scene.body.perform(baked("walk", rng).rig_m), turn_about_z(inward_rad)[:2, :2].T
    way_m: list[Array] = [
        hips_of(scene.rig_m[-1]),
        door_m + 0.6 * inward,
        door_m - 0.6 * inward,
        door_m - 0.6 * inward + 1.3 * aside,
    ]
    rig_m = scene.rig_m
    for from_m, to_m in pairwise(way_m):
        rig_m = joined(rig_m, stroll(walk_m, from_m, to_m))
    wall = Piece(np.array([furniture.box(0, side * 1.7, 0.12, 2.5, 0, scene.ceiling_m) for side in (-1, 1)]))
    outline_m = door_m + 0.6 * np.array([inward + aside, inward - aside, -inward - aside, aside - inward])
    zones = (*(scene.calibration.zones or ()), Zone(kind=ZoneKind.DOOR, outline_m=outline_m.tolist()))
    return (
        furnished(replace(scene, rig_m=rig_m), wall.placed(door_m, inward_rad)),
        scene.calibration.model_copy(update={"zones": zones}),
    )
