"""What the benchmark watches: fresh rooms, before a Kinect v2 and a 640x480 colour camera."""

from dataclasses import replace

import numpy as np

from edge.depth.grid import KINECT_V2
from edge.detection.overhead import looking_down
from edge.geometry import Floor
from simulator.body import Body, Part
from simulator.chaining import hips_of, moved
from simulator.clip import load_clips, rig_at
from simulator.extras import Extras
from simulator.furniture import Piece, Rng, box
from simulator.scene import compose
from simulator.shoot import Shoot

FPS = 15.0
# Where the people of a crowd stand: in clear view, and apart.
PLACES_M = np.array([(-0.45, 2.6), (0.45, 2.6), (-1.45, 3.1), (1.45, 3.1)])


def a_fall(rng: Rng) -> Shoot:
    falls = [clip for clip in load_clips() if clip.is_fall]
    clip = falls[rng.integers(len(falls))]
    scene = compose(clip, rng, depth_lens=KINECT_V2)
    return Shoot(scene, int(rng.integers(2**31)), clip.duration_s, depth_fps=FPS, colour_fps=FPS)


def a_walk(rng: Rng, seconds: float) -> Shoot:
    """With no delay in colour, so that it can be played backwards."""
    walks = [clip for clip in load_clips() if clip.script.name == "walk"]
    scene = replace(compose(walks[rng.integers(len(walks))], rng, depth_lens=KINECT_V2), colour_delay_s=0.0)
    return Shoot(scene, int(rng.integers(2**31)), seconds, colour_fps=FPS)


def a_crowd(shoot: Shoot, people: int, rng: Rng) -> Shoot:
    """The same cameras over a bare floor, on which people wave and turn."""
    clips = [clip for clip in load_clips() if clip.script.name == "gesture"]
    crowd = []
    for place_m, clip in zip(PLACES_M[:people], clips, strict=False):
        body = Body.random(rng)
        rig_m = body.perform(clip.rig_m)
        crowd.append((body.shape(), moved(rig_m, hips_of(rig_m[0]), place_m, rng.uniform(0, 7))))

    def extras(t: float) -> Extras:
        return Extras(
            [(Piece(capsules=shape.capsules(rig_at(rig_m, t))), Part.TOP) for shape, rig_m in crowd if t >= 0]
        )

    floor = Piece(np.array([box(0, 0, 30, 30, -0.1, 0)]))
    scene = replace(
        shoot.scene,
        pieces=[floor],
        rig_m=shoot.scene.rig_m - (0, 50, 0),  # the scene's own body is far behind the cameras
        floor=Floor(up=(0, -np.cos(0.25), -np.sin(0.25)), camera_height_m=1.7),
        colour_pose=looking_down(2.9).model_copy(update={"position_m": (0.0, 2.8, 2.9)}),
    )
    return replace(shoot, scene=scene, extras=extras, depth_fps=FPS)
