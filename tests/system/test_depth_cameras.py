import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from edge.cameras import DepthModel, Use
from edge.depth.grid import usual_lens
from edge.sensors.depth_drivers import finding
from edge.sensors.depth_feed import DepthFeed
from edge.settings import DepthSettings
from edge.storage.folder import StateFolder
from edge.troubles import DeviceError, Trouble
from tests.devices import wait_for
from tests.system.stage import children_of, shoot_fall
from tests.system.stand_in.cue import FPS, STILL_FRAMES


def test_a_kinect_v2_frame_arrives_unmirrored_clean_and_with_its_lens(stage, monkeypatch):
    for name, value in stage.kinect.items():
        monkeypatch.setenv(name, value)
    with closing(DepthFeed(DepthSettings(), threading.Event()).frames()) as frames:
        frame = next(frames)
    empty_mm = np.load(stage.film / "depth.npy")[:STILL_FRAMES]
    assert any(np.array_equal(frame.depth_mm, each * ((each >= 500) & (each <= 4500))) for each in empty_mm)
    assert frame.lens == StateFolder(stage.film).read_calibration().depth_lens


def test_a_kinect_v2_is_found_and_its_clock_wraps_unnoticed(hub, stage, board):
    hub.configure(stage.kinect, depth={}).start().wait_for_frames("depth", 5)
    driver = children_of(hub.process.pid)
    stage.cue_the_fall()
    wait_for(lambda: board.closed == {1})
    assert children_of(hub.process.pid) == driver
    hub.end()
    assert [event for _, event, _ in hub.journal()] == ["fall", "checking", "alarm"]


FAULTS = {
    "crash": "depth_driver",
    "hang": "depth_silent",
    "absent": "depth_missing",
    "will_not_open": "depth_driver",
    "stopped_clock": "depth_frozen",
    "repeat": "depth_frozen",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_kinect_v2_fault_is_trouble_that_clears_unaided(hub, stage, fault):
    hub.configure(stage.kinect, depth={"camera": "kinect_v2"})
    if fault != "will_not_open":
        hub.start().wait_for_frames("depth", 5)
    stage.set_kinect_fault(fault)
    (hub if hub.process else hub.start()).wait_for_troubles(FAULTS[fault])
    stage.set_kinect_fault("")
    hub.wait_for_troubles()
    hub.wait_for_frames("depth", 5)
    assert len(children_of(hub.process.pid)) == 1


def test_a_driver_that_has_hung_does_not_outlive_a_killed_hub(hub, stage):
    hub.configure(stage.kinect, depth={}).start().wait_for_frames("depth", 5)
    (driver,) = children_of(hub.process.pid)
    stage.set_kinect_fault("hang")
    wait_for(lambda: "nanosleep" in Path(f"/proc/{driver}/wchan").read_text() or hub.status.troubles)
    hub.end("kill")
    status = Path(f"/proc/{driver}/status")
    wait_for(lambda: not status.exists() or "zombie" in status.read_text())


@pytest.fixture(scope="module")
def fall_at_640():
    """Then lying still for as long as the alarm takes."""
    frames = [frame.depth_mm for frame in shoot_fall(usual_lens(640, 480)).frames(Use.DEPTH)]
    return frames[:STILL_FRAMES] + frames + frames[-STILL_FRAMES:] * 5


def test_a_kinect_v1_through_libfreenects_own_playback(hub, stage, board, fall_at_640):
    names = []
    for number, depth_mm in enumerate(fall_at_640):
        disparity = np.where(depth_mm, (3.3309495 - 1000 / np.maximum(depth_mm, 1)) / 0.0030711 + 0.5, 2047)
        names.append(f"d-{100 + number / FPS:.6f}-{number * 4_000_000}.pgm")
        (stage.folder / names[-1]).write_bytes(b"P5 640 480 65535\n" + disparity.astype("<u2").tobytes())
    (stage.folder / "INDEX.txt").write_text("\n".join(names) + "\n")
    (fakenect,) = Path("/usr/lib").glob("*/fakenect")
    hub.configure({"FAKENECT_PATH": str(stage.folder), "LD_LIBRARY_PATH": str(fakenect)}, depth={}).start()
    wait_for(lambda: board.closed == {1})
    assert hub.story()[:2] == ["fall", "checking"]


def test_a_realsense_through_its_sdks_own_playback(hub, stage, board, fall_at_640):
    np.save(stage.folder / "depth.npy", fall_at_640)
    script = Path(__file__).with_name("realsense_recording.py")
    subprocess.run(
        [sys.executable, script, stage.folder / "depth.npy", stage.folder / "fall.db3", str(FPS)], check=True
    )
    hub.configure(depth={"camera": "realsense", "playback": "fall.db3"}).start()
    wait_for(lambda: board.closed == {1})
    assert hub.story()[:2] == ["fall", "checking"]


@pytest.mark.parametrize("model", ["auto", "realsense", "kinect_v1"])
def test_with_the_real_libraries_and_no_camera_the_hub_stays_up(hub, model):
    if any(finding.USB_DEVICES.glob("*/idVendor")):
        pytest.skip("this machine has USB devices, and one may be a camera")
    hub.configure(depth={"camera": model}).start().wait_for_troubles("depth_missing")


def test_a_camera_that_is_plugged_in_without_its_library_says_how_to_get_it(tmp_path, monkeypatch):
    (tmp_path / "2-1").mkdir()
    (tmp_path / "2-1/idVendor").write_text("045e\n")
    (tmp_path / "2-1/idProduct").write_text("02c4\n")
    monkeypatch.setattr(finding, "USB_DEVICES", tmp_path)
    for library in ("pylibfreenect2", "pyrealsense2", "freenect"):
        monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(DeviceError) as failure:
        finding.open_camera(DepthModel.AUTO, None)
    assert failure.value.trouble is Trouble.DEPTH_LIBRARY
    assert "make install-kinect-v2" in failure.value.detail
