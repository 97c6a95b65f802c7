"""The other end of the pages' benchmark. It runs in a process of its own, as phones would."""

import socket
import statistics
import threading
import time
from contextlib import closing
from http.client import HTTPConnection

PAGES = (
    "/",
    "/status",
    "/history",
    "/history?before=1000",
    "/history?troubles=true",
    "/history/50000",
    "/settings",
    "/setup",
    "/setup/cameras",
    "/setup/zones",
    "/setup/outputs",
    "/setup/view/depth.jpg",
)
OPEN_PAGES, POLL_EVERY_S, VISITS = 10, 0.25, 30


def visit(port: int, cookie: str) -> dict[str, tuple[float, float]]:
    """Each page's median and worst milliseconds, beside ten that are open and an export that nobody reads."""
    over = threading.Event()

    def poll() -> None:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            while not over.wait(POLL_EVERY_S):
                _get_ms(connection, "/status", cookie)

    for _ in range(OPEN_PAGES):
        threading.Thread(target=poll, daemon=True).start()
    with (
        socket.create_connection(("127.0.0.1", port)) as stalled,
        closing(HTTPConnection("127.0.0.1", port)) as own,
    ):
        stalled.sendall(f"GET /history.csv HTTP/1.1\r\nHost: localhost\r\nCookie: {cookie}\r\n\r\n".encode())
        times_ms = {path: [_get_ms(own, path, cookie, 0.05) for _ in range(VISITS)] for path in PAGES}
        times_ms["/history.csv"] = [_get_ms(own, "/history.csv", cookie)]
    over.set()
    return {path: (round(statistics.median(each), 1), round(max(each), 1)) for path, each in times_ms.items()}


def _get_ms(connection: HTTPConnection, path: str, cookie: str, after_s: float = 0.0) -> float:
    time.sleep(after_s)
    began_s = time.perf_counter()
    connection.request("GET", path, headers={"Cookie": cookie})
    answer = connection.getresponse()
    answer.read()
    if answer.status != 200:
        raise RuntimeError(f"{path} answered {answer.status}")
    return 1000 * (time.perf_counter() - began_s)
