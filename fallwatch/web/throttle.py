"""A limit on how often something may be done."""

import threading
import time

MAX_KEYS = 1000


class Throttle:
    """Each key may do it `burst` times at once, and earns another go every `every_s`."""

    def __init__(self, burst: int, every_s: float) -> None:
        self._burst, self._every_s = burst, every_s
        self._clear_at_s: dict[str, float] = {}
        self._lock = threading.Lock()

    def take(self, key: str = "") -> float:
        """0 if it may; otherwise how many seconds until it may."""
        with self._lock:
            t = time.monotonic()
            clear_at_s = max(self._clear_at_s.pop(key, t), t)
            wait_s = max(0.0, clear_at_s - t - (self._burst - 1) * self._every_s)
            self._clear_at_s[key] = clear_at_s if wait_s else clear_at_s + self._every_s
            if len(self._clear_at_s) > MAX_KEYS:
                del self._clear_at_s[next(iter(self._clear_at_s))]
            return wait_s

    def give_back(self, key: str = "") -> None:
        with self._lock:
            if key in self._clear_at_s:
                self._clear_at_s[key] -= self._every_s
