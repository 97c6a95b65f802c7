"""The alarm's stories."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.alarm.machine import Alarm, State
from edge.events import Action, Command
from edge.people import Fall, Posture, Sighting
from tests.scenes import names

UP, DOWN, UNSURE = Posture.UP, Posture.DOWN, Posture.UNSURE
TICK_S = 0.5


class Home:
    """Each method returns the names of the events that it brought."""

    def __init__(self):
        self.alarm, self.t = Alarm(), 0.0

    def wait(self, seconds, *postures, is_blind=False):
        """Person n is seen in the nth posture, or not at all if that is None."""
        sightings = [Sighting(person, posture) for person, posture in enumerate(postures) if posture]
        events = []
        for _ in range(round(seconds / TICK_S)):
            self.t += TICK_S
            events += self.alarm.step(self.t, sightings, is_blind=is_blind)
        return names(events)

    def fall(self, person=0):
        return names(self.alarm.step(self.t, [Sighting(person, DOWN, Fall("skeleton", 1.0))]))

    def press(self, action, duration_s=None):
        return names(self.alarm.step(self.t, commands=[Command(action, duration_s)]))


@pytest.fixture
def home():
    return Home()


@pytest.fixture
def alarmed(home):
    assert home.fall() + home.wait(20, DOWN) == ["fall", "checking", "alarm"]
    return home


def test_a_fall_and_staying_down_alarms_after_20_s(home):
    assert home.fall() == ["fall", "checking"]
    assert home.fall() + home.wait(19.5, DOWN) == []
    assert home.wait(0.5, DOWN) == ["alarm"]
    assert home.alarm.is_sounding


def test_a_fall_and_getting_up_is_a_quiet_notice(home):
    home.fall()
    assert home.wait(4, DOWN) + home.wait(5, UP) == []
    assert home.wait(100, UP) == ["recovered"]
    assert home.alarm.state is State.WATCHING


def test_sinking_down_unseen_alarms_after_80_s(home):
    assert home.wait(60, DOWN) == []
    assert home.wait(20, DOWN) == ["down", "checking"]
    assert home.wait(0.5, DOWN) == ["alarm"]


def test_half_a_minute_of_kneeling_is_nothing(home):
    assert home.wait(30, DOWN) + home.wait(6, UP) + home.wait(45, DOWN) + home.wait(100, UP) == []


def test_trying_to_get_up_does_not_put_off_the_alarm(home):
    home.fall()
    assert [name for _ in range(3) for name in home.wait(4, UP) + home.wait(3, DOWN)] == ["alarm"]


def test_someone_who_is_rising_at_the_deadline_is_given_their_5_s(home):
    home.fall()
    assert home.wait(18, DOWN) + home.wait(10, UP) == ["recovered"]


@pytest.mark.parametrize("posture", [None, UNSURE])
def test_someone_lost_while_down_stays_down(home, posture):
    home.fall()
    assert home.wait(0.5, UP) + home.wait(20, posture) == ["alarm"]


def test_getting_up_and_leaving_the_room_is_getting_up(home):
    home.fall()
    assert home.wait(2, UP) + home.wait(100) == ["recovered"]


def test_blindness_during_checking_ends_in_alarm(home):
    home.fall()
    assert home.wait(2, UP) + home.wait(20, is_blind=True) == ["alarm"]


def test_a_second_person_suppresses_nothing(home):
    home.fall()
    assert home.wait(20, DOWN, UP) == ["alarm"]


def test_of_two_who_fall_the_one_who_stays_down_alarms(home):
    assert home.fall(0) + home.fall(1) == ["fall", "checking"]
    assert home.wait(20, UP, DOWN) == ["recovered", "alarm"]


def test_an_alarm_latches_and_its_sound_stops_after_30_s_upright(alarmed):
    assert alarmed.wait(29, UP) == ["recovered"]
    assert alarmed.alarm.is_sounding
    assert alarmed.wait(2, UP) == []
    assert not alarmed.alarm.is_sounding
    assert alarmed.wait(3600) == []
    assert alarmed.alarm.state is State.ALARM


def test_falling_again_brings_the_sound_back(alarmed):
    alarmed.wait(40, UP)
    assert alarmed.fall() + alarmed.wait(20, DOWN) == ["fall"]
    assert alarmed.alarm.is_sounding


def test_acknowledging_holds_the_escalation_and_nothing_else(alarmed):
    assert alarmed.press(Action.ACKNOWLEDGE) == ["acknowledged"]
    assert alarmed.alarm.escalation_held_until_s == alarmed.t + 900
    assert alarmed.alarm.is_sounding


def test_a_resolved_alarm_returns_in_10_minutes_if_they_are_still_down(alarmed):
    assert alarmed.press(Action.RESOLVE) == ["resolved"]
    assert alarmed.wait(599.5, DOWN) == []
    assert alarmed.wait(0.5, DOWN) == ["alarm"]


def test_resolving_from_afar_does_not_forget_someone_behind_the_sofa(alarmed):
    assert alarmed.wait(30) + alarmed.press(Action.RESOLVE) + alarmed.wait(600) == ["resolved", "alarm"]


def test_resolving_after_a_visit_forgets_someone_who_was_lost_from_sight(alarmed):
    assert alarmed.wait(30, None, UP) + alarmed.press(Action.RESOLVE) + alarmed.wait(2000) == ["resolved"]


def test_help_alarms_at_once_and_sounds_on_for_someone_who_is_upright(home):
    assert home.press(Action.HELP) + home.wait(100, UP) == ["alarm"]
    assert home.alarm.is_sounding


def test_fine_ends_checking_and_holds_off_down_for_10_minutes(home):
    home.fall()
    assert home.press(Action.FINE) == ["recovered"]
    assert home.wait(599, DOWN) == []
    assert home.wait(21, DOWN) == ["down", "checking", "alarm"]


def test_fine_does_not_hold_off_a_new_fall(home):
    assert home.press(Action.FINE) + home.fall() + home.wait(20, DOWN) == ["fall", "checking", "alarm"]


def test_in_an_alarm_fine_hushes_for_a_while_and_resolves_only_once_up(alarmed):
    assert alarmed.press(Action.FINE) == []
    assert (alarmed.alarm.state, alarmed.alarm.is_sounding) == (State.ALARM, False)
    alarmed.wait(600, DOWN)
    assert alarmed.alarm.is_sounding
    assert alarmed.wait(6, UP) + alarmed.press(Action.FINE) == ["recovered", "resolved"]


@pytest.mark.parametrize("asked_s", [None, 1e9, float("inf"), float("nan")])
@pytest.mark.parametrize(("action", "longest_s"), [(Action.PAUSE, 7200), (Action.FLOOR_TIME, 3600)])
def test_every_pause_ends_by_itself(home, action, longest_s, asked_s):
    assert home.press(action, asked_s) + home.wait(longest_s - 1, DOWN) == ["paused"]
    assert home.wait(21, DOWN) == ["resumed", "down", "checking", "alarm"]


def test_a_pause_ignores_falls_and_floor_time_does_not(home):
    assert home.press(Action.PAUSE) + home.fall() + home.wait(30, UP) == ["paused"]
    assert home.press(Action.FLOOR_TIME) + home.fall() == ["paused", "fall", "checking"]


@pytest.mark.parametrize("action", [Action.PAUSE, Action.FLOOR_TIME])
def test_help_works_through_a_pause_and_no_pause_starts_in_an_alarm(home, action):
    assert home.press(action) + home.press(Action.HELP) == ["paused", "resumed", "alarm"]
    assert home.press(action) == []


def test_no_pause_starts_during_checking(home):
    home.fall()
    assert home.press(Action.PAUSE) + home.wait(20, DOWN) == ["alarm"]


moves = st.lists(st.sampled_from([UP, DOWN, UNSURE, None, "fall", *Action]), max_size=12)


def act(home, move, seconds):
    if move == "fall":
        return home.fall()
    return home.press(move, seconds) if isinstance(move, Action) else home.wait(seconds, move)


@given(moves, st.sampled_from([1, 7, 70]))
def test_whatever_came_before_someone_who_stays_down_ends_in_a_sounding_alarm(history, seconds):
    home = Home()
    for move in history:
        act(home, move, seconds)
    home.wait(700, DOWN)
    assert home.alarm.is_sounding


@given(moves, st.sampled_from([1, 7, 70]))
def test_only_a_person_ends_an_alarm(future, seconds):
    home = Home()
    home.press(Action.HELP)
    for move in future:
        if move not in (Action.RESOLVE, Action.FINE):
            act(home, move, seconds)
    assert home.alarm.state is State.ALARM


def test_a_test_is_quick_and_marked_and_ends_when_it_is_resolved(home):
    home.press(Action.FINE), home.press(Action.PAUSE)
    assert home.press(Action.TEST) + home.wait(10.5, DOWN) == [
        "resumed",
        "testing",
        "down",
        "checking",
        "alarm",
    ]
    (resolved,) = home.alarm.step(home.t, commands=[Command(Action.RESOLVE, by="Carer")])
    assert resolved.detail == {"by": "Carer", "test": True}
    assert not home.alarm.is_test
    assert home.press(Action.TEST) + home.wait(6, DOWN) == ["testing", "down", "checking", "alarm"]


def test_a_test_alarm_that_nobody_ends_becomes_a_real_one(home):
    home.press(Action.TEST), home.press(Action.HELP), home.press(Action.RESUME)
    assert home.wait(299.5) == [] and home.alarm.is_test
    (real,) = home.alarm.step(home.t + 1)
    assert (real.what, real.detail, home.alarm.is_sounding) == ("alarm", {"cause": "test_not_ended"}, True)


def test_a_real_alarm_cannot_be_made_a_test(alarmed):
    assert alarmed.press(Action.TEST) == [] and not alarmed.alarm.is_test


def test_a_shape_that_turns_out_to_be_nobody_is_dropped_unless_it_is_already_being_checked(home):
    assert home.wait(30, DOWN) + home.wait(1, Posture.NOBODY) + home.wait(120) == []
    home.fall()
    assert home.wait(25, Posture.NOBODY) == ["alarm"]
