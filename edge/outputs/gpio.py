"""Outputs and buttons on GPIO pins. A pin that fails is tried again for ever, and is never faked."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from gpiozero import Button, Device, DigitalOutputDevice, Factory

from edge.troubles import Faults, Trouble
from edge.worker import Worker

RETRY_S = 5.0
BOUNCE_S = 0.02
# The loop ticks ten times in this.
LAPSE_S = 1.0

Pins = Callable[[], Factory]


@cache
def real_pins() -> Factory:
    """Named outright: left to choose, gpiozero would take mock pins from the environment."""
    from gpiozero.pins.lgpio import LGPIOFactory

    return LGPIOFactory()


class _OnPin:
    trouble: Trouble

    def __init__(self, name: str, make: Callable[[], Device]) -> None:
        self.name = name
        self.device: Device | None = None
        self.faults: Faults = {}
        self._make = make
        self._tried_s = -math.inf

    def tend(self, t: float) -> None:
        if self.device is None and t - self._tried_s >= RETRY_S:
            self._tried_s = t
            try:
                self.device, self.faults = self._make(), {}
            except Exception as error:  # each pin library has errors of its own
                self._fail(error)

    def close(self) -> None:
        """For good: the pin may be another's from now on."""
        self._tried_s = math.inf
        self._release()

    def _release(self) -> None:
        device, self.device = self.device, None
        if device:
            with suppress(Exception):
                device.close()

    def _fail(self, error: Exception) -> None:
        reason = (
            "GPIO needs a Raspberry Pi and `make install-pi`" if isinstance(error, ImportError) else error
        )
        self.faults = {self.trouble: f"{self.name}: {reason}"}
        self._release()


class PinOutput(_OnPin):
    trouble = Trouble.OUTPUT_FAILED

    def __init__(self, what: str, pin: int, active_high: bool, pins: Pins) -> None:
        self._is_on = False

        # Opened in the state that it should have, so that a relay does not click at the start.
        def make() -> Device:
            return DigitalOutputDevice(
                pin, active_high=active_high, initial_value=self._is_on, pin_factory=pins()
            )

        super().__init__(f"{what} on pin {pin}", make)

    def set(self, level: float, t: float) -> None:
        self._is_on = level > 0
        self.tend(t)
        try:
            if device := self.device:
                device.value = self._is_on
        except Exception as error:
            self._fail(error)


class PinButton(_OnPin):
    trouble = Trouble.BUTTON_FAILED

    def __init__(
        self, what: str, pin: int, active_high: bool, pins: Pins, pressed: Callable[[], None]
    ) -> None:
        def make() -> Device:
            button = Button(pin, pull_up=not active_high, bounce_time=BOUNCE_S, pin_factory=pins())
            button.when_pressed = lambda: pressed()
            return button

        super().__init__(f"{what} on pin {pin}", make)


class Lapsing(Worker):
    """An output that stays on only while it is set again and again."""

    def __init__(self, output: PinOutput) -> None:
        super().__init__(output.name)
        self.output = output
        self._set_s = time.monotonic()

    @property
    def faults(self) -> Faults:
        return self.output.faults | super().faults

    def set(self, level: float, t: float) -> None:
        self._set_s = time.monotonic()
        self.output.set(level, t)

    def work(self) -> None:
        while not self.stopping.wait(LAPSE_S / 4):
            if time.monotonic() - self._set_s > LAPSE_S:
                self.output.set(0, -math.inf)
        self.output.set(0, -math.inf)
