"""One story, or a recording, through the loop and shown in the terminal."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from rich.color import Color
from rich.console import Console, Group
from rich.live import Live
from rich.style import Style
from rich.text import Text

from edge.alarm.machine import State
from edge.alarm.timing import Timing
from edge.depth.grid import KINECT_V2
from edge.frames import ColourFrame
from edge.kernels import Array
from edge.loop import Loop, Step, play
from edge.outputs.panel import Panel
from edge.recordings.opening import open_recording
from edge.recordings.recording import Recording
from fallwatch import narration
from fallwatch.demo.pins import WIRING, MockPins
from fallwatch.drawing import both_views
from fallwatch.film import filming
from fallwatch.replay import as_far_as_it_goes
from simulator.clip import load_clips
from simulator.scene import compose
from simulator.shoot import Shoot

# A room in which both cameras see the whole story.
ROOM_SEED = 64
ALARM_SHOWN_S = 3.0
REDRAW_S = 0.15
STATE_STYLES = {
    State.WATCHING: "black on green",
    State.CHECKING: "black on yellow",
    State.ALARM: "white on red",
}


def story() -> Recording:
    """Someone walks in, sits, walks on, trips and stays down."""
    clip = next(clip for clip in load_clips() if clip.script.name == "story")
    scene = compose(clip, np.random.default_rng(ROOM_SEED), depth_lens=KINECT_V2)
    duration_s = clip.script.key_s + Timing().checking_s + ALARM_SHOWN_S
    return Shoot(scene, ROOM_SEED, duration_s, depth_fps=15).recording


def run_story(path: Path | None, models: Path, video: Path | None, fast: bool) -> None:
    recording, console = open_recording(path) if path else story(), Console(highlight=False, markup=False)
    loop = Loop(recording.calibration, models, recording.usual, recording.timing)
    captions = list(recording.truth.captions if recording.truth else ())
    pins = MockPins()
    console.print(f"{path or 'A simulated room'}, with the buzzer and relay on mock pins.", soft_wrap=True)
    with closing(Panel(WIRING, lambda: pins.factory)) as panel, filming(video, loop, source=path) as film:
        steps = play(loop, as_far_as_it_goes(recording.frames(recording.usual)), panel)
        if console.is_terminal and not fast:
            steps = _shown_live(steps, loop, pins, console)
        for step in steps:
            film(step)
            lines = []
            while captions and captions[0][0] <= loop.now_s:
                lines.append(narration.line(loop.now_s, "person", captions.pop(0)[1]))
            lines += map(narration.as_text, step.events)
            for text in lines + pins.changes(loop.now_s, loop.signals.sound):
                console.print(text, soft_wrap=True)


def _shown_live(steps: Iterable[Step], loop: Loop, pins: MockPins, console: Console) -> Iterator[Step]:
    """At life's pace, with both views drawn in the terminal."""
    bgr, drawn_s, started_s = None, -np.inf, -np.inf
    with Live(console=console, auto_refresh=False) as live:
        for step in steps:
            yield step
            bgr = step.frame.bgr if isinstance(step.frame, ColourFrame) else bgr
            # After a hold-up, such as compiling the kernels, the pace picks up from where it is.
            started_s = max(started_s, time.monotonic() - loop.now_s - REDRAW_S)
            time.sleep(min(max(0, started_s + loop.now_s - time.monotonic()), REDRAW_S))
            if loop.now_s - drawn_s >= REDRAW_S:
                drawn_s, state = loop.now_s, loop.alarm.state
                status = Text.assemble(
                    (f" {state} ", STATE_STYLES[state]),
                    f"  {loop.now_s:5.1f} s   buzzer {'ON ' if pins.buzzer.state else 'off'}",
                    f"   relay {'CLOSED' if pins.relay.state else 'open'}",
                )
                views = both_views(loop.detector.observer, bgr)
                live.update(
                    Group(_in_blocks(views, min(console.width, 110, 5 * console.height - 20)), status),
                    refresh=True,
                )


def _in_blocks(bgr: Array, columns: int) -> Text:
    """Each character is two pixels: its upper half, and its background."""
    rows = max(1, round(columns * bgr.shape[0] / bgr.shape[1] / 2))
    rgb = cv2.resize(bgr, (max(1, columns), 2 * rows), interpolation=cv2.INTER_AREA)[..., ::-1].tolist()
    text = Text(no_wrap=True)
    for upper, lower in zip(rgb[::2], rgb[1::2], strict=True):
        for top, bottom in zip(upper, lower, strict=True):
            text.append("▀", Style.from_color(Color.from_rgb(*top), Color.from_rgb(*bottom)))
        text.append("\n")
    return text
