"""The settings, as types. `fallwatch.example.toml` shows every one."""

from collections import Counter
from enum import StrEnum
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import quote, urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, IPvAnyAddress, SecretStr, field_validator, model_validator

from edge.alarm.timing import Timing
from edge.cameras import DepthModel, Use
from edge.geometry import Record
from edge.settings_messaging import (
    MAX_CONTACTS,
    Contact,
    HeartbeatSettings,
    MetricsSettings,
    MqttSettings,
    Name,
    NoticeSettings,
    is_address,
)

SYSTEM_SETTINGS = Path("/etc/fallwatch/fallwatch.toml")
SYSTEM_STATE = Path("/var/lib/fallwatch")
# FFmpeg cuts a longer name and password short, and the camera would then refuse them.
MAX_ESCAPED_LOGIN = 127

Pin = Annotated[int, Field(ge=0, le=53, strict=True)]
"""By its Broadcom number."""
Port = Annotated[int, Field(ge=0, le=65_535, strict=True)]


class DepthSettings(Record):
    camera: DepthModel = DepthModel.AUTO
    playback: Path | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.playback and self.camera is not DepthModel.REALSENSE:
            raise ValueError('playback needs camera = "realsense"')
        return self


class ColourSettings(Record):
    url: SecretStr | None = None
    """Some makes want the password in the path, so all of it is a secret."""
    username: str = ""
    password: SecretStr = SecretStr("")
    device: Path | None = None

    @field_validator("url")
    @classmethod
    def _check_url(cls, secret: SecretStr) -> SecretStr:
        url = secret.get_secret_value().strip()
        if "@" in url:
            raise ValueError("leave the name and password out of it, and give them as username and password")
        if not is_address(url, ("rtsp", "http")):
            raise ValueError("expected rtsp://HOST[:PORT]/PATH or http://HOST[:PORT]/PATH")
        scheme = urlsplit(url).scheme
        return SecretStr(scheme + url[len(scheme) :])

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.url) == bool(self.device):
            raise ValueError("give either url or device")
        if ":" in self.username:
            raise ValueError("a username cannot hold a colon")
        if len(self._login) > MAX_ESCAPED_LOGIN:
            raise ValueError("the username and password are too long; 30 characters of any kind always fit")
        return self

    @property
    def _login(self) -> str:
        return ":".join(quote(part, safe="") for part in (self.username, self.password.get_secret_value()))

    @property
    def place(self) -> str:
        """Enough to know it by, and no secret."""
        return urlsplit(self.url.get_secret_value()).netloc if self.url else str(self.device)

    def address(self) -> str:
        """With the password in it: for FFmpeg alone."""
        url = self.url.get_secret_value() if self.url else str(self.device)
        return url if self._login == ":" else url.replace("://", f"://{self._login}@", 1)


class PinSettings(Record):
    """Polarity has no default: a wrong guess leaves a relay closed at rest and open in an alarm."""

    pin: Pin
    active_high: bool


class SoundSettings(Record):
    enabled: bool | None = None
    """Unless told, it is used when there is no buzzer and no nurse call relay."""
    device: Annotated[str, Field(min_length=1)] = "default"


class Role(StrEnum):
    NURSE_CALL = "nurse_call"
    LAMP = "lamp"
    HEALTH = "health"


class RelaySettings(Record):
    role: Role
    pin: Pin | None = None
    active_high: bool | None = None
    port: Path | None = None
    channel: Annotated[int, Field(ge=1, le=16, strict=True)] = 1
    at_rest: Literal["open", "closed"] = "open"
    pulse_s: Annotated[float, Field(ge=0.3, le=30)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.pin is None) == (self.port is None):
            raise ValueError("give either pin or port")
        if (self.pin is None) != (self.active_high is None):
            raise ValueError("pin and active_high go together")
        if self.role is Role.HEALTH and self.port:
            raise ValueError("a USB board holds its state when the hub dies, so a health relay needs a pin")
        if self.role is not Role.NURSE_CALL and (self.at_rest != "open" or self.pulse_s):
            raise ValueError("at_rest and pulse_s are for a nurse_call relay")
        return self


