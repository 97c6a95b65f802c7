"""Running jobs on every core, and keeping each result on disk so that a stopped run can go on."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from edge.files import replacing
from edge.progress import progress

Job = Callable[[int, Path], None]
"""Writes shard number n to the path. It must be picklable."""


def make_shards(job: Job, count: int, folder: Path, what: str) -> list[Path]:
    return make_files(job, [folder / f"{index:04}.npz" for index in range(count)], what)


def make_files(job: Job, paths: list[Path], what: str) -> list[Path]:
    """Those that are not there yet."""
    missing = [index for index, path in enumerate(paths) if not path.exists()]
    workers = max(1, min(len(missing), os.cpu_count() or 1))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        finished = pool.map(partial(_make_shard, job), missing, [paths[index] for index in missing])
        for _ in progress(finished, what, len(missing)):
            pass
    return paths


def _make_shard(job: Job, index: int, path: Path) -> None:
    cv2.setNumThreads(1)
    path.parent.mkdir(parents=True, exist_ok=True)
    with threadpool_limits(1), replacing(path) as unfinished:
        job(index, unfinished)
