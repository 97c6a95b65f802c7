"""The thread that keeps a broker up to date, and takes its commands."""

import json
import secrets
import time
from typing import TYPE_CHECKING

from edge.appliance.glance import Word
from edge.appliance.hub import Hub
from edge.errors import FallwatchError
from edge.events import Command
from edge.messaging.topics import HOME_ASSISTANT_STATUS, Topics, allowed, state_of
from edge.settings_messaging import MqttSettings
from edge.troubles import DeviceError, Faults, Trouble
from edge.worker import Worker

if TYPE_CHECKING:
    from edge.messaging.broker import Connection

LOOK_EVERY_S, IDLE_S = 0.1, 1.0
# A broker that is being restarted must not set every room beeping.
TROUBLE_AFTER_S = 120.0
PAUSE_S = 1800.0


class Mqtt(Worker):
    def __init__(self, hub: Hub, hub_id: str) -> None:
        super().__init__("MQTT")
        self.topics = Topics(hub_id)
        self._hub = hub
        self._published: dict[str, str] = {}
        self._nonce = ""

    @property
    def failure(self) -> str | None:
        return super().faults.get(Trouble.BROKER)

    @property
    def faults(self) -> Faults:
        is_brief = time.monotonic() - self._beat_s < TROUBLE_AFTER_S
        return {} if self.failure and is_brief else super().faults

    def work(self) -> None:
        while not (settings := self._hub.settings.mqtt):
            self.beat()
            if self.stopping.wait(IDLE_S):
                return
        from edge.messaging.broker import connected

        try:
            with connected(settings, self.topics.device, self.topics.availability) as connection:
                self._serve(connection, settings)
        except FallwatchError as error:
            raise DeviceError(Trouble.BROKER, str(error)) from None

    def _serve(self, connection: "Connection", settings: MqttSettings) -> None:
        hub, topics, described, episode, began_s = self._hub, self.topics, None, None, time.monotonic()
        self._published = {}
        connection.subscribe(topics.command, lambda payload: self._obey(payload, settings))
        connection.subscribe(HOME_ASSISTANT_STATUS, lambda _: self._published.clear())
        while hub.settings.mqtt == settings and not self.stopping.is_set():
            glance, room, t = hub.glance, hub.settings.room, time.monotonic()
            if room != described:
                described, description = room, json.dumps(topics.description(room, settings))
            alarm = glance.word is Word.ALARM and glance.since_s
            if alarm != episode:
                episode, self._nonce = alarm, secrets.token_hex(8)
            for topic, payload in (
                (topics.discovery, description),
                (topics.state, json.dumps(state_of(glance, room) | {"nonce": self._nonce})),
                (topics.availability, "online" if glance.is_fresh(t) else "offline"),
            ):
                if self._published.get(topic) != payload:
                    self._published[topic] = payload
                    connection.publish(topic, payload)
            connection.serve(LOOK_EVERY_S)
            if t - began_s > IDLE_S:  # by when a broker that forbids the topics has said so
                self.beat()
        if not (hub.settings.mqtt or self.stopping.is_set()):  # or it would stay there as unavailable
            for topic in (topics.discovery, topics.state):
                connection.publish(topic, "")
            connection.serve(LOOK_EVERY_S)

    def _obey(self, payload: bytes, settings: MqttSettings) -> None:
        """The nonce changes with each command and each alarm, so nothing that was said before works again."""
        for action in allowed(settings):
            if payload.strip().lower() == f"{action} {self._nonce}".encode():
                self._nonce = secrets.token_hex(8)
                self._hub.obey(Command(action, PAUSE_S, "someone on MQTT"))