class Purpose(StrEnum):
    HELP = "help"
    FINE = "fine"
    STAFF_RESET = "staff_reset"


class ButtonSettings(Record):
    role: Purpose = Purpose.HELP
    pin: Pin | None = None
    active_high: bool | None = None
    device: Path | None = None
    key_code: Annotated[int, Field(ge=1, le=767, strict=True)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.pin is None) == (self.device is None):
            raise ValueError("give either pin or device")
        if (self.pin is None) != (self.active_high is None):
            raise ValueError("pin and active_high go together")
        if self.key_code and not self.device:
            raise ValueError("key_code needs a device")
        return self


class PageSettings(Record):
    address: IPvAnyAddress = IPv4Address("0.0.0.0")
    http_port: Port | None = None
    https_port: Port | None = None
    names: tuple[Annotated[str, Field(pattern=r"^[A-Za-z0-9.-]{1,253}$")], ...] = ()
    """What else the hub is called, in a care home's own name server."""


def usual_state_folder() -> Path:
    return SYSTEM_STATE if SYSTEM_STATE.is_dir() else Path("~/.local/state/fallwatch")


class Settings(Record):
    version: Literal[1] = 1
    state_folder: Path = Field(default_factory=usual_state_folder)
    room: Name = "Home"
    time_zone: ZoneInfo | None = None
    page: PageSettings = PageSettings()
    depth: DepthSettings = DepthSettings()
    colour: ColourSettings | None = None
    buzzer: PinSettings | None = None
    led: PinSettings | None = None
    sound: SoundSettings = SoundSettings()
    relay: tuple[RelaySettings, ...] = ()
    button: tuple[ButtonSettings, ...] = ()
    timing: Timing = Timing()
    contact: Annotated[tuple[Contact, ...], Field(max_length=MAX_CONTACTS)] = ()
    notices: NoticeSettings = NoticeSettings()
    heartbeat: HeartbeatSettings | None = None
    mqtt: MqttSettings | None = None
    metrics: MetricsSettings | None = None

    @field_validator("time_zone", mode="before")
    @classmethod
    def _find_zone(cls, name: object) -> object:
        if not isinstance(name, str):
            return name
        known = {each.lower(): each for each in available_timezones()}
        if name.strip().lower() not in known:
            raise ValueError('expected a name such as "Europe/London"')
        return known[name.strip().lower()]

    @model_validator(mode="after")
    def _check(self) -> Self:
        wired = [each for each in (self.buzzer, self.led, *self.relay, *self.button) if each]
        places = [f"pin {each.pin}" for each in wired if each.pin is not None]
        places += [f"channel {each.channel} of {each.port}" for each in self.relay if each.port]
        if twice := [place for place, uses in Counter(places).items() if uses > 1]:
            raise ValueError(f"{twice[0]} is used twice")
        if len({contact.key for contact in self.contact}) < len(self.contact):
            raise ValueError("two contacts have the same address")
        roles = {button.role for button in self.button}
        if Purpose.FINE in roles and Purpose.HELP not in roles:
            raise ValueError('whoever presses a lone button wants help; add a "help" button beside "fine"')
        for device in {button.device for button in self.button if button.device}:
            sharers = [button for button in self.button if button.device == device]
            codes = {button.key_code for button in sharers}
            if len(sharers) > 1 and (None in codes or len(codes) < len(sharers)):
                raise ValueError(f"each button on {device} needs a key_code of its own")
        return self

    @property
    def has_depth(self) -> bool:
        return self.depth.camera is not DepthModel.NONE

    @property
    def cameras(self) -> Use | None:
        if not self.has_depth:
            return Use.COLOUR if self.colour else None
        return Use.BOTH if self.colour else Use.DEPTH

    @property
    def wiring(self) -> object:
        return self.buzzer, self.led, self.sound, self.relay, self.button

    @property
    def uses_sound(self) -> bool:
        has_other = self.buzzer or any(relay.role is Role.NURSE_CALL for relay in self.relay)
        return not has_other if self.sound.enabled is None else self.sound.enabled
