import pytest

from tests.devices import wait_for
from tests.system.cameras import USERNAME, HttpCamera


def login(camera, password=None):
    return {"url": camera.url, "username": USERNAME, "password": password or camera.password}


def test_a_fall_streamed_over_rtsp_closes_the_relay(hub, rtsp, stage, board):
    rtsp.switch_on()
    hub.configure(colour=login(rtsp), calibrated=True).start().wait_for_frames("colour")
    assert board.closed == set()
    stage.cue_the_fall()
    wait_for(lambda: board.closed == {1})
    assert "alarm" in hub.run("tell", "acknowledge").stdout
    assert "cannot pause" in hub.run("tell", "pause").stderr
    assert "watching" in hub.run("tell", "resolve").stdout
    wait_for(lambda: board.closed == set())
    hub.end()
    assert [event for _, event, _ in hub.journal()] == [
        "fall",
        "checking",
        "alarm",
        "acknowledged",
        "resolved",
    ]


def test_both_cameras_together_use_fusion(hub, rtsp, stage, board):
    rtsp.switch_on()
    hub.configure(stage.kinect, calibrated=True, depth={}, colour=login(rtsp)).start()
    hub.wait_for_frames("colour")
    hub.wait_for_frames("depth")
    stage.cue_the_fall()
    wait_for(lambda: board.closed == {1})
    hub.end()
    assert hub.journal()[0][2]["model"] == "fusion_b"
    stored = {path.name for path in hub.state.path.iterdir()}
    stored -= {"access.json", "hub.pem"}
    assert stored == {
        "backgrounds.npz",
        "badge.json",
        "calibration.json",
        "control.socket",
        "journal.sqlite",
        "latch.json",
    }
    assert hub.state.path.stat().st_mode & 0o077 == 0


def test_a_stream_that_is_killed_frozen_and_back_at_another_size_in_h265(hub, rtsp, stage, board):
    rtsp.switch_on()
    hub.configure(colour=login(rtsp), calibrated=True).start().wait_for_frames("colour")
    for spoil, mend in ((rtsp.freeze, rtsp.thaw), (rtsp.kill, lambda: rtsp.switch_on((800, 600), "h265"))):
        spoil()
        hub.wait_for_troubles("colour_silent")
        mend()
        hub.wait_for_troubles()
        hub.wait_for_frames("colour")
    stage.cue_the_fall()
    wait_for(lambda: board.closed == {1})


@pytest.mark.parametrize("kind", ["rtsp", "http"])
def test_a_wrong_password_is_named_and_never_shown(hub, request, kind):
    camera = request.getfixturevalue(kind)
    if kind == "rtsp":
        camera.switch_on()
    hub.configure(colour=login(camera, "wr0ng@s3cret")).start().wait_for_troubles("colour_password")
    hub.end()
    doctor = hub.run("doctor")
    assert "refuses the name or password" in doctor.stdout
    assert "s3cret" not in hub.log + doctor.stdout + doctor.stderr + str(hub.journal())


def test_mjpeg_works_and_garbage_for_a_stream_is_trouble_until_it_ends(hub, http):
    hub.configure(colour=login(http)).start().wait_for_frames("colour")
    http.mode = "garbage"
    hub.wait_for_troubles("colour_garbled")
    http.mode = "mjpeg"
    hub.wait_for_troubles()


@pytest.mark.parametrize("mode", ["page", "redirection", "playlist"])
def test_a_camera_cannot_send_the_hub_anywhere_else(hub, http, stage, mode):
    other = HttpCamera(stage)
    try:
        http.mode, http.elsewhere = mode, other.url
        assert (
            hub.configure({"http_proxy": other.url, "no_proxy": ""}, colour=login(http))
            .run("doctor")
            .returncode
        )
        assert (http.requests > 0, other.requests) == (True, 0)
    finally:
        other.kill()


def test_a_usb_camera_that_is_not_there_is_trouble(hub, stage):
    hub.configure(colour={"device": stage.folder / "video0"}).start().wait_for_troubles("colour_silent")
    assert "No such file" in hub.status.troubles["colour_silent"]
