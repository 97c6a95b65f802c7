"""What happens at each start, before the network and the hub. One part that fails spoils no other."""

import hashlib
import re
import socket
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from edge.worker import log_without_text
from fallwatch.naming import HOST_PREFIX, new_host
from fallwatch.system import places, updating
from fallwatch.system.places import text_of, write
from fallwatch.system.text_file import Told, parse
from fallwatch.system.wifi import wifi_conf

# Windows hides a name's ending, so people add a second.
_FILE = re.compile(r"::/fallwatch(\.txt){1,2}", re.IGNORECASE)


def boot() -> None:
    told = _read_text()
    parts: tuple[Callable[[Told], None], ...] = (_folders, _name, _network, _ssh, _claim_code, _update, _logs)
    for part in parts:
        try:
            part(told)
        except Exception as error:
            log_without_text(part.__name__, error)
            reason = getattr(error, "strerror", "see its log")
            told.problems.append(
                f"The hub could not set up its {part.__name__[1:].replace('_', ' ')}: {reason}."
            )
    write(places.PROBLEMS, "\n".join(told.problems))
    print(*told.problems, sep="\n")
    lines = [
        f"Open http://{socket.gethostname()}.local on your phone.",
        *(told.problems or ["fallwatch.txt is fine."]),
    ]
    status = "".join(f"{line}\r\n" for line in lines).encode()
    if _mtool("mtype", "::status.txt") != status:
        _mtool("mcopy", "-o", "-", "::status.txt", data=status)


def _mtool(tool: str, *arguments: str, data: bytes = b"") -> bytes:
    """The partition is never mounted, so no power cut leaves it for Windows to repair."""
    return subprocess.run(
        [tool, "-i", places.TEXT_PARTITION, *arguments], input=data, capture_output=True
    ).stdout


def _read_text() -> Told:
    names = list(filter(_FILE.fullmatch, _mtool("mdir", "-b", "::").decode("latin-1").splitlines()))
    return parse(_mtool("mtype", max(names, key=len))) if names else Told()


def _folders(_: Told) -> None:
    for folder in (places.STATE, places.INBOX.parent):
        folder.mkdir(0o700, exist_ok=True)
        # Another build may give the user another number.
        subprocess.run(["chown", "-R", f"{places.USER}:", folder], check=True)
    places.SYSTEM.mkdir(0o755, exist_ok=True)


def _name(told: Told) -> None:
    kept, chosen = places.SYSTEM / "name", told.values.get("hub name", "").lower().removeprefix(HOST_PREFIX)
    name = HOST_PREFIX + chosen if chosen else text_of(kept) or new_host()
    socket.sethostname(name)
    if name != text_of(kept):
        write(kept, name)


def _network(told: Told) -> None:
    values = told.values
    if name := values.get("wifi name"):
        write(
            places.RUN / "wifi.conf",
            wifi_conf(name, values.get("wifi password"), values.get("wifi country")),
            0o600,
        )
    if server := values.get("time server"):
        (folder := Path("/run/systemd/timesyncd.conf.d")).mkdir(exist_ok=True)
        write(folder / "told.conf", f"[Time]\nNTP={server}\n")
        subprocess.run(["systemctl", "--no-block", "try-restart", "systemd-timesyncd"], check=True)


def _ssh(told: Told) -> None:
    if key := told.values.get("ssh key"):
        if not text_of(own := places.SYSTEM / "ssh_host_key"):
            with suppress(FileNotFoundError):
                own.unlink()
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", own], check=True)
        write(places.RUN / "authorized_keys", f"{key}\n")


def _claim_code(told: Told) -> None:
    """Each code is taken once, so one that stays in the file does not undo the claim."""
    code, taken = told.values.get("claim code", ""), places.SYSTEM / "claim-code.sha256"
    digest = hashlib.sha256(code.encode()).hexdigest()
    if code and digest != text_of(taken):
        from fallwatch.claim import reset_access

        reset_access(places.STATE, code)
        write(taken, digest, 0o600)


def _update(_: Told) -> None:
    updating.at_boot()


def _logs(_: Told) -> None:
    """journald keeps them by the machine's id, which is new at each start."""
    folder = Path("/var/log/journal", text_of(Path("/etc/machine-id")))
    places.LOGS.mkdir(0o750, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["mount", "--bind", places.LOGS, folder], check=True)
    subprocess.run(["systemctl", "kill", "--signal=USR1", "systemd-journald"], check=True)
