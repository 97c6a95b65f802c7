"""An actor who moves from pose to pose, and keeps every frame."""

from typing import Literal

import numpy as np

from edge.geometry import turn_about_z
from edge.kernels import Array
from edge.skeleton import Joint
from simulator.baking import poses
from simulator.baking.humanoid import Angles, Humanoid
from simulator.body import clearance_m
from simulator.clip import CLIP_FPS, Clip, Script, Support

FEET = [Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]
KNEES = [Joint.LEFT_KNEE, Joint.RIGHT_KNEE]
HIPS = [Joint.HIP_CENTRE]
LEG_M = 0.83
HIPS_ABOVE_SEAT_M = 0.10
# depth and width
SUPPORT_SIZE_M = {"chair": (0.44, 0.46), "sofa": (0.7, 2.0), "bed": (1.1, 2.1)}


class Actor:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.humanoid = Humanoid()
        self.angles = self.humanoid.angles(poses.stand(rng))
        self.heading_rad = 0.0
        self.support: Support | None = None
        self.key_s = 0.0
        self.fall_s: float | None = None
        self.frames: list[Array] = []
        self.states: list[Array] = []
        """MuJoCo's position vector for each frame."""
        self._captions: list[tuple[float, str]] = []
        self._add_frame(self.angles, np.zeros(3), HIPS)

    @property
    def now_s(self) -> float:
        return (len(self.frames) - 1) / CLIP_FPS

    @property
    def hips_m(self) -> Array:
        return self.frames[-1][Joint.HIP_CENTRE]

    def caption(self, text: str) -> None:
        self._captions.append((self.now_s, text))

    def mark(self) -> None:
        """This is the moment that the clip is about."""
        self.key_s = self.now_s

    def move(
        self,
        pose: Angles,
        seconds: float,
        planted: list[Joint] = FEET,
        turn_rad: float = 0.0,
        seated: bool = False,
        shift_m: Array | None = None,
    ) -> None:
        """Ease into a pose. The planted joints keep their place on the plan, or when seated, in space."""
        start, end, heading = self.angles, self.humanoid.angles(pose), self.heading_rad
        anchor = self.frames[-1][planted].mean(0)
        for share in _eased(seconds):
            self.heading_rad = heading + share * turn_rad
            place = anchor if shift_m is None else anchor + share * shift_m
            self._add_frame(start + share * (end - start), place, planted, seated)

    def wait(self, seconds: float) -> None:
        for _ in _eased(seconds):
            self.frames.append(self.frames[-1])
            self.states.append(self.states[-1])

    def walk(self, seconds: float, turn_rad: float = 0.0, stop: bool = True) -> None:
        swing, cadence_hz = self.rng.uniform(9, 22), self.rng.uniform(0.7, 1.0)
        speed_m_s = 4 * LEG_M * np.sin(np.radians(swing)) * cadence_hz
        base, phase, count = self.angles, self.rng.uniform(0, 2 * np.pi), round(seconds * CLIP_FPS)
        for frame in range(1, count + 1):
            pace = min(1.0, frame / 10, (count - frame) / 10 if stop else 1.0)
            phase += 2 * np.pi * cadence_hz / CLIP_FPS
            self.heading_rad += turn_rad / count
            step_m = turn_about_z(self.heading_rad)[:, 0] * pace * speed_m_s / CLIP_FPS
            stride = self.humanoid.angles(poses.stride(phase, swing * pace))
            self._add_frame(base + stride, self.hips_m + step_m, HIPS)

    def sit_down(self, kind: Literal["chair", "sofa", "bed"], seconds: float, along_m: float = 0.0) -> None:
        """The seat is put where the actor comes to rest, its middle `along_m` to their left."""
        self.move(poses.sit(self.rng, lean=self.rng.uniform(5, 30)), seconds)
        depth_m, width_m = SUPPORT_SIZE_M[kind]
        centre = self.hips_m + turn_about_z(self.heading_rad) @ (0.24 - depth_m / 2, along_m, 0)
        self.support = Support(
            kind=kind,
            centre_m=centre[:2].tolist(),
            heading_rad=self.heading_rad,
            depth_m=depth_m,
            width_m=width_m,
            height_m=self.hips_m[2] - HIPS_ABOVE_SEAT_M,
        )

    def retrace(self, since_s: float, slower: float) -> None:
        """Undo all since that time, as one gets up the way that one got down."""
        last, first = len(self.frames) - 1, round(since_s * CLIP_FPS)
        for position in np.arange(last, first, -1 / slower):
            before, share = int(position), position % 1
            self.frames.append((1 - share) * self.frames[before] + share * self.frames[min(before + 1, last)])
            self.states.append(self.states[before])

    def clip(self, name: str) -> Clip:
        script = Script(
            name=name,
            key_s=self.key_s,
            fall_s=self.fall_s,
            support=self.support,
            captions=tuple(self._captions),
        )
        return Clip(script, np.array(self.frames, np.float32))

    def _add_frame(self, angles: Array, anchor_m: Array, planted: list[Joint], seated: bool = False) -> None:
        rig = self.humanoid.place(angles, self.heading_rad, np.zeros(3))
        hips_m = anchor_m - rig[planted].mean(0)
        hips_m[2] = max(hips_m[2], -clearance_m(rig)) if seated else -clearance_m(rig)
        self.angles = angles
        self.frames.append(rig + hips_m)
        self.states.append(np.r_[hips_m, self.humanoid.data.qpos[3:]])


def _eased(seconds: float) -> Array:
    share = np.linspace(0, 1, max(1, round(seconds * CLIP_FPS)) + 1)[1:]
    return share * share * (3 - 2 * share)
