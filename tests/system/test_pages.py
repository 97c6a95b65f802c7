"""The pages in a real browser, on the real `fallwatch run`."""

import csv
import json
import re
import signal
import subprocess
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

from simulator.puppet import MIDDLE_M, SOFA_M, Act
from tests.devices import wait_for
from tests.system.cameras import USERNAME, free_port
from tests.system.phone import a_phone
from tests.system.puppet_stage import PuppetStage
from training.suites.walks import floor_error_m

NAME = "=Carer <i>1</i>"


@pytest.fixture
def stage(tmp_path):
    yield (stage := PuppetStage(tmp_path))
    stage.close()


def shows_a_picture(phone, count=1):
    wait_for(
        lambda: (
            phone.page.evaluate("[...document.images].filter((each) => each.naturalWidth).length") == count
        )
    )


def test_from_first_power_on_to_a_resolved_fall(hub, stage, rtsp, board, tmp_path):
    port = free_port()
    sound = {"ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf")}
    (tmp_path / "alsa.conf").write_text("pcm.default { type null }\n")
    page_settings = {"address": "127.0.0.1", "http_port": 0, "https_port": port}
    hub.configure(stage.kinect | sound, depth={}, relay=[], page=page_settings).start()
    rtsp.switch_on()
    code = wait_for(lambda: re.search(r"claim code +(\S+-\S+)", hub.run("claim").stdout))[1]
    with a_phone() as phone:
        page = phone.page
        page.goto(f"https://127.0.0.1:{port}/")
        phone.fill(Claim_code="2222-2222", Your_name=NAME, Choose_a_password="correct horse")
        phone.press("Claim")
        phone.sees("not the hub's claim code")
        phone.inspect("claim")
        phone.fill(Claim_code=code.lower())
        phone.press("Claim")
        phone.sees("ten minutes")
        phone.inspect("setup")
        phone.press("Begin")

        phone.fill(Its_address=rtsp.url.split("/")[2], user_name=USERNAME, password="wrong")
        phone.press("Connect")
        phone.sees("refuses the name or password")
        phone.fill(password=rtsp.password)
        phone.press("Connect")
        phone.sees("In use: 127.0.0.1")
        phone.press("Show live views")
        phone.sees("1.9 m up and watches")
        phone.sees("Point it straight down")
        shows_a_picture(phone, 2)
        phone.inspect("cameras")
        phone.press("Next")

        phone.press("The room is empty")
        phone.sees("The hub knows the empty room")
        phone.inspect("room")
        phone.press("Next")

        stage.direct(Act.WALK)
        phone.press("Start walking")
        phone.sees("Keep walking")
        page.reload()
        wait_for(lambda: page.locator("progress").evaluate("(bar) => bar.value") > 0.6)
        assert page.locator(".dots").get_attribute("d").count("M") > 50
        phone.inspect("walk")
        phone.sees("the stick figure should stay on you")
        shows_a_picture(phone)
        phone.inspect("proof")
        phone.press("It stays on me")

        phone.sees("guessed these")
        hub.end()
        assert not hub.state.calibration.exists()
        hub.start()
        wait_for(lambda: hub.status.addresses)
        page.goto(f"https://127.0.0.1:{port}/setup")
        phone.press("Go on")
        phone.press("Show live views")
        phone.sees("Turn the live views off")
        phone.press("Door")
        phone.drag(page.locator(".zone.door"), -80, 80)
        page.locator(".zone.door").focus()
        page.keyboard.press("ArrowDown")
        phone.press("Turn")
        expect(page.locator("image")).to_have_attribute("href", re.compile("blob:"))
        phone.inspect("zones")
        phone.press("Save the zones")

        phone.sees("Choose what raises the alarm")
        found, truth = hub.state.read_calibration(), stage.puppet.scene.calibration
        assert floor_error_m(truth, found, MIDDLE_M) < 0.1
        assert [zone.kind for zone in found.zones if zone.contains(SOFA_M)] == ["sofa"]
        assert np.mean(found.zones[-1].outline_m, 0)[0] < -0.8
        page.get_by_text("Add a USB relay").tap()
        phone.fill(The_relay_board=str(board.port))
        phone.press("Add the relay")
        phone.press("Try Nurse call relay")
        wait_for(lambda: board.closed == {1})
        phone.sees("switched for two seconds")
        phone.inspect("outputs")
        wait_for(lambda: not board.closed)
        phone.press("Next")
        phone.press("Go on with no contact")

        phone.press("Test by lying down")
        phone.sees("Lie down on the floor")
        stage.direct(Act.FLOOR)
        phone.sees("The alarm is on")
        assert wait_for(lambda: board.closed) == {1}
        phone.inspect("test")
        phone.press("Yes: end the test")
        phone.sees("Watching")
        stage.direct(Act.WALK)
        wait_for(lambda: "recovered" in hub.story()[hub.story().index("resolved") :])
        phone.inspect("watching")

        stage.direct(Act.FALL)
        phone.sees("Checking")
        phone.sees("Someone is on the floor")
        assert wait_for(lambda: board.closed) == {1}
        phone.inspect("alarm")
        page.get_by_role("button", name="I'm coming").focus()
        page.keyboard.press("Enter")
        phone.sees(f"{NAME} is coming")
        phone.press("Resolved")
        phone.sees("Watching")
        wait_for(lambda: not board.closed)

        phone.press("History")
        phone.sees(f"by {NAME}")
        phone.inspect("history")
        phone.press("A fall was seen")
        phone.press("Real")
        phone.sees(f"Marked real by {NAME}")
        expect(page.locator(".person.down")).to_have_count(1)
        phone.press("Play")
        expect(page.locator(".person:not(.down)")).to_have_count(1)
        phone.inspect("replay")
        phone.press("History")
        with page.expect_download() as download:
            phone.press("Export")
        rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
        assert [row["test"] for row in rows if row["event"] == "alarm"] == ["yes", ""]

        phone.press("Settings")
        phone.sees("Backup")
        phone.inspect("settings")
        with page.expect_download() as download:
            phone.press("Download a backup")
        assert json.loads(download.value.path().read_text())["calibration"]["colour_pose"]
        page.get_by_label("A backup to restore").set_input_files(download.value.path())
        page.get_by_role("button", name="Restore", exact=True).tap()
        phone.sees("Restored")
        phone.press("Now")
        phone.sees("since")
        hub.end()
        phone.sees("No contact")
    assert rtsp.password not in hub.log and "correct horse" not in hub.log


def test_the_demo_and_its_buttons():
    command = [sys.executable, "-m", "fallwatch", "demo"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo, a_phone() as phone:
        try:
            phone.page.goto(next(line.strip() for line in demo.stdout if "http://127.0.0.1" in line))
            phone.press("Sign in")
            phone.press("Lie on the sofa")
            phone.press("Cover the depth camera")
            phone.sees("The depth camera measures nothing")
            phone.inspect("trouble")
            phone.press("Uncover both")
            phone.press("Pause")
            phone.sees("Paused")
            phone.inspect("paused")
            phone.press("Back to watching")
            phone.sees("Watching")
            phone.press("Fall")
            phone.sees("Checking")
            phone.inspect("checking")
            phone.sees("Alarm")
        finally:
            demo.send_signal(signal.SIGINT)
        assert "closed: GPIO27 is high" in demo.stdout.read()
    assert demo.returncode == 0
