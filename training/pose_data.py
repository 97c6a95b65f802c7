"""Examples for the pose network: simulated depth, cut out by the firmware's own code."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from edge.depth.crop import crop_body
from edge.depth.foreground import Cloud, cluster, find_foreground
from edge.depth.grid import Grid, Viewpoint
from edge.depth.pose import Kind
from edge.geometry import Floor
from edge.kernels import Array
from edge.skeleton import JOINTS, Joint
from simulator import furniture, props
from simulator.body import Body, Part, is_on_floor, unit
from simulator.chaining import hips_of, moved
from simulator.clip import CLIP_FPS, Clip
from simulator.depth_camera import DepthCamera
from simulator.extras import Extras
from simulator.furniture import Piece
from simulator.scene import Framing, Scene, compose
from training.motions import Motions, excerpt

SHARD_SIZE = 10_000
BODIES_PER_SCENE = 16
MIN_AREA_M2 = 0.025
# Bodies on the floor are the hardest to tell from things, and the fewest.
DOWN_EMPHASIS = 3.0
# Pictures are stored as three bytes a pixel, in steps of this size.
STEP_M = 0.0125
FREE, HIDDEN = -128, -127

Example = tuple[Array, Array, Kind]


def make_shard(motions: Motions, seed: int, index: int, path: Path) -> None:
    """Shard 0 uses held-out motion."""
    rng = np.random.default_rng((seed, 2, index))
    own, takes = motions.own(index == 0), motions.takes(index == 0)
    gestures = [clip for clip in own if clip.script.name == "gesture"]
    examples: list[Example] = []
    while len(examples) < SHARD_SIZE:
        source = rng.random()
        pool = gestures if source < 0.14 else own
        clip = excerpt(takes, rng) if takes and source > 0.58 else pool[rng.integers(len(pool))]
        scene = compose(clip, rng, list(Framing)[rng.choice(3, p=(0.6, 0.25, 0.15))])
        studio = _Studio(scene, rng)
        examples += [*studio.bodies(own), *studio.things()]
    pictures, joints, kinds = map(np.array, zip(*examples[:SHARD_SIZE], strict=True))
    np.savez(path, pictures=pictures, joints=joints.astype(np.float32), kinds=kinds)


def pack(picture: Array) -> Array:
    packed = np.clip(np.rint(picture[:3] / STEP_M) - np.array([0, 0, 100])[:, None, None], -126, 127)
    packed[2] = np.where(picture[3], packed[2], np.where(picture[4], HIDDEN, FREE))
    return packed.astype(np.int8)


class _Studio:
    def __init__(self, scene: Scene, rng: np.random.Generator) -> None:
        self._scene, self._rng = scene, rng
        self._camera = DepthCamera(scene, rng, Grid(scene.depth_lens).lens)
        self._grid = Grid(self._camera.lens)
        # The hub's own estimate of the floor is a little off, too.
        floor = Floor(
            up=unit(scene.floor.up + rng.normal(0, 0.008, 3)).tolist(),
            camera_height_m=scene.floor.camera_height_m + rng.normal(0, 0.015),
        )
        self._view = Viewpoint(self._grid, floor)
        self._stage = self._camera.stage
        self._materials = self._stage.materials[self._stage.room.solids]

    def bodies(self, others: list[Clip]) -> Iterator[Example]:
        scene, rng, stage = self._scene, self._rng, self._stage
        for frame in _frames(scene.clip, rng):
            extras, is_worn = self._company(scene.rig_m[frame], others)
            hits = stage.with_body(scene.rig_m[frame], extras)
            depth_m, background_m, mishap = (
                self._grid.sample(self._camera.measure(hits)),
                self._room(),
                rng.random(),
            )
            if mishap < 0.12:  # they were in view at the start, and have not gone far
                earlier = stage.with_body(scene.rig_m[max(0, frame - rng.integers(4, 30))])
                background_m = earlier.depth_m
            elif mishap < 0.24:  # their seat, or whatever else is first in the room, has been moved
                background_m[self._materials == 2] = 0
            elif mishap < 0.28:
                background_m[self._materials > 1] = 0
            cloud = find_foreground(depth_m, background_m, self._view)
            solids = hits.solids.flat[cloud.pixels]
            is_company = (solids >= stage.first_prop_solid) & (not is_worn)
            is_body = (solids >= stage.first_body_solid) & ~is_company
            if rng.random() < 0.4:  # it has a track of its own
                cloud, is_body, is_company = cloud[~is_company], is_body[~is_company], is_company[~is_company]
            labels, count = cluster(cloud)
            share = np.bincount(labels, is_body, count) / np.maximum(np.bincount(labels, minlength=count), 1)
            # Of two people in one cluster, the network is to follow the one who shows more.
            body = cloud[share[labels] > (0.52 if is_company.any() else 0.4)]
            if body.area_m2 >= MIN_AREA_M2:
                crop = crop_body(body, depth_m, self._view)
                in_camera = scene.floor.camera_pose.to_camera(scene.body.kinect_joints(scene.rig_m[frame]))
                kind = Kind.DOWN if is_on_floor(scene.clip.rig_m[frame]) else Kind.UP
                yield pack(crop.picture), crop.to_body(self._view.pose.to_floor(in_camera)), kind

    def _company(self, rig_m: Array, others: list[Clip]) -> tuple[Extras, bool]:
        """Now and then something touches the body, and whether it counts as a part of it."""
        rng, dice = self._rng, self._rng.random()
        near_m, turn_rad = rig_m[rng.integers(JOINTS), :2] + rng.normal(0, 0.35, 2), rng.uniform(0, 7)
        if dice < 0.08:
            other, motion_m = Body.random(rng), others[rng.integers(len(others))].rig_m
            pose_m = other.perform(motion_m[rng.integers(len(motion_m))][None])[0]
            piece = Piece(capsules=other.shape().capsules(moved(pose_m, hips_of(pose_m), near_m, turn_rad)))
            return Extras([(piece, Part.TOP)]), False
        if dice < 0.14:
            return Extras([(props.any_prop(rng).placed(near_m, turn_rad), Part.TOP)]), False
        is_covered = dice < 0.24 and rig_m[Joint.HEAD, 2] < 1.0
        return Extras([(props.blanket(rig_m), Part.TOP)] * bool(is_covered)), True

    def things(self) -> Iterator[Example]:
        """The room at start-up, patches of it that flicker, and what is newly put down or has walked in."""
        rng, room_m = self._rng, self._room()
        depth_m = self._grid.sample(self._camera.capture(None))
        patches = cv2.resize(rng.standard_normal((7, 9)), room_m.shape[::-1], interpolation=cv2.INTER_CUBIC)
        for background_m in (room_m * 0, room_m * (patches < 0.6)):
            yield from self._some_thing(find_foreground(depth_m, background_m, self._view), depth_m)
        for make in (furniture.any_piece,) * 2 + (props.any_prop,) * 3:
            spot_m = self._scene.rig_m[rng.integers(len(self._scene.rig_m)), 3] + rng.normal(0, 0.3, 3)
            piece = make(rng).placed(spot_m, rng.uniform(0, 7))
            hits = self._stage.with_body(None, Extras([(piece, Part.TROUSERS)]))
            depth_m = self._grid.sample(self._camera.measure(hits))
            yield from self._some_thing(find_foreground(depth_m, room_m, self._view), depth_m)

    def _some_thing(self, cloud: Cloud, depth_m: Array) -> Iterator[Example]:
        labels, count = cluster(cloud)
        large = np.flatnonzero(np.bincount(labels, cloud.areas_m2, count) > 2 * MIN_AREA_M2)
        if len(large):
            crop = crop_body(cloud[labels == self._rng.choice(large)], depth_m, self._view)
            yield pack(crop.picture), np.zeros((JOINTS, 3)), Kind.THING

    def _room(self) -> Array:
        return self._stage.room.depth_m.copy()


def _frames(clip: Clip, rng: np.random.Generator) -> Array:
    """Mostly from around the key moment, since every clip begins with the same walking."""
    frames = np.arange(len(clip.rig_m))
    weights = 0.25 + np.exp(-0.5 * ((frames / CLIP_FPS - clip.script.key_s) / 0.9) ** 2)
    weights *= np.where(is_on_floor(clip.rig_m), DOWN_EMPHASIS, 1)
    return rng.choice(frames, BODIES_PER_SCENE, p=weights / weights.sum())
