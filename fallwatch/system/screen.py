"""What a screen that is plugged into the hub shows."""

import subprocess
import time
from contextlib import suppress

from edge.appliance.control import Request, Status, ask
from edge.storage.folder import StateFolder
from fallwatch.system import places
from fallwatch.web.access import Access

LOOK_EVERY_S = 3.0
CLEAR, INVERTED, PLAIN = "\033[?25l\033[9;0]\033[H\033[2J", "\033[47m", "\033[0m"


def screen() -> None:
    access, shown = Access(StateFolder(places.STATE).access), None
    while True:
        status = None
        with suppress(OSError):
            status = ask(places.STATE, Request())
        # The hub makes the code, once it is serving its page.
        code = access.claim_code() if status and status.addresses else None
        if (now := _words(status, code)) != shown:
            shown = lines, link = now
            print(CLEAR, *lines, *(_qr_code(link) if link else ()), sep="\n  ", end="", flush=True)
        time.sleep(LOOK_EVERY_S)


def _words(status: Status | None, code: str | None) -> tuple[list[str], str | None]:
    """And the link for the QR code. It has the bare address, as some phones do not know .local names."""
    lines, link = [f"Fallwatch {places.text_of(places.RELEASE)}", ""], None
    if not (status and status.addresses):
        lines.append("Starting.")
    elif len(status.addresses) == 1:
        lines.append("No network. Plug a cable in, or give your Wi-Fi in fallwatch.txt.")
    else:
        lines.append(f"On your phone, scan the code below or open {' or '.join(status.addresses)}")
        link = status.addresses[1] + (f"#code={code.replace(' ', '')}" if code else "")
    if code:
        lines.append(f"Claim code: {code}")
    if status:
        lines += [f"State: {status.state}", *status.troubles.values()]
    return [*lines, *places.text_of(places.PROBLEMS).splitlines(), ""], link


def _qr_code(link: str) -> list[str]:
    """Spaces on a light or dark ground, which any console's font can show."""
    rows = subprocess.check_output(
        ["qrencode", "--type=ASCII", "--margin=2"], input=link, text=True
    ).splitlines()
    return ["".join(f"{PLAIN if cell == '#' else INVERTED} " for cell in row) + PLAIN for row in rows]
