"""Letters that have yet to be delivered: which goes next, and when one that failed is tried again."""

import math
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from pydantic import Field

from edge.geometry import Record
from edge.messaging.moment import in_words

LATE_AFTER_S = 30.0
FIRST_RETRY_S, LONGEST_URGENT_RETRY_S, LONGEST_RETRY_S = 2.0, 30.0, 120.0
# Past this many for one contact, the oldest notice makes way, and an alarm only when no notice is left.
MAX_WAITING = 100


class Kind(StrEnum):
    ALARM = "alarm"
    NEWS = "news"
    """Of an alarm: who is coming, or that it is resolved."""
    TEST = "test"
    NOTICE = "notice"


class Letter(Record):
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    contact: str
    kind: Kind
    about: str
    """The alarm's name, or what the notice is of."""
    title: str
    body: str
    written_s: float
    token: str | None = None
    """What its button sends back."""

    @property
    def is_urgent(self) -> bool:
        return self.kind in (Kind.ALARM, Kind.NEWS)


@dataclass
class _Lane:
    """Each contact has two, so that an alarm never waits for a notice that hangs."""

    is_busy: bool = False
    wait_s: float = 0.0
    due_s: float = -math.inf


class Outbox:
    def __init__(self, letters: Collection[Letter] = ()) -> None:
        self.letters = list(letters)
        self.failures: dict[str, str] = {}
        """Why the last try at each contact failed, if it did."""
        self._lanes: dict[tuple[str, bool], _Lane] = {}

    def post(self, letter: Letter) -> None:
        """A call or a test that is repeated takes the place of one that has not got through."""
        for old in self.waiting_for(letter.contact):
            if (old.kind, old.about) == (letter.kind, letter.about) and old.kind in (Kind.ALARM, Kind.TEST):
                self.letters.remove(old)
                if old.kind is Kind.ALARM:
                    letter = letter.model_copy(update={"written_s": old.written_s})
        if letter.kind is not Kind.NOTICE:
            self._lane(letter).due_s = -math.inf
        self.letters.append(letter)
        if len(waiting := self.waiting_for(letter.contact)) > MAX_WAITING:
            self.letters.remove(min(waiting, key=lambda each: each.is_urgent))

    def waiting_for(self, contact: str) -> list[Letter]:
        return [letter for letter in self.letters if letter.contact == contact]

    def keep_only(self, contacts: Collection[str]) -> None:
        self.letters = [letter for letter in self.letters if letter.contact in contacts]
        self.failures = {contact: why for contact, why in self.failures.items() if contact in contacts}

    def take_due(self, t: float, alarm: str | None) -> list[Letter]:
        """As they are to be sent. During an `alarm`, news of an earlier one would be taken for its end."""
        first: dict[str, Letter] = {}
        for letter in sorted(self.letters, key=lambda each: not each.is_urgent):
            if not (alarm and letter.is_urgent and letter.about != alarm):
                first.setdefault(letter.contact, letter)
        due = [
            each for each in first.values() if not self._lane(each).is_busy and t >= self._lane(each).due_s
        ]
        for letter in due:
            self._lane(letter).is_busy = True
        return [_as_of_now(letter, t, alarm) for letter in due]

    def report(self, letter: Letter, failure: str | None, t: float) -> None:
        lane = self._lane(letter)
        lane.is_busy = False
        if failure:
            self.failures[letter.contact] = failure
            longest_s = LONGEST_URGENT_RETRY_S if letter.is_urgent else LONGEST_RETRY_S
            lane.wait_s = min(max(2 * lane.wait_s, FIRST_RETRY_S), longest_s)
            lane.due_s = t + lane.wait_s
        else:
            self.letters = [each for each in self.letters if each.id != letter.id]
            self.failures.pop(letter.contact, None)
            lane.wait_s = 0.0

    def _lane(self, letter: Letter) -> _Lane:
        return self._lanes.setdefault((letter.contact, letter.is_urgent), _Lane())


def _as_of_now(letter: Letter, t: float, alarm: str | None) -> Letter:
    if t - letter.written_s > LATE_AFTER_S:
        body = f"{letter.body}\nThis message is {in_words(t - letter.written_s)} late."
        letter = letter.model_copy(update={"body": body})
    if letter.kind is Kind.ALARM and letter.about != alarm:
        over = {"kind": Kind.NEWS, "title": f"Over now: {letter.title}", "token": None}
        letter = letter.model_copy(update=over)
    return letter
