"""The buzzer, the relay and the buttons."""
