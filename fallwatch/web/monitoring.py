"""Setting up what watches the hub: the heartbeat, an MQTT broker, and Prometheus. Each is tried first."""

import secrets
from contextlib import ExitStack
from typing import Annotated, Any

from fastapi import APIRouter, Form, UploadFile
from fastapi.responses import Response

from edge.files import replacing
from edge.messaging.heartbeat import beat_once
from fallwatch.setup.steward import nothing_saved_unless, saving
from fallwatch.web.site import Ticked, Typed, Visiting, go_to

router = APIRouter()


@router.post("/setup/contacts/heartbeat")
def set_heartbeat(visit: Visiting, url: Typed = "") -> Response:
    changes = {"heartbeat": {"url": url} if url else None}
    if heartbeat := visit.site.steward.revise(changes).settings.heartbeat:
        with nothing_saved_unless():
            beat_once(heartbeat)
    visit.site.steward.change(changes, "the heartbeat", visit.by)
    visit.wizard.note(has_pulled_plug=False)
    return go_to("/setup/contacts")


@router.post("/setup/contacts/lapsed")
def note_lapse(visit: Visiting) -> Response:
    visit.wizard.note(has_pulled_plug=True)
    return go_to("/setup/contacts")


@router.get("/settings/monitoring")
def monitoring_page(visit: Visiting) -> Response:
    settings, mqtt = visit.hub.settings, visit.site.reach.mqtt
    return visit.page(
        "monitoring.html",
        mqtt=settings.mqtt,
        failure=mqtt.failure,
        topic=mqtt.topics.state,
        has_metrics=settings.metrics is not None,
    )


@router.post("/settings/mqtt")
def set_mqtt(
    visit: Visiting,
    host: Typed,
    port: Annotated[int | None, Form()] = None,
    username: Typed = "",
    password: Typed = "",
    tls: Ticked = False,
    allow_resolve: Ticked = False,
    allow_pause: Ticked = False,
    certificate: UploadFile | None = None,
) -> Response:
    """The password and certificate that it has are kept, but only for the broker that they were meant for."""
    from edge.messaging.broker import connected

    old, pem = visit.hub.settings.mqtt, certificate.file.read() if certificate else b""
    table: dict[str, Any] = {"host": host, "tls": tls, "username": username, "password": password}
    table |= {"allow_resolve": allow_resolve, "allow_pause": allow_pause} | ({"port": port} if port else {})
    if old and (old.host, old.port, old.tls, old.username) == (host.strip(), port, tls, username):
        table["password"] = password or old.password.get_secret_value()
        table |= {"ca_file": str(old.ca_file)} if old.ca_file else {}
    path = visit.hub.folder.path / "broker.pem"
    table |= {"ca_file": str(path)} if pem else {}
    settings = visit.site.steward.revise({"mqtt": table}).settings.mqtt
    assert settings
    visit.hub.errands.run(visit.hub.check_is_calm)
    with ExitStack() as keeping:
        if pem:
            keeping.enter_context(saving(path))
            (unfinished := keeping.enter_context(replacing(path))).write_bytes(pem)
            settings = settings.model_copy(update={"ca_file": unfinished})
        with nothing_saved_unless(), connected(settings, f"fallwatch_trial_{secrets.token_hex(4)}"):
            pass
    visit.site.steward.change({"mqtt": table}, "MQTT", visit.by)
    return go_to("/settings/monitoring")


@router.post("/settings/mqtt/off")
def end_mqtt(visit: Visiting) -> Response:
    visit.site.steward.change({"mqtt": None}, "MQTT", visit.by)
    return go_to("/settings/monitoring")


@router.post("/settings/metrics")
def set_metrics(visit: Visiting, token: Typed = "") -> Response:
    visit.site.steward.change({"metrics": {"token": token} if token else None}, "the metrics", visit.by)
    return go_to("/settings/monitoring")
