"""A scene from one camera's place: the room is cast once, and the body over it for each frame."""

import numpy as np

from edge.geometry import Lens, Pose
from edge.kernels import Array
from simulator.furniture import Piece
from simulator.raycast import Hits, RayCaster
from simulator.scene import Scene

FLOOR_MATERIAL = 0


class Stage:
    """Each solid has a material: one for each piece of the room, then one for each part of the body."""

    def __init__(self, scene: Scene, lens: Lens, pose: Pose) -> None:
        self.caster = RayCaster(lens, pose)
        self.shape = scene.body.shape()
        self.room = self.cast(scene.pieces)
        sizes = [len(piece.boxes) + len(piece.capsules) for piece in scene.pieces]
        self.first_body_solid, self.first_body_material = sum(sizes), len(sizes)
        self.materials = np.r_[np.repeat(np.arange(len(sizes)), sizes), len(sizes) + self.shape.parts]

    def cast(self, pieces: list[Piece]) -> Hits:
        hits, solid = self.caster.nothing(), 0
        for piece in pieces:
            self.caster.add_boxes(hits, piece.boxes, solid)
            self.caster.add_capsules(hits, piece.capsules, solid + len(piece.boxes))
            solid += len(piece.boxes) + len(piece.capsules)
        return hits

    def with_body(self, rig_m: Array | None) -> Hits:
        if rig_m is None:
            return self.room
        hits = self.room.copy()
        self.caster.add_capsules(hits, self.shape.capsules(rig_m), self.first_body_solid)
        return hits
