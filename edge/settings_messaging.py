"""The settings for reaching out of the home. With none of them given, nothing leaves it."""

import hashlib
import re
from datetime import time
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    StringConstraints,
    field_validator,
    model_validator,
)

from edge.geometry import Record

MAX_NAME_LENGTH, MAX_ADDRESS_LENGTH, MAX_CONTACTS = 60, 2000, 12
MIN_TOKEN_LENGTH = 24


def _on_the_wall(hour: time) -> time:
    if hour.tzinfo:
        raise ValueError('give the hour alone, as in "07:00"; the zone is time_zone')
    return hour


def _trimmed(secret: SecretStr) -> SecretStr:
    return SecretStr(secret.get_secret_value().strip())


def _is_no_number(hour: object) -> object:
    if isinstance(hour, int | float):  # pydantic would take 7 for seven seconds past midnight
        raise ValueError('expected an hour in quotes, such as "07:00"')
    return hour.strip().zfill(5) if isinstance(hour, str) else hour


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH)]
Secret = Annotated[SecretStr, Field(max_length=MAX_ADDRESS_LENGTH), AfterValidator(_trimmed)]
Hour = Annotated[time, BeforeValidator(_is_no_number), AfterValidator(_on_the_wall)]


class Contact(Record):
    name: Name
    address: Secret
    """As Apprise takes it."""
    notices: bool = True

    @field_validator("address")
    @classmethod
    def _check_address(cls, secret: SecretStr) -> SecretStr:
        if not re.fullmatch(r"[A-Za-z0-9]{2,32}://[^\r\n]+", secret.get_secret_value()):
            raise ValueError("expected an Apprise address, which begins with its service, as in tgram://")
        return secret

    @property
    def key(self) -> str:
        """It outlives a change of name or order, and gives nothing away."""
        return hashlib.sha256(self.address.get_secret_value().encode()).hexdigest()[:16]

    @property
    def service(self) -> str:
        return self.address.get_secret_value().partition(":")[0].lower()

    @property
    def has_button(self) -> bool:
        return self.service in ("ntfy", "ntfys")


class NoticeSettings(Record):
    recovery: bool = True
    trouble: bool = True
    away_at_night_s: Annotated[float, Field(ge=60, le=43_200, strict=True)] | None = None
    no_movement_by: Hour | None = None
    night_from: Hour = time(22)
    night_until: Hour = time(7)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.no_movement_by and (
            self.is_night(self.no_movement_by) or self.no_movement_by == self.night_until
        ):
            raise ValueError("the hour by which there must be movement has to be after the night has ended")
        return self

    def is_night(self, hour: time) -> bool:
        if self.night_from <= self.night_until:
            return self.night_from <= hour < self.night_until
        return not self.night_until <= hour < self.night_from


class HeartbeatSettings(Record):
    url: Secret
    every_s: Annotated[float, Field(ge=1, le=3600, strict=True)] = 60

    @field_validator("url")
    @classmethod
    def _check_url(cls, secret: SecretStr) -> SecretStr:
        if not is_address(secret.get_secret_value()):
            raise ValueError("expected the whole address that the service gave you, from https:// on")
        return secret


class MqttSettings(Record):
    host: Annotated[str, StringConstraints(strip_whitespace=True)]
    port: Annotated[int, Field(ge=1, le=65_535, strict=True)] | None = None
    tls: bool = True
    ca_file: Path | None = None
    username: Annotated[str, Field(max_length=200)] = ""
    password: Annotated[SecretStr, Field(max_length=MAX_ADDRESS_LENGTH)] = SecretStr("")
    allow_resolve: bool = False
    allow_pause: bool = False

    @field_validator("host")
    @classmethod
    def _check_host(cls, host: str) -> str:
        if not re.fullmatch(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*", host):
            raise ValueError("expected the broker's name or address alone, with no mqtt:// and no port")
        return host

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.ca_file and not self.tls:
            raise ValueError("a certificate is of no use without TLS")
        if self.password and not self.username:
            raise ValueError("a password needs a username")
        return self

    @property
    def endpoint(self) -> tuple[str, int]:
        return self.host, self.port or (8883 if self.tls else 1883)


class MetricsSettings(Record):
    token: Secret

    @field_validator("token")
    @classmethod
    def _check_token(cls, secret: SecretStr) -> SecretStr:
        if not re.fullmatch(rf"[!-~]{{{MIN_TOKEN_LENGTH},}}", secret.get_secret_value()):
            raise ValueError(f"expected {MIN_TOKEN_LENGTH} or more letters, digits or signs, with no space")
        return secret


def is_address(url: str, schemes: tuple[str, ...] = ("http", "https")) -> bool:
    try:
        parts = urlsplit(url)
        return bool(parts.scheme in schemes and parts.hostname and parts.port != 0)
    except ValueError:
        return False
