"""A small motion capture take: a stiff figure that glides forward."""

TURNS = "Zrotation Xrotation Yrotation"


def _chain(joints, tip):
    if not joints:
        return f"End Site\n{{\nOFFSET {tip}\n}}\n"
    (name, offset), *rest = joints
    return f"JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS 3 {TURNS}\n{_chain(rest, tip)}}}\n"


def write_bvh(path):
    legs = arms = ""
    for side, sign in (("Left", 1), ("Right", -1)):
        leg = [(f"{side}UpLeg", f"{9 * sign} 0 0"), (f"{side}Leg", "0 -42 0"), (f"{side}Foot", "0 -42 0")]
        arm = [(f"{side}Arm", f"{18 * sign} 24 0"), (f"{side}ForeArm", "0 -28 0"), (f"{side}Hand", "0 -25 0")]
        legs, arms = legs + _chain(leg, "0 -4 13"), arms + _chain(arm, "0 -8 0")
    head = _chain([("Head", "0 36 0")], "0 18 0")
    chest = f"JOINT Chest\n{{\nOFFSET 0 26 0\nCHANNELS 3 {TURNS}\n{head}{arms}}}\n"
    root = f"ROOT Hips\n{{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition {TURNS}\n{chest}{legs}}}\n"
    frames = "".join(f"0 92 {6 * frame}{' 0' * 45}\n" for frame in range(25))
    path.write_text(f"HIERARCHY\n{root}MOTION\nFrames: 25\nFrame Time: 0.083333\n{frames}")
    return path
