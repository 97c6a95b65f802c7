"""`fallwatch simulate`."""

import math
from pathlib import Path

import numpy as np

from edge.errors import FallwatchError
from edge.files import replacing
from edge.progress import progress
from edge.recordings.mcap_writer import write_mcap
from simulator.clip import Clip, load_clips
from simulator.scene import Framing, compose
from simulator.shoot import Shoot
from simulator.wander import wander


def run_simulate(
    out: Path, count: int, activity: str, framing: str, stay_s: float, seed: int, motions: Path | None
) -> None:
    clips, framings = _choose_clips(activity.lower(), seed, motions), _choose_framings(framing.lower())
    is_one_file = out.suffix.lower() == ".mcap"
    if is_one_file and count > 1:
        raise FallwatchError(f"{out}: one file holds one recording; name a folder for {count}.")
    if math.isnan(stay_s):
        raise FallwatchError("--stay: give a number of seconds.")
    (out.parent if is_one_file else out).mkdir(parents=True, exist_ok=True)
    for index in progress(range(count), "Simulating", count):
        rng = np.random.default_rng((seed, 5, index))
        clip = clips[rng.integers(len(clips))]
        scene = compose(clip, rng, framings[rng.integers(len(framings))])
        path = out if is_one_file else out / f"{seed}-{index:03}-{clip.script.name}.mcap"
        if path.exists():
            raise FallwatchError(f"{path}: already exists; remove it, or choose another name or --seed.")
        shoot = Shoot(scene, int(rng.integers(2**31)), Shoot.clip_starts_s + clip.duration_s + stay_s)
        with replacing(path) as unfinished:
            write_mcap(unfinished, shoot.recording, shoot.joints_m)
        print(path, flush=True)


def _choose_clips(activity: str, seed: int, motions: Path | None) -> list[Clip]:
    own = load_clips()
    own.append(wander(next(clip for clip in own if clip.script.name == "walk"), np.random.default_rng(seed)))
    clips = own
    if motions:
        from simulator.bvh import load_takes  # a hub has no BVH reader

        clips = own + load_takes(motions)
    kinds = {
        "fall": [clip for clip in clips if clip.is_fall],
        "daily": [clip for clip in clips if not (clip.is_fall or clip.script.stunt)],
        "any": [clip for clip in clips if not clip.script.stunt],
    }
    chosen = kinds.get(activity) or [clip for clip in clips if clip.script.name.lower() == activity]
    if not chosen:
        names = ", ".join([*kinds, *dict.fromkeys(clip.script.name for clip in own)])
        raise FallwatchError(f"--activity {activity}: choose a take's name or one of {names}.")
    return chosen


def _choose_framings(framing: str) -> list[Framing]:
    if chosen := [each for each in Framing if framing in (each, "any")]:
        return chosen
    raise FallwatchError(f"--framing {framing}: choose one of {', '.join(Framing)}, any.")
