"""A scene from one camera's place: the room is cast once, and the body over it for each frame."""

import numpy as np

from edge.geometry import Lens, Pose
from edge.kernels import Array
from simulator.body import Part
from simulator.extras import NO_EXTRAS, Extras
from simulator.furniture import Piece, box
from simulator.raycast import Hits, RayCaster
from simulator.scene import Scene

FLOOR_MATERIAL = 0
MAX_PROP_SOLIDS = 64


class Stage:
    """Each solid has a material: one for each piece of the room, then one for each part of the body."""

    def __init__(self, scene: Scene, lens: Lens, pose: Pose) -> None:
        self.caster = RayCaster(lens, pose)
        self.shape = scene.body.shape()
        self.room = self.cast(scene.pieces)
        sizes = [len(piece.boxes) + len(piece.capsules) for piece in scene.pieces]
        self.first_body_solid, self.first_body_material = sum(sizes), len(sizes)
        self.materials = np.r_[np.repeat(np.arange(len(sizes)), sizes), len(sizes) + self.shape.parts]
        self.first_prop_solid = len(self.materials)
        self.materials = np.r_[self.materials, len(sizes) + np.repeat(list(Part), MAX_PROP_SOLIDS)]
        self._mirror = scene.mirror
        if self._mirror:
            self._in_mirror = self.cast([self._mirror.pane]).depth_m < self.room.depth_m
            self._mirrored_room = self.cast([Piece(np.array([box(0, 0, 60, 60, -0.1, 0)]))])

    def cast(self, pieces: list[Piece]) -> Hits:
        hits, solid = self.caster.nothing(), 0
        for piece in pieces:
            self.caster.add_boxes(hits, piece.boxes, solid)
            self.caster.add_capsules(hits, piece.capsules, solid + len(piece.boxes))
            solid += len(piece.boxes) + len(piece.capsules)
        return hits

    def with_body(self, rig_m: Array | None, extras: Extras = NO_EXTRAS) -> Hits:
        if rig_m is None and not (extras.props or self._mirror):
            return self.room
        hits, body = self.room.copy(), np.zeros((0, 7)) if rig_m is None else self.shape.capsules(rig_m)
        self.caster.add_capsules(hits, body, self.first_body_solid)
        for piece, part in extras.props:
            solid = self.first_prop_solid + part * MAX_PROP_SOLIDS
            self.caster.add_boxes(hits, piece.boxes, solid)
            self.caster.add_capsules(hits, piece.capsules, solid)
        if self._mirror:
            beyond, shown = (
                self._mirrored_room.copy(),
                self._in_mirror & (hits.solids < self.first_body_solid),
            )
            self.caster.add_capsules(beyond, self._mirror.reflected(body), self.first_body_solid)
            for ours, theirs in zip(vars(hits).values(), vars(beyond).values(), strict=True):
                ours[shown] = theirs[shown]
        return hits
