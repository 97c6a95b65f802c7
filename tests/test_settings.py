import re
from pathlib import Path
from typing import get_args
from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from edge.errors import FallwatchError
from edge.settings import ColourSettings, Settings
from edge.settings_file import load_settings
from edge.troubles import Trouble

ROOT = Path(__file__).parents[1]
EXAMPLE = (ROOT / "fallwatch.example.toml").read_text()
EVERYTHING = re.sub(r"^#(?=\S)", "", EXAMPLE, flags=re.MULTILINE)


@pytest.fixture
def load(tmp_path):
    def load_text(text):
        (tmp_path / "hub.toml").write_bytes(text.encode())
        return load_settings(tmp_path / "hub.toml")

    return load_text


def test_the_example_as_it_stands_is_the_defaults(load):
    assert load(EXAMPLE) == load("")


def keys_of(model):
    for name, field in model.model_fields.items():
        yield name
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from keys_of(kind)


def test_the_example_shows_every_setting_and_each_line_of_it_works(load):
    assert [key for key in keys_of(Settings) if not re.search(rf"\b{key}( =|\])", EXAMPLE)] == []
    settings = load(EVERYTHING)
    assert [relay.role for relay in settings.relay] == ["nurse_call", "lamp", "health"]


def test_the_manual_gives_every_trouble_its_words():
    manual = (ROOT / "docs/troubles.md").read_text()
    for trouble in Trouble:
        assert f"| `{trouble.key}` | {trouble.text} | {trouble.remedy} |" in manual


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \t\n\n").replace(" = ", "\t=\t"),
        lambda text: text.replace("[depth]", "[Depth]").replace('role = "lamp"', 'Role = "LAMP"'),
    ],
)
def test_settings_as_people_save_them_are_the_same(load, resave):
    assert load(resave(EVERYTHING)) == load(EVERYTHING)


def test_a_relative_path_starts_at_the_file(load, tmp_path):
    assert load("state_folder = 'här'").state_folder == tmp_path / "här"


NURSE = "[[relay]]\nrole = 'nurse_call'\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[color]\nurl = 'rtsp://h/'", "color is not a setting; the nearest is colour"),
        ("[timing]\ncheking_s = 5", "timing.cheking_s is not a setting; the nearest is checking_s"),
        (f"{NURSE}port = 'a'\n{NURSE}prot = 'b'", "relay[2].prot is not a setting; the nearest is port"),
        ("[depth]\ncamera = 'kinect2'", "depth.camera cannot be 'kinect2'"),
        ("[depth]\ncamera = 'reelsense'", 'is "realsense"'),
        (f"{NURSE}port = 'a'\nat_rest = 'close'", 'is "closed"'),
        ("[timing]\nchecking_s = 0", "timing.checking_s: expected greater than 0"),
        ("[timing]\nchecking_s = inf", "timing.checking_s"),
        ("[timing]\nchecking_s = true", "timing.checking_s"),
        ("[timing]\nchecking_s = 20000", "timing.checking_s"),
        ("[timing]\nlongest_pause_s = 9000", "7200"),
        ("[buzzer]\npin = 17", "buzzer.active_high is missing"),
        (f"[buzzer]\npin = 4\nactive_high = true\n{NURSE}pin = 4\nactive_high = true", "pin 4 is used twice"),
        ("[relay]\nrole = 'lamp'", "write [[relay]]"),
        ("[[relay]]\nrole = 'health'\nport = 'a'", "needs a pin"),
        ("[[button]]\nrole = 'fine'\ndevice = 'k'", "lone button wants help"),
        ("[[button]]\ndevice = 'k'\n[[button]]\nrole = 'fine'\ndevice = 'k'", "key_code of its own"),
        ("[colour]\nurl = '192.0.2.1/s3cret'", "colour.url: expected rtsp://"),
        ("[colour]\nurl = 'rtsp://admin:s3cret@h/'", "give them as username and password"),
        ("[colour]\nurl = 'rtsp://h/'\npassword = 53", "colour.password: put it in quotes"),
        ("[colour]\nurl = 'rtsp://h/'\npassword = '" + "s3cret#" * 20 + "'", "too long"),
        ('[colour]\npassword = "s3cret\\q"', "line 2"),
        ("version = 2", "newer"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 200_000, "kB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_one_line_with_the_file_the_key_and_no_secret(load, tmp_path, text, words):
    with pytest.raises(FallwatchError) as refusal:
        load(text)
    message = str(refusal.value)
    assert message.startswith(str(tmp_path / "hub.toml"))
    assert words in message
    assert "\n" not in message and "s3cret" not in message


@given(st.text(st.characters(codec="ascii"), min_size=1, max_size=30))
def test_any_password_stays_a_password(password):
    colour = ColourSettings(url="rtsp://camera:554/a?b=c", username="ad@min", password=password)
    parts = urlsplit(colour.address())
    assert (parts.hostname, parts.port, parts.path) == ("camera", 554, "/a")
    assert (unquote(parts.username), unquote(parts.password)) == ("ad@min", password)


def test_settings_print_without_their_secrets(load):
    assert not re.search("p@ss|192.0.2", repr(load(EVERYTHING)) + load(EVERYTHING).model_dump_json())
