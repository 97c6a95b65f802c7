"""All the ways out of the home, together. Each lies idle until the settings name it."""

from edge.appliance.hub import Hub
from edge.messaging.badge import badge_of
from edge.messaging.heartbeat import Heartbeat
from edge.messaging.messenger import Messenger
from edge.messaging.mqtt import Mqtt


class Reach:
    def __init__(self, hub: Hub) -> None:
        badge, self._hub = badge_of(hub.folder), hub
        self.messenger, self.heartbeat, self.mqtt = Messenger(hub, badge), Heartbeat(hub), Mqtt(hub, badge.id)

    def start(self) -> None:
        self._hub.listener = self.messenger.hear
        self._hub.employ(self.messenger, self.heartbeat, self.mqtt)
