"""The whole hub, pages and all, on a room whose person the page's buttons direct."""

import os
import sys
import time
import webbrowser
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from calibration.room import draw_plan
from calibration.walk import WalkWatcher
from edge.appliance.hub import Hub
from edge.cameras import Use
from edge.errors import FallwatchError
from edge.messaging.reach import Reach
from edge.settings_file import OWN_NAME, Revision
from edge.storage.folder import StateFolder, write_record
from edge.troubles import Trouble
from fallwatch import narration
from fallwatch.demo.pins import WIRING, MockPins
from fallwatch.naming import letters
from fallwatch.run import until_stopped
from fallwatch.setup.wizard import Progress, Step
from fallwatch.web.access import Access
from fallwatch.web.serving import serve
from fallwatch.web.site import Site
from simulator.feeds import FPS, SimulatedCameras
from simulator.puppet import Act, Puppet

BUTTONS = {
    "Fall": Act.FALL,
    "Get up and walk": Act.WALK,
    "Lie on the sofa": Act.SOFA,
    "Lie on the floor": Act.FLOOR,
    "Leave the room": Act.LEAVE,
}
# What they do, and when, until a button is pressed.
STORY = ((1.0, Act.WALK), (10.0, Act.SOFA), (22.0, Act.WALK), (36.0, Act.FALL))


def run_live(models: Path, port: int, is_fresh: bool) -> None:
    with TemporaryDirectory(prefix="fallwatch-demo-") as name, until_stopped() as stopped:
        demo = Demo(StateFolder(Path(name)), models, port, is_fresh, sys.stdout.isatty())
        try:
            demo.start()
            while not stopped:
                demo.tick()
        finally:
            demo.hub.stop()


class Demo:
    def __init__(
        self, folder: StateFolder, models: Path, port: int, is_fresh: bool, opens_browser: bool = False
    ) -> None:
        self._opens_browser = opens_browser
        self._puppet, self._pins = Puppet(), MockPins()
        self._cameras = SimulatedCameras(self._puppet)
        self._story = [] if is_fresh else list(STORY)
        self._password = "" if is_fresh else letters(10).lower()
        self._cameras.depth_frame(0), self._cameras.colour_frame(0)  # their kernels compile
        changes = WIRING.model_dump(mode="json", include={"buzzer", "relay"}, exclude_defaults=True) | {
            "state_folder": str(folder.path),
            "room": "Simulated living room",
            "page": {"address": "127.0.0.1", "http_port": port, "https_port": 0},
            "colour": {"url": "rtsp://simulated.invalid/"},
        }
        self._file = Revision.of(folder.path / OWN_NAME, changes)
        self._file.save()
        if not is_fresh:
            self._set_up(folder, models)
        self.hub = Hub(self._file.settings, models, lambda: self._pins.factory, self._cameras.feeds)

    def start(self) -> Site:
        self.hub.start()
        self._began_s = time.monotonic()
        (reach := Reach(self.hub)).start()
        site = serve(self.hub, reach, self._file.path, self._greet)
        cues = site.cues
        cues |= {label: partial(self._press, act) for label, act in BUTTONS.items()}
        cues |= {
            f"Cover the {each} camera": partial(self._cameras.covered.add, each)
            for each in (Use.DEPTH, Use.COLOUR)
        }
        cues["Uncover both"] = self._cameras.covered.clear
        return site

    def tick(self) -> None:
        hub, events = self.hub, self.hub.tick()
        t = time.monotonic() - self._began_s
        if detail := hub.glance.troubles.get(Trouble.PAGE):
            raise FallwatchError(f"The page cannot be served on {detail}; give another --port.")
        for at_s, act in self._story[:1]:
            if t >= at_s:
                self._story = self._story[1:]
                self._direct(act)
        lines = [narration.as_text(replace(event, t=t)) for event in events]
        for line in lines + self._pins.changes(t, hub.loop.signals.sound):
            print(line, flush=True)

    def _set_up(self, folder: StateFolder, models: Path) -> None:
        """As if the wizard had been finished, with the simulator's own geometry."""
        truth = self._puppet.scene.calibration
        watcher = WalkWatcher(truth, models)
        for step in range(FPS):
            watcher.see(self._cameras.depth_frame(step / FPS))
        assert watcher.observer.depth
        folder.write_calibration(truth.model_copy(update={"plan": draw_plan(watcher.observer.depth)}))
        write_record(folder.progress, Progress(done=frozenset(Step)))
        Access(folder.access).set_password(self._password, "Demo")

    def _greet(self, site: Site) -> None:
        if code := site.access.claim_code():
            link = f"{self.hub.addresses[0]}claim#{urlencode({'code': code})}"
        else:
            link = (
                f"{self.hub.addresses[0]}sign-in#{urlencode({'name': 'Carer', 'password': self._password})}"
            )
        print(
            f"A simulated room, with the buzzer and relay on mock pins. Ctrl-C ends it. Open\n\n    {link}\n",
            flush=True,
        )
        if self._opens_browser and os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
            webbrowser.open(link)

    def _press(self, act: Act) -> None:
        self._story = []
        self._direct(act)

    def _direct(self, act: Act) -> None:
        self._puppet.direct(act, t := time.monotonic())
        print(narration.line(t - self._began_s, "person", act.value), flush=True)
