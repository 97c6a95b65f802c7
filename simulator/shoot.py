"""A scene as the stream of frames that the hub would get."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from edge.cameras import Use
from edge.colour.canvas import shrunk
from edge.depth.grid import Grid
from edge.frames import ColourFrame, DepthFrame, Frame
from edge.kernels import Array
from edge.recordings.recording import Recording, TrueFall, Truth
from simulator.clip import rig_at
from simulator.colour_camera import ColourCamera
from simulator.depth_camera import DepthCamera
from simulator.extras import NO_EXTRAS, Extras
from simulator.scene import Scene


@dataclass(frozen=True)
class Shoot:
    scene: Scene
    seed: int
    duration_s: float
    clip_starts_s: float = 0.5
    """The room is empty until then. Below 0, the person is in view from the first frame."""
    depth_fps: float = 30.0
    colour_fps: float = 15.0
    small: bool = False
    """Render only as many pixels as the firmware looks at."""
    extras: Callable[[float], Extras] = lambda _: NO_EXTRAS
    """At each time of the clip."""

    def rig_m(self, t: float) -> Array | None:
        present = t >= self.clip_starts_s or self.clip_starts_s <= 0
        return rig_at(self.scene.rig_m, t - self.clip_starts_s) if present else None

    def times_s(self, first_s: float, fps: float) -> Iterator[float]:
        return iter(np.arange(first_s, self.duration_s, 1 / fps).tolist())

    def joints_m(self, t: float) -> Array | None:
        rig_m = self.rig_m(t)
        return None if rig_m is None else self.scene.body.kinect_joints(rig_m)

    @property
    def truth(self) -> Truth:
        script, shift_s = self.scene.clip.script, self.clip_starts_s
        falls = []
        if script.fall_s is not None:
            falls.append(TrueFall(began_s=script.fall_s + shift_s, landed_s=script.key_s + shift_s))
        captions = tuple((at_s + shift_s, text) for at_s, text in script.captions)
        return Truth(activity=script.name, falls=tuple(falls), captions=captions)

    @property
    def recording(self) -> Recording:
        return Recording(self.frames, Use.BOTH, Use.BOTH, self.scene.calibration, self.duration_s, self.truth)

    def frames(self, use: Use = Use.BOTH) -> Iterator[Frame]:
        cameras = ((Use.DEPTH, self._depth), (Use.COLOUR, self._colour))
        return heapq.merge(
            *(frames() for kind, frames in cameras if use.includes(kind)), key=lambda frame: frame.t
        )

    def _depth(self) -> Iterator[Frame]:
        lens = Grid(self.scene.depth_lens).lens if self.small else None
        camera = DepthCamera(self.scene, np.random.default_rng((self.seed, 0)), lens)
        for t in self.times_s(0, self.depth_fps):
            yield DepthFrame(t, camera.capture(self.rig_m(t), self.extras(t - self.clip_starts_s)))

    def _colour(self) -> Iterator[Frame]:
        lens = shrunk(self.scene.colour_lens) if self.small else None
        camera = ColourCamera(self.scene, np.random.default_rng((self.seed, 1)), lens)
        for t in self.times_s(0.01, self.colour_fps):
            taken_s = t - self.scene.colour_delay_s
            extras = self.extras(taken_s - self.clip_starts_s)
            yield ColourFrame(t, camera.capture(self.rig_m(taken_s), taken_s, extras))
