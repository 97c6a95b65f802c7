"""Where things are on the disk image."""

from pathlib import Path

from edge.files import replacing

USER = "fallwatch"
RELEASE = Path("/usr/lib/fallwatch/release")
TEXT_PARTITION = "/dev/disk/by-partlabel/fallwatch-text"
RUN = Path("/run/fallwatch-system")
PROBLEMS = RUN / "problems.txt"
DATA = Path("/data")
STATE, SYSTEM, LOGS = DATA / "fallwatch", DATA / "system", DATA / "logs"
INBOX = DATA / "inbox" / "update.raucb"
UPDATE_NEWS = SYSTEM / "update.txt"
# From an update's start until it is kept or left: how the hub was, and then a copy of what it had stored.
BEFORE_UPDATE, STATE_BEFORE_UPDATE = SYSTEM / "before-update.json", DATA / "before-update"


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8").strip() if path.exists() else ""


def write(path: Path, text: str, mode: int = 0o644) -> None:
    with replacing(path, mode) as unfinished:
        unfinished.write_text(text, encoding="utf-8")
