"""Installing an update with RAUC, and keeping it only if the hub then watches as well as it did."""

import json
import os
import re
import shutil
import stat
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from edge.errors import FallwatchError
from fallwatch.system import places
from fallwatch.system.places import text_of, write

if TYPE_CHECKING:
    from edge.appliance.control import Status

GRUB_ENV = "/efi/EFI/debian/grubenv"
# Longer than a camera may take to open and then be called silent.
WELL_FOR_S, LONGEST_TRIAL_S, MAX_RESTARTS = 30.0, 420.0, 3
LOOK_EVERY_S = 1.0


def update() -> None:
    bundle = places.SYSTEM / "update.raucb"
    try:
        places.INBOX.rename(bundle)
        if not stat.S_ISREG(bundle.lstat().st_mode):
            raise FallwatchError("it is not a file")
        os.chown(bundle, 0, 0)
        _wait_for_calm("The update waits for the alarm to end.")
        _tell("The update is being checked and installed. The hub goes on watching.")
        _mark_proven()
        _install(bundle)
    except (FallwatchError, OSError, subprocess.CalledProcessError) as error:
        _tell(f"The update was refused, and nothing has changed: {getattr(error, 'strerror', error)}.")
        return
    finally:
        bundle.unlink(missing_ok=True)
    _wait_for_calm("The update is installed, and waits for the alarm to end.")
    _tell("The update is installed, and the hub is restarting to try it.")
    subprocess.run(["systemctl", "--no-block", "start", "reboot.target"], check=True)


def _install(bundle: Path) -> None:
    status = _status()
    write(
        places.BEFORE_UPDATE,
        json.dumps({"troubles": list(status.troubles) if status else [], "slot": _slot()}),
    )
    rauc = subprocess.run(["rauc", "install", bundle], capture_output=True, text=True)
    if rauc.returncode:
        places.BEFORE_UPDATE.unlink()
        print(rauc.stdout, rauc.stderr)
        said = (re.findall(r"LastError: (.*)", rauc.stdout + rauc.stderr) or ["RAUC failed"])[-1]
        if "signature verification failed" in said.lower():
            raise FallwatchError("it is not signed with the key of whoever built this hub")
        if "signature" in said.lower() or "format" in said.lower():
            raise FallwatchError("it is cut short, unsigned, or no update at all")
        raise FallwatchError(said)


def at_boot() -> None:
    """A new release may rewrite what is stored, in forms that the old one would refuse."""
    before, copy = text_of(places.BEFORE_UPDATE), places.STATE_BEFORE_UPDATE
    if not before:
        return
    if "fallwatch.trial" in _command_line():
        _tell("The hub has restarted, and is trying the update.")
        shutil.rmtree(copy, ignore_errors=True)
        subprocess.run(["cp", "-a", places.STATE, copy], check=True)
        os.sync()
    elif json.loads(before)["slot"] != _slot():
        _finish(f"The hub is updated to {text_of(places.RELEASE)}.")
    else:
        if copy.exists() and not _can_open_state():
            places.STATE.rename(places.DATA / f"after-update-{time.time_ns()}")
            copy.rename(places.STATE)
        _finish(
            f"The update did not come up watching, so the hub has gone back to {text_of(places.RELEASE)}."
        )


def trial() -> None:
    """When this fails, its unit restarts the machine, and the old system starts."""
    known = set(json.loads(text_of(places.BEFORE_UPDATE) or "{}").get("troubles", ()))
    began_s = unwell_s = time.monotonic()
    while (t := time.monotonic()) - unwell_s < WELL_FOR_S:
        status = _status()
        if not (status and status.addresses and status.troubles.keys() <= known):
            unwell_s = t
            if t - began_s > LONGEST_TRIAL_S or _restarts() >= MAX_RESTARTS:
                reason = ", ".join(status.troubles) if status else "it is not running"
                sys.exit(f"The hub is not watching: {reason}.")
        time.sleep(LOOK_EVERY_S)
    _mark_proven()
    _finish(f"The hub is updated to {text_of(places.RELEASE)}.")


def _finish(news: str) -> None:
    _tell(news)
    places.BEFORE_UPDATE.unlink(missing_ok=True)
    shutil.rmtree(places.STATE_BEFORE_UPDATE, ignore_errors=True)


def _mark_proven() -> None:
    slot = _slot()
    if subprocess.run(["grub-editenv", GRUB_ENV, "list"], capture_output=True).returncode:
        subprocess.run(["grub-editenv", GRUB_ENV, "create"], check=True)
    order = "ORDER=A B" if slot == "A" else "ORDER=B A"
    subprocess.run(
        ["grub-editenv", GRUB_ENV, "set", f"PROVEN={slot}", f"{slot}_OK=1", f"{slot}_TRY=0", order],
        check=True,
    )


def _command_line() -> list[str]:
    return text_of(Path("/proc/cmdline")).split()


def _slot() -> str:
    return "B" if "rauc.slot=B" in _command_line() else "A"


def _restarts() -> int:
    return int(subprocess.check_output(["systemctl", "show", "--value", "--property=NRestarts", "fallwatch"]))


def _status() -> "Status | None":
    from edge.appliance.control import Request, ask  # an ordinary start has no time for this import

    with suppress(OSError):
        return ask(places.STATE, Request())
    return None


def _wait_for_calm(news: str) -> None:
    """A hub that does not answer may be restarting in the middle of an alarm, so its latch is asked."""
    from edge.storage.folder import StateFolder

    while True:
        if status := _status():
            is_calm = status.state == "watching"
        else:
            latch = StateFolder(places.STATE).read_latch()
            is_calm = not (latch.is_raised or any(each.is_checked for each in latch.casualties))
        if is_calm:
            return
        _tell(news)
        time.sleep(LOOK_EVERY_S)


def _can_open_state() -> bool:
    from edge.appliance.recall import Recalled
    from edge.settings_file import load_settings
    from edge.storage.folder import StateFolder, read_or_set_aside
    from fallwatch.setup.wizard import Progress
    from fallwatch.web.access import Access

    folder = StateFolder(places.STATE)
    try:
        load_settings(None), Access(folder.access), read_or_set_aside(folder.progress, Progress)
        return not Recalled.from_folder(folder).faults
    except FallwatchError:
        return False


def _tell(news: str) -> None:
    if news != text_of(places.UPDATE_NEWS):
        print(news, flush=True)
        write(places.UPDATE_NEWS, news)
