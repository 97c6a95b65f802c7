"""A request every so often, for a service that raises its own alarm when they stop."""

import math
import time

from edge.appliance.hub import Hub
from edge.errors import FallwatchError
from edge.settings_messaging import HeartbeatSettings
from edge.worker import Worker

LOOK_EVERY_S, RETRY_S = 0.5, 10.0


def beat_once(settings: HeartbeatSettings) -> None:
    from edge.messaging.fetching import fetching

    with fetching(settings.url.get_secret_value()):
        pass


class Heartbeat(Worker):
    def __init__(self, hub: Hub) -> None:
        super().__init__("the heartbeat")
        self.failure: str | None = None
        self._hub = hub

    def work(self) -> None:
        due_s = -math.inf
        while not self.stopping.wait(LOOK_EVERY_S):
            settings, glance, t = self._hub.settings.heartbeat, self._hub.glance, time.monotonic()
            if settings and t >= due_s and glance.is_watching(t):
                try:
                    beat_once(settings)
                    self.failure, due_s = None, t + settings.every_s
                except FallwatchError as error:  # no trouble, since the service notices for itself
                    self.failure, due_s = str(error), t + min(settings.every_s, RETRY_S)
            self.beat()
