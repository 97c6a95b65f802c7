"""Giving a running hub its pages."""

import sys
from collections.abc import Callable
from pathlib import Path

from edge.appliance.hub import Hub
from edge.messaging.reach import Reach
from fallwatch.web.announcer import Announcer
from fallwatch.web.server import PageServer
from fallwatch.web.site import Site

# The loop lets go of the GIL in every array operation, and a busy page's thread then keeps it this long.
SWITCH_INTERVAL_S = 0.0002


def serve(hub: Hub, reach: Reach, settings_path: Path, on_listening: Callable[[Site], None]) -> Site:
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    site = Site.of(hub, reach, settings_path)
    server = PageServer(site, lambda: on_listening(site))
    hub.employ(
        server,
        site.wizard.studio,
        Announcer(hub.settings.page, lambda: (site.host, server.ports.get("https"))),
    )
    return site
