"""A thread that looks after one device or file, so that the loop never waits for it."""

import logging
import threading
import time
import traceback

from edge.troubles import DeviceError, Faults, Trouble

log = logging.getLogger(__name__)

FIRST_RETRY_S = 0.25
# A spell of work this long shows that the device is well again, and the back-off starts afresh.
WELL_AFTER_S = 30.0


class Worker:
    """Calls `work` again and again, with back-off. Subclasses call `beat` whenever the device answers."""

    longest_retry_s = 5.0
    stuck: Trouble | None = None
    """What it is when no beat comes for `stuck_after_s`."""
    stuck_after_s = 3.0

    def __init__(self, name: str) -> None:
        self.name = name
        self.stopping = threading.Event()
        self._error: DeviceError | None = None
        self._beat_s = time.monotonic()
        self._thread = threading.Thread(target=self._persevere, name=name, daemon=True)

    def work(self) -> None:
        """Open the device and serve it until `stopping` is set. Raise DeviceError when it fails."""
        raise NotImplementedError

    def start(self) -> None:
        self._beat_s = time.monotonic()
        self._thread.start()

    def stop(self) -> None:
        self.stopping.set()

    def join(self, timeout_s: float) -> None:
        if self._thread.ident:
            self._thread.join(timeout_s)

    @property
    def cpu_s(self) -> float:
        """Its thread's time on the processor."""
        ident = self._thread.is_alive() and self._thread.ident
        return time.clock_gettime(time.pthread_getcpuclockid(ident)) if ident else 0.0

    def beat(self) -> None:
        self._error, self._beat_s = None, time.monotonic()

    @property
    def faults(self) -> Faults:
        if self._thread.ident and not (self._thread.is_alive() or self.stopping.is_set()):
            return {Trouble.SOFTWARE: self.name}
        if error := self._error:
            return {error.trouble: error.detail}
        if self.stuck and time.monotonic() - self._beat_s > self.stuck_after_s:
            return {self.stuck: f"{self.name} does not answer"}
        return {}

    def _persevere(self) -> None:
        retry_s = FIRST_RETRY_S
        while not self.stopping.is_set():
            began_s = time.monotonic()
            try:
                self.work()
            except DeviceError as error:
                self._error = DeviceError(
                    error.trouble, error.detail
                )  # without its frames, which hold devices
            except Exception as error:
                if not (self._error and self._error.trouble is Trouble.SOFTWARE):
                    log_without_text(self.name, error)
                self._error = DeviceError(Trouble.SOFTWARE, self.name)
            retry_s = FIRST_RETRY_S if self._beat_s - began_s > WELL_AFTER_S else retry_s
            self.stopping.wait(retry_s)
            retry_s = min(2 * retry_s, self.longest_retry_s)


def log_without_text(name: str, error: Exception) -> None:
    """Its kind and where it arose. A library's message may repeat an address, password and all."""
    places = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s failed with %s at\n%s", name, type(error).__name__, places.rstrip())
