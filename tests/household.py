"""The real alarm, glance and office on a clock that a test jumps, with people and services made up."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from edge.appliance.glance import Glance
from edge.appliance.sticks import Stick
from edge.calibration import Calibration, Zone, ZoneKind
from edge.events import Command
from edge.geometry import Floor
from edge.loop import Loop
from edge.messaging.moment import Moment
from edge.messaging.office import Office, Papers
from edge.people import Fall, Posture, Sighting
from edge.settings import Settings
from models import SHIPPED

ZONE = ZoneInfo("Europe/London")
BED_M = (3.0, 3.0)
BED = Zone(kind=ZoneKind.BED, outline_m=[(2, 2), (4, 2), (4, 4), (2, 4)], height_m=0.5)
CONTACTS = [
    {"name": name, "address": f"ntfy://127.0.0.1:1/{name * 8}"} for name in ("first", "second", "third")
]


class Household:
    def __init__(self, hour=12, **settings):
        self.settings = Settings.model_validate({"room": "Kitchen", "contact": CONTACTS} | settings)
        self.calibration = Calibration(floor=Floor(up=(0, -1, 0), camera_height_m=1), zones=(BED,))
        self.loop = Loop(self.calibration, SHIPPED, None)
        self.t, self.midnight = 3600.0 * hour, datetime(2027, 1, 4, tzinfo=ZONE)
        self.office, self.glance = Office(Papers(), self.t), Glance()
        self.posture, self.place_m, self.dead, self.hanging = None, (0.0, 1.0), set(), set()
        self.delivered, self.tries = [], []

    def wait(self, seconds, step_s=1.0):
        for _ in range(round(seconds / step_s)):
            self.t += step_s
            self.tick()

    def fall(self):
        self.posture = Posture.DOWN
        self.tick(fall=Fall("skeleton", 1.0))

    def tell(self, action, by=""):
        self.tick([Command(action, by=by)])

    def press(self, name, token):
        command = self.office.redeem(next(each for each in self.settings.contact if each.name == name), token)
        self.tick([command] * bool(command))

    def restart(self, clock_error_s=0.0):
        latch, stored = self.loop.alarm.latch(), self.office.papers.model_dump_json()
        self.t += 5 + clock_error_s
        self.loop, self.glance = Loop(self.calibration, SHIPPED, None), Glance()
        self.loop.alarm.restore(latch, self.t)
        self.office = Office(Papers.model_validate_json(stored), self.t)
        self._post([])

    def tick(self, commands=(), fall=None):
        loop, is_seen = self.loop, self.posture is not None
        loop.now_s = self.t
        events = loop.alarm.step(self.t, [Sighting(1, self.posture, fall)] * is_seen, commands)
        sticks = [Stick(np.array([[*self.place_m, 1.0]]), self.posture is Posture.DOWN)] * is_seen
        loop.supervisor._seeing = {"depth"}
        self.glance = self.glance.next(loop, sticks)
        self._post(events)

    def heard(self):
        """Since the last call."""
        heard, self.delivered = [(name, letter.title) for name, letter in self.delivered], []
        return heard

    def _post(self, events):
        now = Moment(self.t, self.midnight + timedelta(seconds=self.t))
        names = {contact.key: contact.name for contact in self.settings.contact}
        while letters := self.office.step(now, self.settings, self.glance, events):
            events = []
            for letter in letters:
                name = names[letter.contact]
                self.tries.append((name, self.t))
                if name not in self.hanging:
                    self.office.report(letter, "it is down" if name in self.dead else None, self.t)
                    self.delivered += [(name, letter)] * (name not in self.dead)
