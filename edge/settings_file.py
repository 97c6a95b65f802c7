"""The settings as TOML, with errors that say what to type instead."""

import difflib
import re
import tomllib
from collections.abc import MutableMapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, get_args

import tomlkit
from pydantic import BaseModel, SecretStr, ValidationError
from pydantic_core import ErrorDetails
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table

from edge.errors import FallwatchError
from edge.files import replacing
from edge.settings import SYSTEM_SETTINGS, Settings, usual_state_folder

MAX_LENGTH = 100_000
OWN_NAME = "settings.toml"
_CHOICES = ("camera", "role", "at_rest")
_PATHS = ("state_folder", "playback", "port", "ca_file")


def settings_path(path: Path | None) -> Path:
    """With no path: the system's file if there is one, or else the hub's own, which it makes when it must."""
    return path or (
        SYSTEM_SETTINGS if SYSTEM_SETTINGS.exists() else usual_state_folder().expanduser() / OWN_NAME
    )


def load_settings(given: Path | None) -> Settings:
    path = settings_path(given)
    return _settings_in(_read(path) if given or path.exists() else "", path, f"{path}: ")


@dataclass(frozen=True)
class Revision:
    """The file with some tables changed and its comments kept: valid, and not yet saved."""

    path: Path
    text: str
    settings: Settings

    @classmethod
    def of(cls, path: Path, changes: dict[str, Any]) -> Self:
        """Each change replaces a whole key or table. None removes it."""
        text = _read(path) if path.exists() else "version = 1\n"
        _settings_in(text, path, f"{path}: ")
        document = tomlkit.parse(text)
        try:
            for key, value in changes.items():
                _put(document, key, value)
        except (TOMLKitError, RecursionError):
            raise FallwatchError("The settings hold a value that is no text, number or table.") from None
        text = tomlkit.dumps(document)
        if len(text) > MAX_LENGTH:
            raise FallwatchError(f"The settings would be over {MAX_LENGTH // 1000} kB.")
        return cls(path, text, _settings_in(text, path, ""))

    def save(self) -> None:
        """It may now hold a camera's password, so strangers may no longer read it."""
        path = self.path.resolve()
        with replacing(path, path.stat().st_mode & 0o660 if path.exists() else 0o600) as unfinished:
            unfinished.write_text(self.text, encoding="utf-8")


def as_table(record: BaseModel) -> dict[str, Any]:
    """As a revision takes it, secrets and all."""
    values = record.model_dump(exclude_defaults=True)
    return {
        key: each.get_secret_value() if isinstance(each, SecretStr) else each for key, each in values.items()
    }


def _put(table: MutableMapping[str, Any], key: str, value: Any) -> None:
    key = next((written for written in table if written.lower() == key), key)
    if isinstance(value, dict) and isinstance(table.get(key), Table):
        for inner in [*(written.lower() for written in table[key]), *value]:
            _put(table[key], inner, value.get(inner))
    elif value is None or value == []:
        table.pop(key, None)
    else:
        table[key] = value


def _settings_in(text: str, path: Path, prefix: str) -> Settings:
    try:
        settings = Settings.model_validate(_tidied(_parse(text, path), path, path.absolute().parent))
    except ValidationError as error:
        problems = sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise FallwatchError(f"{prefix}{_explain(problems[0])}.") from None  # the cause shows the values
    return settings.model_copy(update={"state_folder": settings.state_folder.expanduser()})


def _read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_LENGTH + 1)
    except UnicodeDecodeError:
        raise FallwatchError(f"{path}: not UTF-8 text; save it as UTF-8.") from None
    if len(text) > MAX_LENGTH:
        raise FallwatchError(f"{path}: over {MAX_LENGTH // 1000} kB, so not settings; check the name.")
    return text


def _parse(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise FallwatchError(f"{path}: nested too deeply to be a settings file; check the name.") from None
    except ValueError as error:
        hint = "put text in 'single quotes', where a backslash is itself"
        raise FallwatchError(f"{path}: not TOML: {error}; {hint}.") from None


def _tidied(value: Any, path: Path, folder: Path, key: str = "", depth: int = 0) -> Any:
    """Keys and choices in lower case, and paths taken from the file's own folder."""
    if depth > 3:
        return value
    if isinstance(value, dict):
        table = {
            name.lower(): _tidied(each, path, folder, name.lower(), depth + 1) for name, each in value.items()
        }
        if len(table) < len(value):
            raise FallwatchError(
                f"{path}: a key in [{key}] is given twice, in different letter case; keep one."
            )
        return table
    if isinstance(value, list):
        return [_tidied(each, path, folder, key, depth + 1) for each in value]
    if isinstance(value, str) and key in _CHOICES:
        return value.strip().lower()
    if isinstance(value, str) and key in _PATHS and not value.startswith("~"):
        return folder / value
    return value


def _explain(problem: ErrorDetails) -> str:
    place = problem["loc"]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    key = key if key.isprintable() else repr(key)
    match problem["type"]:
        case "extra_forbidden":
            return f"{key} is not a setting; the nearest is {_nearest(str(place[-1]), _keys_at(place[:-1]))}"
        case "literal_error" if key == "version":
            return "version must be 1; a higher number is for a newer Fallwatch"
        case "enum" | "literal_error":
            choices = re.findall(r"'(\w+)'", problem["ctx"]["expected"])
            nearest = _nearest(str(problem["input"]), choices)
            return f'{key} cannot be {problem["input"]!r}; the nearest of {", ".join(choices)} is "{nearest}"'
        case "missing":
            return f"{key} is missing"
        case "tuple_type":
            return f"write [[{key}]], in double brackets, before each one"
        case "model_type":
            return f"write [{key}] on a line of its own, with its settings below"
        case "string_type":
            return f"{key}: put it in quotes"
    reason = problem["msg"].removeprefix("Value error, ").replace("Input should be", "expected")
    return f"{key}: {reason}" if key else reason


def _keys_at(place: tuple[int | str, ...]) -> list[str]:
    model: type[BaseModel] = Settings
    for part in place:
        if isinstance(part, str):
            kind = model.model_fields[part].annotation
            model = next(
                k for k in (kind, *get_args(kind)) if isinstance(k, type) and issubclass(k, BaseModel)
            )
    return list(model.model_fields)


def _nearest(word: str, choices: list[str]) -> str:
    return difflib.get_close_matches(word[:100], choices, n=1, cutoff=0)[0]
