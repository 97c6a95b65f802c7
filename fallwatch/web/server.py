"""Serving the pages from a thread of the hub's own process."""

import asyncio
import errno
import logging
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

import uvicorn

from edge.troubles import DeviceError, Trouble
from edge.worker import Worker
from fallwatch.web.announcer import addresses_of
from fallwatch.web.app import make_app
from fallwatch.web.identity import identity_in
from fallwatch.web.site import Site

# The second is for a hub that may not take the first, or shares its machine with another server.
USUAL_PORTS = {"http": (80, 8080), "https": (443, 8443)}
MAX_CONNECTIONS = 128


class _Listener(socket.socket):
    """Clients that stall must not use up the descriptors that the journal and the cameras need."""

    accepted: list[socket.socket]

    def accept(self) -> tuple[socket.socket, Any]:
        connection, address = super().accept()
        self.accepted = [each for each in self.accepted if each.fileno() >= 0] + [connection]
        if len(self.accepted) > MAX_CONNECTIONS:
            with suppress(OSError):
                self.accepted.pop(0).shutdown(socket.SHUT_RDWR)
        return connection, address


class PageServer(Worker):
    def __init__(self, site: Site, on_listening: Callable[[], None]) -> None:
        super().__init__("the page")
        self.ports: dict[str, int] = {}
        """By scheme, while it is listening."""
        self._site, self._app, self._on_listening = site, make_app(site), on_listening
        # Its messages repeat what clients send, and errors' texts.
        logging.getLogger("uvicorn.error").disabled = True

    def work(self) -> None:
        site, page = self._site, self._site.hub.settings.page
        with ExitStack() as stack:
            try:
                site.host = identity_in(site.hub.folder.identity).host
            except OSError as error:
                raise DeviceError(Trouble.DISK, f"{site.hub.folder.path}: {error.strerror}") from None
            wanted = {"http": page.http_port, "https": page.https_port}
            listeners = {
                scheme: stack.enter_context(self._listen(USUAL_PORTS[scheme] if port is None else (port,)))
                for scheme, port in wanted.items()
            }
            self.ports = {scheme: listener.getsockname()[1] for scheme, listener in listeners.items()}
            stack.callback(setattr, self, "ports", {})
            site.https_port = self.ports["https"]
            site.hub.addresses = self._addresses()
            self._on_listening()
            asyncio.run(self._serve(listeners))

    def _addresses(self) -> tuple[str, ...]:
        """What to type, the easiest first."""
        page, port = self._site.hub.settings.page, self.ports["http"]
        hosts = [str(page.address) if page.address.version == 4 else f"[{page.address}]"]
        if not page.address.is_loopback:
            hosts = [self._site.host, *addresses_of(page)]
        return tuple(f"http://{host}{'' if port == 80 else f':{port}'}/" for host in hosts)

    def _listen(self, ports: tuple[int, ...]) -> socket.socket:
        address = self._site.hub.settings.page.address
        family = socket.AF_INET if address.version == 4 else socket.AF_INET6
        try:
            bound = socket.create_server((str(address), ports[0]), family=family)
        except OSError as error:
            if ports[1:] and error.errno in (errno.EACCES, errno.EADDRINUSE):
                return self._listen(ports[1:])
            reason = errno.errorcode.get(error.errno or 0, "")
            raise DeviceError(Trouble.PAGE, f"{address} port {ports[0]}: {reason}") from None
        listener = _Listener(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())
        listener.accepted = []
        return listener

    async def _serve(self, listeners: dict[str, socket.socket]) -> None:
        servers = {scheme: self._server(scheme) for scheme in listeners}
        serving = asyncio.gather(*(servers[scheme].serve([listeners[scheme]]) for scheme in listeners))
        while not (self.stopping.is_set() or serving.done()):
            self.beat()
            await asyncio.sleep(0.25)
            self._site.hub.addresses = self._addresses()  # the router may give one at any time
        for server in servers.values():
            server.should_exit = server.force_exit = True
        await serving

    def _server(self, scheme: str) -> uvicorn.Server:
        return uvicorn.Server(
            uvicorn.Config(
                self._app,
                ssl_certfile=self._site.hub.folder.identity if scheme == "https" else None,
                http="h11",
                ws="none",
                lifespan="off",
                backlog=32,
                log_config=None,
                access_log=False,
                proxy_headers=False,
                server_header=False,
            )
        )
