"""Apprise addresses from what a family member knows: an ntfy server, or a mail account."""

import re
import secrets
from urllib.parse import quote, urlencode, urlsplit

from edge.errors import FallwatchError
from edge.settings_messaging import is_address

# Mail servers speak TLS from the first byte at this port, and after STARTTLS at any other.
IMPLICIT_TLS_PORT = 465


def for_ntfy(server: str, token: str) -> str:
    """With a new topic."""
    server = server.strip() if "://" in server else f"https://{server.strip()}"
    if not is_address(server) or (parts := urlsplit(server)).path.strip("/") or parts.query or parts.username:
        raise FallwatchError("Give the ntfy server's address alone; the hub makes the topic.")
    options = {"mode": "private"} | ({"token": token.strip()} if token.strip() else {})
    scheme = "ntfys" if parts.scheme == "https" else "ntfy"
    return (
        f"{scheme}://{parts.netloc}/fallwatch-{secrets.token_hex(16)}?{urlencode(options, quote_via=quote)}"
    )


def for_mail(to: str, sender: str, server: str, port: int, username: str, password: str) -> str:
    for label, mailbox in (("Their", to), ("The sender's", sender)):
        if not re.fullmatch(r"[^\s@,;<>]+@[^\s@,;<>]+\.[^\s@,;<>]+", mailbox.strip()):
            raise FallwatchError(f"{label} address is not whole; it looks like name@example.org.")
    if not re.fullmatch(r"[\w.-]+", server := server.strip()):
        raise FallwatchError("Give the mail server's name alone, with its port in the next box.")
    options = {"smtp": server, "from": sender.strip(), "to": to.strip()}
    options["mode"] = "ssl" if port == IMPLICIT_TLS_PORT else "starttls"
    if password:
        options |= {"user": username.strip() or sender.strip(), "pass": password}
    return f"mailtos://{server}:{port}?{urlencode(options, quote_via=quote)}"
