"""What is worth a quiet word: a fall with recovery, trouble that lasts, a long absence, a still morning."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from pydantic import BaseModel

from edge.appliance.glance import Glance, Word
from edge.events import Event, Happening
from edge.messaging.moment import Moment, in_words
from edge.settings_messaging import NoticeSettings
from edge.troubles import Trouble

# Trouble has lasted when its bouts add up to this long, or number this many. It is over after a long calm.
LASTS_S, FLAPS, OVER_AFTER_S = 120.0, 5, 1800.0
REMIND_EVERY_S = 86_400.0
# At night the room is spared the trouble's beeps for as long as its notice may take.
HUSHED_WHILE_SENDING_S = 30.0
# A hub that has only just started has had no chance to see anyone move.
WATCHED_S = 1800.0


class Notice(NamedTuple):
    about: str
    title: str
    body: str


class Told(BaseModel):
    """What must not be said again after a restart."""

    troubles_s: dict[str, float] = {}
    """When each subject's notice was written."""
    reached: set[str] = set()
    settled_day: date | None = None
    """The last on which there was movement, or a notice that there was none."""


@dataclass
class _Spell:
    began_s: float
    seen_s: float
    lasted_s: float = 0.0
    bouts: int = 1
    is_on: bool = True


def subject_of(trouble: Trouble) -> str:
    """A camera that flaps fails in several ways by turns, and they are one matter."""
    camera = trouble.key.partition("_")[0]
    return camera if camera in ("depth", "colour") else trouble.key


class Notices:
    def __init__(self, told: Told, t: float) -> None:
        self.told = told
        self._spells = {subject: _Spell(t, t, is_on=False) for subject in told.troubles_s}
        self._started_s = t
        self._has_fallen = False
        self._night_seen_s: float | None = None

    def step(self, now: Moment, wanted: NoticeSettings, glance: Glance, events: list[Event]) -> list[Notice]:
        return [
            *self._recoveries(now, wanted, glance, events),
            *self._troubles(now, wanted, glance),
            *self._absence(now, wanted, glance),
            *self._stillness(now, wanted, glance),
        ]

    def note_delivery(self, about: str) -> None:
        self.told.reached |= {about} & self.told.troubles_s.keys()

    def hushed(self, now: Moment, wanted: NoticeSettings) -> frozenset[Trouble]:
        """Those that are not to sound in the room. One that is new is among them, until its notice fails."""
        if not (wanted.trouble and wanted.is_night(now.local.time())):
            return frozenset()
        unheard = {
            subject
            for subject, told_s in self.told.troubles_s.items()
            if subject not in self.told.reached and not 0 <= now.s - told_s < HUSHED_WHILE_SENDING_S
        }
        return frozenset(each for each in Trouble if subject_of(each) not in unheard) - {Trouble.UNREACHABLE}

    def _recoveries(
        self, now: Moment, wanted: NoticeSettings, glance: Glance, events: list[Event]
    ) -> Iterator[Notice]:
        for event in events:
            if event.what in (Happening.FALL, Happening.ALARM):
                self._has_fallen = event.what is Happening.FALL and not event.detail.get("test")
            elif event.what is Happening.RECOVERED:
                if self._has_fallen and wanted.recovery and glance.word is not Word.ALARM:
                    then = "got up again" if event.detail["cause"] == "got_up" else "said that they are fine"
                    yield Notice(
                        "recovery", "A fall", f"Someone fell, and {then}, at {now}. Ask how they are."
                    )
                self._has_fallen &= glance.word is Word.CHECKING

    def _troubles(self, now: Moment, wanted: NoticeSettings, glance: Glance) -> Iterator[Notice]:
        told_s = self.told.troubles_s
        texts = {subject_of(each): each.explain(detail) for each, detail in glance.troubles.items()}
        texts.pop(Trouble.UNREACHABLE.key, None)
        for subject, text in texts.items():
            spell = self._spells.setdefault(subject, _Spell(now.s, now.s))
            spell.lasted_s += (now.s - spell.seen_s) * spell.is_on
            spell.seen_s, spell.bouts, spell.is_on = now.s, spell.bouts + (not spell.is_on), True
            has_lasted = spell.lasted_s >= LASTS_S or spell.bouts >= FLAPS
            if (
                wanted.trouble
                and has_lasted
                and abs(now.s - told_s.get(subject, -math.inf)) >= REMIND_EVERY_S
            ):
                told_s[subject] = now.s
                how = "It has come and gone" if spell.bouts > 1 else "It has been so"
                yield Notice(subject, "Trouble", f"{text} {how} since {now.clock_at(spell.began_s)}.")
        for subject in self._spells.keys() - texts.keys():
            spell = self._spells[subject]
            spell.is_on = False
            if now.s - spell.seen_s >= OVER_AFTER_S:
                del self._spells[subject]
                self.told.reached -= {subject}
                if (was_s := told_s.pop(subject, None)) is not None and wanted.trouble:
                    body = f"The trouble that you were told of at {now.clock_at(was_s)} has cleared."
                    yield Notice("mended", "Trouble over", body)

    def _absence(self, now: Moment, wanted: NoticeSettings, glance: Glance) -> Iterator[Notice]:
        """Someone who was last seen in bed has only gone under the covers."""
        if not wanted.is_night(now.local.time()) or glance.is_blind or glance.was_resting:
            self._night_seen_s = None
        elif glance.is_anyone_in_view:
            self._night_seen_s = now.s
        elif self._night_seen_s is not None and now.s - self._night_seen_s >= (
            wanted.away_at_night_s or math.inf
        ):
            left_s, self._night_seen_s = self._night_seen_s, None
            body = f"Someone left the view {in_words(now.s - left_s)} ago, at {now.clock_at(left_s)}."
            yield Notice("absence", "Away at night", body)

    def _stillness(self, now: Moment, wanted: NoticeSettings, glance: Glance) -> Iterator[Notice]:
        wall = now.local.replace(tzinfo=None)
        morning = datetime.combine(wall.date(), wanted.night_until)
        morning -= timedelta(days=morning > wall)
        if not wanted.no_movement_by or self.told.settled_day == morning.date():
            return
        due = datetime.combine(morning.date(), wanted.no_movement_by)
        due += timedelta(days=due < morning)
        if glance.t - glance.moved_s <= (wall - morning).total_seconds():
            self.told.settled_day = morning.date()
        elif wall >= due and now.s - self._started_s >= WATCHED_S and not wanted.is_night(wall.time()):
            self.told.settled_day = morning.date()
            blind = " The hub cannot see at present." * glance.is_blind
            yield Notice(
                "stillness",
                "No movement",
                f"Nobody has been seen to move since {morning:%H:%M}. It is {now}.{blind}",
            )
