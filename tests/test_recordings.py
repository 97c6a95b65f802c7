import json
import pickle
from fractions import Fraction

import av
import numpy as np
import pytest
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory

from edge.cameras import Use
from edge.frames import DepthFrame
from edge.recordings import mcap_format
from edge.recordings.mcap_writer import write_and_read_back, write_mcap
from edge.recordings.opening import open_recording
from tests.recordings import urfd_picture, write_tum, write_video
from tests.scenes import shoot


@pytest.fixture(scope="module")
def take():
    return shoot("trip-walking")


@pytest.fixture(scope="module")
def frames(take):
    return list(take.frames())


@pytest.fixture
def mcap(take, tmp_path):
    write_mcap(tmp_path / "fall.mcap", take.recording, take.joints_m)
    return tmp_path / "fall.mcap"


@pytest.fixture
def tum(frames, tmp_path):
    return write_tum(tmp_path / "tum", frames)


@pytest.fixture
def pictures(frames):
    return [frame.bgr for frame in frames if not isinstance(frame, DepthFrame)]


def events(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def assert_refused(result, name):
    assert result.returncode != 0
    assert len(result.stderr.splitlines()) == 1
    assert str(name) in result.stderr


def test_our_own_recording_comes_back_whole(mcap, take, frames):
    recording = open_recording(mcap)
    assert (recording.calibration, recording.truth) == (take.scene.calibration, take.truth)
    for read, written in zip(recording.frames(Use.BOTH), frames, strict=True):
        assert read.t == pytest.approx(written.t)
        if isinstance(written, DepthFrame):
            assert (read.depth_mm == written.depth_mm).all()
        else:
            assert np.abs(read.bgr.astype(int) - written.bgr).mean() < 4


def test_what_is_read_back_while_writing_is_exactly_what_replays(take, tmp_path):
    path = tmp_path / "fall.mcap"
    read_back = [pickle.dumps(frame) for frame in write_and_read_back(path, take.recording)]
    assert read_back == [pickle.dumps(frame) for frame in open_recording(path).frames(Use.BOTH)]


def test_a_standard_reader_decodes_every_message_as_a_foxglove_schema(mcap, take):
    with mcap.open("rb") as file:
        messages = make_reader(file, decoder_factories=[DecoderFactory()]).iter_decoded_messages()
        last = {schema.name.removeprefix("foxglove."): decoded for schema, _, _, decoded in messages}
    assert last.keys() == {
        "RawImage",
        "CompressedImage",
        "CameraCalibration",
        "FrameTransform",
        "SceneUpdate",
    }
    head = last["SceneUpdate"].entities[0].lines[0].points[0]
    assert (head.x, head.y, head.z) == pytest.approx(take.joints_m(99)[0])
    q = last["FrameTransform"].rotation
    forward = (2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x), 1 - 2 * (q.x**2 + q.y**2))
    assert forward == pytest.approx(np.array(take.scene.colour_pose.rotation)[:, 2])


def test_a_recording_from_a_newer_release_is_refused(run, mcap, monkeypatch):
    monkeypatch.setattr(mcap_format, "VERSION", "0")
    assert "upgrade" in run("replay", mcap).stderr


def test_a_tum_folder_plays_with_its_lens_and_scale(run, take, frames, tmp_path):
    folder = write_tum(tmp_path / "tum", frames, units_per_metre=1000)
    lens = take.scene.depth_lens.resized(*frames[0].depth_mm.shape[::-1])
    intrinsics = f"{lens.fx},{lens.fy},{lens.cx},{lens.cy}"
    fall, checking = events(
        run("replay", folder, "--json", "--depth-scale", 1000, "--intrinsics", intrinsics)
    )
    assert (fall["event"], checking["event"]) == ("fall", "checking")
    assert fall["t"] == pytest.approx(take.truth.falls[0].landed_s, abs=0.6)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n\n" + text.replace("\n", " \n\n").rstrip(),
        lambda text: text.replace(" pictures/", "\t pictures\\"),
        lambda text: "\n".join(text.splitlines()[::-1]),
    ],
)
def test_a_tum_list_as_people_save_it_gives_the_same_frames(tum, resave):
    before = [(frame.t, frame.depth_mm.sum()) for frame in open_recording(tum).frames(Use.DEPTH)]
    (tum / "Depth.TXT").write_bytes(resave((tum / "depth.txt").read_text()).encode())
    (tum / "depth.txt").unlink()
    assert [(frame.t, frame.depth_mm.sum()) for frame in open_recording(tum).frames(Use.DEPTH)] == before


