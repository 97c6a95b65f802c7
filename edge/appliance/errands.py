"""Work that other threads need done on the loop's own, between two ticks."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any, TypeVar

from edge.errors import FallwatchError

PATIENCE_S = 5.0
Result = TypeVar("Result")


class Errands:
    def __init__(self) -> None:
        self._waiting: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()

    def run(self, errand: Callable[[], Result]) -> Result:
        """Returns when the tick that ran it is over, so that its effect shows."""
        future: Future[Result] = Future()
        self._waiting.put((errand, future))
        try:
            return future.result(PATIENCE_S)
        except TimeoutError:
            future.cancel()
            raise FallwatchError(
                "The hub does not answer; try again, and restart it if this goes on."
            ) from None

    @contextmanager
    def served(self) -> Iterator[None]:
        """Around a tick. An errand's error goes to whoever sent it, and never to the loop."""
        done = []
        for _ in range(self._waiting.qsize()):
            errand, future = self._waiting.get()
            if future.set_running_or_notify_cancel():
                try:
                    done.append((future, errand()))
                except Exception as error:
                    future.set_exception(error)
        yield
        for future, result in done:
            future.set_result(result)
