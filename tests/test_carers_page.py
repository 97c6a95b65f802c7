import csv
import json
import sqlite3
import time
from contextlib import closing
from dataclasses import replace

import pytest

from edge.calibration import Calibration
from edge.cameras import Use
from edge.events import Event, Happening
from edge.geometry import Floor
from edge.settings_file import load_settings
from edge.storage import journal
from edge.storage.history import NEWEST, History, Verdict
from fallwatch.web.carer import describe
from simulator.puppet import Act
from tests.devices import wait_for
from tests.site import BUZZER_PIN, CAMERA_PASSWORD, PASSWORD

MARKUP = '=1+1;@SUM(A1)<script>"{text}'


def wait_for_word(browser, word):
    wait_for(lambda: browser.get("/status").json()["word"] == word)
    return browser.get("/status").json()


def test_each_state_has_its_word_and_its_buttons(home):
    carer = home.signed_in()
    assert wait_for_word(carer, "nobody")["buttons"] == ["pause", "floor_time", "test"]
    carer.post("/act", data={"action": "pause", "minutes": 15})
    assert "15 more minutes" in wait_for_word(carer, "paused")["notes"][0]
    carer.post("/setup/test", data={"how": "now"})
    assert wait_for_word(carer, "alarm")["title"] == "Test alarm"
    assert "cannot pause" in carer.post("/act", data={"action": "pause"}).text
    assert "during checking or an alarm" in carer.post("/settings", data={"room": "x", "seconds": 9}).text
    home.signed_in("Neighbour").post("/act", data={"action": "acknowledge"})
    assert "Neighbour is coming." in carer.get("/status").json()["notes"]
    carer.post("/act", data={"action": "resolve"})
    home.direct(Act.WALK)
    assert [len(person["cm"]) for person in wait_for_word(carer, "watching")["people"]] == [20]
    home.cameras.covered.add(Use.DEPTH)
    assert "measures nothing" in wait_for_word(carer, "trouble")["notes"][0]


def test_a_loop_that_has_stopped_is_not_shown_as_watching(home):
    assert "stopped watching" in describe(replace(home.hub.glance, t=time.monotonic() - 5))["notes"][0]


def test_names_stay_text_in_every_page_in_the_settings_and_in_the_export(home):
    carer = home.signed_in(MARKUP)
    carer.post("/settings", data={"room": MARKUP, "seconds": 45})
    carer.post("/setup/test", data={"how": "now"})
    carer.post("/act", data={"action": "acknowledge"})
    history = History(home.hub.folder.journal)
    (alarm,) = wait_for(lambda: [e for e in history.before(NEWEST, False, 9)[1:] if e.event == "alarm"])
    carer.post(f"/history/{alarm.number}", data={"verdict": "false_alarm"})
    for path in ("/", "/history", f"/history/{alarm.number}", "/settings"):
        assert "<script>" not in (text := carer.get(path).text) and "&lt;script&gt;" in text
    assert load_settings(home.config).room == MARKUP
    rows = csv.DictReader(carer.get("/history.csv").content.decode("utf-8-sig").splitlines())
    (row,) = [row for row in rows if row["event"] == "alarm"]
    assert row["verdict"] == "false_alarm"
    assert row["room"] == row["by"] == row["verdict_by"] == "'=1+1;'@SUM(A1)<script>\"{text}"


def test_the_history_pages_through_every_event_once_and_keeps_troubles_apart(home):
    kinds = [Happening.FALL, Happening.TROUBLE] * 90
    journal.append(home.hub.folder.journal, [(0, Event(0, kind, {"text": "Broken"})) for kind in kinds])
    carer, path, falls = home.signed_in(), "/history", 0
    while path:
        text = carer.get(path).text
        assert "Broken" not in text
        falls, older = falls + text.count("A fall was seen"), text.partition('href="/history?before=')[2]
        path = older and f"/history?before={older.partition('&')[0]}"
    assert falls == 90
    assert 35 < carer.get("/history?troubles=true").text.count("Broken") <= 40  # a busy machine adds its own
    assert [carer.get(f"/history/{number}").status_code for number in (9999, 2**70)] == [404, 400]


