"""Apprise: checking an address, and sending to it. An address is a secret, so no reason repeats any of it."""

import difflib
import json
import logging
import re
import threading
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote, urlencode

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType
from apprise.plugins import N_MGR, url_to_dict

from edge.errors import FallwatchError
from edge.messaging.fetching import refusal
from edge.messaging.outbox import Kind
from edge.settings_messaging import Contact

# 22 letters and digits hold 128 bits.
MIN_TOPIC_LENGTH = 22
# The names that services give to how urgent a message is, and to the utmost.
_URGENCIES = ("priority", "level", "severity", "urgency", "urgent", "critical")
_UTMOST = ("emergency", "critical", "max", "urgent", "time_sensitive", "P1", "high")
# With no icons, which phones would fetch from GitHub, and no host but the one that was named.
_ASSET: dict[str, Any] = {
    "app_id": "Fallwatch",
    "app_desc": "Fallwatch",
    "image_url_mask": "",
    "image_url_logo": "",
    "image_path_mask": "",
    "http_redirects": False,
}


class _Complaints(logging.Handler):
    """Apprise drops a bad phone number or topic with no more than a warning."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.heard = threading.local()

    def emit(self, record: logging.LogRecord) -> None:
        getattr(self.heard, "lines", []).append(record.getMessage())


_complaints = _Complaints()
logging.getLogger("apprise").addHandler(_complaints)
logging.getLogger("apprise").propagate = False


@dataclass(frozen=True, repr=False)
class Ntfy:
    server: str
    topic: str
    headers: dict[str, str]
    login: tuple[str, str] | None
    verifies: bool


def check(contact: Contact) -> str:
    """Returns the service's name."""
    plugin = _plugin(contact, {})
    if contact.has_button:
        ntfy_of(contact)
    return str(plugin.service_name)


def ntfy_of(contact: Contact) -> Ntfy:
    plugin: Any = _plugin(contact, {})
    if plugin.mode != "private" or len(plugin.topics) != 1:
        raise FallwatchError("name the server and one topic, as in ntfys://SERVER/TOPIC")
    if len(plugin.topics[0]) < MIN_TOPIC_LENGTH:
        raise FallwatchError("anyone who guesses that short topic can read it; let the hub's page make one")
    return Ntfy(
        f"{'https' if plugin.secure else 'http'}://{plugin.host}{f':{plugin.port}' if plugin.port else ''}",
        plugin.topics[0],
        {"Authorization": f"Bearer {plugin.token}"} if plugin.token else {},
        None if plugin.token else plugin.request_auth,
        plugin.verify_certificate,
    )


def send(contact: Contact, kind: Kind, title: str, body: str, button: tuple[str, str] | None = None) -> None:
    """A `button` posts its token to its address."""
    check(contact)
    is_loud, options = kind in (Kind.ALARM, Kind.TEST), {}
    if contact.service in ("mailto", "mailtos"):
        options = {"format": "text"} | ({"+X-Priority": "1", "+Importance": "high"} if is_loud else {})
    elif is_loud:
        options = loudest(_plugin(contact, {}))
    if button:
        action = {"action": "http", "label": "I'm coming", "url": button[0], "body": button[1], "clear": True}
        options["actions"] = json.dumps([action])
    level = NotifyType.FAILURE if is_loud else NotifyType.INFO
    with Apprise(_plugin(contact, options), AppriseAsset(**_ASSET)).notify(
        body, " ".join(title.split()), level, NotifyFormat.TEXT
    ) as result:
        if not result:
            raise FallwatchError(_why_unsent(" ".join(entry.message for entry in result.logs())))


def loudest(plugin: NotifyBase) -> dict[str, str]:
    """From the service's own description. Where urgency is a number, it lists the utmost last."""
    options = {}
    for name in _URGENCIES:
        described: Any = plugin.template_args.get(name, {})
        choices = list(described.get("values", ()))
        if described.get("type") == "bool":
            options[name] = "yes"
        elif choices and isinstance(choices[-1], int):
            options[name] = str(choices[-1])
        elif word := next((word for word in _UTMOST if word in choices), None):
            options[name] = word
    return options


def _plugin(contact: Contact, options: dict[str, str]) -> NotifyBase:
    address = url = contact.address.get_secret_value()
    if options:
        url += f"{'&' if '?' in url else '?'}{urlencode(options, quote_via=quote)}"
    complaints = _complaints.heard.lines = []
    if not (parts := url_to_dict(url)):
        if contact.service in N_MGR:
            raise FallwatchError(f"that is not the form of a {N_MGR[contact.service].service_name} address")
        nearest = difflib.get_close_matches(contact.service, N_MGR.schemas(), 1, 0)[0]
        raise FallwatchError(f"Apprise knows no such service; the nearest is {nearest}://")
    try:
        plugin = Apprise.instantiate(parts, AppriseAsset(**_ASSET), suppress_exceptions=False)
    except Exception as error:  # each of hundreds of services raises what it likes
        raise FallwatchError(_without(address, str(error))) from None
    if plugin is None:
        raise FallwatchError("that service needs a library that the hub does not have")
    if complaints:
        raise FallwatchError(_without(address, complaints[0]))
    return plugin


def _without(address: str, complaint: str) -> str:
    """Apprise puts what it was given in brackets or quotes, or after a colon."""
    complaint = re.sub(r"\s*(\(.*\)|'.*'|\".*\"|: .*)", "", complaint, flags=re.DOTALL)
    for part in sorted(
        re.findall(r"[^\W_]{4,}", unquote(address.partition("://")[2])), key=len, reverse=True
    ):
        complaint = re.sub(re.escape(part), "…", complaint, flags=re.IGNORECASE)
    return complaint.rstrip(". ") or "the service's address is not whole"


def _why_unsent(complaints: str) -> str:
    if code := re.search(r"(?:error=|status code |HTTP )([1-5]\d\d)", complaints):
        return refusal(int(code[1]))
    if re.search(r"connection|timed out|socket", complaints, re.IGNORECASE):
        return "the server cannot be reached, or refuses the connection; check its name, port and password"
    return "the service did not take the message; check the address"
