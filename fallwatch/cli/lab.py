"""The commands for recordings, models and measurements."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from edge.cameras import Use
from edge.errors import FallwatchError
from fallwatch.cli.options import (
    Cameras,
    Config,
    DepthScale,
    Intrinsics,
    Json,
    Models,
    Motions,
    Plot,
    Seed,
    Video,
)
from models import SHIPPED

app = typer.Typer()


class Suite(StrEnum):
    PAPER = "paper"
    URFD = "urfd"
    SKELETON = "skeleton"
    HOMES = "homes"
    SMARTFALL = "smartfall"
    SEGMENTATION = "segmentation"
    RECORDINGS = "recordings"
    WALKS = "walks"


@app.command()
def replay(
    path: Annotated[Path, typer.Argument(help="An MCAP recording, a TUM RGB-D folder or a video.")],
    use: Cameras = None,
    intrinsics: Intrinsics = None,
    depth_scale: DepthScale = None,
    video: Video = None,
    as_json: Json = False,
    models: Models = SHIPPED,
) -> None:
    """A recording through the loop, at full speed."""
    from fallwatch.replay import run_replay

    run_replay(path, use, intrinsics, depth_scale, video, as_json, models)


@app.command()
def calibrate(
    what: Annotated[
        Path, typer.Argument(metavar="RECORDING|lens", help="A recorded walk, or the word lens.")
    ],
    source: Annotated[
        Path | None, typer.Argument(help="After lens: chessboard photos, or a YAML file.")
    ] = None,
    board: Annotated[str | None, typer.Option(metavar="COLSxROWS", help="The board's inner corners.")] = None,
    lens: Annotated[Path | None, typer.Option(metavar="FILE", help="The colour lens, in YAML.")] = None,
    intrinsics: Intrinsics = None,
    depth_scale: DepthScale = None,
    as_json: Json = False,
    models: Models = SHIPPED,
) -> None:
    """Find the floor, the zones and the overhead camera's pose from a walk, or a lens from photos."""
    from fallwatch.calibrate import calibrate_lens, calibrate_room

    if (what == Path("lens")) != (source is not None):
        raise FallwatchError("calibrate: give a recording, or `lens` and a folder of photos.")
    if source:
        calibrate_lens(source, board, as_json)
    else:
        calibrate_room(what, intrinsics, depth_scale, lens, as_json, models)


@app.command()
def simulate(
    out: Annotated[
        Path, typer.Argument(help="A folder, or for one recording a name ending in .mcap.")
    ] = Path("runs/simulated"),
    count: Annotated[int, typer.Option(min=1, help="How many recordings.")] = 1,
    activity: Annotated[
        str, typer.Option(help="fall, daily, any, or one activity or take by name.")
    ] = "fall",
    framing: Annotated[str, typer.Option(help="How depth sees it: clear, edge, hidden or any.")] = "clear",
    stay: Annotated[
        float, typer.Option(min=0, max=3600, metavar="SECONDS", help="Keep the last pose.")
    ] = 1.0,
    seed: Seed = 0,
    motions: Motions = None,
) -> None:
    """Make recordings, with their ground truth and true calibration."""
    from fallwatch.simulate import run_simulate

    run_simulate(out, count, activity, framing, stay, seed, motions)


@app.command()
def train(
    out: Annotated[Path, typer.Argument(help="The folder for the models and their cards.")] = Path(
        "runs/models"
    ),
    seed: Seed = 0,
    motions: Motions = None,
    work: Annotated[Path, typer.Option(metavar="FOLDER", help="Lets a stopped run go on.")] = Path(
        "runs/work"
    ),
    recordings: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Add your own, labelled.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Poor models in minutes, to try the steps.")] = False,
) -> None:
    """Make every model from a seed."""
    from training import train as training

    training.train(out, work, seed, motions, quick, recordings)
    print(f"The models and their cards are in {out}. Use them with --models.")


@app.command()
def evaluate(
    suite: Annotated[Suite, typer.Argument(case_sensitive=False)],
    folder: Annotated[
        Path | None, typer.Argument(help="The data, for a suite that is not simulated.")
    ] = None,
    use: Cameras = None,
    as_json: Json = False,
    seed: Seed = 0,
    falls: Annotated[int, typer.Option(min=1, help="For homes: how many of each kind.")] = 25,
    hours: Annotated[float, typer.Option(min=0, max=1000, help="For homes: how much daily life.")] = 20,
    days: Annotated[int, typer.Option(min=0, max=100, help="For homes: how many whole days.")] = 1,
    only: Annotated[list[str] | None, typer.Option(metavar="SCENARIO", help="For homes: just these.")] = None,
    work: Annotated[Path, typer.Option(metavar="FOLDER", help="For homes: lets a run go on.")] = Path(
        "runs/homes"
    ),
    plot: Plot = None,
    models: Models = SHIPPED,
) -> None:
    """Score the models."""
    from fallwatch import evaluate as scoring

    if use and suite not in (Suite.URFD, Suite.RECORDINGS):
        raise FallwatchError(f"--use: the {suite} suite has no choice of cameras; leave it out.")
    if plot and suite is not Suite.HOMES:
        raise FallwatchError("--plot: only the homes suite draws one; leave it out.")
    if suite in (Suite.PAPER, Suite.WALKS, Suite.HOMES):
        if folder:
            raise FallwatchError(f"{folder}: the {suite} suite simulates its own data; leave the folder out.")
        if suite is Suite.HOMES:
            scoring.report_homes(models, work, seed, falls, hours, days, only or [], as_json, plot)
        else:
            (scoring.report_paper if suite is Suite.PAPER else scoring.report_walks)(models, seed, as_json)
    elif not (folder and folder.is_dir()):
        raise FallwatchError(f"{folder or suite}: no such folder; name the one that holds the data set.")
    elif suite is Suite.URFD:
        scoring.report_urfd(folder, models, use or Use.DEPTH, as_json)
    elif suite is Suite.RECORDINGS:
        scoring.report_recordings(folder, models, use, as_json)
    elif suite is Suite.SMARTFALL:
        scoring.report_smartfall(folder, models, as_json)
    elif suite is Suite.SEGMENTATION:
        scoring.report_segmentation(folder, as_json)
    else:
        scoring.report_skeleton(folder, models, as_json)


@app.command()
def bench(
    as_json: Json = False,
    plot: Plot = None,
    live: Annotated[bool, typer.Option("--live", help="Time the attached cameras instead.")] = False,
    pages: Annotated[bool, typer.Option("--pages", help="Time the pages instead.")] = False,
    scenes: Annotated[int, typer.Option(min=1, help="How many simulated falls to time.")] = 6,
    seconds: Annotated[int, typer.Option(min=1, max=600, help="How long to time the live hub.")] = 6,
    seed: Seed = 0,
    config: Config = None,
    models: Models = SHIPPED,
) -> None:
    """Time every stage and the whole hub, and say whether this machine keeps up."""
    if live + pages + bool(plot) > 1:
        raise FallwatchError("bench: give only one of --live, --pages and --plot.")
    if pages:
        from fallwatch.bench.pages import run_pages_bench

        run_pages_bench(models, as_json)
    elif live:
        from edge.settings_file import load_settings
        from fallwatch.bench.live import run_live_bench

        run_live_bench(load_settings(config), models, seconds, as_json)
    else:
        from fallwatch.bench.report import run_bench

        run_bench(models, scenes, seconds, seed, as_json, plot)
