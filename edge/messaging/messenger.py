"""The thread that runs the office: it hears the loop, hands letters to senders, and has the papers saved."""

import logging
import math
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue

from edge.appliance.glance import Glance
from edge.appliance.hub import Hub
from edge.errors import FallwatchError
from edge.events import Event
from edge.messaging.badge import Badge
from edge.messaging.moment import Clock, Moment
from edge.messaging.office import Office, Papers
from edge.messaging.outbox import Letter
from edge.settings_messaging import Contact
from edge.storage.folder import read_or_set_aside
from edge.troubles import Faults, Trouble, merged
from edge.worker import Worker, log_without_text

log = logging.getLogger(__name__)
LOOK_EVERY_S = 0.5


class Messenger(Worker):
    """Apprise takes 30 MB and half a second, so it is imported only on a hub that has a contact."""

    def __init__(self, hub: Hub, badge: Badge) -> None:
        super().__init__("the messages")
        self.papers = Papers()
        with suppress(OSError):
            self.papers = read_or_set_aside(hub.folder.outbox, Papers)
        self.failures: dict[str, str] = {}
        """These two are for any thread to read."""
        self._hub, self._badge, self._clock = hub, badge, Clock()
        self._office = Office(self.papers, self._now.s)
        self._jobs: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._glance, self._heard_s = Glance(), -math.inf
        self._followers: dict[str, Worker] = {}
        self._checked: tuple[Contact, ...] = ()
        self._bad_addresses: Faults = {}

    @property
    def faults(self) -> Faults:
        return merged([super().faults, self._office.faults, self._bad_addresses])

    def hear(self, glance: Glance, events: list[Event]) -> None:
        """From the loop, on every tick. It returns at once."""
        if events or glance.t - self._heard_s >= LOOK_EVERY_S:
            self._heard_s = glance.t
            self._jobs.put(partial(self._step, glance, events))

    def test(self, contact: Contact) -> None:
        self._jobs.put(lambda: self._office.test(self._now, self._hub.settings.room, contact))

    def untest(self, contact: Contact) -> None:
        self._jobs.put(partial(self._office.untest, contact))

    def prove(self, contact: Contact) -> None:
        self._jobs.put(partial(self._office.prove, contact))

    def stop(self) -> None:
        super().stop()
        self._jobs.put(lambda: None)

    def work(self) -> None:
        try:
            while not (self.stopping.is_set() and self._jobs.empty()):
                self._check_addresses()
                with suppress(Empty):
                    self._jobs.get(timeout=2 * LOOK_EVERY_S)()
                self._step(self._glance, [])
                self.beat()
        finally:
            self._hub.hushed = frozenset()  # with nobody to tell a carer, the room must hear of trouble
            self._follow(set())

    @property
    def _now(self) -> Moment:
        return self._clock.now(self._hub.settings.time_zone)

    def _step(self, glance: Glance, events: list[Event]) -> None:
        hub, office, settings, self._glance = self._hub, self._office, self._hub.settings, glance
        if not (settings.contact or hub.hushed or self.papers != Papers()):
            return
        contacts = {contact.key: contact for contact in settings.contact}
        for letter in office.step(self._now, settings, glance, events):
            threading.Thread(target=self._send, args=(contacts[letter.contact], letter), daemon=True).start()
        hub.hushed, self.failures = office.hushed, dict(office.outbox.failures)
        if (papers := office.papers) != self.papers:
            self.papers = papers
            hub.keeper.keep_outbox(papers)
        self._follow({contacts[key] for key in office.awaited & contacts.keys() if contacts[key].has_button})

    def _send(self, contact: Contact, letter: Letter) -> None:
        failure = None
        try:
            from edge.messaging import replies, services

            button = None
            if letter.token and contact.has_button:
                button = replies.reply_address(contact, self._badge.secret), letter.token
            services.send(contact, letter.kind, letter.title, letter.body, button)
        except FallwatchError as error:
            failure = str(error)
        except Exception as error:
            log_without_text("sending a message", error)
            failure = "sending has failed; report the fault with the hub's log"
        if not failure or contact.key not in self.failures:
            log.info("%-9s %s to %r: %s", "message", letter.kind, contact.name, failure or "sent")
        self._jobs.put(lambda: self._office.report(letter, failure, self._now.s))

    def _follow(self, awaited: set[Contact]) -> None:
        for key in self._followers.keys() - {contact.key for contact in awaited}:
            self._followers.pop(key).stop()
        for contact in (each for each in awaited if each.key not in self._followers):
            from edge.messaging.replies import Replies

            self._followers[contact.key] = Replies(contact, self._badge.secret, self._hear_reply)
            self._followers[contact.key].start()

    def _hear_reply(self, contact: Contact, token: str) -> None:
        def redeem() -> None:
            if command := self._office.redeem(contact, token):
                self._hub.obey(command)

        if contact.key in self.papers.tests or self.papers.call:
            self._jobs.put(redeem)

    def _check_addresses(self) -> None:
        """An address that was typed into the file is found to be bad now, and not in an alarm."""
        if (contacts := self._hub.settings.contact) != self._checked:
            from edge.messaging import services

            self._checked, faults = contacts, []
            for contact in contacts:
                try:
                    services.check(contact)
                except FallwatchError as error:
                    faults.append({Trouble.BAD_CONTACT: f"{contact.name}: {error}"})
            self._bad_addresses = merged(faults)
