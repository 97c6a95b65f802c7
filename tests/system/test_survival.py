"""The alarm through faults of the hub itself."""

import resource
import subprocess
from datetime import datetime

import numpy as np
import pytest

from tests.devices import FakeKey, wait_for
from tests.system.stage import STAND_IN


@pytest.fixture
def key(stage):
    yield (key := FakeKey(stage.folder / "key"))
    key.unplug()


@pytest.fixture
def watching(hub, stage):
    return hub.configure(stage.kinect, depth={})


def test_the_relay_unplugged_and_replugged_during_an_alarm(hub, stage, board, key):
    hub.configure(stage.kinect, depth={}, button=[{"device": key.path}]).start()
    key.press()
    wait_for(lambda: board.closed == {1})
    board.unplug()
    hub.wait_for_troubles("output_failed", "no_output")
    board.plug_in()
    wait_for(lambda: board.closed == {1})
    hub.wait_for_troubles()


def test_kill_9_during_checking_and_during_the_alarm_and_then_it_sounds(hub, stage, board):
    sound = stage.folder / "sound.raw"
    (stage.folder / "alsa.conf").write_text(
        f'pcm.default {{ type file; file "{sound}"; slave.pcm {{ type null }} }}'
    )
    alsa = {"ALSA_CONFIG_PATH": str(stage.folder / "alsa.conf")}
    hub.configure(stage.kinect | alsa, depth={}, sound={"enabled": True}, timing={"checking_s": 8})
    hub.start().wait_for_frames("depth")
    stage.cue_the_fall()
    wait_for(lambda: any(casualty.is_checked for casualty in hub.state.read_latch().casualties))
    for _ in range(2):
        hub.end("kill")
        sound.unlink()
        board.unplug()
        board.plug_in()
        hub.start()
        wait_for(lambda: board.closed == {1} and hub.state.read_latch().is_raised)
        wait_for(lambda: sound.exists() and (np.fromfile(sound, "<i2") > 30_000).sum() > 10_000)
    hub.end()
    assert hub.story()[-3:] == ["checking", "alarm", "alarm"]
    assert board.closed == {1}


def test_a_full_disk_is_trouble_the_alarm_goes_on_and_no_event_is_lost(watching, stage, board):
    watching.start().wait_for_frames("depth")
    limits = resource.prlimit(watching.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(watching.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))  # no file can gain a byte
    stage.cue_the_fall()
    wait_for(lambda: board.closed == {1})
    watching.wait_for_troubles("disk")
    resource.prlimit(watching.process.pid, resource.RLIMIT_FSIZE, limits)
    watching.wait_for_troubles()
    assert watching.story() == ["fall", "checking", "alarm"]
    assert watching.state.read_latch().is_raised


def test_a_corrupt_journal_is_set_aside_and_the_hub_goes_on(watching, board):
    watching.state.make()
    watching.state.journal.write_bytes(damaged := b"SQLite format 3\0" + bytes(range(256)) * 40)
    watching.start().wait_for_troubles("store_damaged")
    watching.run("tell", "help")
    watching.end()
    assert (watching.state.path / "journal.damaged-1.sqlite").read_bytes() == damaged
    assert (watching.story(), board.closed) == (["alarm"], {1})


@pytest.mark.parametrize("days", [1, -1])
def test_the_wall_clock_jumping_a_day_neither_hastens_nor_delays_the_alarm(hub, stage, board, days):
    offset, library = stage.folder / "days", stage.folder / "wall_clock.so"
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", library, STAND_IN / "wall_clock.c"], check=True)
    faked = {"LD_PRELOAD": str(library), "WALL_CLOCK_DAYS": str(offset)}
    hub.configure(stage.kinect | faked, depth={}).start().wait_for_frames("depth")
    stage.cue_the_fall()
    wait_for(lambda: hub.status.state == "checking")
    offset.symlink_to(str(days))
    wait_for(lambda: board.closed == {1})
    hub.end()
    when = {event: datetime.fromisoformat(text) for text, event, _ in hub.journal()}
    assert list(when) == ["fall", "checking", "alarm"]
    assert 3.9 < (when["alarm"] - when["checking"]).total_seconds() - days * 86_400 < 90


def test_a_second_hub_on_the_same_folder_is_refused(watching):
    assert "already running" in watching.start().run("run").stderr
