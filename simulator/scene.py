"""A scene: one body performing one clip in a furnished room, before two cameras. All in the floor frame."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from edge.calibration import Calibration, Zone, ZoneKind
from edge.depth.grid import KINECT_V2, usual_lens
from edge.geometry import Floor, Lens, Pose, turn_about_z
from edge.kernels import Array
from edge.skeleton import TRUNK, Joint
from simulator import furniture
from simulator.body import Body, unit
from simulator.clip import Clip, rig_at
from simulator.extras import Mirror
from simulator.furniture import Piece, Rng

DEPTH_CAMERA_HEIGHT_M = (0.5, 2.4)
KINECT_V1 = usual_lens(640, 480)
COLOUR_SIZE_PX = (640, 480)
WALL_M = 0.1


class Framing(StrEnum):
    """How the depth camera sees the clip's key moment."""

    CLEAR = "clear"
    EDGE = "edge"
    HIDDEN = "hidden"


@dataclass(frozen=True)
class Scene:
    clip: Clip
    body: Body
    rig_m: Array
    pieces: list[Piece]
    """The floor, then the walls, then the furniture."""
    ceiling_m: float
    depth_lens: Lens
    floor: Floor
    colour_lens: Lens
    colour_pose: Pose
    colour_delay_s: float
    mirror: Mirror | None = None

    @property
    def calibration(self) -> Calibration:
        return Calibration(
            depth_lens=self.depth_lens,
            floor=self.floor,
            colour_lens=self.colour_lens,
            colour_pose=self.colour_pose,
            colour_delay_s=self.colour_delay_s,
            zones=tuple(_zone(p, p.kind, *p.seat) for p in self.pieces if p.kind and p.seat),
        )


def compose(clip: Clip, rng: Rng, framing: Framing = Framing.CLEAR, depth_lens: Lens | None = None) -> Scene:
    body = Body.random(rng)
    lens = depth_lens or (KINECT_V2 if rng.random() < 0.5 else KINECT_V1)
    performed = body.perform(clip.rig_m)
    key = rig_at(performed, clip.script.key_s)[TRUNK].mean(0) * (1, 1, 0)
    for _ in range(50):
        floor, spot_m = _aim(rng, lens, framing)
        heading_rad = rng.uniform(0, 2 * np.pi)
        rig_m = (performed - key) @ turn_about_z(heading_rad).T + spot_m
        path_m = rig_m[::3, :, :2].reshape(-1, 2)
        pieces = []
        if support := clip.script.support:
            sizes = np.array([support.depth_m, support.width_m, support.height_m]) * body.scale
            centre = turn_about_z(heading_rad) @ (np.r_[support.centre_m, 0] * body.scale - key) + spot_m
            maker = {"chair": furniture.chair, "sofa": furniture.sofa, "bed": furniture.bed}[support.kind]
            pieces.append(maker(rng, *sizes).placed(centre, support.heading_rad + heading_rad))
        sight_m = np.linspace((0, 0), 0.8 * spot_m[:2], 12)
        in_the_way = any(piece.distance_m(sight_m[:3]) < 0.3 for piece in pieces)
        faces_away = any(turn_about_z(piece.heading_rad)[:, 0] @ unit(spot_m) > 0.5 for piece in pieces)
        too_near = np.linalg.norm(path_m, axis=1).min() < 0.6
        if not (in_the_way or too_near or (faces_away and framing is Framing.CLEAR)):
            break
    if framing is Framing.HIDDEN:
        pieces += _screen(rng, spot_m, path_m)

    occupied_m = np.vstack([path_m, *(piece.boxes[:, :2] for piece in pieces)])
    shell, corners_m, ceiling_m = _room(rng, occupied_m)
    keep_clear_m = np.vstack([path_m, sight_m if framing is Framing.CLEAR else sight_m[:4]])
    _furnish(rng, pieces, corners_m, keep_clear_m)
    colour_pose = _hang_colour_camera(rng, rig_m[:, Joint.HIP_CENTRE].mean(0) / 2 + spot_m / 2, ceiling_m)
    return Scene(
        clip=clip,
        body=body,
        rig_m=rig_m,
        pieces=shell + pieces,
        ceiling_m=ceiling_m,
        depth_lens=lens,
        floor=floor,
        colour_lens=_colour_lens(rng),
        colour_pose=colour_pose,
        colour_delay_s=rng.uniform(0.05, 0.35),
    )


def _aim(rng: Rng, lens: Lens, framing: Framing) -> tuple[Floor, Array]:
    """A mounting for the depth camera, and the spot on the floor where the key moment happens."""
    half_up, half_across = np.arctan(lens.cy / lens.fy), np.arctan(lens.cx / lens.fx)
    while True:
        height_m, range_m = rng.uniform(*DEPTH_CAMERA_HEIGHT_M), rng.uniform(1.2, 4.2)
        # Where the spot is in the picture, from -1 to 1 across and down.
        across, down = rng.uniform(-0.6, 0.6), rng.uniform(0.0, 0.85)
        if framing is Framing.EDGE and rng.random() < 0.6:
            down = rng.uniform(0.85, 1.35)
        elif framing is Framing.EDGE:
            across = rng.choice([-1, 1]) * rng.uniform(0.75, 1.05)
        pitch, roll = np.arctan2(height_m, range_m) - down * half_up, rng.normal(0, 0.03)
        sees_floor = pitch + half_up > np.arctan2(height_m, 3.2)
        highest_m = height_m + range_m * np.tan(half_up - pitch)
        if pitch > -0.15 and sees_floor and highest_m > (1.6 if framing is Framing.CLEAR else 1.1):
            up = (np.sin(roll), -np.cos(pitch) * np.cos(roll), -np.sin(pitch) * np.cos(roll))
            spot_m = np.array([np.sin(across * half_across), np.cos(across * half_across), 0]) * range_m
            return Floor(up=up, camera_height_m=height_m), spot_m


