"""A living room, and a person in it who does as they are told while the cameras run."""

import threading
from enum import Enum

import numpy as np

from edge.depth.grid import KINECT_V2
from edge.geometry import Floor, Lens, Pose, turn_about_z
from edge.kernels import Array
from simulator import furniture
from simulator.body import Body
from simulator.chaining import JOIN_S, hips_of, joined, moved, stroll, walking_to
from simulator.clip import CLIP_FPS, Clip, load_clips, rig_at
from simulator.scene import COLOUR_SIZE_PX, Scene, floor_and_walls
from simulator.wander import striding

CORNERS_M, CEILING_M = np.array([(-2.3, -0.15), (2.3, 4.7)]), 2.7
MIDDLE_M, SOFA_M, DOOR_M = np.array([(0.0, 2.45), (0.3, 4.15), (-2.0, 0.3)])
LOOPS_M, LOOPS_PER_S, LOOP_S = (1.0, 0.8), (2 * np.pi / 12, 2 * np.pi / 8), 24


class Act(Enum):
    WALK = "walks about"
    SOFA = "lies down on the sofa"
    FLOOR = "lies down on the floor"
    FALL = "trips, and stays down"
    LEAVE = "leaves the room"


class Puppet:
    """Each act has a way in, a pose or a loop that is held, and a way out. It starts outside the room."""

    def __init__(self) -> None:
        rng, clips = np.random.default_rng(1), {clip.script.name: clip for clip in reversed(load_clips())}
        self._body = body = Body.random(rng)
        self._walk_m = body.perform(clips["walk"].rig_m)
        support = clips["lie-sofa"].script.support
        assert support
        sofa = furniture.sofa(
            rng, *body.scale * np.array([support.depth_m, support.width_m, support.height_m])
        )
        facing_rad, seat_m = -np.pi / 2, np.multiply(support.centre_m, body.scale)
        resting = self._staged(clips["lie-sofa"], seat_m, SOFA_M, facing_rad - support.heading_rad)
        lying = self._staged(clips["lie-floor-front"], None, MIDDLE_M, 0.3)
        falling = np.concatenate(self._staged(clips["trip-walking"], None, MIDDLE_M, 0.3))
        loops = MIDDLE_M + LOOPS_M * np.sin(np.arange(LOOP_S * CLIP_FPS)[:, None] / CLIP_FPS * LOOPS_PER_S)
        self._loop_m, at_door = striding(self._walk_m, loops), stroll(self._walk_m, MIDDLE_M, DOOR_M)[-1:]
        self._ways = {
            Act.WALK: (self._loop_m[:1], self._loop_m[:0]),
            Act.SOFA: resting,
            Act.FLOOR: lying,
            Act.FALL: (falling, joined(falling, lying[1], 4 * JOIN_S)[len(falling) :]),
            Act.LEAVE: (at_door, at_door),
        }
        self._lock, self._act, self._rig_m, self._began_s = threading.Lock(), Act.LEAVE, at_door, -np.inf
        pieces = [
            sofa.placed(SOFA_M, facing_rad),
            furniture.chair(rng).placed(np.array([-1.7, 3.4]), -0.3),
            furniture.plant(rng).placed(np.array([1.95, 4.3]), 0),
            furniture.cupboard(rng).placed(np.array([2.05, 2.9]), np.pi),
        ]
        tilt = turn_about_z(0.1) @ np.diag([1.0, -1.0, -1.0])
        self.scene = Scene(
            clip=clips["walk"],
            body=body,
            rig_m=self._loop_m,
            pieces=floor_and_walls(CORNERS_M[0], CORNERS_M[1], CEILING_M) + pieces,
            ceiling_m=CEILING_M,
            depth_lens=KINECT_V2,
            floor=Floor(up=(0, -np.cos(0.44), -np.sin(0.44)), camera_height_m=1.9),
            colour_lens=Lens.centred(*COLOUR_SIZE_PX, 280).model_copy(
                update={"distortion": (-0.08, 0.004, 0, 0, 0)}
            ),
            colour_pose=Pose.of(tilt, np.array([0.1, 2.7, CEILING_M - 0.05])),
            colour_delay_s=0.15,
        )

    def rig_m(self, t: float) -> Array | None:
        with self._lock:
            return self._pose(t)

    def direct(self, act: Act, t: float) -> None:
        """What is under way is finished first, unless it is walking about."""
        with self._lock:
            left = self._rig_m[int(min((t - self._began_s) * CLIP_FPS, len(self._rig_m) - 1)) :]
            if self._act is Act.WALK and len(left) == 1:
                left = np.array([self._pose(t)])
            way_in, way_out = self._ways[act][0], self._ways[self._act][1]
            if act is not self._act:
                rig_m = walking_to(joined(left, way_out), way_in, self._walk_m)
                self._act, self._rig_m, self._began_s = act, rig_m, t

    def _pose(self, t: float) -> Array | None:
        beyond_s = t - self._began_s - (len(self._rig_m) - 1) / CLIP_FPS
        if beyond_s > 0 and self._act is Act.LEAVE:
            return None
        if beyond_s > 0 and self._act is Act.WALK:
            return rig_at(self._loop_m, beyond_s % LOOP_S)
        return rig_at(self._rig_m, t - self._began_s)

    def _staged(self, clip: Clip, from_m: Array | None, to_m: Array, turn_rad: float) -> tuple[Array, Array]:
        """Up to its key moment and after it, moved so that `from_m`, or else the hips then, is at `to_m`."""
        rig_m, key = self._body.perform(clip.rig_m), round(clip.script.key_s * CLIP_FPS)
        rig_m = moved(rig_m, hips_of(rig_m[key]) if from_m is None else from_m, to_m, turn_rad)
        return rig_m[: key + 1], rig_m[key + 1 :]
