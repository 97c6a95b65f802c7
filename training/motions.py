"""The motion that the models learn from."""

import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from simulator.baking.repertoire import bake_round
from simulator.clip import CLIP_FPS, Clip, load_clips, save_clips

ROUNDS_PER_SHARD = 5
# One take in this many is kept out of training, to score the models on.
HOLD_OUT_EVERY = 8
EXCERPT_S = 7.0


def bake_shard(seed: int, index: int, path: Path) -> None:
    save_clips(
        [clip for each in range(ROUNDS_PER_SHARD) for clip in bake_round((seed, 1, index, each))], path
    )


@dataclass(frozen=True)
class Motions:
    """Files of baked clips, and one of motion capture takes. The first baked file is held out."""

    baked: tuple[Path, ...]
    captured: Path | None

    def own(self, held_out: bool) -> list[Clip]:
        return [clip for path in (self.baked[:1] if held_out else self.baked[1:]) for clip in _load(path)]

    def takes(self, held_out: bool) -> list[Clip]:
        clips = _load(self.captured) if self.captured else []
        return [c for c in clips if (zlib.crc32(c.script.name.encode()) % HOLD_OUT_EVERY == 0) == held_out]


def excerpt(takes: list[Clip], rng: np.random.Generator) -> Clip:
    """A few seconds of some take, about its lowest moment. Long takes are drawn a little more often."""
    weights = np.sqrt([take.duration_s for take in takes])
    take = takes[rng.choice(len(takes), p=weights / weights.sum())]
    frames = round(EXCERPT_S * CLIP_FPS)
    first = rng.integers(max(1, len(take.rig_m) - frames))
    rig_m = take.rig_m[first : first + frames]
    return Clip(take.script.model_copy(update={"key_s": rig_m[:, 0, 2].argmin() / CLIP_FPS}), rig_m)


_load = cache(load_clips)