def _screen(rng: Rng, spot_m: Array, path_m: Array) -> list[Piece]:
    """Furniture between the camera and the spot, as close to it as the body's path allows."""
    maker = (furniture.sofa, furniture.sofa, furniture.bed, furniture.table, furniture.chair)[rng.integers(5)]
    piece, heading_rad = maker(rng), np.arctan2(-spot_m[1], -spot_m[0]) + rng.normal(0, 0.3)
    for gap_m in np.arange(0.6, np.linalg.norm(spot_m) - 0.9, 0.1):
        placed = piece.placed(spot_m - unit(spot_m) * gap_m + rng.normal(0, 0.25, 3), heading_rad)
        if placed.distance_m(path_m) > 0.05:
            return [placed]
    return []


def _room(rng: Rng, occupied_m: Array) -> tuple[list[Piece], Array, float]:
    """Floor and walls around the camera and all that is occupied; their corners; the ceiling's height."""
    heading_rad, ceiling_m = rng.uniform(-0.8, 0.8), rng.uniform(2.45, 3.1)
    turn = turn_about_z(heading_rad)[:2, :2]
    local = occupied_m @ turn
    low = np.minimum(local.min(0) - rng.uniform(0.3, 1.8, 2), -0.2)
    high = np.maximum(local.max(0) + rng.uniform(0.3, 2.2, 2), 0.2)
    corners_m = np.array([low, (high[0], low[1]), high, (low[0], high[1])]) @ turn.T
    shell = [piece.placed(np.zeros(2), heading_rad) for piece in floor_and_walls(low, high, ceiling_m)]
    return shell, corners_m, ceiling_m


def floor_and_walls(low_m: Array, high_m: Array, ceiling_m: float) -> list[Piece]:
    (x, y), (depth, width) = (low_m + high_m) / 2, high_m - low_m + WALL_M
    walls = [furniture.box(x + side * depth / 2, y, WALL_M, width, 0, ceiling_m) for side in (-1, 1)]
    walls += [furniture.box(x, y + side * width / 2, depth, WALL_M, 0, ceiling_m) for side in (-1, 1)]
    walls.append(furniture.box(x, y, depth, width, ceiling_m, ceiling_m + WALL_M))
    return [Piece(np.array([furniture.box(x, y, depth, width, -WALL_M, 0)])), Piece(np.array(walls))]


def _furnish(rng: Rng, pieces: list[Piece], corners_m: Array, keep_clear_m: Array) -> None:
    """Most things stand with their back to a wall."""
    for _ in range(rng.integers(5, 20)):
        wall = rng.integers(4)
        along = corners_m[(wall + 1) % 4] - corners_m[wall]
        inward = unit(np.array([-along[1], along[0]]))
        free = rng.random() < 0.3
        centre = (
            corners_m[wall]
            + along * rng.uniform(0.08, 0.92)
            + inward * (rng.uniform(0.6, 2) if free else 0.4)
        )
        heading_rad = rng.uniform(0, 2 * np.pi) if free else np.arctan2(inward[1], inward[0])
        piece = furniture.any_piece(rng).placed(centre, heading_rad)
        apart = all(other.distance_m(centre[None]) > 0.35 for other in pieces)
        if apart and piece.distance_m(keep_clear_m) > 0.2:
            pieces.append(piece)


def _hang_colour_camera(rng: Rng, action_m: Array, ceiling_m: float) -> Pose:
    position = np.r_[action_m[:2] + rng.uniform(-0.9, 0.9, 2), ceiling_m - 0.05]
    target = np.r_[(position[:2] + action_m[:2]) / 2 + rng.normal(0, 0.15, 2), 0]
    forward = unit(target - position)
    right = unit(np.cross(forward, turn_about_z(rng.uniform(0, 2 * np.pi))[:, 0]))
    return Pose.of(np.column_stack([right, np.cross(forward, right), forward]), position)


def _colour_lens(rng: Rng) -> Lens:
    """Wide, with barrel distortion that still grows steadily out to the corners."""
    barrel = rng.uniform(0.02, 0.16)
    distortion = (-barrel, 0.6 * barrel**2, *rng.normal(0, 0.001, 2).tolist(), 0.0)
    return Lens.centred(*COLOUR_SIZE_PX, rng.uniform(260, 380)).model_copy(update={"distortion": distortion})


def _zone(piece: Piece, kind: ZoneKind, depth_m: float, width_m: float, height_m: float) -> Zone:
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * (depth_m / 2, width_m / 2, 0)
    outline = corners @ turn_about_z(piece.heading_rad).T + piece.centre_m
    return Zone(kind=kind, outline_m=outline[:, :2].tolist(), height_m=height_m)
