"""A whole run under strace, from the start through a fall to its resolution; and the report for a bug."""

import json
import os
import re
import signal
from pathlib import Path

import numpy as np

from edge.appliance.control import Request, ask
from edge.events import Action
from tests.devices import wait_for
from tests.system.cameras import USERNAME
from tests.system.servers import PASSWORD
from tests.system.stage import children_of

CALLS = "connect,sendto,sendmsg,sendmmsg,open,openat,creat"
STORED = {
    "backgrounds.npz",
    "journal.sqlite",
    "latch.json",
    "calibration.json",
    "badge.json",
    "access.json",
    "hub.pem",
}


def test_the_hub_reaches_only_its_camera_and_keeps_no_picture_but_the_background(hub, stage, rtsp, board):
    """The page is on loopback, where the hub has no name to announce. All else is as it comes."""
    rtsp.switch_on()
    colour, trace = {"url": rtsp.url, "username": USERNAME, "password": rtsp.password}, stage.folder / "trace"
    (home := stage.folder / "home").mkdir()
    hub.configure(stage.kinect | {"HOME": str(home)}, calibrated=True, depth={}, colour=colour)
    hub.prefix = ["strace", "-f", "--seccomp-bpf", "-qq", "-y", "-e", CALLS, "-o", trace]
    hub.start().wait_for_frames("colour")
    stage.cue_the_fall()
    wait_for(lambda: board.closed)
    ask(hub.state.path, Request(action=Action.RESOLVE))
    os.kill(children_of(hub.process.pid)[0], signal.SIGTERM)
    hub.process.wait(60)

    calls = trace.read_text()
    reached = set(re.findall(r'sin6?_port=htons\((\d+)\).*?"([^"]+)"', calls))
    assert reached == {(re.search(r":(\d+)/", rtsp.url)[1], "127.0.0.1")}
    assert not re.search(r"resolv\.conf|/etc/hosts|systemd/resolve", calls)
    written = {Path(path) for path in re.findall(r"O_(?:WRONLY|RDWR).*= \d+<([^>]+)>", calls)}
    elsewhere = [path for path in written if path.parent != hub.state.path and path.parts[1] != "dev"]
    assert [path for path in elsewhere if "__pycache__" not in path.parts] == []
    assert not list(home.iterdir())
    assert {path.name for path in hub.state.path.iterdir() if path.is_file()} == STORED
    with np.load(hub.state.backgrounds) as stored:
        assert max(stored[name].size for name in stored) <= 3 * 160 * 120


def test_the_report_for_a_bug_holds_no_secret_or_name(hub, stage, ntfy, broker):
    colour = {"url": "rtsp://127.0.0.1:1/Secret", "username": "Secret", "password": PASSWORD}
    hub.configure(
        room="Secret",
        colour=colour,
        contact=[ntfy.contact("Secret"), {"name": "Secret", "address": "tgram://Secret"}],
        mqtt=broker.settings,
        metrics={"token": "Secret" * 5},
        heartbeat={"url": "http://127.0.0.1:1/Secret"},
    ).start()
    ask(hub.state.path, Request(action=Action.HELP))
    ntfy.press(wait_for(lambda: ntfy.messages(ntfy.topic("Secret")))[0])
    wait_for(lambda: "acknowledged" in hub.story())
    hub.run("doctor", "--report", path := stage.folder / "report.json")
    assert "Secret" not in path.read_text()
    report = json.loads(path.read_text())
    assert [event for _, event, _ in report["events"]] == ["acknowledged", "alarm"]
    assert ["contact", False, "bad_contact"] in report["findings"] and "numba" in report["packages"]
    assert "there already" in hub.run("doctor", "--report", path).stderr
