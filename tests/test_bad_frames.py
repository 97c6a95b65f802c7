"""Whatever the cameras send, the loop goes on and invents no fall."""

from dataclasses import replace

import numpy as np
import pytest

from edge.calibration import Calibration
from edge.cameras import Use
from edge.frames import ColourFrame, DepthFrame
from edge.loop import Loop, play
from models import SHIPPED
from tests.scenes import clip_named, events_of, names, new_loop, shoot, uncalibrated

SHAPE = (120, 160)
DEPTHS = {
    "all holes": (lambda rng: np.zeros(SHAPE, np.uint16), "depth_covered"),
    "NaN": (lambda rng: np.full(SHAPE, np.nan), "depth_covered"),
    "infinite and negative": (lambda rng: rng.choice([np.inf, -np.inf, -1e3], SHAPE), "depth_covered"),
    "only a wall": (lambda rng: rng.normal(2000, 5, SHAPE), "no_floor"),
    "noise": (lambda rng: rng.uniform(0, 8000, SHAPE), "no_floor"),
    "one pixel": (lambda rng: rng.normal(2000, 5, (1, 1)), "no_floor"),
}


@pytest.mark.parametrize("kind", DEPTHS)
def test_depth_that_shows_no_room_is_trouble(kind):
    make, trouble = DEPTHS[kind]
    rng = np.random.default_rng(0)
    frames = (DepthFrame(n / 10, make(rng)) for n in range(50))
    events = events_of(Loop(Calibration(), SHIPPED, Use.DEPTH), frames)
    assert [(event.what, event.detail["trouble"]) for event in events] == [("trouble", trouble)]


@pytest.mark.parametrize("kind", DEPTHS)
def test_bad_depth_amid_a_walk_is_no_fall(kind, rng):
    take = shoot("walk", seed=int(rng.integers(99)))
    frames = [
        replace(f, depth_mm=np.resize(DEPTHS[kind][0](rng), f.depth_mm.shape)) if 2 < f.t < 2.9 else f
        for f in take.frames(Use.DEPTH)
    ]
    assert "fall" not in names(events_of(new_loop(take, Use.DEPTH), frames))


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (120, 160), (700, 300)])
def test_colour_noise_and_flashes_are_no_fall(shape, rng):
    pictures = [rng.integers(rng.choice([1, 40, 256]), size=(*shape, 3), dtype=np.uint8) for _ in range(10)]
    frames = (ColourFrame(n / 10, pictures[rng.integers(10)]) for n in range(40))
    assert "fall" not in names(events_of(Loop(Calibration(), SHIPPED, Use.COLOUR), frames))


def test_an_empty_room_brings_no_event(rng):
    take = replace(shoot("walk", seed=int(rng.integers(99))), clip_starts_s=99, duration_s=10)
    loop = new_loop(take, calibration=uncalibrated(take))
    assert events_of(loop, take.frames()) == []
    assert loop.detector.observer.people == []


@pytest.mark.parametrize("clock", ["reversed", "shuffled", "stuck", "NaN", "far ahead"])
def test_a_broken_clock_makes_no_fall_of_lying_down_gently(clock):
    take, rng = shoot("lie-floor-front"), np.random.default_rng(0)
    frames = list(take.frames())
    times = np.array([frame.t for frame in frames])
    times = {
        "reversed": times[::-1],
        "shuffled": rng.permutation(times),
        "stuck": np.minimum(times, 2),
        "NaN": np.where(rng.random(len(times)) < 0.3, np.nan, times),
        "far ahead": np.where(np.arange(len(times)) == 30, 1e12, times),
    }[clock]
    loop, clock_s, events = new_loop(take), [], []
    for step in play(loop, [replace(frame, t=t) for frame, t in zip(frames, times.tolist(), strict=True)]):
        clock_s.append(loop.now_s)
        events += step.events
    assert "fall" not in names(events)
    assert clock_s == sorted(clock_s)


def test_a_gap_from_standing_to_lying_is_no_fall():
    clip = clip_named("lie-floor-back")
    take = shoot(clip)
    standing, lying = (
        [f for f in take.frames() if a < f.t < b] for a, b in ((-1, 1.5), (clip.script.key_s + 0.5, 99))
    )
    set_back = [replace(frame, t=frame.t - 100) for frame in lying]
    for later in (lying, set_back):
        assert "fall" not in names(events_of(new_loop(take), standing + later))


@pytest.mark.parametrize("back_s", [0.3, 0.9])
def test_a_clock_that_keeps_slipping_back_does_not_make_lying_down_look_quick(back_s):
    take = shoot("lie-floor-back")
    frames = [replace(frame, t=frame.t - back_s * (frame.t // 1.1)) for frame in take.frames()]
    assert "fall" not in names(events_of(new_loop(take), frames))


def test_a_fall_is_still_found_after_the_clock_is_set_back():
    take = shoot("faint-walking")
    frames = [replace(frame, t=frame.t + 1000 * (frame.t < 0.8)) for frame in take.frames()]
    assert names(events_of(new_loop(take), frames)) == ["fall", "checking"]


def test_a_fall_is_still_found_after_the_pictures_change_size():
    take = shoot("faint-walking")
    first = [DepthFrame(-0.2, np.full((48, 64), 2000)), ColourFrame(-0.1, np.full((9, 9, 3), 99, np.uint8))]
    assert names(events_of(new_loop(take), [*first, *take.frames()])) == ["fall", "checking"]
