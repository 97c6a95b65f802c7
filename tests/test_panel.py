from contextlib import closing

import pytest

from edge.cameras import Use
from edge.events import Action
from edge.frames import DepthFrame
from edge.outputs.panel import Panel, Wiring
from edge.outputs.signals import Signals, Sound
from tests.scenes import events_of, names, new_loop, shoot


@pytest.mark.parametrize("active_high", [True, False])
def test_the_relay_is_open_from_the_start_whichever_its_polarity(active_high):
    with closing(Panel.on_mock_pins(Wiring(relay_active_high=active_high))) as panel:
        assert panel.relay.pin.state != active_high
        panel.show(Signals(relay_closed=True), 0)
        assert panel.relay.pin.state == active_high


def test_every_sound_differs_and_survives_the_slowest_tick():
    heard = {}
    with closing(Panel.on_mock_pins()) as panel:
        for number, sound in enumerate(Sound):
            levels = []
            for tick in range(300):
                panel.show(Signals(sound), 100 * number + tick / 10 + 0.003 * (tick > 0))
                levels.append(panel.buzzer.pin.state)
            heard[sound] = sum(levels)
    assert heard[Sound.ALARM] > 4 * heard[Sound.CHIRP] > 4 * heard[Sound.TROUBLE] > heard[Sound.SILENCE] == 0


def test_the_buttons_raise_and_resolve_an_alarm():
    take = shoot("walk")
    loop, first = new_loop(take, Use.DEPTH), next(take.frames(Use.DEPTH))
    with closing(Panel.on_mock_pins()) as panel:
        for t, action, event, is_closed in (
            (0, Action.HELP, "alarm", True),
            (1, Action.FINE, "resolved", False),
        ):
            panel.buttons[action].pin.drive_low()
            panel.buttons[action].pin.drive_high()
            assert names(events_of(loop, [DepthFrame(t, first.depth_mm)], panel)) == [event]
            assert panel.relay.pin.state == is_closed
