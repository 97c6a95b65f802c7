"""Bar charts as PNG, drawn with what the hub already has."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.errors import FallwatchError
from edge.files import replacing
from fallwatch.drawing import CYAN, FAINT, INK, PAPER, write

WIDTH_PX, ROW_PX, LABEL_PX, BAR_PX = 900, 24, 290, 420


class Bar(NamedTuple):
    label: str
    value: float
    span: tuple[float, float]
    """Drawn as a line through the bar's end."""
    text: str
    is_ours: bool = True


def check_plot(path: Path | None) -> None:
    """Before the work that it is to show."""
    if path and not (path.suffix.lower() == ".png" and path.parent.is_dir()):
        raise FallwatchError(f"--plot {path}: give a name that ends in .png, in a folder that exists.")


def plot(path: Path, charts: dict[str, Sequence[Bar]]) -> None:
    """Each chart under its title, from 0 and to a scale of its own."""
    rows = sum(len(bars) + 2 for bars in charts.values())
    picture, y = np.full((rows * ROW_PX, WIDTH_PX, 3), PAPER, np.uint8), 0
    for title, bars in charts.items():
        write(picture, title, (12, (y := y + ROW_PX) + 4))
        most = max([1e-9, *(max(bar.value, *bar.span) for bar in bars)])
        for bar in bars:
            y += ROW_PX
            end, low, high = (LABEL_PX + round(BAR_PX * each / most) for each in (bar.value, *bar.span))
            write(picture, bar.label, (28, y + 5))
            cv2.rectangle(
                picture, (LABEL_PX, y - 8), (end, y + 8), CYAN if bar.is_ours else FAINT, cv2.FILLED
            )
            cv2.line(picture, (low, y), (high, y), INK, 2)
            write(picture, bar.text, (LABEL_PX + BAR_PX + 14, y + 5))
        y += ROW_PX
    with replacing(path) as unfinished:
        unfinished.write_bytes(cv2.imencode(".png", picture)[1].tobytes())
