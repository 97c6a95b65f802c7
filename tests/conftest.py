import subprocess
import sys

import numpy as np
import pytest
from hypothesis import settings

import fallwatch.cli
from tests.devices import FakeBoard
from tests.site import SETTINGS, a_home

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def run(monkeypatch, capsys):
    """The command line, in this process, as a finished subprocess would look."""

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["fallwatch", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            fallwatch.cli.main()
        out, err = capsys.readouterr()
        code = exit_.value.code
        if isinstance(code, str):
            code, err = 1, f"{err}{code}\n"
        return subprocess.CompletedProcess(arguments, code, out, err)

    return run_command


@pytest.fixture
def board(tmp_path):
    board = FakeBoard(tmp_path / "relay")
    yield board
    board.unplug()


@pytest.fixture
def config(tmp_path):
    (path := tmp_path / "hub.toml").write_text(SETTINGS)
    return path


@pytest.fixture
def home(config):
    with a_home(config) as home:
        yield home
