"""The live hub in this process, on mock pins, with parts of it broken."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from gpiozero.pins.mock import MockFactory

from edge.appliance.control import Request, ask
from edge.appliance.hub import Hub
from edge.detection.detector import Detector
from edge.events import Action
from edge.frames import DepthFrame
from edge.outputs.usb_relay import RelayBoard
from edge.sensors.depth_feed import DepthFeed
from edge.settings import Settings
from edge.storage.folder import StateFolder
from edge.storage.keeper import Keeper
from edge.troubles import Trouble
from models import SHIPPED
from tests.devices import wait_for
from tests.scenes import shoot

HELP_PIN, BUZZER_PIN = 22, 17


@pytest.fixture
def pins():
    return MockFactory()


@pytest.fixture
def start(tmp_path, pins, monkeypatch):
    monkeypatch.setattr("edge.appliance.hub.STOP_WITHIN_S", 0.5)
    with ExitStack() as stack:

        def start_hub(**more):
            settings = {
                "state_folder": tmp_path / "state",
                "depth": {"camera": "none"},
                "buzzer": {"pin": BUZZER_PIN, "active_high": True},
                "button": [{"pin": HELP_PIN, "active_high": False}],
            }
            hub = Hub(Settings.model_validate(settings | more), SHIPPED, lambda: pins)
            stack.callback(hub.stop)
            hub.start()
            return hub

        yield start_hub


def tick_until(hub, condition):
    wait_for(lambda: (hub.tick(), condition())[1])


def check_help_sounds(hub, pins):
    pins.pin(HELP_PIN).drive_low()
    hub.tick()
    assert hub.loop.alarm.state == "alarm"
    assert pins.pin(BUZZER_PIN).state


def test_with_no_camera_it_stays_up_and_reports_trouble(start, pins):
    hub = start()
    tick_until(hub, lambda: hub.loop.supervisor.troubles.keys() == {Trouble.NO_CAMERA})
    check_help_sounds(hub, pins)


def test_the_buzzer_waits_for_no_disk_camera_or_relay_board(start, pins, monkeypatch, tmp_path):
    released = threading.Event()
    for kind in (Keeper, RelayBoard, DepthFeed):
        monkeypatch.setattr(kind, "work", lambda _: released.wait())
    monkeypatch.setattr(Keeper, "stuck_after_s", 0.1)
    hub = start(depth={}, relay=[{"role": "lamp", "port": tmp_path / "board"}])
    check_help_sounds(hub, pins)
    tick_until(hub, lambda: Trouble.DISK in hub.loop.supervisor.troubles)
    released.set()


def test_a_state_folder_that_cannot_be_written_is_trouble_until_it_can(start, pins, tmp_path):
    (tmp_path / "state").write_text("a file in the way")
    hub = start()
    check_help_sounds(hub, pins)
    tick_until(hub, lambda: Trouble.DISK in hub.loop.supervisor.troubles)
    (tmp_path / "state").unlink()
    tick_until(hub, lambda: Trouble.DISK not in hub.loop.supervisor.troubles)
    assert StateFolder(tmp_path / "state").read_latch().is_raised


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize("error", [SystemExit, KeyError("rtsp://admin:s3cret@camera")])
def test_a_thread_that_dies_or_meets_a_bug_is_trouble_and_logs_no_secret(start, monkeypatch, caplog, error):
    def fail(_):
        raise error

    monkeypatch.setattr(DepthFeed, "frames", fail)
    hub = start(depth={})
    tick_until(hub, lambda: hub.loop.supervisor.troubles.get(Trouble.SOFTWARE) == "the depth camera")
    assert "s3cret" not in caplog.text


def test_a_bug_in_the_detector_is_trouble_and_the_alarm_goes_on(start, pins, monkeypatch):
    depth_mm = next(shoot("walk").frames()).depth_mm
    frames = (time.sleep(0.05) or DepthFrame(time.monotonic(), depth_mm) for _ in range(10_000))
    monkeypatch.setattr(DepthFeed, "frames", lambda _: frames)
    hub = start(depth={})
    monkeypatch.setattr(Detector, "see", lambda *_: 1 / 0)
    tick_until(hub, lambda: hub.loop.supervisor.troubles.get(Trouble.SOFTWARE) == "the detector")
    check_help_sounds(hub, pins)


def test_a_pause_ends_at_a_restart(start, tmp_path):
    hub = start()
    wait_for((tmp_path / "state" / "control.socket").exists)
    threading.Thread(target=ask, args=(tmp_path / "state", Request(action=Action.PAUSE))).start()
    tick_until(hub, lambda: hub.loop.alarm.pause)
    hub.stop()
    assert start().loop.alarm.pause is None


def test_only_a_tick_of_the_loop_feeds_the_watchdog(start, monkeypatch):
    name = f"fallwatch-test-{os.getpid()}"
    monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as systemd:
        systemd.bind(f"\0{name}")
        hub = start()
        with pytest.raises(BlockingIOError):
            systemd.recv(999)
        hub.tick()
        assert systemd.recv(999).splitlines() == [b"READY=1", b"WATCHDOG=1", b"STATUS=watching no_camera"]


def test_no_kernel_compiles_after_the_warm_up():
    script = """
import gc
from numba.core.dispatcher import Dispatcher
from edge.appliance.warm_up import warm_up
from models import SHIPPED
from tests.scenes import events_of, new_loop, shoot, uncalibrated

def compiled():
    kernels = [each for each in gc.get_objects() if isinstance(each, Dispatcher)]
    return {(k.__name__, s) for k in kernels if k.py_func.__module__.startswith("edge") for s in k.signatures}

take = shoot("trip-walking")
frames = list(take.frames())
warm_up(SHIPPED)
before = compiled()
for calibration in (None, uncalibrated(take)):
    events_of(new_loop(take, calibration=calibration), frames)
print(len(before) > 10, compiled() - before)
"""
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=Path(__file__).parents[1]
    )
    assert result.stdout == "True set()\n", result.stderr
