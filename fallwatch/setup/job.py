"""A step that takes a while. It goes on when the phone's screen locks, and any page can ask how it is."""

import threading
from collections.abc import Callable

from edge.errors import FallwatchError
from edge.worker import log_without_text


class _CancelledError(Exception):
    pass


class Job:
    def __init__(self, name: str, work: Callable[["Job"], None]) -> None:
        self.name, self.text, self.share, self.error = name, "", 0.0, ""
        self.is_hurried = False
        """The user thinks that it has seen enough."""
        self._cancelled = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(work,), name=name, daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive() and not self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def report(self, text: str, share: float, wait_s: float = 0.0) -> None:
        """For the work to call. It ends the work if that has been cancelled."""
        self.text, self.share = text, min(share, 1.0)
        if self._cancelled.wait(wait_s):
            raise _CancelledError

    def _run(self, work: Callable[["Job"], None]) -> None:
        try:
            work(self)
        except _CancelledError:
            pass
        except FallwatchError as error:
            self.error = str(error)
        except Exception as error:
            log_without_text(f"the {self.name} step", error)
            self.error = "This step failed; try it again, and report the fault with the hub's log."
