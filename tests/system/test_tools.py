"""`record`, `doctor` and the service's files."""

import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.system.cameras import PASSWORD, USERNAME

SYSTEMD = Path(__file__).parents[2] / "systemd"


def events(text):
    return re.findall(r"^ *([\d.]+) s  (\w+)", text, re.MULTILINE)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_what_record_writes_replays_to_the_same_events(hub, stage, http, run, ending):
    colour = {"url": http.url, "username": USERNAME, "password": PASSWORD}
    hub.configure(stage.kinect, calibrated=True, depth={}, colour=colour)
    with hub.popen("record", stage.folder / "room.mcap") as recorder:
        assert "Recording" in recorder.stdout.readline()
        stage.cue_the_fall()
        live = events("".join(recorder.stdout.readline() for _ in range(3)))
        recorder.send_signal(ending)
    replayed = run("replay", stage.folder / "room.mcap")
    assert [what for _, what in live] == ["fall", "checking", "alarm"]
    # A recorder that is killed loses its last moments.
    kept = 3 if ending is signal.SIGINT else 2
    assert events(replayed.stdout)[:kept] == live[:kept]
    assert ("cut short" in replayed.stderr) == (ending is signal.SIGKILL)
    assert PASSWORD.encode() not in (stage.folder / "room.mcap").read_bytes()


def test_doctor_passes_a_good_installation_stopped_or_running(hub, stage, board):
    hub.configure(stage.kinect, depth={})
    result = hub.run("doctor", "--test-alarm")
    assert result.returncode == 0, result.stdout
    subjects = [line.split()[1] for line in result.stdout.splitlines()[:-1]]
    assert subjects == ["settings", "models", "disk", "output", "depth", "floor"]
    assert (1, 1) in board.history and board.closed == set()
    hub.start().wait_for_frames("depth")
    result = hub.run("doctor")
    assert result.returncode == 0 and "state is watching" in result.stdout


def test_bench_times_the_attached_cameras(hub, stage, rtsp):
    rtsp.switch_on()
    hub.configure(
        stage.kinect, depth={}, colour={"url": rtsp.url, "username": USERNAME, "password": rtsp.password}
    )
    figures = json.loads(hub.run("bench", "--live", "--seconds", 3, "--json").stdout)
    assert min(figures["depth"]["driver_ms"], figures["colour"]["decoding_ms"], figures["colour"]["fps"]) > 0
    assert figures["colour"]["driver_ms"] == 0 < figures["depth"]["loop_ms"]["median"]
    rtsp.kill()
    assert "colour camera sends no pictures" in hub.run("bench", "--live").stderr


def test_doctor_gives_a_remedy_for_each_failure(hub, stage, board):
    board.unplug()
    hub.state.make()
    hub.state.calibration.write_text("{")
    result = hub.configure(depth={"camera": "kinect_v2"}).run("doctor")
    assert result.returncode == 1
    for remedy in ("set the room up again", "check its cable", "make install-kinect-v2"):
        assert remedy in result.stdout
    assert "the nearest is camera" in hub.configure(depth={"camra": "auto"}).run("doctor").stdout


def test_the_service_is_well_formed_and_hardened(tmp_path):
    unit = tmp_path / "fallwatch.service"
    unit.write_text((SYSTEMD / unit.name).read_text().replace("/opt/fallwatch/.venv", sys.prefix))
    for check in (["verify", "--recursive-errors=no"], ["security", "--offline=true", "--threshold=30"]):
        result = subprocess.run(["systemd-analyze", *check, unit], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
    users = ["systemd-sysusers", "--dry-run", f"--root={tmp_path}", SYSTEMD / "fallwatch.sysusers"]
    assert subprocess.run(users, capture_output=True).returncode == 0


def test_the_images_units_are_well_formed_and_its_service_is_as_hardened(tmp_path):
    shutil.copytree(SYSTEMD / "image/files/etc/systemd/system", units := tmp_path / "units")
    shutil.copy(SYSTEMD / "fallwatch.service", units)
    for path in [*units.glob("fallwatch*.service")]:
        path.write_text(path.read_text().replace("/opt/fallwatch/.venv", sys.prefix))
    own = [path for path in units.iterdir() if path.is_file()]
    assert len(own) == 6
    security = ["security", "--offline=true", "--threshold=30", units / "fallwatch.service"]
    for check in (["verify", "--recursive-errors=no", *own], security):
        result = subprocess.run(["systemd-analyze", *check], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
