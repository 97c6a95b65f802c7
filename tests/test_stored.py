"""`tests/stored` has a sample of every format that a hub keeps. Add a new version beside the old."""

import json
import shutil
from pathlib import Path

import pytest

from edge.appliance.recall import Recalled
from edge.cameras import Use
from edge.errors import FallwatchError
from edge.messaging.badge import badge_of
from edge.messaging.office import Papers
from edge.recordings.opening import open_recording
from edge.settings_file import load_settings
from edge.storage.folder import StateFolder, read_or_set_aside
from edge.storage.history import History
from fallwatch.setup import backup
from fallwatch.setup.wizard import Progress, Step
from fallwatch.web.access import Access

STORED = Path(__file__).with_name("stored")
READERS = {
    "latch.json": Recalled.from_folder,
    "calibration.json": StateFolder.read_calibration,
    "outbox.json": lambda folder: read_or_set_aside(folder.outbox, Papers),
    "badge.json": badge_of,
    "setup.json": lambda folder: read_or_set_aside(folder.progress, Progress),
    "access.json": lambda folder: Access(folder.access),
}


@pytest.fixture
def folder(tmp_path):
    return StateFolder(shutil.copytree(STORED, tmp_path / "state"))


def test_what_a_hub_stored_opens_whole(folder):
    recalled = Recalled.from_folder(folder)
    assert not (recalled.faults or recalled.set_aside)
    assert recalled.latch.is_raised and recalled.latch.casualties[0].has_alarmed
    assert recalled.calibration.colour_pose and recalled.calibration.zones
    assert recalled.backgrounds.memory.bodies and recalled.backgrounds.memory.bgr.shape == (12, 16, 3)
    history = History(folder.journal)
    alarm, *_, fall = history.before(10**9, False, 10)
    assert (alarm.event, fall.event, fall.verdict) == ("alarm", "fall", "real")
    assert history.replay(fall)["steps"]
    papers = READERS["outbox.json"](folder)
    assert papers.letters[0].token in papers.call.tokens.values()
    assert badge_of(folder).id == json.loads(folder.badge.read_text())["id"]
    assert Step.CONTACTS in READERS["setup.json"](folder).done
    assert Access(folder.access).sign_in("correct horse", "Carer", "")
    assert load_settings(folder.path / "settings.toml").contact[0].name == "First carer"
    assert backup._read((folder.path / "backup.json").read_bytes()).calibration == recalled.calibration
    assert len(list(open_recording(folder.path / "recording.mcap").frames(Use.BOTH))) == 4
    assert not list(folder.path.glob("*damaged*"))


@pytest.mark.parametrize("name", READERS)
def test_a_file_from_a_newer_release_is_refused_untouched(folder, name):
    (folder.path / name).write_text(newer := '{"version": 99, "other": true}')
    with pytest.raises(FallwatchError, match="newer"):
        READERS[name](folder)
    assert (folder.path / name).read_text() == newer
