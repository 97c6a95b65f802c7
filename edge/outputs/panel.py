"""The buzzer, relay and buttons on GPIO pins."""

from queue import SimpleQueue
from typing import Self

from gpiozero import Button, DigitalOutputDevice, Factory
from gpiozero.pins.mock import MockFactory

from edge.events import Action, Command
from edge.geometry import Record
from edge.outputs.signals import Signals, Sound


class Wiring(Record):
    """Broadcom pin numbers. A button goes between its pin and ground."""

    buzzer_pin: int = 17
    buzzer_active_high: bool = True
    relay_pin: int = 27
    relay_active_high: bool = True
    help_pin: int | None = 22
    fine_pin: int | None = 23


class Panel:
    def __init__(self, wiring: Wiring, pins: Factory) -> None:
        self.buzzer = DigitalOutputDevice(
            wiring.buzzer_pin, active_high=wiring.buzzer_active_high, pin_factory=pins
        )
        self.relay = DigitalOutputDevice(
            wiring.relay_pin, active_high=wiring.relay_active_high, pin_factory=pins
        )
        self.buttons: dict[Action, Button] = {}
        self._presses: SimpleQueue[Command] = SimpleQueue()
        self._sound, self._sound_since_s = Sound.SILENCE, 0.0
        for action, pin in ((Action.HELP, wiring.help_pin), (Action.FINE, wiring.fine_pin)):
            if pin is not None:
                self._add_button(action, Button(pin, bounce_time=0.02, pin_factory=pins))

    @classmethod
    def on_mock_pins(cls, wiring: Wiring | None = None) -> Self:
        return cls(wiring or Wiring(), MockFactory())

    def show(self, signals: Signals, t: float) -> None:
        """Call on every tick. gpiozero's `beep` is not used: its thread dies unseen if a write fails."""
        self.relay.value = signals.relay_closed
        if signals.sound is not self._sound:
            self._sound, self._sound_since_s = signals.sound, t
        self.buzzer.value = signals.sound.is_on(t - self._sound_since_s)

    def presses(self) -> list[Command]:
        """Since the last call."""
        return [self._presses.get() for _ in range(self._presses.qsize())]

    def close(self) -> None:
        for device in (self.buzzer, self.relay, *self.buttons.values()):
            device.close()

    def _add_button(self, action: Action, button: Button) -> None:
        button.when_pressed = lambda: self._presses.put(Command(action))
        self.buttons[action] = button
