"""Following the ntfy topic to which one contact's button posts, so that the home needs no open port."""

import hmac
import json
from collections.abc import Callable
from contextlib import suppress

from edge.errors import FallwatchError
from edge.messaging.fetching import fetching
from edge.messaging.services import ntfy_of
from edge.settings_messaging import Contact
from edge.worker import Worker

PREFIX = "fallwatch-reply-"
# ntfy says something every 45 s.
SILENCE_S = 55.0
MAX_LINE_BYTES = 16_384


def reply_address(contact: Contact, hub_secret: str) -> str:
    name = hmac.digest(hub_secret.encode(), contact.key.encode(), "sha256")[:16].hex()
    return f"{ntfy_of(contact).server}/{PREFIX}{name}"


class Replies(Worker):
    """It asks for all that the server has kept, and so misses nothing. An old token does nothing."""

    longest_retry_s = 10.0

    def __init__(self, contact: Contact, hub_secret: str, heard: Callable[[Contact, str], None]) -> None:
        super().__init__("following a contact's replies")
        self._contact, self._secret, self._heard = contact, hub_secret, heard

    def work(self) -> None:
        with suppress(FallwatchError):  # the alarm goes on to the next contact, as if there were no answer
            ntfy, url = ntfy_of(self._contact), f"{reply_address(self._contact, self._secret)}/json?since=all"
            with fetching(
                url, SILENCE_S, headers=ntfy.headers, auth=ntfy.login, verify=ntfy.verifies
            ) as stream:
                unfinished = b""
                for chunk in stream.iter_content(None if stream.raw.chunked else 1):
                    *lines, unfinished = (unfinished + chunk).split(b"\n")
                    if self.stopping.is_set() or len(unfinished) > MAX_LINE_BYTES:
                        return
                    self.beat()
                    for line in lines:
                        with suppress(ValueError, KeyError, TypeError, RecursionError):
                            self._heard(self._contact, str(json.loads(line)["message"]))
