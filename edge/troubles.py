"""The catalogue of troubles: every way in which the hub can fail at its job, and what to do about it."""

from collections.abc import Iterable
from enum import Enum


class Trouble(Enum):
    NO_CAMERA = "No camera is set up", "choose one in the set-up"
    DEPTH_SILENT = "The depth camera sends no pictures", "check its cable and its power"
    DEPTH_MISSING = "No depth camera is plugged in", 'plug it in, or set depth.camera to "none"'
    DEPTH_LIBRARY = "The depth camera's library is not installed", "install it as docs/hardware.md says"
    DEPTH_DRIVER = "The depth camera's driver has failed", "replug the camera, on a USB 3 port"
    DEPTH_FROZEN = "The depth camera repeats one picture", "replug it"
    DEPTH_COVERED = "The depth camera measures nothing", "uncover it, and point it into the room"
    DEPTH_MOVED = "The depth camera has been moved or blocked", "put it back, or set up the empty room again"
    NO_FLOOR = "No floor is in view", "tilt the depth camera until a square metre shows"
    COLOUR_SILENT = "The colour camera sends no pictures", "check its power, its cable and its address"
    COLOUR_PASSWORD = "The colour camera refuses the name or password", "correct them in the settings"
    COLOUR_GARBLED = "What the colour camera sends is not video", "check the stream's path in colour.url"
    COLOUR_FROZEN = "The colour camera repeats one picture", "switch it off and on"
    COLOUR_COVERED = "The colour camera shows a blank", "uncover it, and wipe its lens"
    COLOUR_MOVED = "The colour camera has been moved", "put it back, or set up the walk again"
    TOO_DARK = "It is too dark for the colour camera, and no depth camera can see", "turn on a light"
    NO_OUTPUT = "Nothing can sound the alarm", "set up a buzzer, the sound output or a nurse call relay"
    OUTPUT_FAILED = "An output does not work", "check its cable, and its name in the settings"
    BUTTON_FAILED = "A button cannot be read", "check its cable or battery, and its name in the settings"
    UNREACHABLE = "No contact can be reached", "check the hub's network, and the contacts in the set-up"
    BAD_CONTACT = "A contact's address cannot be used", "correct it in the settings"
    BROKER = "The hub is not connected to its MQTT broker", "check the broker, and its settings on the hub"
    DISK = "The disk is full or cannot be written", "free some space or replace it; alarms still work"
    STORE_DAMAGED = "A stored file was damaged and has been set aside", "check the disk"
    CALIBRATION = "The calibration cannot be read, and the hub watches without it", "set the room up again"
    PAGE = "The hub's page cannot be served", "check the address and ports under [page] in the settings"
    SOFTWARE = "A part of the hub has stopped", "restart the hub, and report the fault with its log"

    __hash__ = object.__hash__  # Enum's own is in Python, and the loop looks troubles up on every frame

    def __init__(self, text: str, remedy: str) -> None:
        self.text, self.remedy = text, remedy

    @property
    def key(self) -> str:
        return self.name.lower()

    def explain(self, detail: str = "") -> str:
        return f"{self.text}{f' ({detail})' if detail else ''}: {self.remedy}."


Faults = dict[Trouble, str]
"""What is wrong now, each with any detail. No detail may hold a secret."""


def merged(parts: Iterable[Faults]) -> Faults:
    details: dict[Trouble, dict[str, None]] = {}
    for part in parts:
        for trouble, detail in part.items():
            details.setdefault(trouble, {})[detail] = None
    return {trouble: "; ".join(filter(None, each)) for trouble, each in details.items()}


class DeviceError(Exception):
    def __init__(self, trouble: Trouble, detail: str = "") -> None:
        super().__init__(trouble, detail)
        self.trouble, self.detail = trouble, detail
