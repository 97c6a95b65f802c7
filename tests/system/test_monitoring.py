"""Hubs on a real Mosquitto, and under a real Prometheus."""

import json
import ssl
import threading
import time
from contextlib import ExitStack, closing, contextmanager

import pytest
from gpiozero.pins.mock import MockFactory

from edge.appliance.control import Request, ask
from edge.appliance.hub import Hub
from edge.events import Action, Command
from edge.messaging.reach import Reach
from edge.settings import Settings
from edge.troubles import Trouble
from fallwatch.web.identity import identity_in
from models import SHIPPED
from tests.devices import wait_for
from tests.system.cameras import free_port
from tests.system.servers import Prometheus

HUBS = 20


@contextmanager
def a_hub(folder, broker, **allowed):
    """In this process. All have one room's name, as when settings are copied."""
    table = {"state_folder": folder, "depth": {"camera": "none"}, "sound": {"enabled": False}, "room": "a/#+"}
    folder.mkdir()
    hub, stopping = (
        Hub(Settings.model_validate(table | {"mqtt": broker.settings | allowed}), SHIPPED, MockFactory),
        threading.Event(),
    )

    def tick():
        while not stopping.is_set():
            hub.tick()

    reach = Reach(hub)
    hub.start()
    reach.start()
    (thread := threading.Thread(target=tick)).start()
    try:
        yield hub, reach.mqtt.topics
    finally:
        stopping.set()
        thread.join()
        hub.stop()


def count(client, payload):
    return list(client.last.values()).count(payload)


def state(client, topics):
    return json.loads(client.last.get(topics.state, "{}"))


def test_twenty_hubs_share_a_broker_through_a_kill_and_its_restart(hub, broker, tmp_path):
    hub.configure(mqtt=broker.settings).start()
    with ExitStack() as stack:
        others = [stack.enter_context(a_hub(tmp_path / str(number), broker)) for number in range(HUBS - 1)]
        with broker.watched() as client:
            wait_for(lambda: count(client, "online") == HUBS)
            found = [json.loads(text) for topic, text in client.last.items() if topic.endswith("/config")]
            ids = [each["unique_id"] for one in found for each in one["components"].values() if len(each) > 1]
            assert len(set(ids)) == len(ids) == 7 * HUBS
            others[3][0].obey(Command(Action.HELP))
            wait_for(lambda: state(client, others[3][1])["alarm"])
            assert sum(state(client, topics)["alarm"] for _, topics in others) == 1
            hub.end("kill")
            wait_for(lambda: (count(client, "online"), count(client, "offline")) == (HUBS - 1, 1))
        hub.start()
        with broker.failing("down"):
            time.sleep(1)
        with broker.watched() as client:
            wait_for(lambda: count(client, "online") == HUBS)
            assert state(client, others[3][1])["alarm"]
            client.said.clear()
            client.publish("homeassistant/status", "online")
            wait_for(lambda: sum(topic.endswith("/config") for topic in client.said) == HUBS)


@pytest.mark.parametrize("is_allowed", [False, True])
def test_a_command_works_once_never_retained_and_only_if_allowed(broker, tmp_path, is_allowed):
    allowed = {"allow_resolve": is_allowed, "allow_pause": is_allowed}
    with a_hub(tmp_path / "hub", broker, **allowed) as (hub, topics), broker.watched() as client:

        def send(action, nonce=None, retain=False):
            nonce = nonce or wait_for(lambda: state(client, topics))["nonce"]
            client.publish(topics.command, f"{action} {nonce}", qos=1, retain=retain).wait_for_publish()
            time.sleep(1)
            return nonce

        before = wait_for(lambda: state(client, topics))["nonce"]
        hub.obey(Command(Action.HELP))
        wait_for(lambda: state(client, topics)["alarm"])
        send("acknowledge", before)
        send("acknowledge", retain=True)
        assert not hub.event_counts["acknowledged"]
        used = send("acknowledge")
        wait_for(lambda: state(client, topics)["acknowledged"])
        send("acknowledge", used)
        send("resolve", used)
        assert (hub.event_counts["acknowledged"], hub.event_counts["resolved"]) == (1, 0)
        send("resolve")
        wait_for(lambda: hub.event_counts["resolved"] == is_allowed)
        hub.obey(Command(Action.RESOLVE))
        wait_for(lambda: not state(client, topics)["alarm"])
        send("pause")
        wait_for(lambda: hub.event_counts["paused"] == is_allowed)


@pytest.mark.parametrize("how", ["down", "hanging", "busy"])
def test_an_alarm_waits_for_no_broker_and_is_there_when_it_returns(hub, board, broker, ntfy, how):
    hub.configure(mqtt=broker.settings, contact=[ntfy.contact("phone")]).start()
    with broker.watched() as client:
        wait_for(lambda: count(client, "online"))
    with broker.failing(how):
        ask(hub.state.path, Request(action=Action.HELP))
        wait_for(lambda: board.closed and ntfy.titles("phone"))
        assert hub.status.state == "alarm"
    with broker.watched() as client:
        wait_for(lambda: any('"alarm": true' in text for text in client.last.values()))


def test_a_broker_may_forbid_home_assistants_topics_but_not_the_hubs_own(broker, tmp_path, monkeypatch):
    monkeypatch.setattr("edge.messaging.mqtt.TROUBLE_AFTER_S", 0.0)
    with broker.failing("down"):
        broker.allowed = "fallwatch/#"
    with a_hub(tmp_path / "hub", broker) as (hub, _):
        time.sleep(4)
        assert Trouble.BROKER not in hub.glance.troubles
        with broker.failing("down"):
            broker.allowed = "other/#"
        wait_for(lambda: "refuses the hub's topics" in hub.glance.troubles.get(Trouble.BROKER, ""))


def test_prometheus_scrapes_the_hub_and_the_example_rule_fires(hub, tmp_path):
    port, token = free_port(), "Secret" * 5
    page = {"address": "127.0.0.1", "http_port": 0, "https_port": port}
    hub.configure(room='Zoë\'s "den"', page=page, metrics={"token": token}).start()
    wait_for(lambda: hub.status.addresses)
    (crt := tmp_path / "hub.crt").write_text(ssl.get_server_certificate(("127.0.0.1", port)))
    name = identity_in(hub.state.identity).host
    with closing(Prometheus(tmp_path, f"127.0.0.1:{port}", token, crt, name).start()) as prometheus:
        ask(hub.state.path, Request(action=Action.HELP))
        assert wait_for(prometheus.alerts) == ['Someone needs help in Zoë\'s "den"']
