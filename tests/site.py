"""A live hub on the puppet's room in this process, and its pages with no socket between."""

import threading
import time
from contextlib import contextmanager

from fastapi.testclient import TestClient
from gpiozero.pins.mock import MockFactory

from edge.appliance.hub import Hub
from edge.messaging.reach import Reach
from edge.settings_file import load_settings
from fallwatch.web.app import make_app
from fallwatch.web.site import Site
from models import SHIPPED
from simulator.feeds import SimulatedCameras
from simulator.puppet import Puppet
from tests.devices import wait_for

PASSWORD, CAMERA_PASSWORD, BUZZER_PIN = "correct horse", "s3cret-of-the-camera", 17
SETTINGS = f"""# the installer's own note
state_folder = "state"
[buzzer]
pin = {BUZZER_PIN}  # by the door
active_high = true
[colour]
url = "rtsp://127.0.0.1:1/{CAMERA_PASSWORD}"
password = "{CAMERA_PASSWORD}"
"""


class Home:
    def __init__(self, config):
        self.config, self.puppet, self.pins = config, Puppet(), MockFactory()
        self.cameras = SimulatedCameras(self.puppet)
        self.hub = Hub(load_settings(config), SHIPPED, lambda: self.pins, self.cameras.feeds)
        self.site = Site.of(self.hub, Reach(self.hub), config)
        self.app, self.events = make_app(self.site), []

    def browser(self, url="https://192.0.2.7", address="192.0.2.20"):
        """Nothing is sent to these addresses: the requests are handed straight to the pages."""
        return TestClient(self.app, url, follow_redirects=False, client=(address, 50_000))

    def signed_in(self, name="Carer"):
        browser, code = self.browser(), self.site.access.claim_code()
        form = {"code": code, "name": name, "password": PASSWORD}
        assert browser.post("/claim" if code else "/sign-in", data=form).status_code == 303
        return browser

    def direct(self, act):
        self.puppet.direct(act, time.monotonic())

    def finish_job(self):
        wait_for(lambda: not self.site.wizard.job.is_running)
        return self.site.wizard.job.error


@contextmanager
def a_home(config):
    home, stopping = Home(config), threading.Event()

    def tick():
        while not stopping.is_set():
            home.events += home.hub.tick()

    home.hub.start()
    home.site.reach.start()
    home.hub.employ(home.site.wizard.studio)
    (thread := threading.Thread(target=tick)).start()
    try:
        wait_for(lambda: home.hub.glance.word)
        yield home
    finally:
        stopping.set()
        thread.join()
        home.site.wizard.cancel()
        home.hub.stop()