def test_a_tum_list_whose_clock_jumps_back_plays_in_the_order_given(tum):
    times, numbers = (5, 5.2, 5.1, 5.3), (0, 2, 4, 6)
    (tum / "depth.txt").write_text(
        "".join(f"{t} pictures/{n:04}.png\n" for t, n in zip(times, numbers, strict=True))
    )
    assert [frame.t for frame in open_recording(tum).frames(Use.DEPTH)] == pytest.approx([0, 0.2, 0.1, 0.3])


@pytest.mark.parametrize("line", ["soon pictures/0000.png", "nan pictures/0000.png", "12.5"])
def test_a_bad_line_is_refused_by_its_number(run, tum, line):
    (tum / "depth.txt").write_text(f"1 pictures/0000.png\n{line}\n2 pictures/0002.png\n")
    assert_refused(run("replay", tum), "depth.txt, line 2")


def test_colour_pictures_listed_as_depth_are_refused(run, tum):
    (tum / "rgb.txt").replace(tum / "depth.txt")
    assert_refused(run("replay", tum), "0001.png")


@pytest.mark.parametrize(
    ("name", "white_mm"), [("fall-01-cam0", 6000), ("ADL-07-cam0", 7000), ("renamed", 6000)]
)
def test_a_urfd_video_is_read_as_depth_in_its_own_scale(tmp_path, name, white_mm):
    picture = urfd_picture(np.full((240, 320), 3000, np.uint16), white_mm)
    recording = open_recording(write_video(tmp_path / f"{name}.mp4", [picture] * 3))
    assert np.median(next(recording.frames(recording.usual)).depth_mm) == pytest.approx(3000, abs=40)


def test_a_plain_video_is_colour_alone(run, pictures, tmp_path):
    path = write_video(tmp_path / "a: 100%d.mp4", pictures, fps=10)
    assert "with colour" in run("replay", path).stdout
    assert_refused(run("replay", path, "--use", "depth"), path)


