"""Every model from one seed. Each step is kept in a work folder, so that a stopped run goes on."""

import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from edge.depth.crop import CROP_SHAPE
from edge.detection.features import METHODS, VALUES_PER_STEP
from edge.progress import progress
from edge.timeline import STEPS
from simulator.bvh import load_takes
from simulator.clip import save_clips
from training import classifiers, episodes, motions, pose_data, pose_training, recorded
from training.cards import write_card
from training.labels import Labelled
from training.workshop import make_shards


@dataclass(frozen=True)
class Effort:
    """The first shard of clips and of poses is held out."""

    clip_shards: int
    pose_shards: int
    pose_steps: int
    episode_shards: int
    held_out_episode_shards: int


FULL = Effort(clip_shards=30, pose_shards=81, pose_steps=45_000, episode_shards=50, held_out_episode_shards=6)
QUICK = Effort(clip_shards=2, pose_shards=3, pose_steps=600, episode_shards=2, held_out_episode_shards=1)


@dataclass(frozen=True)
class _Run:
    work: Path
    motion: motions.Motions
    seed: int
    effort: Effort
    command: str
    data: dict[str, int]


def train(
    out: Path, work: Path, seed: int, takes_folder: Path | None, quick: bool, recordings: Path | None = None
) -> None:
    labelled = recorded.checked(recordings) if recordings else []
    effort = QUICK if quick else FULL
    takes = load_takes(takes_folder) if takes_folder else []
    # Work is reused only by a run that was asked for the same thing.
    recipe = hashlib.sha256(b"".join(take.rig_m.tobytes() for take in takes)).hexdigest()[:8]
    work = work / f"seed-{seed}-{'quick' if quick else 'full'}-{recipe}"
    made = work / "models"
    made.mkdir(parents=True, exist_ok=True)
    out.mkdir(parents=True, exist_ok=True)

    baked = make_shards(
        partial(motions.bake_shard, seed), effort.clip_shards, work / "clips", "Baking motion"
    )
    if takes:
        save_clips(takes, work / "takes.npz")
    motion = motions.Motions(tuple(baked), work / "takes.npz" if takes else None)
    command = f"fallwatch train --seed {seed}" + " --quick" * quick
    command += f" --motions {takes_folder.resolve().name}" if takes_folder else ""
    command += f" --recordings {recordings.resolve().name}" if recordings else ""
    data = {
        "own_clips": len(motion.own(False)),
        "motion_capture_takes": len(motion.takes(False)),
        "real_frames": 0,
    }

    run = _Run(work, motion, seed, effort, command, data)
    _train_pose(made / "pose.onnx", run)
    _train_classifiers(made, run, labelled)
    # Only now, since the classifiers fit this pose network and no other.
    for path in made.iterdir():
        (out / path.name).write_bytes(path.read_bytes())


def _train_pose(path: Path, run: _Run) -> None:
    work, motion, seed, effort = run.work, run.motion, run.seed, run.effort
    job = partial(pose_data.make_shard, motion, seed)
    held_out, *shards = make_shards(job, effort.pose_shards, work / "poses", "Rendering bodies")
    net = pose_training.fit(shards, effort.pose_steps, seed, work / "pose.checkpoint")
    pose_training.export(net, path)
    write_card(
        path,
        "The 20 joints of one body in depth, and its chances of being a thing, a person down or a person up.",
        run.command,
        run.data | {"simulated_pictures": len(shards) * pose_data.SHARD_SIZE, "steps": effort.pose_steps},
        {"shape": CROP_SHAPE, "channels": ["across_m", "away_m", "height_m", "is_body", "cannot_be_seen"]},
        pose_training.score(net, held_out),
    )


def _train_classifiers(folder: Path, run: _Run, labelled: list[Labelled]) -> None:
    work, motion, seed, effort = run.work, run.motion, run.seed, run.effort
    job = partial(episodes.make_shard, motion, folder, seed)
    shards = make_shards(partial(job, False), effort.episode_shards, work / "episodes", "Watching episodes")
    held_out = make_shards(
        partial(job, True), effort.held_out_episode_shards, work / "held-out", "Watching more"
    )
    if labelled:
        job = partial(recorded.make_shard, labelled, folder)
        shards += make_shards(
            job, len(labelled), work / recorded.name_of(labelled), "Watching your recordings"
        )
    for method in progress(METHODS, "Fitting classifiers", len(METHODS)):
        windows, path = classifiers.Windows.load(shards, method), folder / f"{method.name}.onnx"
        model = classifiers.fit(method, windows, seed)
        classifiers.export(method, model, path)
        counts = {
            "simulated_episodes": len(windows.landings_s) - len(labelled),
            "fall_windows": int(np.sum(windows.labels == episodes.Label.FALL)),
            "other_windows": int(np.sum(windows.labels == episodes.Label.OTHER)),
        }
        if labelled:
            counts |= {"recordings": len(labelled), "recorded_windows": int(windows.are_recorded.sum())}
        write_card(
            path,
            f"Scaler, PCA and RBF SVM over one second. A score above {method.threshold} is a fall.",
            run.command,
            {key: value for key, value in run.data.items() if not (labelled and key == "real_frames")}
            | counts,
            {
                "steps": STEPS,
                "values_per_step": {block.value: VALUES_PER_STEP[block] for block in method.blocks},
            },
            classifiers.score(method, model, classifiers.Windows.load(held_out, method)),
        )
