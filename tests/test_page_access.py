"""Who gets in, and what the pages refuse."""

import re
import socket
import ssl
from contextlib import ExitStack
from types import SimpleNamespace
from unittest.mock import MagicMock

import httpx2
import pytest

from edge.settings import PageSettings
from edge.troubles import Trouble
from fallwatch.web import announcer, app, server
from fallwatch.web.access import Access
from fallwatch.web.guard import OPEN_PATHS
from tests.devices import wait_for
from tests.site import PASSWORD, a_home

ROUTES = [
    (method, re.sub(r"\{\w+\}", "depth" if "view" in route.path else "1", route.path))
    for module in app.MODULES
    for route in module.router.routes
    for method in route.methods
]


@pytest.mark.parametrize("is_claimed", [False, True])
def test_without_the_password_no_route_gives_anything(home, is_claimed):
    if is_claimed:
        home.signed_in().post("/setup/viewing", data={"on": True, "back": "cameras"})
    stranger = home.browser()
    stranger.cookies["fallwatch"] = "a guess"
    closed = [route for route in ROUTES if route[1] not in OPEN_PATHS]
    assert len(closed) > 35
    for method, path in closed:
        answer = stranger.request(method, path, data={"action": "pause"})
        assert (answer.status_code, answer.text) in ((401, "Sign in first."), (303, "")), path
    assert stranger.get("/").headers["location"] == ("/sign-in" if is_claimed else "/claim")
    assert stranger.get("/static/%2e%2e/access.py").status_code == 404


def test_a_hub_is_claimed_once_and_only_with_its_code(home):
    browser, code = home.browser(), home.site.access.claim_code()
    form = {"name": "Carer", "password": PASSWORD}
    assert browser.post("/sign-in", data=form).status_code == 403
    assert browser.post("/claim", data=form | {"code": "--"}).status_code == 403
    assert "8 to 200" in browser.post("/claim", data=form | {"code": code, "password": "short"}).text
    answer = browser.post("/claim", data=form | {"code": f" {code.lower().replace('-', ' ')} "})
    assert re.search("HttpOnly.*SameSite=lax.*Secure", answer.headers["set-cookie"])
    assert "claimed already" in home.browser().post("/claim", data=form | {"code": code}).text
    stored = home.hub.folder.access.read_text()
    assert PASSWORD not in stored and browser.cookies["fallwatch"] not in stored
    assert Access(home.hub.folder.access).holder_of(browser.cookies["fallwatch"]) == "Carer"


def test_guessing_is_slowed_for_one_address_and_for_many_and_shuts_out_nobody_who_is_in(home, monkeypatch):
    carer = home.signed_in()
    monkeypatch.setattr("fallwatch.web.access._scrypt", lambda *_: "wrong")
    monkeypatch.setattr("fallwatch.web.throttle.time", SimpleNamespace(monotonic=lambda: 1e12))

    def guess(address):
        return home.browser(address=address).post("/sign-in", data={"name": "x", "password": "y"}).status_code

    assert [guess("192.0.2.66") for _ in range(7)] == [403] * 5 + [429] * 2
    assert [guess(f"192.0.2.{100 + number}") for number in range(30)] == [403] * 25 + [429] * 5
    assert carer.get("/status").status_code == 200


def test_a_new_password_signs_everyone_else_out_and_signing_out_ends_the_session(home):
    first, second = home.signed_in(), home.signed_in()
    assert first.post("/settings/password", data={"old_password": "no", "password": "another one"}).is_error
    first.post("/settings/password", data={"old_password": PASSWORD, "password": "another one"})
    assert [each.get("/status").status_code for each in (first, second)] == [200, 401]
    token = first.cookies["fallwatch"]
    first.post("/sign-out")
    assert home.site.access.holder_of(token) is None