def cut(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    return path


@pytest.mark.parametrize("kind", ["mcap", "tum", "mp4", "avi", "mkv"])
def test_a_recording_that_is_cut_short_plays_as_far_as_it_goes_and_says_so(
    run, request, kind, pictures, tmp_path
):
    if kind in ("mcap", "tum"):
        path = request.getfixturevalue(kind)
    else:
        path = write_video(
            tmp_path / f"video.{kind}", pictures, 10, **{"movflags": "faststart"} if kind == "mp4" else {}
        )
    assert run("replay", path).stderr == ""
    cut(path / "pictures/0040.png" if kind == "tum" else path, 0.8)
    result = run("replay", path)
    assert result.returncode == 0
    assert "Played" in result.stdout
    assert str(path) in result.stderr and "cut short" in result.stderr


def test_no_damage_to_our_own_recording_ends_in_a_traceback(run, mcap, rng):
    whole = mcap.read_bytes()
    for at in [*rng.integers(2500, size=6), *rng.integers(len(whole), size=2)]:
        for data in (whole[:at], whole[:at] + rng.bytes(8) + whole[at + 8 :]):
            mcap.write_bytes(data)
            assert len(run("replay", mcap, "--use", "colour").stderr.splitlines()) <= 1


@pytest.mark.parametrize(
    "kind", ["missing", "empty", "text", "noise", "photo", "folder", "cut mp4", "cut mcap"]
)
def test_what_is_no_recording_gets_one_line_that_names_it(run, kind, request, pictures, tmp_path):
    path = tmp_path / ("notes.txt" if kind == "text" else "input.mp4")
    match kind:
        case "empty" | "text" | "noise":
            path.write_bytes(
                {"empty": b"", "text": b"hello\n" * 500, "noise": np.random.default_rng(0).bytes(9999)}[kind]
            )
        case "photo":
            path = request.getfixturevalue("tum") / "pictures/0001.png"
        case "folder":
            path.mkdir()
        case "cut mp4":
            cut(write_video(path, pictures), 0.5)
        case "cut mcap":
            path = cut(request.getfixturevalue("mcap"), 0.01)
    assert_refused(run("replay", path, "--video", tmp_path / "out.mp4"), path)
    assert not list(tmp_path.glob("*out*"))


@pytest.mark.parametrize(
    "option",
    [
        ("--intrinsics", "1,2,3"),
        ("--intrinsics", "nan,1,1,1"),
        ("--intrinsics", "0.9,0.9,0.5,0.5"),
        ("--depth-scale", "0"),
    ],
)
def test_a_bad_option_gets_one_line_that_names_it(run, mcap, option):
    assert_refused(run("replay", mcap, *option), option[0])


def test_video_draws_the_whole_recording_and_never_overwrites_it(run, mcap, take, tmp_path):
    out = tmp_path / "seen.mp4"
    assert run("replay", mcap, "--video", out).returncode == 0
    with av.open(out) as container:
        *_, last = container.decode(video=0)
    assert last.time == pytest.approx(take.duration_s, abs=0.2)
    blue, green, red = np.moveaxis(last.to_ndarray(format="bgr24")[:360, :480].astype(int), 2, 0)
    assert (red > np.maximum(blue, green) + 50).sum() > 200  # the person who is down
    before = out.read_bytes()
    assert_refused(run("replay", out, "--video", out), out)
    assert out.read_bytes() == before


@pytest.mark.parametrize("kind", ["rotated", "odd", "grey", "with sound", "variable rate"])
def test_a_video_as_people_have_it_gives_its_frames_upright_and_on_time(tmp_path, kind):
    picture = np.zeros((61, 81, 3) if kind == "odd" else (60, 80, 3), np.uint8)
    picture[:20, :30] = 200
    times_ms = [0, 100, 133, 400, 900] if kind == "variable rate" else [0, 100, 200, 300, 400]
    with av.open(path := tmp_path / "Zoë's clip.MOV", "w", format="mov") as out:
        stream = out.add_stream("png" if kind in ("odd", "grey") else "libx264", 10)
        sound = out.add_stream("aac", 8000) if kind == "with sound" else None
        stored = np.rot90(picture, -1).copy() if kind == "rotated" else picture
        stream.cctx.height, stream.cctx.width, _ = stored.shape
        stream.cctx.time_base = Fraction(1, 1000)
        stream.cctx.pix_fmt = {"odd": "rgb24", "grey": "gray"}.get(kind, "yuv420p")
        if kind == "rotated":
            stream.set_display_rotation(90)
        for ms in times_ms:
            frame = av.VideoFrame.from_ndarray(stored, format="bgr24")
            frame.pts, frame.time_base = ms, Fraction(1, 1000)
            out.mux(stream.encode(frame))
        out.mux(stream.encode())
        if sound:  # it outlasts the pictures
            noise = av.AudioFrame.from_ndarray(
                np.zeros((1, 24_000), np.float32), format="fltp", layout="mono"
            )
            noise.sample_rate = 8000
            out.mux(sound.encode(noise) + sound.encode())
    found = list(open_recording(path).frames(Use.COLOUR))
    assert [round(1000 * frame.t) for frame in found] == times_ms
    assert all(np.abs(frame.bgr.astype(int) - picture).mean() < 3 for frame in found)
