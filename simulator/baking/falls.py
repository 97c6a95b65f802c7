"""Falls, by physics: the actor's last pose and speed are handed to MuJoCo, and something goes wrong."""

from dataclasses import dataclass
from typing import Literal

import mujoco
import numpy as np

from edge.geometry import turn_about_z
from edge.kernels import Array
from edge.skeleton import TRUNK
from simulator.baking import poses
from simulator.baking.actor import Actor
from simulator.baking.humanoid import STEP_S, Angles, Humanoid
from simulator.clip import CLIP_FPS

Cause = Literal["trip", "slip", "faint", "topple"]

SIMULATED_S, KEPT_AFTER_LANDING_S = 5.0, 2.0
LIMP_TONE = 0.012
DAMPING_S = 0.06
# The fall begins and ends when the trunk has come these shares of its way down.
ONSET_SHARE, LANDED_SHARE = 0.06, 0.9


@dataclass(frozen=True)
class Mishap:
    cause: Cause
    direction_rad: float
    """Which way the body goes: 0 is forward, and a quarter turn to its left."""
    braced: bool


def fall(actor: Actor, mishap: Mishap) -> None:
    humanoid = Humanoid(actor.support)
    model, data = humanoid.model, humanoid.data
    data.qpos[:] = actor.states[-1]
    mujoco.mj_differentiatePos(model, data.qvel, 1 / CLIP_FPS, actor.states[-2], actor.states[-1])
    mujoco.mj_forward(model, data)
    faller, first = _Faller(humanoid, mishap, actor), len(actor.frames) - 1
    for frame in range(round(SIMULATED_S * CLIP_FPS)):
        faller.act(frame / CLIP_FPS)
        mujoco.mj_step(model, data, round(1 / CLIP_FPS / STEP_S))
        actor.frames.append(humanoid.rig())

    trunk_m = np.array(actor.frames[first:])[:, TRUNK, 2].mean(1)
    descent = (trunk_m[0] - trunk_m) / max(trunk_m[0] - trunk_m.min(), 1e-6)
    landed = int(np.argmax(descent >= LANDED_SHARE))
    onset = int(np.flatnonzero(descent[: landed + 1] <= ONSET_SHARE)[-1])
    actor.fall_s, actor.key_s = (first + onset) / CLIP_FPS, (first + landed) / CLIP_FPS
    del actor.frames[round((actor.key_s + KEPT_AFTER_LANDING_S) * CLIP_FPS) :]


