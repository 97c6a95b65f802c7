import cv2
import pytest

from tests.devices import FakeBoard
from tests.image.machine import Machine
from tests.system.cameras import HttpCamera
from tests.system.stage import Stage, render_film

FIGURES = {}


class SmallStage(Stage):
    """An emulated processor decodes slowly."""

    def colour_now(self):
        return cv2.resize(super().colour_now(), (320, 240), interpolation=cv2.INTER_AREA)


@pytest.fixture(scope="session")
def stage(tmp_path_factory):
    render_film(folder := tmp_path_factory.mktemp("stage"))
    return SmallStage(folder, folder)


@pytest.fixture(scope="session")
def relay(stage):
    yield (board := FakeBoard(stage.folder / "relay"))
    board.unplug()


@pytest.fixture(scope="session")
def machine(stage, relay):
    camera = HttpCamera(stage)
    yield (machine := Machine(stage.folder, relay.port, camera.server_port))
    machine.pull_the_plug()
    machine.page.close()
    camera.kill()
    machine.disk.unlink()


@pytest.fixture
def figures():
    return FIGURES


def pytest_terminal_summary(terminalreporter):
    for name, value in FIGURES.items():
        terminalreporter.write_line(f"{name}: {value}")
