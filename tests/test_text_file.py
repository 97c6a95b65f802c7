"""The disk image's fallwatch.txt, as editors save it."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fallwatch.system.text_file import KEYS, parse
from fallwatch.system.wifi import wifi_conf

SHIPPED = (Path(__file__).parents[1] / "systemd/image/fallwatch.txt").read_text()
VALUES = {"wifi name": "Zoë\u2019s: #1 = home", "wifi password": 'p"ss # \\n word', "hub name": "Mum"}


def filled(form="{key} = {value}"):
    text = SHIPPED
    for key, value in VALUES.items():
        text = text.replace(f"{key} =", form.format(key=key, value=value, loud=key.upper().replace(" ", "_")))
    return text


def test_the_shipped_file_names_every_key_and_sets_none():
    assert all(f"\n{key} =\n" in SHIPPED for key in KEYS)
    assert vars(parse(SHIPPED.encode())) == {"values": {}, "problems": []}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("form", ["{key}={value}", "\t{loud} :\xa0{value}  ", "{key} = \u201c{value}\u201d"])
def test_it_reads_the_same_however_it_was_saved(encoding, end, form):
    assert vars(parse(filled(form).replace("\n", end).encode(encoding))) == {"values": VALUES, "problems": []}


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"wifi pasword = hunter22", "line 1: there is no such setting; the nearest is wifi password"),
        (b"\nhunter22", "line 2: write a setting's name"),
        (b"wifi name = a\nwifi password = hunter2", "8 to 63"),
        (b"wifi password = hunter22", "no wifi name"),
        (b"hub name = a\nhub name = hunter2", "twice"),
        (b"claim code = hunter2", "8 to 64"),
        ("wifi name = Zoë".encode("cp1252"), "UTF-8"),
        (b"{\\rtf1 hunter2}", "Make Plain Text"),
        (b"#" * 70_000, "over 65 kB"),
    ],
    ids=range(9),
)
def test_a_mistake_is_named_without_its_value_and_joins_no_network(data, words):
    (problem,) = (told := parse(data)).problems
    assert words in problem and "hunter2" not in problem and "wifi name" not in told.values


@given(st.text(min_size=1, max_size=8), st.text(min_size=8, max_size=63))
def test_no_name_or_password_can_add_a_line_to_the_wifi_settings(name, password):
    lines = wifi_conf(name, password, "gb").splitlines()
    assert len(lines) == 10 and bytes.fromhex(lines[3].removeprefix("ssid=")).decode() == name


def test_the_key_is_that_of_the_standards_own_example():
    assert "psk=f42c6fc52df0ebef9ebb4b90b38a5f902e83fe1b135a70e23aed762e9710a12e" in wifi_conf(
        "IEEE", "password", None
    )
