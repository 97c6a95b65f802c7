"""Simulated scenes, and running them through the loop."""

from dataclasses import replace
from functools import cache

import numpy as np

from edge.calibration import Calibration
from edge.cameras import Use
from edge.loop import Loop, play
from models import SHIPPED
from simulator.clip import CLIP_FPS, Clip, load_clips
from simulator.scene import Framing, compose
from simulator.shoot import Shoot

clips = cache(load_clips)


def clip_named(name, which=0):
    return [clip for clip in clips() if clip.script.name == name][which]


def until_key(clip):
    """Without the getting up again."""
    return Clip(clip.script, clip.rig_m[: round(clip.script.key_s * CLIP_FPS) + 1])


def shoot(clip, seed=0, stay_s=1.0, framing=Framing.CLEAR, fps=10, **changes):
    clip = clip_named(clip) if isinstance(clip, str) else clip
    scene = compose(clip, np.random.default_rng(seed), framing)
    take = replace(Shoot(scene, seed, 0, depth_fps=fps, colour_fps=fps, small=True), **changes)
    return replace(take, duration_s=take.clip_starts_s + clip.duration_s + stay_s)


def uncalibrated(take):
    """The frames are small, so their size does not tell the lens."""
    return Calibration(depth_lens=take.scene.depth_lens)


def new_loop(take, use=Use.BOTH, calibration=None, timing=None):
    return Loop(calibration or take.scene.calibration, SHIPPED, use, timing)


def events_of(loop, frames, panel=None):
    return [event for step in play(loop, frames, panel) for event in step.events]


def watch(take, use=Use.BOTH, calibration=None, timing=None):
    return events_of(new_loop(take, use, calibration, timing), take.frames(use))


def names(events):
    return [event.what.value for event in events]
