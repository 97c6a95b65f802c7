"""Motion capture takes as clips."""

from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import pybvh

from edge.errors import FallwatchError
from edge.kernels import Array
from edge.skeleton import TRUNK, Joint
from simulator.body import STANDARD_BONES_M, STANDARD_RIG_M, clearance_m, with_bone_lengths
from simulator.clip import CLIP_FPS, Clip, Script

# Each point under its Poser name and its MotionBuilder name; {} is the side.
_ARM = (("{s}shldr", "{side}arm"), ("{s}forearm", "{side}forearm"), ("{s}hand", "{side}hand"))
_LEG = (("{s}thigh", "{side}upleg"), ("{s}shin", "{side}leg"), ("{s}foot", "{side}foot"))
# Nobody lowers themselves to the floor on purpose this fast.
STUNT_DROP_M, STUNT_WITHIN_S, STUNT_ENDS_BELOW_M = 0.5, 0.75, 0.45


def load_takes(folder: Path) -> list[Clip]:
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() == ".bvh")
    if not paths:
        raise FallwatchError(f"{folder}: no .bvh files here; name a folder of motion capture takes.")
    return [load_take(path) for path in paths]


def load_take(path: Path) -> Clip:
    try:
        # pybvh reads only a name that ends in lower case, and stumbles on a byte order mark.
        with NamedTemporaryFile("w", suffix=".bvh") as clean:
            clean.write(path.read_text(encoding="utf-8-sig"))
            clean.flush()
            take = pybvh.read_bvh_file(clean.name, world_up="+y", warn_on_world_up_disagreement=False)
        positions = take.node_positions()[..., [2, 0, 1]]
    except (ValueError, IndexError, KeyError, OSError) as error:
        raise FallwatchError(f"{path}: not a whole BVH file; export it again or remove it.") from error
    if not len(positions) or not np.isfinite(positions).all():
        raise FallwatchError(f"{path}: the take has no usable frames; export it again or remove it.")
    rig = _to_rig(path, [node.name.lower().rpartition(":")[2] for node in take.nodes], positions)
    rig = _standardise(rig)
    times = np.arange(len(rig)) * take.frame_time
    wanted = np.arange(0, times[-1] + 1e-6, 1 / CLIP_FPS)
    rig = np.apply_along_axis(lambda series: np.interp(wanted, times, series), 0, rig)

    top = rig[:, TRUNK, 2].max(1)
    lag = round(STUNT_WITHIN_S * CLIP_FPS)
    dives = (top[:-lag] - top[lag:] > STUNT_DROP_M) & (top[lag:] < STUNT_ENDS_BELOW_M)
    inverted = rig[:, [Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE], 2].min(1) > rig[:, Joint.HEAD, 2] + 0.3
    script = Script(name=path.stem, key_s=wanted[top.argmin()], stunt=dives.any() or inverted.any())
    return Clip(script, rig.astype(np.float32))


def _to_rig(path: Path, names: list[str], positions: Array) -> Array:
    def find(choices: tuple[str, ...], side: str = "") -> int:
        spelt = [choice.format(s=side[:1], side=side) for choice in choices]
        for name in spelt:
            if name in names[:-1]:
                return names.index(name)
        raise FallwatchError(f"{path}: no joint is named {' or '.join(spelt)}; rename it or remove the take.")

    limbs = []
    for limb in (_ARM, _LEG):
        for side in ("left", "right"):
            nodes = [find(choices, side) for choices in limb]
            # The next node is the first child: the fingers or toes. Some rigs put it on the wrist itself.
            middle, end, tip = (positions[:, node] for node in (nodes[1], nodes[2], nodes[2] + 1))
            limbs += [positions[:, nodes[0]], middle, end, tip + 1e-3 * (end - middle)]
    head = find(("head",))
    trunk = [
        (positions[:, head] + positions[:, head + 1]) / 2,
        (limbs[0] + limbs[4]) / 2,
        positions[:, find(("chest", "spine1", "spine"))],
        (limbs[8] + limbs[12]) / 2,
    ]
    return np.stack(trunk + limbs, axis=1)


def _standardise(rig: Array) -> Array:
    """On the standard body, in metres, standing on z = 0."""

    def leg_length(pose: Array) -> float:
        return float(np.linalg.norm(np.diff(pose[Joint.LEFT_HIP : Joint.LEFT_FOOT], axis=0), axis=1).sum())

    rig = with_bone_lengths(rig * leg_length(STANDARD_RIG_M) / leg_length(rig[0]), STANDARD_BONES_M)
    rig[..., :2] -= rig[0, Joint.HIP_CENTRE, :2].copy()
    # Capture floors are not level, so a body within a hand of the floor is put on it.
    clearance = clearance_m(rig)
    airborne = np.maximum(clearance - np.percentile(clearance, 20) - 0.08, 0)
    rig[..., 2] += (airborne - clearance)[:, None]
    return rig
