import pytest

from edge.events import Action
from edge.people import Posture
from edge.troubles import Trouble
from tests.household import BED_M, CONTACTS, Household


def a_home(hour=12, **notices):
    return Household(hour, contact=[CONTACTS[0], CONTACTS[1] | {"notices": False}], notices=notices)


def titles(home):
    assert {name for name, _ in home.delivered} <= {"first"}
    return [title.removesuffix(": Kitchen") for _, title in home.heard()]


def troubled(home, seconds, trouble=Trouble.DEPTH_SILENT):
    home.loop.supervisor.troubles = {trouble: ""}
    home.wait(seconds)
    home.loop.supervisor.troubles = {}


@pytest.mark.parametrize("is_on", [True, False])
def test_a_fall_with_recovery_and_trouble_that_lasts_can_each_be_switched_off(is_on):
    home = a_home(recovery=is_on, trouble=is_on)
    home.fall()
    home.posture = Posture.UP
    home.wait(10)
    troubled(home, 60)
    assert titles(home) == ["A fall"] * is_on
    troubled(home, 70)
    assert titles(home) == ["Trouble"] * is_on


def test_getting_up_from_the_floor_with_no_fall_or_after_an_alarm_is_no_notice():
    home = a_home()
    home.posture = Posture.DOWN
    home.wait(70)
    home.posture = Posture.UP
    home.wait(10)
    assert not titles(home)
    home.fall()
    home.wait(25)
    home.tell(Action.RESOLVE)
    home.posture = Posture.UP
    home.wait(10)
    assert titles(home) == ["ALARM", "Resolved"]


def test_a_camera_that_flaps_in_several_ways_and_across_a_restart_makes_one_message():
    home = a_home()
    for bout in range(60):
        troubled(home, 10, (Trouble.DEPTH_SILENT, Trouble.DEPTH_MISSING, Trouble.DEPTH_DRIVER)[bout % 3])
        home.wait(50)
        if bout == 30:
            home.restart()
    assert titles(home) == ["Trouble"]
    home.wait(1800, 10)
    assert titles(home) == ["Trouble over"]


@pytest.mark.parametrize(
    ("hour", "dead", "is_hushed"), [(1, (), True), (1, ["first"], False), (12, (), False)]
)
def test_trouble_is_hushed_only_at_night_and_only_if_it_reaches_someone(hour, dead, is_hushed):
    home = a_home(hour)
    home.dead = set(dead)
    troubled(home, 300)
    assert (Trouble.DEPTH_SILENT in home.office.hushed) == is_hushed
    assert Trouble.UNREACHABLE not in home.office.hushed
    assert bool(home.office.faults) == bool(dead)


@pytest.mark.parametrize(
    ("hour", "last_seen_m", "expected"), [(1, (0, 1), ["Away at night"]), (1, BED_M, []), (12, (0, 1), [])]
)
def test_leaving_the_view_at_night_is_told_once_unless_it_was_under_the_covers(hour, last_seen_m, expected):
    home = a_home(hour, away_at_night_s=1800)
    home.posture, home.place_m = Posture.UP, last_seen_m
    home.wait(10)
    home.posture = None
    home.wait(1700, 10)
    assert not titles(home)
    home.wait(7200, 10)
    assert titles(home) == expected


def test_a_morning_with_no_movement_is_told_once_and_a_walk_in_the_night_does_not_count():
    home = a_home(5, no_movement_by="10:00")
    home.posture = Posture.UP
    for place_m in ((0, 1), BED_M):
        home.place_m = place_m
        home.wait(60, 30)
    home.wait(4.9 * 3600, 60)
    assert not titles(home)
    home.wait(600, 60)
    home.restart()
    home.wait(22 * 3600, 60)
    assert titles(home) == ["No movement"]
    home.place_m = (0, 1)
    home.wait(10 * 3600, 60)
    assert not titles(home)
