"""The standard body as a MuJoCo model, posed by named angles in degrees."""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from edge.kernels import Array
from edge.skeleton import Joint
from simulator.body import STANDARD_RIG_M
from simulator.clip import Support

Angles = dict[str, float]
"""A hinge's name without its side sets both. `pitch` (forward), `roll` and `spin` turn the whole body."""

STEP_S = 1 / 240
# name: axis on the left side, range in degrees, stiffness in N m/rad at full muscle tone
HINGES = {
    "waist": ((0, 1, 0), (-20, 55), 300),
    "waist_side": ((1, 0, 0), (-30, 30), 300),
    "waist_twist": ((0, 0, 1), (-40, 40), 100),
    "back": ((0, 1, 0), (-15, 35), 300),
    "neck": ((0, 1, 0), (-40, 50), 30),
    "neck_side": ((1, 0, 0), (-35, 35), 30),
    "shoulder": ((0, -1, 0), (-60, 175), 70),
    "shoulder_out": ((1, 0, 0), (-25, 150), 70),
    "shoulder_twist": ((0, 0, 1), (-85, 85), 20),
    "elbow": ((0, -1, 0), (0, 145), 60),
    "hip": ((0, -1, 0), (-20, 130), 250),
    "hip_out": ((1, 0, 0), (-15, 50), 250),
    "hip_twist": ((0, 0, 1), (-40, 45), 60),
    "knee": ((0, 1, 0), (0, 155), 250),
    "ankle": ((0, -1, 0), (-65, 35), 150),
}
# name, parent, hinges, the rig's point at which it turns, the point that it reaches, radius, mass
_TRUNK = (
    ("abdomen", "pelvis", ("waist", "waist_side", "waist_twist"), 3, 2, 0.10, 11.0),
    ("chest", "abdomen", ("back",), 2, 1, 0.10, 14.0),
    ("head", "chest", ("neck", "neck_side"), 1, 0, 0.085, 5.5),
)
_LIMBS = (
    ("arm{}", "chest", ("shoulder", "shoulder_out", "shoulder_twist"), 4, 5, 0.05, 2.2),
    ("forearm{}", "arm{}", ("elbow",), 5, 7, 0.038, 1.6),
    ("thigh{}", "pelvis", ("hip", "hip_out", "hip_twist"), 12, 13, 0.06, 7.5),
    ("shin{}", "thigh{}", ("knee",), 13, 14, 0.05, 3.4),
    ("foot{}", "shin{}", ("ankle",), 14, 15, 0.035, 1.1),
)


class Humanoid:
    def __init__(self, support: Support | None = None) -> None:
        spec = mujoco.MjSpec()
        spec.option.timestep = STEP_S
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        spec.worldbody.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
        if support:
            spec.worldbody.add_geom(
                type=mujoco.mjtGeom.mjGEOM_BOX,
                size=(support.depth_m / 2, support.width_m / 2, support.height_m / 2),
                pos=(*support.centre_m, support.height_m / 2),
                quat=Rotation.from_euler("z", support.heading_rad).as_quat(scalar_first=True),
                friction=(0.4, 0, 0),
                priority=1,
            )
        _add_body(spec)
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self.hinges = [self.model.joint(i).name for i in range(1, self.model.njnt)]
        self.stiffness = np.array([HINGES[name.partition(".")[0]][2] for name in self.hinges], float)
        self._sites = [self.model.site(joint.name).id for joint in Joint]

    def angles(self, pose: Angles) -> Array:
        """Radians: pitch, roll and spin, then each hinge."""
        names = ["pitch", "roll", "spin", *self.hinges]
        return np.radians([pose.get(name, pose.get(name.partition(".")[0], 0.0)) for name in names])

    def place(self, angles: Array, heading_rad: float, hips_m: Array) -> Array:
        """Put the body in a pose, and return its rig."""
        turn = Rotation.from_euler("ZYX", (heading_rad, *angles[:2])) * Rotation.from_euler("z", angles[2])
        hinges = np.clip(angles[3:], *self.model.jnt_range[1:].T)
        self.data.qpos[:] = np.r_[hips_m, turn.as_quat(scalar_first=True), hinges]
        mujoco.mj_kinematics(self.model, self.data)
        return self.rig()

    def rig(self) -> Array:
        return self.data.site_xpos[self._sites]


def _add_body(spec: mujoco.MjSpec) -> None:
    rig = STANDARD_RIG_M
    # Limbs meet the floor and the furniture, but pass through each other.
    flesh = {"type": mujoco.mjtGeom.mjGEOM_CAPSULE, "conaffinity": 0}
    pelvis = spec.worldbody.add_body(name="pelvis", pos=rig[Joint.HIP_CENTRE])
    pelvis.add_freejoint()
    pelvis.add_geom(fromto=(0, -0.06, 0, 0, 0.06, 0), size=(0.095, 0, 0), mass=8, **flesh)
    pelvis.add_site(name=Joint.HIP_CENTRE.name)
    origins, placed = {"pelvis": rig[Joint.HIP_CENTRE]}, {Joint.HIP_CENTRE.value}
    for side, shift, segments in (("", 0, _TRUNK), (".left", 0, _LIMBS), (".right", 4, _LIMBS)):
        for pattern, parent_pattern, hinges, start, end, radius, mass in segments:
            name, parent, origin = pattern.format(side), parent_pattern.format(side), rig[start + shift]
            origins[name] = origin
            body = spec.body(parent).add_body(name=name, pos=origin - origins[parent])
            reach = rig[end + shift] - origin
            first = (-0.05, 0, reach[2]) if name.startswith("foot") else (0, 0, 0)
            body.add_geom(fromto=(*first, *reach), size=(radius, 0, 0), mass=mass, **flesh)
            for hinge in hinges:
                axis, limits, _ = HINGES[hinge]
                mirrored = np.multiply(axis, (-1, 1, -1) if shift else 1)
                body.add_joint(name=hinge + side, axis=mirrored, range=limits, armature=0.04)
            for point in {start + shift, *range(start + shift, end + shift), end + shift} - placed:
                body.add_site(name=Joint(point).name, pos=rig[point] - origin)
                placed.add(point)
