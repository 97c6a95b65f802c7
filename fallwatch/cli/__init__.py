"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import sys

import typer

from edge.errors import FallwatchError
from fallwatch.cli import hub, lab

app = typer.Typer(
    help="Sees a person fall, and raises the alarm.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(hub.app)
app.add_typer(lab.app)
# The extra that brings each package that a hub does without.
EXTRAS = dict.fromkeys(("sklearn", "pybvh", "mujoco", "threadpoolctl"), "install") | dict.fromkeys(
    ("torch", "onnx", "onnxscript"), "install-training"
)


def main() -> None:
    try:
        app()
    except FallwatchError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename or 'fallwatch'}: {error.strerror or error}.")
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        sys.exit(
            f"{error.name} is not installed, and this command needs it; run `make {EXTRAS[error.name]}`."
        )
