"""The commands for a hub and its cameras."""

from pathlib import Path
from typing import Annotated

import typer

from edge.events import Action
from fallwatch.cli.options import Config, Models, Video
from models import SHIPPED

app = typer.Typer()


@app.command()
def demo(
    recording: Annotated[Path | None, typer.Argument(help="Play this instead of the built-in room.")] = None,
    fast: Annotated[
        bool, typer.Option("--fast", help="Print one story at full speed, with no page.")
    ] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start unclaimed, to try the wizard.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="The page's; 0 takes any that is free.")] = 0,
    video: Video = None,
    models: Models = SHIPPED,
) -> None:
    """The whole appliance on a simulated room, with mock pins and its page on 127.0.0.1."""
    if recording or fast or video:
        from fallwatch.demo.story import run_story

        run_story(recording, models, video, fast)
    else:
        from fallwatch.demo.live import run_live

        run_live(models, port, fresh)


@app.command()
def run(config: Config = None, models: Models = SHIPPED) -> None:
    """The appliance, with its pages."""
    from fallwatch.run import run_hub

    run_hub(config, models)


@app.command()
def claim(
    reset: Annotated[
        bool, typer.Option("--reset", help="Forget the password, and sign everyone out.")
    ] = False,
    config: Config = None,
) -> None:
    """Show the page's address, and the code that claims the hub."""
    from edge.settings_file import load_settings
    from fallwatch.claim import show_claim

    show_claim(load_settings(config), reset)


@app.command()
def tell(
    action: Annotated[Action, typer.Argument(case_sensitive=False)],
    minutes: Annotated[int | None, typer.Option(min=1, max=120, help="How long to pause.")] = None,
    config: Config = None,
) -> None:
    """Resolve, acknowledge or pause the hub that is running."""
    from edge.settings_file import load_settings
    from fallwatch.tell import tell_hub

    tell_hub(load_settings(config), action, minutes)


@app.command()
def doctor(
    config: Config = None,
    test_alarm: Annotated[bool, typer.Option("--test-alarm", help="Switch the outputs on briefly.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a report for a bug, with no secret or picture.")
    ] = None,
    models: Models = SHIPPED,
) -> None:
    """Check the settings, models, disk, outputs and cameras."""
    from fallwatch.doctor import run_doctor

    if not run_doctor(config, models, test_alarm, report):
        raise typer.Exit(1)


@app.command()
def record(
    out: Annotated[Path, typer.Argument(help="A new file that ends in .mcap.")],
    seconds: Annotated[int, typer.Option(min=1, max=86_400, help="How long to record.")] = 60,
    config: Config = None,
    models: Models = SHIPPED,
) -> None:
    """Record the cameras, for `replay`."""
    from edge.settings_file import load_settings
    from fallwatch.record import run_record

    run_record(load_settings(config), out, seconds, models)


@app.command(hidden=True)
def stopped(config: Config = None) -> None:
    """For the service: drop the health relays."""
    from edge.settings_file import load_settings
    from fallwatch.run import drop_health

    drop_health(load_settings(config))
