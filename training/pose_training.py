"""Fitting the pose network, scoring it, and exporting it."""

import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor
from torch.nn import functional

from edge.depth.crop import CROP_SHAPE
from edge.depth.pose import Kind
from edge.files import replacing
from edge.progress import progress
from edge.skeleton import ARMS_SWAPPED, LEGS_SWAPPED
from training.pose_data import HIDDEN, STEP_M
from training.pose_net import PoseNet, Shipped

BATCH = 128
LEARNING_RATE = 4e-3
KIND_WEIGHT = 0.12
# A person taken for a thing costs more than the reverse.
KIND_COSTS = torch.tensor([1.5 if kind is Kind.DOWN else 1.0 for kind in Kind])
CHECKPOINT_EVERY = 500


class Examples:
    def __init__(self, shards: list[Path]) -> None:
        self.pictures, self.joints, self.kinds = (
            torch.from_numpy(_read(shards, name)) for name in ("pictures", "joints", "kinds")
        )

    def __len__(self) -> int:
        return len(self.kinds)

    def batch(self, rows: Tensor, mirrored: bool = False) -> tuple[Tensor, Tensor, Tensor]:
        packed, joints = self.pictures[rows], self.joints[rows]
        if mirrored:
            packed = packed.flip(3)
            packed[:, 0] *= -1
            joints[..., 0] *= -1
        return unpack(packed), joints, self.kinds[rows]


def _read(shards: list[Path], name: str) -> np.ndarray:
    """Straight into one array, as the pictures are too many to hold twice."""
    whole = np.zeros(0)
    for index, shard in enumerate(shards):
        with np.load(shard) as stored:
            part = stored[name]
        whole = whole if index else np.empty((len(shards), *part.shape), part.dtype)
        whole[index] = part
    return whole.reshape(-1, *whole.shape[2:])


def unpack(packed: Tensor) -> Tensor:
    across, away, height = packed.float().unbind(1)
    body = (height > HIDDEN).float()
    channels = [
        across * STEP_M,
        away * STEP_M,
        (height + 100) * STEP_M * body,
        body,
        (height == HIDDEN).float(),
    ]
    return torch.stack(channels, 3).permute(0, 3, 1, 2)


def joint_errors_m(estimate: Tensor, truth: Tensor) -> Tensor:
    """Each joint's error, with the arms and the legs each paired whichever way fits better."""
    errors = (estimate - truth).norm(dim=2)
    for order in (ARMS_SWAPPED, LEGS_SWAPPED):
        swapped = (estimate - truth[:, order]).norm(dim=2)
        moved = torch.from_numpy(order != np.arange(len(order)))
        better = ((swapped - errors) * moved).sum(1, keepdim=True) < 0
        errors = torch.where(better & moved, swapped, errors)
    return errors


def fit(shards: list[Path], steps: int, seed: int, checkpoint: Path) -> PoseNet:
    torch.manual_seed(seed)
    net = PoseNet().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(net.parameters(), LEARNING_RATE, weight_decay=0.03, fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        net.load_state_dict(saved["net"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]
    if done >= steps:
        return net.eval()
    examples = Examples(shards)
    # bfloat16 is quicker where the processor has it, and far slower where it has not.
    half = torch.cpu.get_capabilities().get("avx512_bf16", False)
    for step in progress(range(done, steps), "Training the pose network", steps - done):
        for group in optimiser.param_groups:
            group["lr"] = LEARNING_RATE * min((step + 1) / 200, 1.0, 1.6 * (1 - step / steps))
        rows = torch.from_numpy(np.random.default_rng((seed, step)).integers(len(examples), size=BATCH))
        pictures, joints, kinds = examples.batch(rows, mirrored=step % 2 == 1)
        with torch.autocast("cpu", torch.bfloat16, enabled=half):
            estimate, logits = net(pictures)
        person = kinds != Kind.THING
        loss = joint_errors_m(estimate[person], joints[person]).mean()
        loss = loss + KIND_WEIGHT * functional.cross_entropy(logits, kinds, KIND_COSTS)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if (step + 1) % CHECKPOINT_EVERY == 0 or step + 1 == steps:
            state = {"net": net.state_dict(), "optimiser": optimiser.state_dict(), "step": step + 1}
            with replacing(checkpoint) as unfinished, unfinished.open("wb") as file:
                torch.save(state, file)
    return net.eval()


@torch.no_grad()
def score(net: PoseNet, shard: Path) -> dict[str, float]:
    examples = Examples([shard])
    results = [net(examples.batch(rows)[0]) for rows in torch.arange(len(examples)).split(BATCH)]
    estimate, logits = (torch.cat(each) for each in zip(*results, strict=True))
    errors_mm, kinds = 1000 * joint_errors_m(estimate, examples.joints), examples.kinds
    scores = {"examples": float(len(examples))}
    for kind in Kind:
        scores[f"{kind.name.lower()}_recall"] = float(
            (logits.argmax(1)[kinds == kind] == kind).float().mean()
        )
        if kind is not Kind.THING:
            scores[f"{kind.name.lower()}_mean_mm"] = float(errors_mm[kinds == kind].mean())
    return scores


def export(net: PoseNet, path: Path) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            Shipped(net).eval(),
            (torch.zeros(1, *CROP_SHAPE),),
            input_names=["picture"],
            output_names=["joints", "chances"],
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes where each node came from, with the paths of the machine that it ran on.
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.value_info, *graph.input, *graph.output]
    for part in [*parts, *graph.initializer]:
        part.ClearField("metadata_props")
    onnx.save(model, path)
