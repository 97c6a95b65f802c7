"""Key poses of daily life. Each is drawn afresh, so no two clips are alike."""

import numpy as np

from simulator.baking.humanoid import Angles

Rng = np.random.Generator
SIDES = (".left", ".right")


def loose_arms(rng: Rng) -> Angles:
    return {
        name + side: rng.uniform(low, high)
        for side in SIDES
        for name, low, high in (("shoulder", -8, 12), ("shoulder_out", 4, 16), ("elbow", 5, 30))
    }


def busy_arms(rng: Rng) -> Angles:
    """One arm or both, anywhere within reach."""
    ranges = (
        ("shoulder", -30, 150),
        ("shoulder_out", -15, 85),
        ("shoulder_twist", -80, 60),
        ("elbow", 0, 135),
    )
    first, second = rng.permutation(SIDES)
    pose = loose_arms(rng) | {name + first: rng.uniform(low, high) for name, low, high in ranges}
    manner = rng.random()
    if manner < 0.6:
        for name, low, high in ranges:
            pose[name + second] = pose[name + first] if manner < 0.35 else rng.uniform(low, high)
    return pose


def stand(rng: Rng) -> Angles:
    knee = rng.uniform(0, 10)
    return loose_arms(rng) | {
        "knee": knee,
        "hip": knee / 2,
        "ankle": knee / 2,
        "hip_out": rng.uniform(-1, 7),
        "hip_twist": rng.uniform(0, 20),
        "waist": rng.uniform(-3, 6),
        "neck": rng.uniform(-5, 20),
    }


def _legs(pitch: float, thigh: float, shin: float, side: str = "") -> Angles:
    """Legs by their angle forward of straight down, with the foot flat."""
    return {"hip" + side: pitch + thigh, "knee" + side: thigh - shin, "ankle" + side: -shin}


def _reach_down(rng: Rng, lean: float) -> Angles:
    return {"shoulder": lean + rng.uniform(-20, 20), "shoulder_out": 10, "elbow": rng.uniform(5, 35)}


def bend(rng: Rng) -> Angles:
    pitch, waist, thigh = rng.uniform(40, 80), rng.uniform(10, 40), rng.uniform(10, 45)
    trunk = {"pitch": pitch, "waist": waist, "back": rng.uniform(0, 20)}
    return trunk | _legs(pitch, thigh, -thigh / 3) | _reach_down(rng, pitch + waist)


def squat(rng: Rng) -> Angles:
    pitch, waist = rng.uniform(5, 35), rng.uniform(5, 40)
    legs = _legs(pitch, rng.uniform(65, 100), rng.uniform(-50, -25)) | {"hip_out": rng.uniform(3, 25)}
    return {"pitch": pitch, "waist": waist} | legs | _reach_down(rng, pitch + waist + rng.uniform(0, 50))


def lunge(rng: Rng, depth: float) -> Angles:
    """One foot forward; at a depth of 1 the other knee is on the floor."""
    front, back = rng.permutation(SIDES)
    pitch = rng.uniform(0, 35)
    legs = _legs(pitch, 88 * depth, -8, front) | _legs(pitch, -10, -92 * depth, back)
    return {"pitch": pitch, "waist": rng.uniform(0, 25)} | legs | _reach_down(rng, pitch + 10)


def kneel(rng: Rng) -> Angles:
    pitch = rng.uniform(0, 35)
    legs = _legs(pitch, rng.uniform(0, 60), -92) | {"ankle": -65}
    return {"pitch": pitch, "waist": rng.uniform(0, 25)} | legs | _reach_down(rng, pitch + 15)


def all_fours(rng: Rng) -> Angles:
    pitch = rng.uniform(68, 85)
    legs = _legs(pitch, rng.uniform(0, 35), -92) | {"ankle": -65}
    return {"pitch": pitch, "waist": 8, "shoulder": pitch + 35, "elbow": rng.uniform(10, 50)} | legs


def sit(rng: Rng, lean: float) -> Angles:
    legs = _legs(lean, rng.uniform(80, 96), rng.uniform(-15, 30)) | {"hip_out": rng.uniform(0, 18)}
    arms = {"shoulder": rng.uniform(0, 30), "shoulder_out": 10, "elbow": rng.uniform(30, 85)}
    return {"pitch": lean, "waist": rng.uniform(0, 18), "neck": rng.uniform(0, 20)} | legs | arms


def sit_on_floor(rng: Rng) -> Angles:
    pitch, thigh = rng.uniform(-35, -5), rng.uniform(92, 135)
    legs = _legs(pitch, thigh, 180 - thigh) | {"ankle": -20, "hip_out": rng.uniform(0, 30)}
    arms = {"shoulder": rng.uniform(-50, 40), "shoulder_out": 25, "elbow": 35}
    return {"pitch": pitch, "waist": rng.uniform(5, 35)} | legs | arms


def lie(rng: Rng, pitch: float, spin: float) -> Angles:
    """At a pitch of 90 on the front, of -90 on the back; a spin of 90 turns either onto the side."""
    curl = abs(np.sin(np.radians(spin)))
    pose = {"pitch": pitch, "spin": spin, "ankle": -45.0, "waist": curl * rng.uniform(0, 25)}
    for side in SIDES:
        hip = rng.uniform(0, 75 * curl + (35 if pitch < 0 else 0) * (1 - curl))
        pose |= {"hip" + side: hip, "knee" + side: hip * (2 - curl * 0.8), "hip_out" + side: 6 * (1 - curl)}
        pose |= {
            "shoulder" + side: curl * rng.uniform(20, 100),
            "shoulder_out" + side: (1 - curl) * rng.uniform(5, 70),
            "elbow" + side: rng.uniform(0, 15 + 90 * curl),
        }
    return pose


def stride(phase_rad: float, swing: float) -> Angles:
    """What walking adds to a standing pose, with each thigh swinging `swing` degrees either way."""
    pose = {"pitch": swing / 8}
    for side, phase in zip(SIDES, (phase_rad, phase_rad + np.pi), strict=True):
        pose["hip" + side] = swing * (np.sin(phase) + 0.4)
        pose["knee" + side] = swing * (0.3 + 2.2 * max(0.0, np.cos(phase + 0.4)) ** 2)
        pose["shoulder" + side] = -0.7 * swing * np.sin(phase)
    return pose
