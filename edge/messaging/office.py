"""Every decision about messages. Time is an argument and there is no I/O, as in the loop."""

from typing import Literal

from edge.appliance.glance import Glance
from edge.events import Action, Command, Event
from edge.geometry import Record
from edge.messaging.calling import Call, Caller, is_same, new_token
from edge.messaging.moment import Moment
from edge.messaging.notices import Notices, Told
from edge.messaging.outbox import Kind, Letter, Outbox
from edge.settings import Settings
from edge.settings_messaging import Contact
from edge.troubles import Faults, Trouble

# One failed try is no outage.
UNREACHABLE_AFTER_S = 20.0
TEST_OPEN_S = 3600.0


class Test(Record):
    token: str
    sent_s: float


class Papers(Record):
    """`outbox.json`."""

    version: Literal[1] = 1
    letters: tuple[Letter, ...] = ()
    call: Call | None = None
    told: Told = Told()
    tests: dict[str, Test] = {}  # noqa: RUF012
    proven: frozenset[str] = frozenset()
    """The contacts who have answered a test."""


class Office:
    def __init__(self, papers: Papers, t: float) -> None:
        papers = papers.model_copy(deep=True)
        self.outbox = Outbox(papers.letters)
        self.hushed: frozenset[Trouble] = frozenset()
        self.faults: Faults = {}
        self._caller, self._notices = Caller(self.outbox, papers.call), Notices(papers.told, t)
        self._tests, self._proven = papers.tests, papers.proven
        self._reachable_s = t

    @property
    def papers(self) -> Papers:
        call = self._caller.call
        return Papers(
            letters=tuple(self.outbox.letters),
            call=call and call.model_copy(deep=True),
            told=self._notices.told.model_copy(deep=True),
            tests=dict(self._tests),
            proven=self._proven,
        )

    @property
    def awaited(self) -> set[str]:
        """The contacts who hold a button that still works."""
        return {*self._tests, *(self._caller.call.tokens if self._caller.call else ())}

    def step(self, now: Moment, settings: Settings, glance: Glance, events: list[Event]) -> list[Letter]:
        """Returns the letters to send now. Each is to be reported on."""
        keys, readers = {each.key for each in settings.contact}, [c for c in settings.contact if c.notices]
        self._caller.step(now, settings, glance, events)
        for about, title, body in (
            self._notices.step(now, settings.notices, glance, events) if readers else ()
        ):
            for contact in readers:
                self._post(now, contact, Kind.NOTICE, about, f"{title}: {settings.room}", body)
        self.hushed = self._notices.hushed(now, settings.notices) if readers else frozenset()
        self.outbox.keep_only(keys)
        self._proven &= keys
        self._tests = {
            key: test
            for key, test in self._tests.items()
            if key in keys and abs(now.s - test.sent_s) < TEST_OPEN_S
        }
        self._judge_reach(now, settings)
        return self.outbox.take_due(now.s, self._caller.call.name if self._caller.call else None)

    def report(self, letter: Letter, failure: str | None, t: float) -> None:
        self.outbox.report(letter, failure, t)
        if not failure:
            self._notices.note_delivery(letter.about)

    def redeem(self, contact: Contact, token: str) -> Command | None:
        if (test := self._tests.get(contact.key)) and is_same(test.token, token):
            self.prove(contact)
        return (
            Command(Action.ACKNOWLEDGE, by=contact.name) if self._caller.redeem(contact.key, token) else None
        )

    def test(self, now: Moment, room: str, contact: Contact) -> None:
        self.untest(contact)
        test = self._tests[contact.key] = Test(token=new_token(), sent_s=now.s)
        then = "press “I'm coming”" if contact.has_button else "tell whoever is setting the hub up"
        body = f"This is only a test. A real alarm will sound like this. If it would wake you, {then}."
        self._post(now, contact, Kind.TEST, "test", f"Test: {room}", body, test.token)

    def untest(self, contact: Contact) -> None:
        self._tests.pop(contact.key, None)
        self._proven -= {contact.key}

    def prove(self, contact: Contact) -> None:
        self.untest(contact)
        self._proven |= {contact.key}

    def _post(
        self,
        now: Moment,
        to: Contact,
        kind: Kind,
        about: str,
        title: str,
        body: str,
        token: str | None = None,
    ) -> None:
        self.outbox.post(
            Letter(
                contact=to.key, kind=kind, about=about, title=title, body=body, written_s=now.s, token=token
            )
        )

    def _judge_reach(self, now: Moment, settings: Settings) -> None:
        """Contacts who take no notices are not tried until an alarm, and so cannot make up for the rest."""
        failures = self.outbox.failures
        tried = [
            each for each in settings.contact if each.notices or each.key in failures or self._caller.call
        ]
        if not (tried and all(each.key in failures for each in tried)):
            self._reachable_s = now.s
        is_cut_off = now.s - self._reachable_s >= UNREACHABLE_AFTER_S
        self.faults = (
            {Trouble.UNREACHABLE: f"{tried[0].name}: {failures[tried[0].key]}"} if is_cut_off else {}
        )
