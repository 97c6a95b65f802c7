"""Who is told of an alarm, when, and in what words."""

import numpy as np
import pytest

from edge.events import Action
from edge.messaging.outbox import MAX_WAITING
from edge.outputs.signals import Sound
from edge.people import Posture
from edge.troubles import Trouble
from tests.household import CONTACTS, Household

ALARM = "ALARM: Kitchen"


@pytest.fixture
def home():
    return Household()


def alarmed(home):
    home.fall()
    home.wait(20)
    return home


def test_the_first_contact_hears_which_room_when_and_for_how_long(home):
    home.fall()
    home.wait(19)
    assert not home.delivered
    home.wait(1)
    ((name, letter),) = home.delivered
    assert (name, letter.title) == ("first", ALARM)
    assert (
        letter.body
        == "Someone has been on the floor for 20 seconds, since 12:00. It is 12:00 GMT on 4 January."
    )


def test_with_no_answer_it_goes_round_them_all_again_and_again(home):
    alarmed(home).wait(7 * 120)
    assert [name for name, _ in home.delivered] == [*["first", "second", "third"] * 2, "first", "second"]
    assert set(np.diff([t for _, t in home.tries])) == {120}
    assert "for 14 minutes, since 12:00. Nobody has answered" in home.delivered[-1][1].body


def test_an_answer_is_told_to_all_who_were_called_and_so_is_the_end(home):
    alarmed(home).wait(120)
    token = home.delivered[1][1].token
    home.heard()
    assert home.loop.signals.sound is Sound.ALARM
    home.press("second", token)
    assert home.loop.signals.sound is Sound.COMING
    home.wait(600)
    assert home.heard() == [(name, "second is coming: Kitchen") for name in ("first", "second")]
    home.tell(Action.RESOLVE, "A nurse")
    assert "ended by A nurse" in home.delivered[0][1].body
    assert home.heard() == [(name, "Resolved: Kitchen") for name in ("first", "second")]


def test_that_help_is_coming_is_heard_briefly_in_a_hushed_room(home):
    alarmed(home).tell(Action.FINE)
    home.tell(Action.ACKNOWLEDGE)
    assert home.loop.signals.sound is Sound.COMING
    home.wait(10)
    assert home.loop.signals.sound is Sound.SILENCE


def test_a_token_works_once_for_its_own_alarm_and_contact(home):
    token = alarmed(home).delivered[0][1].token
    for name, given in (("second", token), ("first", token[:-1]), ("first", ""), ("first", "é\ud800")):
        home.press(name, given)
        assert not home.loop.alarm.is_acknowledged
    home.press("first", token)
    assert home.loop.alarm.is_acknowledged
    home.wait(900)
    assert "first said that they were coming, but nobody" in home.delivered[-1][1].body
    unused = home.delivered[-1][1].token
    home.press("first", token)
    assert not home.loop.alarm.is_acknowledged
    home.tell(Action.RESOLVE)
    home.tell(Action.HELP)
    home.press("second", unused)
    assert not home.loop.alarm.is_acknowledged


@pytest.mark.parametrize(("fault", "within_s"), [("dead", 1), ("hanging", 5)])
def test_one_bad_service_holds_up_no_other(home, fault, within_s):
    getattr(home, fault).add("first")
    alarmed(home).wait(within_s)
    assert home.heard() == [("second", ALARM)]
    home.wait(100)
    assert not (home.heard() or home.office.faults)


def test_through_an_outage_and_a_restart_the_alarm_arrives_once_and_says_that_it_is_late(home):
    home.dead = {"first", "second", "third"}
    alarmed(home).wait(1200)
    waits_s = np.diff([t for name, t in home.tries if name == "first"])
    assert list(waits_s[:5]) == [2, 4, 8, 16, 30]
    assert home.office.faults.keys() == {Trouble.UNREACHABLE}
    home.dead = set()
    home.restart()
    home.wait(1)
    assert all("20 minutes late" in letter.body for _, letter in home.delivered)
    assert sorted(home.heard()) == [(name, ALARM) for name in ("first", "second", "third")]
    assert not home.office.faults


def test_an_alarm_that_ended_in_an_outage_arrives_as_over_and_never_during_a_later_one(home):
    home = Household(contact=CONTACTS[:1])
    home.dead = {"first"}
    home.tell(Action.HELP)
    home.tell(Action.RESOLVE)
    home.dead = set()
    home.tell(Action.HELP)
    home.wait(60)
    assert home.heard() == [("first", ALARM)]
    home.tell(Action.RESOLVE)
    assert home.delivered[0][1].token is None
    assert [title for _, title in home.heard()] == [f"Over now: {ALARM}", *["Resolved: Kitchen"] * 2]


@pytest.mark.parametrize("clock_error_s", [0, -1e6, 1e6])
def test_a_hub_that_keeps_restarting_still_moves_on_whatever_its_clock_says(home, clock_error_s):
    token = alarmed(home).delivered[0][1].token
    home.restart(clock_error_s)
    for _ in range(5):
        home.wait(20)
        home.restart()
    home.wait(1)
    assert ("second", ALARM) in home.heard()
    home.press("first", token)
    assert home.loop.alarm.is_acknowledged


def test_an_alarm_goes_ahead_of_notices_even_of_one_that_hangs(home):
    home.hanging = {"first"}
    home.fall()
    home.posture = Posture.UP
    home.wait(10)
    home.hanging = set()
    home.heard()
    home.tell(Action.HELP)
    assert home.heard() == [("first", ALARM)]


def test_a_flood_of_notices_pushes_no_alarm_out():
    home = Household(contact=CONTACTS[:1])
    home.dead = {"first"}
    home.tell(Action.HELP)
    home.tell(Action.RESOLVE)
    for _ in range(MAX_WAITING + 20):
        home.fall()
        home.posture = Posture.UP
        home.wait(8)
    assert [letter.kind for letter in home.office.outbox.letters[:3]] == ["alarm", "news", "notice"]
    assert len(home.office.outbox.letters) == MAX_WAITING


def test_a_test_alarm_says_so_until_it_turns_real(home):
    home.tell(Action.TEST)
    home.tell(Action.HELP)
    home.wait(300)
    assert home.heard() == [*((each["name"], "Test alarm: Kitchen") for each in CONTACTS), ("first", ALARM)]
    home.tell(Action.RESOLVE)
    assert len(home.heard()) == 3
