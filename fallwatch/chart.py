"""The score and the alarm's state over the last seconds, as a strip of picture."""

from collections import deque
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from edge.alarm.machine import State
from edge.events import Event
from edge.kernels import Array
from edge.loop import Loop
from fallwatch.drawing import AMBER, CYAN, FAINT, GREEN, INK, PAPER, RED, write

SIZE_PX = (960, 150)
SHOWN_S = 30.0
SCORE_RANGE = 3.0
STATES = {State.WATCHING: GREEN, State.CHECKING: AMBER, State.ALARM: RED}
_PLOT_TOP, _PLOT_BOTTOM = 34, 128


class _Moment(NamedTuple):
    t: float
    score: float | None
    state: State
    events: list[Event]


class Chart:
    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._moments: deque[_Moment] = deque()
        self._model = ""

    def add(self, events: list[Event]) -> None:
        loop = self._loop
        best = max(loop.detector.scores.values(), key=lambda score: score.value, default=None)
        self._model = f"{best.model} {best.value:+.1f}" if best else "nobody"
        self._moments.append(_Moment(loop.now_s, best.value if best else None, loop.alarm.state, events))
        while self._moments[0].t < loop.now_s - SHOWN_S:
            self._moments.popleft()

    def draw(self) -> Array:
        loop, (width, height) = self._loop, SIZE_PX
        strip = np.full((height, width, 3), PAPER, np.uint8)

        def point(t: float, score: float) -> tuple[int, int]:
            down = (1 - min(max(score / SCORE_RANGE, -1), 1)) / 2
            return round((t - self._moments[0].t) / SHOWN_S * width), round(
                _PLOT_TOP + down * (_PLOT_BOTTOM - _PLOT_TOP)
            )

        level = point(0, 0)[1]
        cv2.line(strip, (0, level), (width, level), FAINT)
        write(strip, "a fall above this line", (width - 170, level - 6), FAINT)
        for before, after in pairwise(self._moments):
            (left, _), (right, _) = point(before.t, 0), point(after.t, 0)
            strip[_PLOT_BOTTOM + 6 :, left : right + 1] = STATES[after.state]
            if before.score is not None and after.score is not None:
                cv2.line(
                    strip, point(before.t, before.score), point(after.t, after.score), CYAN, 1, cv2.LINE_AA
                )
            for row, event in enumerate(after.events):
                cv2.line(strip, (right, _PLOT_TOP), (right, _PLOT_BOTTOM), INK)
                write(strip, event.what.value, (right + 4, _PLOT_BOTTOM - 4 - 16 * row))
        signals = loop.signals
        write(strip, f"{loop.now_s:.1f} s", (8, 22))
        write(strip, loop.alarm.state.value, (100, 22), STATES[loop.alarm.state])
        write(strip, self._model, (220, 22), CYAN)
        write(strip, f"buzzer: {signals.sound.name.lower()}", (420, 22))
        write(strip, f"relay: {'closed' if signals.state is State.ALARM else 'open'}", (580, 22))
        write(strip, " ".join(sorted(trouble.key for trouble in loop.supervisor.troubles)), (720, 22), AMBER)
        return strip
