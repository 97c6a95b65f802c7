"""Answering to `fallwatch-ID.local` on the home network, by multicast DNS."""

from collections.abc import Callable
from contextlib import closing, suppress
from ipaddress import ip_address

import ifaddr
from zeroconf import Error, ServiceInfo, Zeroconf

from edge.settings import PageSettings
from edge.worker import Worker

SERVICE = "_https._tcp.local."
# A router may hand out an address long after the start, and another later.
LOOK_EVERY_S = 3.0


def addresses_of(page: PageSettings) -> list[str]:
    """The IPv4 addresses at which other machines can reach the page."""
    own = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)]
    served = own if page.address.is_unspecified else set(own) & {str(page.address)}
    return sorted(each for each in served if not ip_address(each).is_loopback)


class Announcer(Worker):
    def __init__(self, page: PageSettings, where: Callable[[], tuple[str, int | None]]) -> None:
        """`where` gives the hub's name, and its port while it is listening."""
        super().__init__("the hub's name")
        self._page, self._where = page, where

    def work(self) -> None:
        announced = addresses, (host, port) = addresses_of(self._page), self._where()
        if not (addresses and port):
            return
        name = f"{host.removesuffix('.local')}.{SERVICE}"
        # The page can still be reached by its address, so a network that forbids this is no trouble.
        with suppress(OSError, Error), closing(Zeroconf(addresses)) as zeroconf:
            zeroconf.register_service(
                ServiceInfo(SERVICE, name, port, server=f"{host}.", parsed_addresses=addresses)
            )
            while not self.stopping.wait(LOOK_EVERY_S) and announced == (
                addresses_of(self._page),
                self._where(),
            ):
                self.beat()
