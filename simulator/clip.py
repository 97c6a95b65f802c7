"""Motion clips of the standard body, and the file that holds them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import TypeAdapter

from edge.geometry import Record
from edge.kernels import Array

CLIP_FPS = 24.0
SHIPPED_CLIPS = Path(__file__).with_name("clips.npz")


class Support(Record):
    """Furniture that a clip sits or lies on. It faces along `heading_rad`."""

    kind: Literal["chair", "sofa", "bed"]
    centre_m: tuple[float, float]
    heading_rad: float
    depth_m: float
    width_m: float
    height_m: float


class Script(Record):
    """What happens in a clip."""

    name: str
    key_s: float
    """The moment that matters most, which cameras are aimed at: for a fall, the landing."""
    fall_s: float | None = None
    """When balance is lost."""
    stunt: bool = False
    """Dives and tumbles are neither falls nor daily life, and teach only poses."""
    support: Support | None = None
    captions: tuple[tuple[float, str], ...] = ()


@dataclass(frozen=True)
class Clip:
    script: Script
    rig_m: Array
    """(frames, 20, 3) at CLIP_FPS."""

    @property
    def duration_s(self) -> float:
        return (len(self.rig_m) - 1) / CLIP_FPS

    @property
    def is_fall(self) -> bool:
        return self.script.fall_s is not None

    def paced(self, speed: float) -> "Clip":
        """The same motion, this many times as fast."""
        script = self.script
        times = {
            "key_s": script.key_s / speed,
            "fall_s": script.fall_s and script.fall_s / speed,
            "captions": tuple((at_s / speed, text) for at_s, text in script.captions),
        }
        rig_m = [
            rig_at(self.rig_m, t) for t in np.arange(0, self.duration_s + 1e-6, speed / CLIP_FPS).tolist()
        ]
        return Clip(script.model_copy(update=times), np.array(rig_m))


def rig_at(rig_m: Array, t: float) -> Array:
    """The pose at any time. Before the first frame and after the last, the body is still."""
    position = min(max(t * CLIP_FPS, 0.0), len(rig_m) - 1.0)
    before = int(position)
    share = position - before
    return (1 - share) * rig_m[before] + share * rig_m[min(before + 1, len(rig_m) - 1)]


_SCRIPTS = TypeAdapter(list[Script])


def save_clips(clips: list[Clip], path: Path) -> None:
    """Stored as each frame's change in millimetres, which compresses well."""
    millimetres = np.rint(np.concatenate([clip.rig_m for clip in clips]) * 1000).astype(np.int16)
    np.savez_compressed(
        path,
        scripts=np.array(_SCRIPTS.dump_json([clip.script for clip in clips])),
        frames=[len(clip.rig_m) for clip in clips],
        steps_mm=np.diff(millimetres.T, prepend=np.int16(0)),
    )


def load_clips(path: Path = SHIPPED_CLIPS) -> list[Clip]:
    with np.load(path) as stored:
        rig_m = (np.cumsum(stored["steps_mm"], axis=-1).T / 1000).astype(np.float32, order="C")
        pieces = np.split(rig_m, np.cumsum(stored["frames"])[:-1])
        return list(map(Clip, _SCRIPTS.validate_json(stored["scripts"].item()), pieces))
