import json
import os
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from gpiozero.pins.mock import MockFactory, MockPin

from edge.alarm.machine import State
from edge.events import Action
from edge.outputs import gpio
from edge.outputs.panel import Panel
from edge.outputs.signals import Light, Signals, Sound
from edge.settings import Settings
from edge.troubles import Trouble
from tests.devices import FakeKey, wait_for

QUIET, CHECKING, ALARM = Signals(), Signals(State.CHECKING), Signals(State.ALARM, is_sounding=True)
BUZZER = {"pin": 17, "active_high": True}


@pytest.fixture
def pins():
    return MockFactory()


@pytest.fixture
def make(pins):
    with ExitStack() as stack:

        def make_panel(factory=lambda: pins, first=QUIET, **settings):
            panel = Panel(Settings.model_validate(settings), factory)
            stack.callback(panel.close)
            panel.show(first, 0)
            for worker in panel.workers:
                worker.start()
                stack.callback(worker.join, 5)
                stack.callback(worker.stop)
            return panel

        yield make_panel


def levels(panel, pin, signals, seconds, start_s=100):
    found = []
    for tick in range(seconds * 10):
        panel.show(signals, start_s + tick / 10 + 0.003 * (tick > 0))
        found.append(bool(pin.state))
    return found


@pytest.mark.parametrize("active_high", [True, False])
@pytest.mark.parametrize("at_rest", ["open", "closed"])
def test_a_nurse_call_relay_has_its_polarity_from_the_start(make, pins, active_high, at_rest):
    panel = make(relay=[{"role": "nurse_call", "pin": 27, "active_high": active_high, "at_rest": at_rest}])
    resting = active_high == (at_rest == "closed")
    for signals, level in ((QUIET, resting), (CHECKING, resting), (ALARM, not resting), (QUIET, resting)):
        assert set(levels(panel, pins.pin(27), signals, 1)) == {level}


def test_a_pulsed_relay_calls_each_minute_until_someone_answers(make, pins):
    panel = make(relay=[{"role": "nurse_call", "pin": 27, "active_high": True, "pulse_s": 2}])
    assert levels(panel, pins.pin(27), ALARM, 90) == (
        [True] * 20 + [False] * 580 + [True] * 20 + [False] * 280
    )
    assert not any(levels(panel, pins.pin(27), Signals(State.ALARM, is_acknowledged=True), 90, 190))


def test_a_lamp_lights_for_checking_and_alarm(make, pins):
    panel = make(buzzer=BUZZER, relay=[{"role": "lamp", "pin": 27, "active_high": True}])
    assert [levels(panel, pins.pin(27), each, 1)[0] for each in (QUIET, CHECKING, ALARM)] == [
        False,
        True,
        True,
    ]


def test_health_drops_in_trouble_and_when_the_loop_stops(make, pins, monkeypatch):
    monkeypatch.setattr(gpio, "LAPSE_S", 0.2)
    panel = make(buzzer=BUZZER, relay=[{"role": "health", "pin": 26, "active_high": True}])
    assert not any(levels(panel, pins.pin(26), Signals(has_trouble=True), 1))
    assert any(levels(panel, pins.pin(26), ALARM, 1))
    wait_for(lambda: not pins.pin(26).state)


def test_the_service_drops_health_after_the_hub_has_been_killed(run, pins, tmp_path, monkeypatch):
    monkeypatch.setattr("fallwatch.run.real_pins", lambda: pins)
    pins.pin(26).output_with_state(True)
    (tmp_path / "hub.toml").write_text("[[relay]]\nrole = 'health'\npin = 26\nactive_high = true")
    assert run("stopped", "--config", tmp_path / "hub.toml").returncode == 0
    assert not pins.pin(26).state


def test_every_state_sounds_and_looks_different_and_alarm_outranks_trouble(make, pins):
    panel = make(buzzer=BUZZER, led={"pin": 24, "active_high": True})
    trouble, paused = Signals(has_trouble=True), Signals(is_paused=True)
    on = [sum(levels(panel, pins.pin(17), each, 30)) for each in (ALARM, CHECKING, trouble, QUIET)]
    assert on[0] > 4 * on[1] > 4 * on[2] > on[3] == 0
    assert len({tuple(levels(panel, pins.pin(24), each, 4)) for each in (ALARM, trouble, paused, QUIET)}) == 4
    both = Signals(State.ALARM, is_sounding=True, is_paused=True, has_trouble=True)
    assert (both.sound, both.light) == (Sound.ALARM, Light.URGENT)


