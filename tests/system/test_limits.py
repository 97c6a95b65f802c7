"""Small files that would unpack to gigabytes, and large ones, under a cap on memory and processor time."""

import re
import resource
import struct
import subprocess
import sys
import zlib
from dataclasses import replace

import numpy as np
import pytest
import zstandard
from mcap.data_stream import RecordBuilder
from mcap.records import Chunk

from edge.recordings.mcap_writer import write_mcap
from tests.recordings import write_video
from tests.scenes import shoot
from tests.test_stored import STORED

MEMORY_BYTES, PROCESSOR_S, HUGE_BYTES = 1_500_000_000, 30, 3_000_000_000


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_S, PROCESSOR_S))

    command = [sys.executable, "-m", "fallwatch", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)


def huge(path):
    """It takes no room on the disk."""
    with path.open("wb") as file:
        file.truncate(HUGE_BYTES)
    return path


def png_of(side):
    def part(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = part(b"IHDR", struct.pack(">IIBBBBB", side, side, 16, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + part(b"IDAT", zlib.compress(bytes(10**6))) + part(b"IEND", b"")


def arguments_for(kind, folder):
    (folder / "depth.txt").write_text("0 a.png\n")
    match kind:
        case "picture":
            (folder / "a.png").write_bytes(png_of(30_000))
        case "picture file" | "list":
            huge(folder / ("depth.txt" if kind == "list" else "a.png"))
        case "video":
            return "replay", write_video(folder / "a.mp4", [np.zeros((64, 5000, 3), np.uint8)] * 2)
        case "chunk":
            packer = zstandard.ZstdCompressor(1).compressobj(HUGE_BYTES)
            data = b"".join(packer.compress(bytes(HUGE_BYTES // 100)) for _ in range(100)) + packer.flush()
            Chunk("zstd", data, 0, 0, 0, HUGE_BYTES).write(builder := RecordBuilder())
            sample = (STORED / "recording.mcap").read_bytes()
            header_end = 8 + 9 + struct.unpack("<Q", sample[9:17])[0]
            (folder / "a.mcap").write_bytes(sample[:header_end] + builder.end())
            return "replay", folder / "a.mcap"
        case "settings":
            return "run", "--config", huge(folder / "a.toml")
        case "lens":
            return "calibrate", "lens", huge(folder / "a.yml")
        case "labels":
            return "evaluate", "recordings", huge(folder / "labels.csv").parent
    return "replay", folder


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        *((kind, "4096 pixels a side") for kind in ("picture", "video")),
        ("picture file", "over 100 MB"),
        ("list", "over 50 MB"),
        ("chunk", "over 256 MB"),
        ("settings", "over 100 kB"),
        ("lens", "over 2 MB"),
        ("labels", "over 20 MB"),
    ],
)
def test_what_is_past_a_limit_is_refused_in_one_line(tmp_path, kind, words):
    result = capped(*arguments_for(kind, tmp_path))
    assert result.returncode == 1 and words in result.stderr and len(result.stderr.splitlines()) == 1, (
        result.stderr
    )


def test_replaying_ten_times_the_length_takes_the_same_memory(tmp_path):
    script = (
        "from fallwatch.cli import app; app(standalone_mode=False); print(open('/proc/self/status').read())"
    )
    peaks_kb = []
    for seconds in (8, 8, 80):  # the first may compile
        path, take = tmp_path / f"{len(peaks_kb)}.mcap", shoot("trip-walking")
        write_mcap(path, replace(take, duration_s=seconds).recording, take.joints_m)
        out = subprocess.check_output([sys.executable, "-c", script, "replay", path], text=True)
        peaks_kb.append(int(re.search(r"VmHWM:\s*(\d+)", out)[1]))
    assert peaks_kb[2] < peaks_kb[1] + 10_000
