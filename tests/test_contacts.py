"""Addresses, the contacts' pages, the heartbeat and the metrics, on a live hub."""

import json
import re
import time
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from apprise import Apprise
from prometheus_client.parser import text_string_to_metric_families

from edge.cameras import Use
from edge.errors import FallwatchError
from edge.messaging import services
from edge.messaging.outbox import Kind
from edge.outputs.signals import Signals, Sound
from edge.settings_file import load_settings
from edge.settings_messaging import Contact
from edge.troubles import Trouble
from fallwatch.setup.addresses import for_mail
from tests.devices import wait_for
from tests.inbox import Inbox
from tests.site import a_home

SECRET = "hunter2SecretToken0123456789"
ROOM = 'Zoë\'s "room" 1/2 #+ <b>*x*</b>\r\nBcc: y'


@pytest.fixture
def inbox():
    with closing(Inbox()) as inbox:
        yield inbox


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        (f"tgrm://{SECRET}/1", "nearest is tgram://"),
        (f"tgram://{SECRET}", "Telegram"),
        (f"pover://{SECRET}", "Pushover"),
        (f"twilio://AC{'a' * 32}:{'b' * 32}@15550100000/{SECRET[:12]}", "phone"),
        (f"ntfy://{SECRET}", "name the server"),
        ("ntfy://127.0.0.1:1/short", "guesses"),
    ],
)
def test_a_wrong_address_is_refused_with_a_reason_that_repeats_none_of_it(address, reason):
    with pytest.raises(FallwatchError, match=reason) as refused:
        services.check(Contact(name="x", address=address))
    assert SECRET[:12].lower() not in str(refused.value).lower()


@pytest.mark.parametrize(
    ("address", "setting", "utmost"),
    [
        (f"pover://{'u' * 30}@{'t' * 30}?priority=low", "priority", 2),
        (f"gotify://127.0.0.1/{'t' * 15}?format=text", "priority", 10),
        (f"prowl://{'a' * 40}?format=text", "priority", 2),
        ("opsgenie://key/user?format=text", "priority", 1),
        ("bark://127.0.0.1/key?format=text", "level", "critical"),
        ("ntfy://127.0.0.1/topic?mode=private", "priority", "max"),
    ],
)
def test_each_service_is_asked_for_its_own_emergency_priority(address, setting, utmost):
    ((name, value),) = services.loudest(Apprise.instantiate(address)).items()
    assert getattr(Apprise.instantiate(f"{address}&{name}={value}"), setting) == utmost


def test_a_mail_password_of_any_characters_arrives_whole():
    password = "p@ss:w/rd#1%20 +é?&"
    plugin = Apprise.instantiate(for_mail("a+b@example.org", "c@example.org", "127.0.0.1", 1, "", password))
    assert (plugin.user, plugin.password, plugin.targets[0][1]) == (
        "c@example.org",
        password,
        "a+b@example.org",
    )


def test_a_name_stays_text_for_a_service_that_takes_html_and_no_redirect_is_followed(inbox):
    contact = Contact(name="x", address=f"json://{inbox.host}/?format=html")
    services.send(contact, Kind.ALARM, "title", "<b>")
    assert "&lt;b&gt;" in json.loads(inbox.requests[0][1])["message"]
    inbox.status = 307
    with pytest.raises(FallwatchError, match="307"):
        services.send(contact, Kind.ALARM, "title", "body")
    assert len(inbox.requests) == 2


def test_contacts_are_tried_saved_ordered_and_never_shown(home, inbox, config):
    browser = home.signed_in()

    def add(name):
        form = {"name": name, "address": f"json://{inbox.host}/{SECRET}/{name}", "zone": "europe/paris"}
        return browser.post("/setup/contacts/other", data=form)

    inbox.status = 401
    assert "401 (Unauthorized)" in add("one").text
    assert not load_settings(config).contact
    inbox.status = 200
    assert [add(name).status_code for name in ("one", "<two>", "one")] == [303, 303, 400]
    key = home.hub.settings.contact[1].key
    for how in ("earlier", "notices"):
        browser.post("/setup/contacts/change", data={"key": key, "how": how})
    saved = load_settings(config)
    assert [(each.name, each.notices) for each in saved.contact] == [("<two>", False), ("one", True)]
    assert saved.time_zone.key == "Europe/Paris"
    assert "has not answered a test" in browser.post("/setup/contacts").text
    assert browser.post("/setup/contacts/test", data={"key": key, "how": "heard"}).status_code == 400
    browser.post("/setup/contacts/test", data={"key": key, "how": "send"})
    wait_for(lambda: b"only a test" in inbox.requests[-1][1])
    browser.post("/setup/contacts/test", data={"key": key, "how": "heard"})
    wait_for(lambda: "have answered" in browser.get("/setup/contacts").text)
    notices = {"night_from": "23:00", "night_until": "06:30", "no_movement_by": "05:00", "away_minutes": ""}
    assert "after the night" in browser.post("/setup/contacts/notices", data=notices).text
    assert (
        browser.post("/setup/contacts/notices", data=notices | {"no_movement_by": "9:30"}).status_code == 303
    )
    backup = browser.get("/settings/backup").text
    assert browser.post("/settings/restore", files={"file": backup}).status_code == 303
    assert str(home.hub.settings.notices.no_movement_by) == "09:30:00"
    for path in ("/setup/contacts", f"/setup/contacts/test?key={key}", "/history", "/settings/backup"):
        text = browser.get(path).raise_for_status().text
        assert SECRET not in text and "<two>" not in text