def test_buttons_on_pins(make, pins):
    roles = [("help", 22, False), ("fine", 23, True), ("staff_reset", 25, False)]
    panel = make(
        buzzer=BUZZER, button=[{"role": r, "pin": pin, "active_high": high} for r, pin, high in roles]
    )
    assert panel.presses() == []
    pins.pin(22).drive_low()
    pins.pin(23).drive_high()
    pins.pin(25).drive_low()
    assert [command.action for command in panel.presses()] == [Action.HELP, Action.FINE, Action.RESOLVE]


def test_a_key_is_a_button_once_a_press_and_is_trouble_while_it_is_gone(make, tmp_path):
    key = FakeKey(tmp_path / "key")
    panel = make(buzzer=BUZZER, button=[{"device": key.path, "key_code": 28}])
    for _ in range(2):
        wait_for(lambda: not panel.faults)
        key.press(30)
        key.press(28)
        assert [command.action for command in wait_for(panel.presses)] == [Action.HELP]
        key.unplug()
        wait_for(lambda: Trouble.BUTTON_FAILED in panel.faults)
        key = FakeKey(key.path)
    key.unplug()


def test_a_pin_that_fails_is_trouble_and_is_tried_again(make, pins, monkeypatch):
    panel = make(buzzer=BUZZER)
    with monkeypatch.context() as broken:
        broken.setattr(MockPin, "_set_state", lambda *_: 1 / 0)
        panel.show(ALARM, 1)
        assert panel.faults.keys() == {Trouble.OUTPUT_FAILED, Trouble.NO_OUTPUT}
    assert any(levels(panel, pins.pin(17), ALARM, 1))
    assert panel.faults == {}


def test_a_machine_with_no_pins_is_trouble_and_never_mock_pins(make, monkeypatch):
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "mock")
    monkeypatch.setitem(sys.modules, "lgpio", None)
    assert "Raspberry Pi" in make(gpio.real_pins, buzzer=BUZZER).faults[Trouble.OUTPUT_FAILED]


def test_two_relays_share_a_board_and_a_latched_one_never_opens_at_the_start(make, board):
    relays = [{"role": "nurse_call", "port": board.port}, {"role": "lamp", "port": board.port, "channel": 2}]
    panel = make(first=ALARM, relay=relays)
    wait_for(lambda: board.closed == {1, 2})
    assert (1, 0) not in board.history
    panel.show(CHECKING, 1)
    wait_for(lambda: board.closed == {2})


def player(tmp_path, monkeypatch, script):
    (tmp_path / "aplay").write_text(f"#!{sys.executable}\nimport json, shutil, sys, time\n{script}\n")
    (tmp_path / "aplay").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")


def test_the_sound_output_plays_a_520_hz_square_wave_and_its_name_stays_text(make, tmp_path, monkeypatch):
    sound, arguments = tmp_path / "sound", tmp_path / "arguments"
    record = f"shutil.copyfileobj(sys.stdin.buffer, open({str(sound)!r}, 'wb', 0), 4096)"
    player(tmp_path, monkeypatch, f"open({str(arguments)!r}, 'w').write(json.dumps(sys.argv)); {record}")
    make(first=ALARM, sound={"device": "-x; echo"})
    wait_for(lambda: sound.exists() and sound.stat().st_size > 48_000)
    samples = np.frombuffer(sound.read_bytes()[:48_000], "<i2")
    assert 2 * np.abs(np.fft.rfft(samples)).argmax() == 520
    assert set(np.abs(samples)) == {32_000}
    assert "--device=-x; echo" in json.loads(arguments.read_text())


@pytest.mark.parametrize("script", ["sys.exit(1)", "time.sleep(999)"])
def test_a_sound_output_that_fails_or_hangs_is_trouble(make, tmp_path, monkeypatch, script):
    monkeypatch.setattr("edge.outputs.speaker.Speaker.stuck_after_s", 0.3)
    player(tmp_path, monkeypatch, script)
    panel = make()
    wait_for(lambda: panel.faults.keys() == {Trouble.OUTPUT_FAILED, Trouble.NO_OUTPUT})
