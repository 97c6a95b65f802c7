"""The wizard's rules. tests/system/test_pages.py goes through all of it in a browser."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge.calibration import Calibration, Zone
from edge.frames import ColourFrame
from edge.geometry import Floor
from edge.troubles import Trouble
from fallwatch.setup import finding, measuring
from fallwatch.setup.wizard import Step
from simulator.depth_camera import DepthCamera
from simulator.puppet import SOFA_M, Act
from tests.devices import wait_for
from tests.site import BUZZER_PIN, CAMERA_PASSWORD, a_home
from tests.test_calibration import FILES, LENSES, photograph

ZONE = {"kind": "bed", "outline_m": [[0, 1], [1, 1], [1, 2]], "height_m": 0.5}


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(measuring, "EMPTY_ROOM_S", 1.0)


def look_at_the_room(home, carer, **form):
    carer.post("/setup/room", data=form)
    return home.finish_job()


def test_pictures_show_only_to_whoever_asked_with_a_chirp_and_a_record_and_not_for_long(home, monkeypatch):
    monkeypatch.setattr("edge.appliance.viewing.LONGEST_S", 3.0)
    carer, other = home.signed_in(), home.signed_in("Neighbour")
    buzzer = home.pins.pin(BUZZER_PIN)
    assert carer.get("/setup/view/colour.jpg").status_code == 403
    assert not any(each.state for each in buzzer.states)
    carer.post("/setup/viewing", data={"on": True, "back": "cameras"})
    assert any(each.state for each in buzzer.states)
    for name in ("depth", "colour"):
        wait_for(lambda name=name: carer.get(f"/setup/view/{name}.jpg").content[:2] == b"\xff\xd8")
    assert other.get("/setup/view/colour.jpg").status_code == 403
    wait_for(lambda: "Live views ended" in carer.get("/history").text)
    assert "Live views were turned on" in carer.get("/history").text
    assert carer.get("/setup/view/colour.jpg").status_code == 403


def test_a_depth_camera_alone_finishes_and_the_old_calibration_watches_until_then(config):
    old = Calibration(floor=Floor(up=(0, -1, 0), camera_height_m=0.8), zones=())
    with a_home(config) as home:
        carer = home.signed_in()
        carer.post("/setup/cameras/no-colour")
        home.site.steward.recalibrate(old, None, "it", "the test")
        assert carer.post("/setup/cameras").headers["location"] == "/setup/room"
        assert not look_at_the_room(home, carer)
        assert home.hub.calibration == home.hub.folder.read_calibration() == old
        cookies = carer.cookies
    with a_home(config) as home:
        carer, wizard = home.browser(), home.site.wizard
        carer.cookies = cookies
        assert carer.post("/setup/next").headers["location"] == "/setup/zones"
        assert [zone.kind for zone in wizard.progress.proposed if zone.contains(SOFA_M)] == ["sofa"]
        assert "cannot be used" in carer.post("/setup/zones", data={"zones": json.dumps([ZONE] * 41)}).text
        carer.post("/setup/zones", data={"zones": json.dumps([ZONE])})
        assert home.hub.loop.detector.observer.calibration.zones == (Zone(**ZONE),)
        assert wait_for(lambda: home.hub.loop.detector.observer.depth).view.height_m == pytest.approx(
            1.9, abs=0.03
        )
        assert carer.post("/setup/outputs").headers["location"] == "/setup/contacts"
        carer.post("/setup/contacts")
        assert "not gone off" in carer.post("/setup/test", data={"how": "heard"}).text
        carer.post("/setup/test", data={"how": "now"})
        assert carer.post("/setup/test", data={"how": "heard"}).headers["location"] == "/"
        assert not look_at_the_room(home, carer)
        assert wizard.next_step is None and home.hub.calibration.zones == (Zone(**ZONE),)


@pytest.mark.parametrize(("mount", "following"), [("ceiling", "zones"), ("wall", "outputs")])
def test_a_colour_camera_alone_has_zones_only_if_it_looks_straight_down(home, mount, following):
    carer = home.signed_in()
    carer.post("/setup/cameras/depth", data={"camera": "none"})
    carer.post("/setup/cameras")
    assert not look_at_the_room(home, carer, mount=mount)
    assert carer.post("/setup/next").headers["location"] == f"/setup/{following}"
    assert carer.get(f"/setup/{following}").status_code == 200
    assert carer.post("/setup/zones", data={"zones": "[]"}).is_error == (mount == "wall")
    assert bool(home.hub.calibration.colour_pose) == (mount == "ceiling")
    carer.post("/setup/cameras/depth", data={"camera": "auto"})
    assert home.hub.calibration == Calibration() and home.site.wizard.next_step is Step.ROOM


def test_a_room_with_someone_in_it_and_a_walk_that_is_too_short_are_refused(home):
    carer = home.signed_in()
    assert not look_at_the_room(home, carer)
    home.direct(Act.WALK)
    wait_for(lambda: home.hub.glance.sticks)
    assert "Someone was in view" in look_at_the_room(home, carer)
    carer.post("/setup/walk", data={"how": "begin"})
    carer.post("/setup/job", data={"how": "hurry"})
    home.finish_job()
    assert "half a minute, wholly in view" in carer.get("/setup/walk").text
    assert "no walk to accept" in carer.post("/setup/walk", data={"how": "accept"}).text


def test_a_camera_that_was_moved_belongs_where_it_is_once_the_room_is_set_up_again(home, monkeypatch):
    monkeypatch.setattr("edge.supervision.shift.MOVED_AFTER_S", 0.1)
    monkeypatch.setattr("edge.supervision.supervisor.TROUBLE_AFTER_S", 0.5)
    carer, shift = home.signed_in(), home.hub.loop.supervisor.depth.shift
    home.site.steward.recalibrate(home.puppet.scene.calibration, None, "it", "the test")
    wait_for(lambda: shift.usual is not None)
    shift.usual = shift.usual / 2
    wait_for(lambda: Trouble.DEPTH_MOVED in home.hub.glance.troubles)
    look_at_the_room(home, carer)
    carer.post("/setup/zones", data={"zones": "[]"})
    assert Trouble.DEPTH_MOVED not in home.hub.glance.troubles
    assert home.hub.calibration.colour_pose is None
    wait_for(lambda: {"trouble": "depth_moved"} in [event.detail for event in home.events])


def test_advice_follows_a_camera_that_is_being_aimed_and_a_walk_from_there_is_not_accepted(home):
    carer, scene = home.signed_in(), home.puppet.scene
    home.site.steward.recalibrate(scene.calibration, None, "it", "the test")
    wait_for(lambda: carer.get("/setup/advice").json()["depth"][0])
    steep = Floor(up=(0, -np.cos(1.0), -np.sin(1.0)), camera_height_m=1.4)
    home.cameras._depth = DepthCamera(
        replace(scene, floor=steep), np.random.default_rng(2), home.cameras._depth.lens
    )
    wait_for(lambda: "1.4 m up" in carer.get("/setup/advice").json()["depth"][1])
    assert carer.get("/setup/advice").json()["depth"][0] is False
    home.site.wizard.note(solved=scene.calibration.model_copy(update={"floor": steep}))
    assert "empty room again" in carer.post("/setup/walk", data={"how": "accept"}).text


def test_another_colour_camera_voids_the_walk_and_a_new_password_does_not(home):
    carer, truth = home.signed_in(), home.puppet.scene.calibration
    home.site.steward.recalibrate(truth, None, "it", "the test")
    assert CAMERA_PASSWORD not in carer.get("/setup/cameras").text
    carer.post(
        "/setup/cameras/network", data={"address": f"rtsp://127.0.0.1:1/{CAMERA_PASSWORD}", "password": "new"}
    )
    assert home.hub.calibration == truth
    for address, words in (("two words", "such as 192"), ("file:///etc/passwd", "expected rtsp")):
        assert words in carer.post("/setup/cameras/network", data={"address": address}).text
    carer.post("/setup/cameras/network", data={"address": " 127.0.0.1:2 ", "make": "Foscam"})
    assert home.hub.settings.colour.address() == "rtsp://127.0.0.1:2/videoSub"
    assert (home.hub.calibration.colour_pose, home.hub.calibration.zones) == (None, truth.zones)


def test_usb_parts_are_found_by_their_lasting_names(home, tmp_path, monkeypatch):
    monkeypatch.setattr(finding, "DEVICES", tmp_path)
    names = ("v4l/by-id/usb-Cam-video-index0", "v4l/by-id/usb-Cam-video-index1", "serial/by-id/usb-Relay")
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    carer = home.signed_in()
    pages = carer.get("/setup/cameras").text + carer.get("/setup/outputs").text
    assert [name in pages for name in names] == [True, False, True]
    carer.post("/setup/cameras/usb", data={"device": tmp_path / names[0]})
    assert home.hub.settings.colour.device == tmp_path / names[0]


def test_outputs_are_added_tried_and_removed_and_one_must_work(home, board):
    carer = home.signed_in()
    assert (
        "used twice"
        in carer.post("/setup/outputs/add", data={"role": "led", "pin": 17, "active_high": 1}).text
    )
    relay = {"role": "nurse_call", "port": board.port, "channel": 2, "at_rest": "closed", "pulse_s": ""}
    carer.post("/setup/outputs/add", data=relay)
    wait_for(lambda: board.closed == {2})
    carer.post("/setup/outputs/try", data={"key": "relay.0"})
    wait_for(lambda: (2, 0) in board.history)
    assert not any(each.state for each in home.pins.pin(BUZZER_PIN).states)
    assert (
        "changed meanwhile" in carer.post("/setup/outputs/remove", data={"key": "relay.0", "place": "x"}).text
    )
    carer.post("/setup/outputs/remove", data={"key": "relay.0", "place": f"channel 2 of {board.port}"})
    carer.post("/setup/outputs/remove", data={"key": "buzzer", "place": "pin 17"})
    assert "Nothing can sound" in carer.post("/setup/outputs").text


def test_a_lens_is_imported_if_it_suits_the_stream(home):
    carer = home.signed_in()
    wait_for(lambda: home.hub.loop.detector.observer.colour)
    for text, words in ((FILES["ros"].replace("360", "270"), "stream of that shape"), ("{", "not an OpenCV")):
        assert words in carer.post("/setup/lens/file", files={"file": ("lens.yml", text.encode())}).text
    carer.post("/setup/lens/file", files={"file": ("lens.yml", FILES["opencv"].encode())})
    assert "focal length of 400" in carer.get("/setup/lens").text


def test_a_fisheye_is_measured_from_a_board_that_is_held_before_it(home, tmp_path, monkeypatch):
    photograph(tmp_path, LENSES["fisheye"])
    held_still = iter(np.repeat([cv2.imread(path) for path in sorted(tmp_path.glob("*.PNG"))], 2, 0))
    monkeypatch.setattr(measuring, "BOARD_VIEWS", 8)
    monkeypatch.setattr(measuring, "LOOK_EVERY_S", 0)
    monkeypatch.setattr(home.site.wizard.studio, "latest", lambda _: ColourFrame(0, next(held_still)))
    home.signed_in().post("/setup/lens/board", data={"board": "9x6"})
    assert not home.finish_job()
    lens = home.site.wizard.progress.lens
    assert (lens.model, lens.fx) == ("fisheye", pytest.approx(175, rel=0.02))
