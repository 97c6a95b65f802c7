"""Calling one contact after another until someone answers, and telling them all how it ends."""

import secrets

from pydantic import BaseModel, Field

from edge.appliance.glance import Glance, Word
from edge.events import Event, Happening
from edge.messaging.moment import Moment, in_words
from edge.messaging.outbox import Kind, Letter, Outbox
from edge.settings import Settings
from edge.settings_messaging import Contact

# Nobody can answer a message that has not left, so the next contact is not kept waiting for it.
UNDELIVERED_S = 5.0


class Call(BaseModel):
    """One alarm, as its contacts know it."""

    name: str = Field(default_factory=lambda: secrets.token_hex(8))
    began_s: float
    down_since_s: float | None
    is_test: bool
    is_by_button: bool
    turns: int = 0
    turn_began_s: float = 0.0
    told: list[str] = []
    tokens: dict[str, str] = {}
    """Each contact's, until it is used."""
    coming: str | None = None


class Caller:
    def __init__(self, outbox: Outbox, call: Call | None) -> None:
        self.call, self._outbox = call, outbox

    def step(self, now: Moment, settings: Settings, glance: Glance, events: list[Event]) -> None:
        for event in events:
            by = str(event.detail.get("by", ""))
            if event.what is Happening.ALARM:
                self._begin(
                    now, glance, bool(event.detail.get("test")), event.detail["cause"] == "help_button"
                )
                self._take_turn(now, settings, glance)
            elif event.what is Happening.ACKNOWLEDGED and self.call:
                self.call.coming = who = by or "Someone"
                self._tell_all(now, settings, f"{who} is coming", f"{who} answered the alarm at {now}.")
            elif event.what is Happening.RESOLVED:
                self._end(now, settings, f"It was ended{f' by {by}' if by else ''} at {now}.")
        # A restart can come between the alarm's latch being saved and the call's.
        if glance.word is Word.ALARM and not self.call:
            self._begin(now, glance, glance.is_test, False)
        elif glance.word not in (Word.ALARM, None):
            self._end(now, settings, "It was ended as the hub restarted.")
        if self.call and glance.word and glance.acknowledged_by is None and self._is_due(now, settings):
            self._take_turn(now, settings, glance)

    def redeem(self, contact: str, token: str) -> bool:
        if not (self.call and is_same(self.call.tokens.get(contact), token)):
            return False
        del self.call.tokens[contact]
        return True

    def _begin(self, now: Moment, glance: Glance, is_test: bool, is_by_button: bool) -> None:
        """If a test has turned real, those who heard of the test will hear of the end."""
        self.call = Call(
            began_s=now.s,
            down_since_s=None if glance.down_for_s is None else now.s - glance.down_for_s,
            is_test=is_test,
            is_by_button=is_by_button,
            told=self.call.told if self.call else [],
        )

    def _is_due(self, now: Moment, settings: Settings) -> bool:
        call, contacts = self.call, settings.contact
        assert call
        waited_s = now.s - call.turn_began_s  # below 0 if the wall clock was set back over a restart
        if not (call.turns and 0 <= waited_s < settings.timing.next_contact_s):
            return True
        if call.turns >= len(contacts):
            return False
        last = contacts[call.turns - 1].key
        is_waiting = any(letter.about == call.name for letter in self._outbox.waiting_for(last))
        return is_waiting and (last in self._outbox.failures or waited_s >= UNDELIVERED_S)

    def _take_turn(self, now: Moment, settings: Settings, glance: Glance) -> None:
        call = self.call
        if not (call and settings.contact):
            return
        contact = settings.contact[call.turns % len(settings.contact)]
        if call.down_since_s is None and glance.down_for_s is not None:
            call.down_since_s = now.s - glance.down_for_s
        call.is_test &= glance.is_test
        token = call.tokens.setdefault(contact.key, new_token()) if contact.has_button else None
        self._outbox.post(
            Letter(
                contact=contact.key,
                kind=Kind.ALARM,
                about=call.name,
                title=f"{'Test alarm' if call.is_test else 'ALARM'}: {settings.room}",
                body=_plea(call, now, glance, contact),
                written_s=now.s,
                token=token,
            )
        )
        call.turns, call.turn_began_s = call.turns + 1, now.s
        call.told += [contact.key] * (contact.key not in call.told)

    def _end(self, now: Moment, settings: Settings, how: str) -> None:
        if self.call:
            self._tell_all(
                now, settings, "Resolved", f"The alarm of {now.clock_at(self.call.began_s)} is over. {how}"
            )
            self.call = None

    def _tell_all(self, now: Moment, settings: Settings, news: str, body: str) -> None:
        assert self.call
        title = f"{'Test. ' * self.call.is_test}{news}: {settings.room}"
        for key in self.call.told:
            self._outbox.post(
                Letter(
                    contact=key, kind=Kind.NEWS, about=self.call.name, title=title, body=body, written_s=now.s
                )
            )


def new_token() -> str:
    return secrets.token_hex(16)


def is_same(token: str | None, given: str) -> bool:
    return token is not None and secrets.compare_digest(token.encode(), given.encode(errors="replace"))


def _plea(call: Call, now: Moment, glance: Glance, contact: Contact) -> str:
    lines = ["This is only a test."] * call.is_test + ["The help button was pressed."] * call.is_by_button
    if call.down_since_s is not None and glance.down_for_s is not None:
        down = f"{in_words(now.s - call.down_since_s)}, since {now.clock_at(call.down_since_s)}"
        lines.append(f"Someone has been on the floor for {down}.")
    elif call.down_since_s is not None:
        lines.append(
            f"Someone went down at {now.clock_at(call.down_since_s)}. They have got up, but may be hurt."
        )
    elif not call.is_by_button:
        lines.append("Someone may need help.")
    if call.coming:
        lines.append(f"{call.coming} said that they were coming, but nobody has ended the alarm.")
    elif call.turns:
        lines.append(f"Nobody has answered since {now.clock_at(call.began_s)}.")
    if not contact.has_button:
        lines.append("Go there, or find someone who can.")
    return " ".join([*lines, f"It is {now}."])
