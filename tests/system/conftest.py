from contextlib import closing

import pytest

from tests.system.cameras import HttpCamera, RtspCamera
from tests.system.servers import Mail, Mosquitto, Ntfy
from tests.system.stage import HubProcess, Stage, render_film


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    render_film(folder := tmp_path_factory.mktemp("film"))
    return folder


@pytest.fixture
def stage(tmp_path, film):
    return Stage(tmp_path, film)


@pytest.fixture
def rtsp(stage):
    yield (camera := RtspCamera(stage))
    camera.kill()


@pytest.fixture
def http(stage):
    yield (camera := HttpCamera(stage))
    camera.kill()


@pytest.fixture
def hub(stage, board, request):
    yield (hub := HubProcess(stage, board, request.node.name))
    hub.end()
    print(hub.log)
    assert "Traceback" not in hub.log


def pytest_terminal_summary(terminalreporter):
    """Shown and not asserted, since it depends on what else the machine is doing."""
    if ticks_ms := HubProcess.longest_ticks_ms:
        worst = max(ticks_ms, key=ticks_ms.get)
        terminalreporter.write_line(
            f"The longest tick of {len(ticks_ms)} hubs: {ticks_ms[worst]} ms, in {worst}"
        )


@pytest.fixture
def ntfy(tmp_path):
    with closing(Ntfy(tmp_path).start()) as server:
        yield server


@pytest.fixture
def mail(tmp_path):
    with closing(Mail(tmp_path).start()) as server:
        yield server


@pytest.fixture
def broker(tmp_path):
    (folder := tmp_path / "broker").mkdir()
    with closing(Mosquitto(folder).start()) as server:
        yield server
