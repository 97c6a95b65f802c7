"""`fallwatch.txt`: the few things that a hub must be told before its page can be reached."""

import difflib
import json
import re
from dataclasses import dataclass, field

MAX_BYTES = 65_536
# Each key's form, and the same in words.
KEYS = {
    "wifi name": (r".{1,32}", "up to 32 characters"),
    "wifi password": (r".{8,63}|[0-9A-Fa-f]{64}", "8 to 63 characters"),
    "wifi country": (r"[A-Za-z]{2}", "two letters, such as GB"),
    "hub name": (r"[A-Za-z0-9]([A-Za-z0-9-]{0,38}[A-Za-z0-9])?", "letters from a to z, digits and hyphens"),
    "claim code": (r"(?:[ -]*[A-Za-z0-9]){8,64}", "8 to 64 letters or digits"),
    "time server": (r"[A-Za-z0-9.:-]{1,253}", "a name or an address"),
    "ssh key": (r"(ssh|ecdsa|sk)-\S+ +[A-Za-z0-9+/=]{40,}( .*)?", "the whole line from a .pub file"),
}
# Editors turn straight quotes into curled ones as they are typed.
_QUOTED = re.compile(r"""["\u201c\u201d\u201e](.*)["\u201c\u201d]|['\u2018\u2019](.*)['\u2018\u2019]""")
_SETTING = re.compile(r"([^=:]*)[=:](.*)")


@dataclass
class Told:
    values: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """No problem repeats a value, since they are shown on the screen."""


def parse(data: bytes) -> Told:
    """A bad line spoils only itself."""
    if len(data) > MAX_BYTES:
        return Told(problems=[f"fallwatch.txt is over {MAX_BYTES // 1000} kB; save it as plain text."])
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return Told(problems=["fallwatch.txt is not in UTF-8; save it again, with that encoding."])
    if text.startswith("{\\rtf"):
        return Told(
            problems=["fallwatch.txt is rich text; choose Format, Make Plain Text, and save it again."]
        )
    told = Told()
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line.strip() and not line.strip().startswith("#") and (problem := _take(line, told.values)):
            told.problems.append(f"fallwatch.txt, line {number}: {problem}.")
    if "wifi password" in told.values and "wifi name" not in told.values:
        told.problems.append("fallwatch.txt gives a wifi password and no wifi name.")
    if any("wifi password must" in problem for problem in told.problems):
        told.values.pop("wifi name", None)  # or the hub would join any open network of that name
    return told


def _take(line: str, values: dict[str, str]) -> str | None:
    if not (setting := _SETTING.fullmatch(line)):
        return "write a setting's name, then =, then its value"
    typed, value = re.sub(r"[\W_]", "", setting[1].lower()), setting[2].strip()
    key = next((key for key in KEYS if key.replace(" ", "") == typed), None)
    if not key:
        return (
            f"there is no such setting; the nearest is {difflib.get_close_matches(typed[:40], KEYS, 1, 0)[0]}"
        )
    if quoted := _QUOTED.fullmatch(value):
        value = quoted[1] or quoted[2] or ""
    if not value:
        return None
    form, words = KEYS[key]
    if not re.fullmatch(form, value) or (key == "wifi name" and len(value.encode()) > 32):
        return f"the {key} must be {words}"
    return None if values.setdefault(key, value) == value else f"the {key} is given twice; keep one"
