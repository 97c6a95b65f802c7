"""Every output and button that the settings name, and what each does in each state."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Protocol

from edge.alarm.machine import State
from edge.events import Action, Command
from edge.outputs.gpio import Lapsing, PinButton, PinOutput, Pins, real_pins
from edge.outputs.keys import Key
from edge.outputs.signals import Pattern, Signals
from edge.outputs.speaker import Speaker
from edge.outputs.usb_relay import BoardRelay, RelayBoard
from edge.settings import ButtonSettings, Purpose, RelaySettings, Role, Settings
from edge.troubles import Faults, Trouble, merged
from edge.worker import Worker

# The sound output plays everything but the alarm this softly.
SOFT = 0.15
# A pulse can be missed, so it comes again until someone answers.
PULSE_EVERY_S = 60.0
TRIED_S = 2.0
ACTIONS = {Purpose.HELP: Action.HELP, Purpose.FINE: Action.FINE, Purpose.STAFF_RESET: Action.RESOLVE}


class Switch(Protocol):
    name: str

    @property
    def faults(self) -> Faults: ...

    def set(self, level: float, t: float) -> None:
        """From 0 for off to 1 for fully on. It neither waits nor raises."""


@dataclass(frozen=True)
class Output:
    key: str
    """Its place in the settings."""
    switch: Switch
    level: Callable[[Signals, float], float]
    calls_for_help: bool
    tried_level: float = 1.0


class Panel:
    def __init__(self, settings: Settings, pins: Pins = real_pins) -> None:
        self.outputs: list[Output] = []
        self.pin_buttons: list[PinButton] = []
        self.workers: list[Worker] = []
        self._tried: tuple[str, float] = ("", 0.0)
        self._pins = pins
        self._pin_outputs: list[PinOutput] = []
        self._boards: dict[Path, RelayBoard] = {}
        self._presses: SimpleQueue[Command] = SimpleQueue()
        self._since_s: dict[Pattern | State, float] = {}
        if buzzer := settings.buzzer:
            pin = self._pin("the buzzer", buzzer.pin, buzzer.active_high)
            self.outputs.append(Output("buzzer", pin, self._sound, True))
        if settings.uses_sound:
            self.workers.append(speaker := Speaker(settings.sound.device))
            self.outputs.append(Output("sound", speaker, self._sound, True))
        for number, relay in enumerate(settings.relay):
            level, calls = partial(self._contact, relay), relay.role is Role.NURSE_CALL
            self.outputs.append(
                Output(f"relay.{number}", self._relay(relay), level, calls, not level(Signals(), 0))
            )
        if led := settings.led:
            pin = self._pin("the status light", led.pin, led.active_high)
            self.outputs.append(Output("led", pin, self._light, False, 0.0))
        for button in settings.button:
            self._add_button(button)

    @property
    def faults(self) -> Faults:
        parts = [output.switch.faults for output in self.outputs]
        parts += [button.faults for button in self.pin_buttons]
        parts += [worker.faults for worker in self.workers]
        if not any(output.calls_for_help and not output.switch.faults for output in self.outputs):
            parts.append({Trouble.NO_OUTPUT: ""})
        return merged(parts)

    def start(self) -> None:
        for worker in self.workers:
            worker.start()

    def try_out(self, key: str, t: float) -> None:
        """One output leaves its rest for a moment."""
        self._tried = (key, t + TRIED_S)

    def show(self, signals: Signals, t: float) -> None:
        """Call on every tick. gpiozero's `beep` is not used: its thread dies unseen if a write fails."""
        now = (signals.state, signals.sound, signals.light)
        self._since_s = {each: self._since_s.get(each, t) for each in now}
        tried, until_s = self._tried
        for output in self.outputs:
            is_tried = output.key == tried and t < until_s and signals.state is State.WATCHING
            output.switch.set(output.tried_level if is_tried else output.level(signals, t), t)
        for button in self.pin_buttons:
            button.tend(t)

    def presses(self) -> list[Command]:
        """Since the last call."""
        return [self._presses.get() for _ in range(self._presses.qsize())]

    def close(self) -> None:
        for worker in self.workers:
            worker.stop()
        for each in (*self._pin_outputs, *self.pin_buttons):
            each.close()

    def _sound(self, signals: Signals, t: float) -> float:
        sound = signals.sound
        return sound.is_on(t - self._since_s[sound]) * (1.0 if signals.is_sounding else SOFT)

    def _light(self, signals: Signals, t: float) -> float:
        return signals.light.is_on(t - self._since_s[signals.light])

    def _contact(self, relay: RelaySettings, signals: Signals, t: float) -> float:
        if relay.role is Role.HEALTH:
            return not signals.has_trouble
        if relay.role is Role.LAMP:
            return signals.state is not State.WATCHING
        is_calling = signals.state is State.ALARM
        if is_calling and relay.pulse_s:
            is_calling = (
                not signals.is_acknowledged
                and (t - self._since_s[State.ALARM]) % PULSE_EVERY_S < relay.pulse_s
            )
        return is_calling != (relay.at_rest == "closed")

    def _pin(self, what: str, pin: int, active_high: bool) -> PinOutput:
        self._pin_outputs.append(PinOutput(what, pin, active_high, self._pins))
        return self._pin_outputs[-1]

    def _relay(self, relay: RelaySettings) -> Switch:
        what = f"the {relay.role.replace('_', ' ')} relay"
        if relay.pin is not None:
            output = self._pin(what, relay.pin, bool(relay.active_high))
            if relay.role is not Role.HEALTH:
                return output
            self.workers.append(lapsing := Lapsing(output))
            return lapsing
        assert relay.port
        if relay.port not in self._boards:
            self._boards[relay.port] = RelayBoard(relay.port)
            self.workers.append(self._boards[relay.port])
        return BoardRelay(what, self._boards[relay.port], relay.channel)

    def _add_button(self, button: ButtonSettings) -> None:
        what = f"the {button.role.replace('_', ' ')} button"
        command = Command(ACTIONS[button.role], by=what)

        def press(code: int | None = None) -> None:
            if button.key_code in (None, code):
                self._presses.put(command)

        if button.device:
            self.workers.append(Key(what, button.device, press))
        elif button.pin is not None:
            self.pin_buttons.append(PinButton(what, button.pin, bool(button.active_high), self._pins, press))
