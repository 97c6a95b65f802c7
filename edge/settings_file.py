"""Reading the settings from TOML, with errors that say what to type instead."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from edge.errors import FallwatchError
from edge.settings import SYSTEM_SETTINGS, Settings

MAX_LENGTH = 100_000
_CHOICES = ("camera", "role", "at_rest")
_PATHS = ("state_folder", "playback", "port")


def load_settings(path: Path | None) -> Settings:
    """With no path: the system's file if there is one, or else the defaults."""
    if path is None and not SYSTEM_SETTINGS.exists():
        settings = Settings()
    else:
        path = path or SYSTEM_SETTINGS
        try:
            settings = Settings.model_validate(_tidied(_parse(path), path, path.absolute().parent))
        except ValidationError as error:
            problems = sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            raise FallwatchError(f"{path}: {_explain(problems[0])}.") from None  # the cause shows the values
    return settings.model_copy(update={"state_folder": settings.state_folder.expanduser()})


def _parse(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_LENGTH + 1)
        if len(text) > MAX_LENGTH:
            raise FallwatchError(f"{path}: over {MAX_LENGTH // 1000} kB, so not settings; check the name.")
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise FallwatchError(f"{path}: not UTF-8 text; save it as UTF-8.") from None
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