def test_a_journal_of_version_1_gains_verdicts_and_keeps_its_events(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "journal.sqlite")) as connection:
        connection.executescript(
            "CREATE TABLE events (id INTEGER PRIMARY KEY, time, event, detail, is_trouble);"
            "INSERT INTO events VALUES (7, 'then', 'fall', '{}', 0); PRAGMA user_version = 1;"
        )
    History(path).judge(7, Verdict.REAL, "Carer")
    assert (History(path).entry(7).event, History(path).entry(7).verdict) == ("fall", "real")


def test_settings_are_used_at_once_and_the_file_keeps_its_comments(home):
    carer, before = home.signed_in(), home.config.read_text()
    assert "down_too_long_s" in carer.post("/settings", data={"room": "Den", "seconds": 60_000}).text
    assert home.config.read_text() == before
    carer.post("/settings", data={"room": "Den", "seconds": [45, 12.5]})
    assert home.hub.loop.alarm.timing == load_settings(home.config).timing
    assert (home.hub.loop.alarm.timing.down_too_long_s, home.hub.loop.alarm.timing.checking_s) == (45, 12.5)
    carer.post("/setup/outputs/add", data={"role": "buzzer", "pin": 4, "active_high": "false"})
    assert "own note" in (text := home.config.read_text()) and "pin = 4  # by the door" in text
    assert home.config.stat().st_mode & 0o007 == 0


def test_settings_that_cannot_be_saved_are_not_used(home):
    carer = home.signed_in()
    (home.config.parent / ".hub.part.toml").mkdir()
    assert "nothing was changed" in carer.post("/settings", data={"room": "Den", "seconds": 45}).text
    assert home.hub.settings.room == "Home"


def test_a_backup_has_no_secret_and_restores_however_it_was_saved(home):
    carer, truth = home.signed_in(), home.puppet.scene.calibration
    home.site.steward.recalibrate(truth, None, "it", "the test")
    backup = carer.get("/settings/backup").text
    assert CAMERA_PASSWORD not in backup and PASSWORD not in backup and len(backup) < 5000
    carer.post("/settings", data={"room": "Den", "seconds": 45})
    carer.post("/setup/outputs/add", data={"role": "led", "pin": 4, "active_high": "true"})
    home.site.steward.recalibrate(Calibration(), None, "it", "the test")
    carer.post("/settings/restore", files={"file": ("\ufeff" + backup.replace("\n", "\r\n")).encode()})
    settings = load_settings(home.config)
    assert (settings.room, settings.led, settings.buzzer.pin) == ("Home", None, BUZZER_PIN)
    assert settings.colour.password.get_secret_value() == CAMERA_PASSWORD
    assert home.hub.folder.read_calibration() == home.hub.loop.detector.observer.calibration == truth


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"fallwatch_backup": 2}, "newer"),
        ({"calibration": {"floor": 3}}, "damaged at calibration.floor"),
        ({"settings": {"buzzer": {"pin": 99, "active_high": True}}}, "buzzer.pin"),
        ({"settings": {"relay": [None]}}, "no text, number or table"),
        ({"fallwatch_backup": None}, "not a Fallwatch backup"),
    ],
)
def test_a_bad_backup_is_refused_by_its_cause_and_changes_nothing(home, change, words):
    carer, before = home.signed_in(), home.config.read_text()
    backup = json.dumps(carer.get("/settings/backup").json() | change).encode()
    assert words in carer.post("/settings/restore", files={"file": backup}).text
    assert home.config.read_text() == before and not home.hub.folder.calibration.exists()


def test_a_backup_from_another_place_leaves_the_calibration_and_names_no_command_as_a_speaker(home):
    carer = home.signed_in()
    wait_for(lambda: (stage := home.hub.loop.detector.observer.depth) and stage.view)
    backup = carer.get("/settings/backup").json()
    backup["calibration"]["floor"] = Floor(up=(0, -1, 0), camera_height_m=0.8).model_dump()
    backup["settings"]["sound"] = {"enabled": False, "device": "file:'|true',raw"}
    answer = carer.post("/settings/restore", files={"file": json.dumps(backup).encode()})
    assert answer.headers["location"].endswith("moved")
    assert (home.hub.calibration, home.hub.settings.sound.device) == (Calibration(), "default")
