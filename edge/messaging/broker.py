"""One connection to an MQTT broker, driven by the thread that owns it."""

import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from edge.errors import FallwatchError
from edge.settings_messaging import MqttSettings

KEEP_ALIVE_S, PATIENCE_S = 10, 5.0


class Connection:
    def __init__(self, client: Client) -> None:
        self._client, self._refusal = client, ""
        self._topics: dict[int | None, str] = {}
        client.on_publish = lambda _, __, number, reason, ___: self._note(number, reason)
        client.on_subscribe = lambda _, __, number, reasons, ___: self._note(number, reasons[0])

    def publish(self, topic: str, payload: str) -> None:
        self._topics[self._client.publish(topic, payload, qos=1, retain=True).mid] = topic

    def subscribe(self, topic: str, heard: Callable[[bytes], None]) -> None:
        """A retained message is never heard, whether it is old or arrives now."""
        self._client.message_callback_add(
            topic, lambda _, __, said: None if said.retain else heard(bytes(said.payload))
        )
        _, number = self._client.subscribe(topic, options=SubscribeOptions(qos=1, retainAsPublished=True))
        self._topics[number] = topic

    def serve(self, seconds: float) -> None:
        if self._client.loop(seconds) != MQTTErrorCode.MQTT_ERR_SUCCESS:
            raise FallwatchError("the connection was lost")
        if self._refusal:
            raise FallwatchError(f"the broker refuses the hub's topics: {self._refusal}")

    def _note(self, number: int, reason: ReasonCode) -> None:
        """A broker with no Home Assistant may well forbid its topics."""
        if self._topics.pop(number, "").startswith("fallwatch/") and reason.is_failure:
            self._refusal = str(reason)


@contextmanager
def connected(settings: MqttSettings, name: str, will_topic: str | None = None) -> Iterator[Connection]:
    """With a clean start, so that no command waits at the broker for a hub that is away."""
    client = Client(CallbackAPIVersion.VERSION2, name, protocol=MQTTProtocolVersion.MQTTv5)
    answers: list[ReasonCode] = []
    client.on_connect = lambda _, __, ___, reason, ____: answers.append(reason)
    client.connect_timeout = PATIENCE_S
    if settings.username:
        client.username_pw_set(settings.username, settings.password.get_secret_value())
    if will_topic:
        client.will_set(will_topic, "offline", qos=1, retain=True)
    if settings.tls:
        client.tls_set_context(_trust(settings))
    try:
        client.connect(*settings.endpoint, KEEP_ALIVE_S, clean_start=True)
        until_s = time.monotonic() + PATIENCE_S
        while not answers and time.monotonic() < until_s and not client.loop(0.1):
            pass
        if not answers:
            raise FallwatchError(
                "what is at that port does not answer as an MQTT 5 broker; check TLS and the port"
            )
        if answers[0].is_failure:
            raise FallwatchError(f"the broker refuses the hub: {answers[0]}; check the username and password")
        yield Connection(client)
    except ssl.SSLCertVerificationError as error:
        raise FallwatchError(f"the broker's certificate cannot be trusted: {error.verify_message}") from None
    except (ssl.SSLError, ConnectionResetError):
        raise FallwatchError("the broker does not take TLS at that port") from None
    except OSError as error:
        raise FallwatchError(
            f"the broker cannot be reached: {error.strerror or 'it does not answer'}"
        ) from None
    finally:
        with suppress(OSError):  # leaving with the will, so that a hub that stops shows as unavailable too
            client.disconnect(ReasonCode(PacketTypes.DISCONNECT, "Disconnect with will message"))
        if endpoint := client.socket():
            endpoint.close()


def _trust(settings: MqttSettings) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=settings.ca_file and settings.ca_file.expanduser())
    except OSError:
        raise FallwatchError("the certificate's file cannot be read as PEM") from None