def test_a_bad_address_in_the_file_is_trouble_and_the_hub_still_watches(config):
    config.write_text(f"{config.read_text()}[[contact]]\nname = 'x'\naddress = 'tgram://{SECRET}'\n")
    with a_home(config) as home:
        assert SECRET not in wait_for(lambda: home.hub.glance.troubles.get(Trouble.BAD_CONTACT))
        assert not home.hub.glance.is_blind


def test_hushed_trouble_keeps_its_light():
    loud, hushed = Signals(has_trouble=True), Signals(has_trouble=True, is_hushed=True)
    assert (loud.sound, hushed.sound, hushed.light) == (Sound.TROUBLE, Sound.SILENCE, loud.light)


def test_trouble_sounds_at_night_again_when_the_last_contact_is_removed(config, inbox):
    hours = [f"{datetime.now() + timedelta(hours=each):%H:%M}" for each in (-2, 2)]
    night = "[notices]\nnight_from = '{}'\nnight_until = '{}'\n".format(*hours)
    config.write_text(
        f"{config.read_text()}{night}[[contact]]\nname = 'x'\naddress = 'json://{inbox.host}'\n"
    )
    with a_home(config) as home:
        wait_for(lambda: Trouble.DEPTH_SILENT in home.hub.hushed)
        form = {"key": home.hub.settings.contact[0].key, "how": "remove"}
        home.signed_in().post("/setup/contacts/change", data=form)
        wait_for(lambda: not home.hub.hushed)


def test_the_heartbeat_stops_when_the_hub_cannot_see(config, inbox):
    config.write_text(f"{config.read_text()}[heartbeat]\nurl = 'http://{inbox.host}/{SECRET}'\nevery_s = 1\n")
    with a_home(config) as home:
        wait_for(lambda: len(inbox.requests) >= 2)
        home.cameras.covered |= {Use.DEPTH, Use.COLOUR}
        wait_for(lambda: home.hub.glance.is_blind)
        count = len(inbox.requests)
        time.sleep(3.5)
        assert len(inbox.requests) <= count + 1
        home.cameras.covered.clear()
        wait_for(lambda: len(inbox.requests) > count + 1)
        browser, inbox.status = home.signed_in(), 302
        assert "302" in browser.post("/setup/contacts/heartbeat", data={"url": f"http://{inbox.host}/"}).text
        assert SECRET not in browser.get("/setup/contacts").text
    assert "/elsewhere" not in [path for path, _ in inbox.requests]


def test_the_metrics_want_their_token_and_keep_the_room_as_text(config):
    config.write_text(f"room = {json.dumps(ROOM)}\n{config.read_text()}")
    with a_home(config) as home:
        owner, scraper, bearer = home.signed_in(), home.browser(), {"Authorization": f"Bearer {SECRET}"}
        assert scraper.get("/metrics", headers=bearer).status_code == 401
        assert "24 or more" in owner.post("/settings/metrics", data={"token": "short"}).text
        owner.post("/settings/metrics", data={"token": SECRET})
        assert owner.get("/metrics").status_code == 401
        assert scraper.get("/metrics", headers={"Authorization": f"Bearer {SECRET}x"}).status_code == 401
        assert home.browser("http://192.0.2.7").get("/metrics", headers=bearer).status_code == 403
        text = scraper.get("/metrics", headers=bearer).text
        assert SECRET not in text + owner.get("/settings/monitoring").text
    samples = {each.name: each for family in text_string_to_metric_families(text) for each in family.samples}
    assert samples["fallwatch_info"].labels["room"] == ROOM
    assert (samples["fallwatch_watching"].value, samples["fallwatch_alarm"].value) == (1, 0)
    rules = (Path(__file__).parents[1] / "docs/prometheus-rules.yml").read_text()
    assert set(re.findall(r"fallwatch_\w+", rules)) <= set(re.findall(r"TYPE (\w+)", text))