class _Faller:
    """The muscles, and the forces from outside, of one fall."""

    def __init__(self, humanoid: Humanoid, mishap: Mishap, actor: Actor) -> None:
        rng, cause = actor.rng, mishap.cause
        self._humanoid, self._mishap = humanoid, mishap
        self._toward = turn_about_z(actor.heading_rad + mishap.direction_rad)[:, 0]
        self._start = humanoid.data.qpos[7:].copy()
        self._start_m = humanoid.rig()[TRUNK, 2].mean()
        self._seated = actor.hips_m[2] < 0.7
        self._lying = self._start_m < 0.7
        self._reaction = humanoid.angles(_reaction(rng, mishap))[3:]
        if not mishap.braced:
            # The arms do nothing. The legs mostly give way, but sometimes lock.
            legs = [name.startswith(("hip", "knee", "ankle")) for name in humanoid.hinges]
            self._reaction = np.where(np.array(legs) & (rng.random() < 0.75), self._reaction, self._start)
        self._rest = humanoid.angles(poses.lie(rng, -90, rng.uniform(0, 90)))[3:]
        self._react_s = rng.uniform(0.3, 0.9) * (1 if mishap.braced else 0.5)
        self._fade_s = rng.uniform(0.08, 0.45) if cause == "faint" else rng.uniform(0.8, 3.0)
        self._hold_s = rng.uniform(0.0, 0.45) if mishap.braced else 0.0
        self._rest_tone = rng.uniform(LIMP_TONE, 0.12)
        self._push_n = rng.uniform(20, 70) if cause == "faint" else rng.uniform(60, 170)
        self._weight_n = 9.81 * humanoid.model.body_mass.sum()
        # Steps, bent knees and clutching at furniture slow a fall. A lift on the chest stands for them all.
        self._lift = rng.uniform(0.0, 0.4) if mishap.braced else 0.0
        backward = np.cos(mishap.direction_rad) < -0.3
        self._stays_sitting = mishap.braced and backward and not self._seated and rng.random() < 0.35
        self._sitting = humanoid.angles(poses.sit_on_floor(rng))[3:]
        self._low_since_s: float | None = None

    def act(self, t: float) -> None:
        trunk_m = self._humanoid.rig()[TRUNK, 2].mean()
        if self._low_since_s is None and trunk_m < min(0.62, 0.6 * self._start_m):
            self._low_since_s = t
            head_m, *_, hips_m = self._humanoid.rig()[TRUNK, 2]
            self._stays_sitting &= head_m > hips_m + 0.35
            if self._stays_sitting:
                self._rest, self._rest_tone = self._sitting, 0.6
        settled = 0.0
        if self._low_since_s is not None:
            settled = float(np.clip((t - self._low_since_s - self._hold_s) / 0.3, 0, 1))
        self._tense(t, settled)
        self._shove(t, trunk_m, settled)

    def _tense(self, t: float, settled: float) -> None:
        model = self._humanoid.model
        target = self._start + min(1.0, t / self._react_s) * (self._reaction - self._start)
        tone = max(LIMP_TONE, np.exp(-t / self._fade_s))
        if self._mishap.braced:
            tone = max(tone, 0.3)
        stiffness = self._humanoid.stiffness * (tone + settled * (self._rest_tone - tone))
        model.qpos_spring[7:] = target + settled * (self._rest - target)
        model.jnt_stiffness[1:] = stiffness
        model.dof_damping[6:] = DAMPING_S * stiffness + 0.01 * self._humanoid.stiffness

    def _shove(self, t: float, trunk_m: float, settled: float) -> None:
        model, data, cause = self._humanoid.model, self._humanoid.data, self._mishap.cause
        data.xfrc_applied[:] = 0
        chest, pelvis = data.body("chest").xfrc_applied, data.body("pelvis").xfrc_applied
        if self._seated and trunk_m > 0.72 * self._start_m and self._low_since_s is None:
            # A seat holds the body until it has slumped or rolled over the edge.
            chest[:3] = self._toward * (self._push_n + 110 * t)
            pelvis[:3] = self._toward * (110 * t + (self._push_n if self._lying or cause == "slip" else 0))
        elif not self._seated and (t < 0.35 or trunk_m > 0.92 * self._start_m):
            chest[:3] = self._toward * self._push_n
        chest[2] = self._weight_n * self._lift * (1 - settled) * (trunk_m < 0.9 * self._start_m)
        if self._stays_sitting and self._low_since_s is not None:
            chest[2] = 0.33 * self._weight_n
        model.geom_friction[:, 0] = 0.08 if cause == "slip" and t < 0.6 else 0.7
        for side in poses.SIDES:
            foot = data.body("foot" + side)
            if cause == "slip" and t < 0.35:
                foot.xfrc_applied[:3] = -self._toward * self._push_n
            elif cause == "trip" and t < 0.4:
                foot.xfrc_applied[:3] = -self._toward * 60


def _reaction(rng: np.random.Generator, mishap: Mishap) -> Angles:
    """Arms thrown toward the floor that is coming, knees giving way, head held clear."""
    forward, leftward = np.cos(mishap.direction_rad), np.sin(mishap.direction_rad)
    crouch = rng.uniform(0.1, 1.0)
    pose = {"neck": -25 * forward, "waist": rng.uniform(0, 30), "ankle": 25 * crouch}
    for side, sign in zip(poses.SIDES, (1, -1), strict=True):
        limb: Array = rng.normal(0, 12, 5)
        pose |= {
            "shoulder" + side: 25 + 65 * forward + limb[0],
            "shoulder_out" + side: 20 + 45 * max(0.0, sign * leftward) + limb[1],
            "elbow" + side: 30 + limb[2],
            "hip" + side: crouch * (75 - 15 * forward) + limb[3],
            "knee" + side: crouch * 110 + limb[4],
        }
    return pose
