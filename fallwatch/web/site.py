"""What every page has at hand."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import jinja2
from fastapi import Depends, Form, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from edge.appliance.hub import Hub
from edge.messaging.reach import Reach
from fallwatch.setup.steward import Steward
from fallwatch.setup.wizard import Wizard
from fallwatch.web.access import Access

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


@dataclass
class Site:
    hub: Hub
    reach: Reach
    access: Access
    steward: Steward
    wizard: Wizard
    host: str = ""
    https_port: int = 443
    """The server sets these two."""
    uploading: threading.Lock = field(default_factory=threading.Lock)
    cues: dict[str, Callable[[], None]] = field(default_factory=dict)
    """In the demo, the buttons that direct the simulated room."""

    @classmethod
    def of(cls, hub: Hub, reach: Reach, settings_path: Path) -> "Site":
        steward = Steward(hub, settings_path)
        return cls(hub, reach, Access(hub.folder.access), steward, Wizard(hub, steward))


class Visit:
    """One request, once the guard has let it in."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.hub, self.wizard = self.site.hub, self.site.wizard
        self.by: str = getattr(request.state, "by", "")
        self.address = request.client.host if request.client else ""

    def page(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        common = {"by": self.by, "path": self.request.url.path, "room": "Fallwatch", "cues": []}
        if self.by:
            common |= {"room": self.hub.settings.room, "cues": list(self.site.cues)}
        return HTMLResponse(TEMPLATES.get_template(template).render(common | values), status)


async def _visit(request: Request) -> Visit:
    return Visit(request)


Visiting = Annotated[Visit, Depends(_visit)]
Typed = Annotated[str, Form()]
Ticked = Annotated[bool, Form()]


def go_to(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)
