import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from edge.alarm.latch import Latch
from edge.alarm.timing import Timing
from edge.appliance.recall import Recalled
from edge.calibration import Calibration
from edge.cameras import Use
from edge.detection.memory import Memory
from edge.errors import FallwatchError
from edge.events import Event, Happening
from edge.storage import journal
from edge.storage.folder import Backgrounds, StateFolder
from edge.storage.keeper import Keeper
from edge.troubles import Trouble
from simulator.clip import Clip
from tests.devices import wait_for
from tests.scenes import clip_named, events_of, names, new_loop, shoot


@pytest.fixture
def folder(tmp_path):
    folder = StateFolder(tmp_path / "state")
    folder.make()
    return folder


def rows(folder, columns="event"):
    with closing(sqlite3.connect(folder.journal)) as connection:
        return connection.execute(f"SELECT {columns} FROM events ORDER BY id").fetchall()


def test_the_journal_keeps_text_as_text_and_order_whatever_the_wall_clock_says(folder):
    detail = {"text": "'); DROP TABLE events; -- é\n"}
    journal.append(
        folder.journal, [(86_400, Event(0, Happening.FALL, detail)), (0, Event(1, Happening.ALARM))]
    )
    assert [
        (when[:10], event, json.loads(text)) for when, event, text in rows(folder, "time, event, detail")
    ] == [
        ("1970-01-02", "fall", detail),
        ("1970-01-01", "alarm", {}),
    ]


def test_the_journal_is_bounded_and_a_flapping_camera_pushes_out_no_fall(folder, monkeypatch):
    monkeypatch.setattr(journal, "MAX_TROUBLES", 100)
    journal.append(folder.journal, [(0, Event(0, Happening.FALL))])
    sizes = []
    for _ in range(20):
        journal.append(folder.journal, [(0, Event(0, Happening.TROUBLE, {"text": "x" * 100}))] * 200)
        sizes.append(folder.journal.stat().st_size)
    assert rows(folder) == [("fall",)] + [("trouble",)] * 100
    assert sizes[-1] <= sizes[2] + 4096


@pytest.mark.parametrize("name", ["journal", "latch", "backgrounds"])
@pytest.mark.parametrize("damage", ["garbage", "cut"])
def test_a_damaged_file_is_set_aside_and_never_deleted(folder, name, damage):
    path, kept = getattr(folder, name), []
    for _ in range(2):
        journal.append(folder.journal, [(0, Event(0, Happening.FALL))] * 900)
        folder.write_latch(Latch())
        folder.write_backgrounds(Backgrounds(Memory()), Calibration())
        whole = path.read_bytes()
        path.write_bytes(damaged := b"\xff" * 5000 if damage == "garbage" else whole[: len(whole) // 2])
        kept += Recalled.from_folder(folder).set_aside
        assert not path.exists()
    assert len(set(kept)) == 2
    assert [(folder.path / each).read_bytes() for each in kept] == [damaged] * 2


def test_a_calibration_that_cannot_be_read_is_trouble_and_is_left_alone(folder):
    calibration = shoot("walk").scene.calibration
    folder.write_calibration(calibration)
    folder.calibration.write_bytes(b"\xef\xbb\xbf" + folder.calibration.read_bytes().replace(b"\n", b"\r\n"))
    assert Recalled.from_folder(folder).calibration == calibration
    folder.calibration.write_text("{")
    assert Recalled.from_folder(folder).faults.keys() == {Trouble.CALIBRATION}
    assert folder.calibration.read_text() == "{"


@pytest.mark.parametrize("name", ["journal", "latch"])
def test_a_file_from_a_newer_release_is_refused_untouched(folder, name):
    if name == "latch":
        folder.latch.write_text('{"version": 2, "other": true}')
    else:
        with closing(sqlite3.connect(folder.journal)) as connection:
            connection.execute("PRAGMA user_version = 99")
    before = getattr(folder, name).read_bytes()
    with pytest.raises(FallwatchError, match="newer"):
        Recalled.from_folder(folder)
    assert getattr(folder, name).read_bytes() == before


def test_a_write_that_fails_half_way_leaves_the_old_latch(folder, monkeypatch):
    folder.write_latch(Latch(is_raised=True))
    monkeypatch.setattr(Path, "write_text", lambda path, *_, **__: path.write_bytes(b"{") / 0)
    with pytest.raises(ZeroDivisionError):
        folder.write_latch(Latch())
    assert folder.read_latch().is_raised
    assert list(folder.path.iterdir()) == [folder.latch]


def test_a_journal_that_is_damaged_while_running_is_set_aside_and_no_event_is_lost(folder):
    keeper = Keeper(folder, Calibration())
    folder.journal.write_bytes(b"\xff" * 5000)
    keeper.start()
    keeper.keep([Event(0, Happening.ALARM)])
    wait_for(lambda: Trouble.STORE_DAMAGED in keeper.faults)
    keeper.stop()
    keeper.join(10)
    assert rows(folder) == [("alarm",)]


def restarted(folder, take, use, timing, at_s):
    """A loop that has run until `at_s`, saved, and been started again on a clock of its own."""
    frames, loop = list(take.frames(use)), new_loop(take, use, timing=timing)
    assert "checking" in names(events_of(loop, [frame for frame in frames if frame.t < at_s]))
    folder.write_latch(loop.alarm.latch())
    memory = loop.detector.observer.memory(loop.alarm.roll.casualties)
    folder.write_backgrounds(Backgrounds(memory), Calibration())
    loop, recalled = new_loop(take, use, timing=timing), Recalled.from_folder(folder)
    events = loop.alarm.restore(recalled.latch, at_s)
    loop.detector.observer.recall(recalled.backgrounds.memory, loop.alarm.roll.casualties)
    return loop, events + events_of(loop, [frame for frame in frames if frame.t >= at_s])


@pytest.mark.parametrize("use", [Use.DEPTH, Use.COLOUR])
def test_after_a_restart_someone_who_is_down_is_still_seen_and_alarms_on_time(folder, use):
    take = shoot("trip-walking", seed=1, stay_s=36)
    loop, events = restarted(folder, take, use, Timing(), take.duration_s - 30)
    assert names(events) == ["checking", "alarm"]
    assert events[1].t == pytest.approx(take.truth.falls[0].landed_s + 20, abs=1.5)
    assert [loop.now_s - each.seen_s < 1 for each in loop.alarm.roll.casualties.values()] == [True]


def test_after_a_restart_someone_who_gets_up_recovers(folder):
    clip = clip_named("trip-walking")
    there_and_back = Clip(clip.script, clip.rig_m[[*range(len(clip.rig_m)), *range(len(clip.rig_m))[::-1]]])
    take = shoot(there_and_back, stay_s=20)
    _, events = restarted(folder, take, Use.DEPTH, Timing(), clip.duration_s)
    assert names(events) == ["checking", "recovered"]
