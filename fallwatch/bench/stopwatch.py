"""Timing the shipped loop stage by stage, with no timer in the firmware itself."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, Self
from unittest.mock import patch

import numpy as np

from edge.colour.stage import ColourStage
from edge.depth.pose import PoseEstimator
from edge.depth.stage import DepthStage
from edge.detection.detector import Detector
from edge.loop import Loop

# Each is charged for its own time, less that of those that it calls.
STAGES = {
    "depth": (DepthStage, "see"),
    "pose": (PoseEstimator, "estimate"),
    "colour": (ColourStage, "see"),
    "fusion": (Detector, "see"),
    "alarm": (Loop, "step"),
}


class Spread(NamedTuple):
    median: float
    p99: float
    worst: float

    @classmethod
    def of(cls, values: Sequence[float]) -> Self:
        return cls(*np.percentile(values, (50, 99, 100)).round(3).tolist())


class Stopwatch:
    def __init__(self) -> None:
        self._spent_ns, self._inner_ns = Counter[str](), 0

    @contextmanager
    def on_the_stages(self) -> Iterator[Self]:
        with ExitStack() as stack:
            for name, (owner, method) in STAGES.items():
                stack.enter_context(patch.object(owner, method, self.timed(name, getattr(owner, method))))
            yield self

    def timed(self, name: str, work: Callable[..., Any]) -> Callable[..., Any]:
        def timed_work(*arguments: Any) -> Any:
            before_ns, self._inner_ns, began_ns = self._inner_ns, 0, time.perf_counter_ns()
            result = work(*arguments)
            whole_ns = time.perf_counter_ns() - began_ns
            self._spent_ns[name] += whole_ns - self._inner_ns
            self._inner_ns = before_ns + whole_ns
            return result

        return timed_work

    def lap_ms(self) -> dict[str, float]:
        """Since the last lap. `frame` is all the stages together."""
        spent_ms = dict.fromkeys(STAGES, 0.0) | {name: ns / 1e6 for name, ns in self._spent_ns.items()}
        self._spent_ns.clear()
        return {"frame": sum(spent_ms[name] for name in STAGES)} | spent_ms
