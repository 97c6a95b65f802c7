"""Every parser of ours, on good files that have been mangled. Each reads them or names the fault."""

import io
import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibration.lens_files import read_lens
from edge.cameras import Use
from edge.errors import FallwatchError
from edge.recordings.tum import open_tum
from edge.settings_file import load_settings
from fallwatch.setup import backup
from fallwatch.system import text_file
from tests.test_settings import EVERYTHING
from training.labels import labelled_in

ROOT = Path(__file__).parents[1]
FUZZ_EXAMPLES = int(os.environ.get("FALLWATCH_FUZZ", 100))
LENS = """%YAML:1.0
image_width: 640
image_height: 480
camera_matrix: !!opencv-matrix
   data: [ 535.9, 0., 342.2, 0., 535.9, 235.5, 0., 0., 1. ]
distortion_coefficients:
   data: [ -0.26, -0.04, 0.001, 0., 0.23 ]
"""
NASTY = [
    *(
        "",
        "\0",
        "\ufeff",
        "\r",
        "\n",
        '"',
        "'",
        "\\",
        "[",
        "]",
        "{",
        "}",
        "=",
        ":",
        ",",
        "#",
        "&a *a",
        "../",
        "é",
    ),
    *(
        "nan",
        "inf",
        "-1",
        "0",
        "1e999",
        "9" * 5000,
        "true",
        "null",
        "[[]]",
        "[" * 3000,
        "x" * 300,
        "07:00:00Z",
    ),
]
edits = st.lists(
    st.tuples(
        st.integers(0, 10**6), st.sampled_from([0, 1, 3, 12]), st.sampled_from(NASTY) | st.text(max_size=3)
    ),
    min_size=1,
    max_size=3,
)
PARSERS = {
    "hub.toml": (
        "\n".join(line for line in EVERYTHING.splitlines() if not line.startswith("#")),
        load_settings,
    ),
    "lens.yml": (LENS, lambda path: read_lens(path, io.BytesIO(path.read_bytes()))),
    "labels.csv": ("recording,label,seconds\nlabels.csv,fall,1.5\n", lambda path: labelled_in(path.parent)),
    "depth.txt": ("# x\n1.0 a.png\n1.1 b.png\n", lambda path: list(open_tum(path.parent).frames(Use.DEPTH))),
    "fallwatch.txt": (
        "wifi name = x\nwifi password = 12345678\n",
        lambda path: text_file.parse(path.read_bytes()),
    ),
    "backup.json": (
        (ROOT / "tests/stored/backup.json").read_text(),
        lambda path: backup._read(path.read_bytes()),
    ),
}


@pytest.mark.parametrize("name", PARSERS)
def test_a_mangled_file_never_ends_in_a_traceback(name, tmp_path):
    @settings(max_examples=FUZZ_EXAMPLES)
    @given(edits)
    def check(changes):
        text, parse = PARSERS[name]
        for place, cut, put in changes:
            place = place * 7919 % (len(text) + 1)
            text = text[:place] + put + text[place + cut :]
        (tmp_path / name).write_bytes(text.encode())
        with suppress(FallwatchError):
            parse(tmp_path / name)

    check()
