"""What every request must pass before any route sees it, so that a new route is closed until it is opened."""

import re
import socket
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fallwatch.web.site import TEMPLATES, Site, go_to
from fallwatch.web.throttle import Throttle

COOKIE = "fallwatch"
OPEN_PATHS = ("/claim", "/sign-in", "/metrics")
MAX_FORM_BYTES = 65_536
MAX_UPLOAD_BYTES = {
    "/settings/restore": 1_000_000,
    "/setup/lens/file": 2_100_000,
    "/settings/update": 1_700_000_000,
}
REQUEST_BURST, REQUESTS_PER_S = 1000, 100
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_HOST = re.compile(r"(?:([a-z0-9.-]+?)\.?|\[([0-9a-f:.]+)\])(?::\d{1,5})?")


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site
        self._pace = Throttle(REQUEST_BURST, 1 / REQUESTS_PER_S)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_static = scope["path"].startswith("/static/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS | {"Cache-Control": "no-cache" if is_static else "no-store"})
            await send(message)

        await (self._answer(Request(scope), is_static) or self._app)(scope, receive, send_with_headers)

    def _answer(self, request: Request, is_static: bool) -> Response | None:
        """None lets it through."""
        site, path, is_read = self._site, request.scope["path"], request.method in ("GET", "HEAD")
        if self._pace.take(request.client.host if request.client else ""):
            return _refusal("Too many requests; wait a moment.", 429)
        if not (host := self._host(request)):
            return _refusal("The hub is not called that; use its own name or its address.", 421)
        if is_static and is_read:
            return None
        if request.scope["scheme"] != "https" and not _is_loopback(request.scope["server"][0]):
            if path == "/metrics":
                return _refusal("Ask over HTTPS, or anyone on the network could read the token.", 403)
            link = f"https://{host}{'' if site.https_port == 443 else f':{site.https_port}'}/"
            page = TEMPLATES.get_template("plain.html").render(link=link, by="", room="Fallwatch", cues=[])
            return HTMLResponse(page, 200 if is_read else 403)
        if _is_cross_site(request, is_read):
            return _refusal("That request came from another site.", 403)
        request.state.by = site.access.holder_of(request.cookies.get(COOKIE, "")) or ""
        if not (request.state.by or path in OPEN_PATHS):
            if is_read and (path == "/" or "text/html" in request.headers.get("accept", "")):
                return go_to("/sign-in" if site.access.is_claimed else "/claim")
            return _refusal("Sign in first.", 401)
        if "transfer-encoding" in request.headers:
            return _refusal("Say how long the request is.", 411)
        most = MAX_UPLOAD_BYTES.get(path, MAX_FORM_BYTES)
        if int(request.headers.get("content-length", 0)) > most:
            return _refusal(f"That is over {most // 1000} kB, so it is not what this page takes.", 413)
        return None

    def _host(self, request: Request) -> str | None:
        """Another site can point its own name at the hub, but no name that we know, nor a bare address."""
        match = _HOST.fullmatch(request.headers.get("host", "").lower())
        if not match:
            return None
        name, machine = match[1] or match[2], socket.gethostname().lower()
        given = (each.lower() for each in self._site.hub.settings.page.names)
        if name in ("localhost", self._site.host, machine, f"{machine}.local", *given):
            return name
        try:
            return name if ip_address(name).version == 4 else f"[{name}]"
        except ValueError:
            return None


def _is_loopback(address: str) -> bool:
    try:
        return ip_address(address).is_loopback
    except ValueError:
        return False


def _is_cross_site(request: Request, is_read: bool) -> bool:
    """Browsers say where a request comes from. Only a link to a page may come from elsewhere."""
    headers = request.headers
    if is_read and headers.get("sec-fetch-dest") == "document":
        return False
    own = f"{request.scope['scheme']}://{headers['host']}".lower()
    return headers.get("origin", own).lower() != own or headers.get("sec-fetch-site") in (
        "cross-site",
        "same-site",
    )


def _refusal(text: str, status: int) -> Response:
    return PlainTextResponse(text, status, {"Connection": "close"} if status in (411, 413) else None)