def test_a_lost_password_is_reset_at_the_terminal_while_the_hub_runs(home, run):
    carer = home.signed_in()
    assert "no hub has run" in run("claim", "--config", home.config).stderr
    server.identity_in(home.hub.folder.identity)
    assert "it is claimed" in run("claim", "--config", home.config).stdout
    printed = run("claim", "--reset", "--config", home.config).stdout
    assert home.site.access.claim_code() in printed
    assert carer.get("/status").status_code == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": "http://192.0.2.7"},
        {"Origin": "https://192.0.2.7:8000"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_can_neither_act_nor_read(home, headers):
    carer = home.signed_in()
    navigating = headers | {"Sec-Fetch-Dest": "document"}
    assert carer.post("/act", data={"action": "pause"}, headers=navigating).status_code == 403
    assert carer.get("/status", headers=headers).status_code == 403
    assert home.hub.glance.pause is None
    assert "frame-ancestors 'none'" in carer.get("/", headers=navigating).headers["content-security-policy"]


def test_only_the_hubs_own_names_and_bare_addresses_are_answered(home):
    carer, home.site.host = home.signed_in(), "fallwatch-abcde.local"
    for host in ("Fallwatch-ABCDE.local.", "localhost:8443", "192.0.2.7", "[::1]:443"):
        assert carer.get("/sign-in", headers={"Host": host}).status_code == 200
    for host in (
        "elsewhere.example",
        "fallwatch-abcde.local.example",
        "192.0.2.7.example",
        "a@192.0.2.7",
        "",
    ):
        assert carer.get("/sign-in", headers={"Host": host}).status_code == 421


def test_off_loopback_plain_http_only_explains_and_leads_on(home):
    token, home.site.https_port = home.signed_in().cookies["fallwatch"], 8443
    plain, local = home.browser("http://192.0.2.7:8080"), home.browser("http://127.0.0.1:8080")
    plain.cookies["fallwatch"] = local.cookies["fallwatch"] = token
    for method, path in ROUTES:
        words = "Ask over HTTPS" if path == "/metrics" else 'href="https://192.0.2.7:8443/"'
        assert words in plain.request(method, path).text
    assert "not private" in plain.get("/status", headers={"Host": "127.0.0.1"}).text
    assert local.get("/status").json()["word"]


def test_what_is_too_large_or_too_frequent_is_refused_unread(home, monkeypatch):
    carer = home.signed_in()
    assert carer.post("/sign-in", data={"name": "x" * 70_000}).status_code == 413
    assert carer.post("/settings/restore", files={"file": bytes(1_000_001)}).status_code == 413
    assert carer.post("/setup/lens/file", files={"file": bytes(2_100_001)}).status_code == 413
    assert carer.post("/settings/restore", content=iter([b"endless"])).status_code == 411
    monkeypatch.setattr("fallwatch.web.guard.REQUEST_BURST", 3)
    monkeypatch.setattr("fallwatch.web.guard.REQUESTS_PER_S", 0.001)
    home.app = app.make_app(home.site)
    assert [home.browser().get("/sign-in").status_code for _ in range(4)] == [200, 200, 200, 429]


def serving(home):
    home.hub.employ(page := server.PageServer(home.site, lambda: None))
    return page


def test_the_certificate_is_the_hubs_own_and_stalled_clients_make_way(config, monkeypatch):
    monkeypatch.setattr(server, "MAX_CONNECTIONS", 8)
    config.write_text(config.read_text() + "[page]\naddress = '127.0.0.1'\nhttp_port = 0\nhttps_port = 0\n")
    with a_home(config) as home, ExitStack() as stack:
        page = serving(home)
        address = ("127.0.0.1", wait_for(lambda: page.ports)["https"])
        stalled = [stack.enter_context(socket.create_connection(address, 30)) for _ in range(12)]
        trusting = ssl.create_default_context(cafile=home.hub.folder.identity)
        with httpx2.Client(verify=trusting, trust_env=False) as client:
            name = {"sni_hostname": home.site.host}
            assert (
                "Claim this hub" in client.get("https://{}:{}/claim".format(*address), extensions=name).text
            )
        assert stalled[0].recv(1) == b""
        assert re.fullmatch(r"fallwatch-\w{5}\.local", home.site.host)
        assert server.identity_in(home.hub.folder.identity).host == home.site.host
        assert home.hub.folder.identity.stat().st_mode & 0o077 == 0


def test_a_port_that_is_taken_is_trouble_until_it_is_free(config):
    with socket.create_server(("127.0.0.1", 0)) as other:
        ports = f"http_port = {other.getsockname()[1]}\nhttps_port = 0\n"
        config.write_text(config.read_text() + f"[page]\naddress = '127.0.0.1'\n{ports}")
        with a_home(config) as home:
            page = serving(home)
            wait_for(lambda: Trouble.PAGE in home.hub.glance.troubles)
            other.close()
            wait_for(lambda: page.ports)


def test_the_name_is_announced_at_each_address_as_it_comes(monkeypatch):
    zeroconf, addresses = MagicMock(), ["127.0.0.1"]
    monkeypatch.setattr(announcer, "Zeroconf", zeroconf)
    monkeypatch.setattr(announcer, "LOOK_EVERY_S", 0.01)
    adapters = lambda: [SimpleNamespace(ips=[SimpleNamespace(ip=each) for each in addresses])]  # noqa: E731
    monkeypatch.setattr("ifaddr.get_adapters", adapters)
    worker = announcer.Announcer(PageSettings(), lambda: ("fallwatch-abcde.local", 443))
    worker.start()
    register = zeroconf.return_value.register_service
    for count, address in enumerate(["192.0.2.7", "192.0.2.8"], 1):
        addresses[1:] = [address]
        wait_for(lambda count=count: register.call_count == count)
        (record,) = register.call_args.args
        assert (record.server, record.parsed_addresses()) == ("fallwatch-abcde.local.", [address])
    worker.stop()
    worker.join(5)
