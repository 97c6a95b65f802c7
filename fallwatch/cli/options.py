"""The options that several commands share."""

import math
from pathlib import Path
from typing import Annotated

import typer

from edge.cameras import Use
from edge.errors import FallwatchError


def _check_depth_scale(units: float | None) -> float | None:
    if units is not None and not 0 < units < math.inf:
        raise FallwatchError(f"--depth-scale {units:g}: give units per metre, such as 1000 for millimetres.")
    return units


DepthScale = Annotated[
    float | None,
    typer.Option(
        metavar="UNITS_PER_METRE", help="What the stored depth counts in.", callback=_check_depth_scale
    ),
]
Intrinsics = Annotated[
    str | None,
    typer.Option(metavar="FX,FY,CX,CY", help="The depth lens; with colour alone, the colour lens."),
]
Models = Annotated[Path, typer.Option(metavar="FOLDER", help="Models that `train` made.", show_default=False)]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="The settings, if not the system's.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="The same seed gives the same result.")]
Video = Annotated[Path | None, typer.Option(metavar="OUT.mp4", help="Draw what the hub sees.")]
Plot = Annotated[Path | None, typer.Option(metavar="OUT.png", help="Draw the figures.")]
Motions = Annotated[Path | None, typer.Option(metavar="FOLDER", help="Add motion capture takes (BVH).")]
Cameras = Annotated[Use | None, typer.Option(case_sensitive=False, help="Which cameras to use.")]
