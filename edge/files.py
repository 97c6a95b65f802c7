"""Writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: Path, mode: int | None = None) -> Iterator[Path]:
    """Yields a name to write to. Until that has gone well, what was at `path` stays."""
    unfinished = path.with_name(f".{path.stem}.part{path.suffix}")
    try:
        if mode is not None:
            unfinished.unlink(missing_ok=True)
            unfinished.touch(mode)
        yield unfinished
        _flush(unfinished)
        unfinished.replace(path)
        _flush(path.parent)
    finally:
        with suppress(OSError):
            unfinished.unlink()


def _flush(path: Path) -> None:
    """To the disk itself, so that a power cut leaves the old file or the new."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
