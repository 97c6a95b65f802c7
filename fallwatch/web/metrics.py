"""`/metrics`, for Prometheus."""

import time
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.registry import Collector

from edge.messaging.calling import is_same
from edge.messaging.topics import state_of
from edge.troubles import Trouble
from fallwatch.web.access import RefusedError
from fallwatch.web.site import Site, Visiting

router = APIRouter()
VERSION = version("fallwatch")
STATES = {
    "alarm": "The alarm is raised",
    "test": "A test is on",
    "checking": "Someone may have fallen",
    "acknowledged": "Someone has said that they are coming",
    "presence": "Someone is in view",
    "paused": "A pause or floor time is on",
}


@router.get("/metrics")
def metrics(visit: Visiting) -> Response:
    settings, (scheme, _, given) = (
        visit.hub.settings.metrics,
        visit.request.headers.get("authorization", "").partition(" "),
    )
    if not (
        settings and scheme.lower() == "bearer" and is_same(settings.token.get_secret_value(), given.strip())
    ):
        raise RefusedError("Give the metrics' token, once one is set.", 401)
    registry = CollectorRegistry()
    registry.register(_Hub(visit.site))
    ProcessCollector(registry=registry)
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Hub(Collector):
    def __init__(self, site: Site) -> None:
        self._hub, self._reach = site.hub, site.reach

    def collect(self) -> Iterator[Metric]:
        hub, messenger = self._hub, self._reach.messenger
        glance, status, room = hub.glance, hub.control.status, hub.settings.room
        yield InfoMetricFamily("fallwatch", "This hub", {"room": room, "version": VERSION})
        is_watching = glance.is_watching(time.monotonic())
        yield GaugeMetricFamily("fallwatch_watching", "The loop runs, and a camera can see", is_watching)
        state = state_of(glance, room)
        for key, meaning in STATES.items():
            yield GaugeMetricFamily(f"fallwatch_{key}", meaning, state[key])
        troubles = {each.key: each in glance.troubles for each in Trouble}
        yield _by(GaugeMetricFamily, "trouble", "Each trouble, while it lasts", "trouble", troubles)
        yield _by(CounterMetricFamily, "events", "Events since the start", "event", hub.event_counts)
        yield _by(CounterMetricFamily, "frames", "Frames that the loop has seen", "camera", status.frames)
        yield CounterMetricFamily(
            "fallwatch_dropped_frames", "Frames that came too soon", status.dropped_frames
        )
        yield GaugeMetricFamily(
            "fallwatch_waiting_messages", "Not yet delivered", len(messenger.papers.letters)
        )
        failing = {str(n): each.key in messenger.failures for n, each in enumerate(hub.settings.contact, 1)}
        yield _by(GaugeMetricFamily, "contact_failing", "The last message did not leave", "contact", failing)


def _by(
    kind: type[GaugeMetricFamily | CounterMetricFamily],
    name: str,
    meaning: str,
    label: str,
    values: Mapping[Any, float],
) -> Metric:
    family = kind(f"fallwatch_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([str(key)], value)
    return family
