"""Long running: a month on a clock that jumps, and the real process with one fault after another."""

import gc
import itertools
import os
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from gpiozero.pins.mock import MockFactory

from edge.appliance.control import Request, ask
from edge.appliance.hub import Hub
from edge.events import Action, Command
from edge.messaging.reach import Reach
from edge.sensors.rig import Rig
from edge.settings import Settings
from edge.storage.folder import StateFolder
from models import SHIPPED
from tests.devices import wait_for
from tests.inbox import Inbox
from tests.scenes import shoot
from tests.system.cameras import USERNAME
from tests.system.stage import children_of

DAYS, DAY_S = 30, 86_400
REAL_S = float(os.environ.get("FALLWATCH_SOAK_S", 0))
MEMORY_SLACK_MB, DISK_SLACK_MB = 8, 0.1


def holdings(pid, folder):
    threads, descriptors = (len(list(Path(f"/proc/{pid}/{name}").iterdir())) for name in ("task", "fd"))
    memory_mb = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    disk_mb = (
        sum(path.stat().st_size for path in folder.glob("[!.]*") if path.suffix != ".sqlite-journal") / 1e6
    )
    return {"threads": threads, "descriptors": descriptors, "memory_mb": memory_mb, "disk_mb": disk_mb}


def check_flat(pid, folder, then, **slack):
    def is_flat():
        now = holdings(pid, folder)
        return all(now[key] <= then[key] + slack.get(key, 0) for key in then)

    try:
        wait_for(is_flat, 60)  # a sender's thread, or a follower's, may take a while to end
    finally:
        print(f"{then}\n{holdings(pid, folder)}")


@pytest.fixture
def jump(monkeypatch):
    ahead_s = [0.0]
    for clock in (time.monotonic, time.time):
        monkeypatch.setattr(time, clock.__name__, lambda clock=clock: clock() + ahead_s[0])

    def by(seconds):
        ahead_s[0] += seconds

    return by


def test_thirty_days_with_a_fall_in_each(tmp_path, monkeypatch, jump):
    """Between the busy stretches the cameras are silent. The journal is made small, so that it fills."""
    for name, most in (("MAX_EVENTS", 20), ("MAX_TROUBLES", 20), ("MAX_REPLAYS", 8)):
        monkeypatch.setattr(f"edge.storage.journal.{name}", most)
    take, waiting = shoot("trip-walking", stay_s=22), []
    monkeypatch.setattr(Rig, "start", lambda _: None)
    monkeypatch.setattr(
        Rig, "wait", lambda *_: [replace(waiting.pop(), t=time.monotonic())] if waiting else []
    )
    StateFolder(tmp_path).write_calibration(take.scene.calibration)
    fall = list(take.frames())
    rising = [frame for frame in reversed(fall) if frame.t < take.truth.falls[0].landed_s + 1]
    with closing(Inbox()) as inbox:
        contact = {"name": "Carer", "address": f"json://{inbox.host}/"}
        table = {
            "buzzer": {"pin": 17, "active_high": True},
            "colour": {"device": "/none"},
            "contact": [contact],
        }
        pins = MockFactory()
        hub = Hub(Settings.model_validate(table | {"state_folder": tmp_path}), SHIPPED, lambda: pins)
        reach, hub.keeper.stuck = Reach(hub), None
        hub.start()
        reach.start()

        def live(frames, step_s):
            for frame in frames:
                waiting.extend([frame] * bool(frame))
                jump(step_s)
                hub.tick()

        for day in range(DAYS):
            inbox.status = 503 if day % 5 == 1 else 200
            live(fall, 0.05)
            assert hub.glance.word == "alarm", day
            live(itertools.chain.from_iterable((frame, None, None, None) for frame in rising), 0.05)
            hub.obey(Command(Action.RESOLVE))
            live([None] * 720, DAY_S / 1440)
            inbox.status = 200
            live([None] * 719, DAY_S / 1440)
            wait_for(lambda: live([None], 5) or not reach.messenger.papers.letters, DAY_S)
            pins.pin(17).clear_states()
            if day == DAYS // 3:
                gc.collect()
                then = holdings(os.getpid(), tmp_path)
        check_flat(os.getpid(), tmp_path, then, memory_mb=MEMORY_SLACK_MB, disk_mb=DISK_SLACK_MB)
        hub.stop()
    assert hub.event_counts["fall"] >= DAYS == hub.event_counts["resolved"]
    assert min(sum(words in body for body in inbox.accepted) for words in (b"ALARM", b"Resolved")) >= DAYS


def test_the_real_process_through_one_fault_after_another(hub, stage, rtsp, board, ntfy, broker):
    rtsp.switch_on()
    colour = {"url": rtsp.url, "username": USERNAME, "password": rtsp.password}
    hub.configure(
        stage.kinect, True, depth={}, colour=colour, contact=[ntfy.contact("phone")], mqtt=broker.settings
    )
    hub.start()

    @contextmanager
    def spoilt(spoil, mend):
        spoil()
        yield
        mend()

    faults = [
        *(
            lambda how=how: spoilt(lambda: stage.set_kinect_fault(how), lambda: stage.set_kinect_fault(""))
            for how in ("crash", "hang", "absent")
        ),
        lambda: spoilt(rtsp.kill, rtsp.switch_on),
        lambda: spoilt(rtsp.freeze, rtsp.thaw),
        lambda: spoilt(board.unplug, board.plug_in),
        *(
            lambda each=each, how=how: each.failing(how)
            for each in (ntfy, broker)
            for how in ("down", "hanging")
        ),
    ]
    end_s, alarms, then = time.monotonic() + REAL_S, 0, None
    while alarms < len(faults) or time.monotonic() < end_s:
        with faults[alarms % len(faults)]():
            ask(hub.state.path, Request(action=Action.HELP))
            time.sleep(3)
        alarms += 1
        wait_for(lambda count=alarms: board.closed and ntfy.titles("phone").count("ALARM: Home") >= count)
        ask(hub.state.path, Request(action=Action.RESOLVE))
        hub.wait_for_troubles()
        if alarms == (3 * len(faults) if REAL_S else 4):
            then = holdings(hub.process.pid, hub.state.path)
    ntfy.close(), ntfy.start()
    hub.wait_for_frames("colour")
    print(f"{alarms} faults and alarms")
    check_flat(
        hub.process.pid, hub.state.path, then, memory_mb=3 * MEMORY_SLACK_MB, disk_mb=0.002 * alarms + 1
    )
    assert len(children_of(hub.process.pid)) == 1
