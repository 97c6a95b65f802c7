"""The demo's buzzer and relay."""

from gpiozero import Pin
from gpiozero.pins.mock import MockFactory

from edge.outputs.signals import Sound
from edge.settings import PinSettings, RelaySettings, Role, Settings
from fallwatch import narration

BUZZER_PIN, RELAY_PIN = 17, 27
WIRING = Settings(
    buzzer=PinSettings(pin=BUZZER_PIN, active_high=True),
    relay=(RelaySettings(role=Role.NURSE_CALL, pin=RELAY_PIN, active_high=True),),
)


class MockPins:
    def __init__(self) -> None:
        self.factory = MockFactory()
        self.buzzer, self.relay = self.factory.pin(BUZZER_PIN), self.factory.pin(RELAY_PIN)
        self._sound, self._is_closed = Sound.SILENCE, False

    def changes(self, t: float, sound: Sound) -> list[str]:
        """Since the last call, as lines."""
        lines = []
        if sound is not self._sound:
            lines.append(narration.line(t, "buzzer", f"{sound.name.lower()}: {_level(self.buzzer)}"))
        if self.relay.state != self._is_closed:
            lines.append(
                narration.line(
                    t, "relay", f"{'closed' if self.relay.state else 'open'}: {_level(self.relay)}"
                )
            )
        self._sound, self._is_closed = sound, self.relay.state
        return lines


def _level(pin: Pin) -> str:
    return f"{pin.info.name} is {'high' if pin.state else 'low'}"
