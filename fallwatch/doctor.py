"""`fallwatch doctor`: checks an installation, and gives a remedy for each failure."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from edge.alarm.machine import State
from edge.appliance.control import Request, Status, ask
from edge.appliance.recall import sole_use_of
from edge.appliance.warm_up import warm_up
from edge.calibration import Calibration
from edge.cameras import Use
from edge.errors import FallwatchError
from edge.frames import camera_of
from edge.loop import Loop
from edge.outputs.panel import Panel
from edge.outputs.signals import Signals
from edge.sensors.rig import Rig
from edge.settings import Settings
from edge.settings_file import load_settings
from edge.storage.folder import DamagedError, StateFolder
from edge.storage.journal import check_journal
from edge.storage.keeper import probe
from edge.troubles import Faults, Trouble, merged
from fallwatch.bug_report import write_report
from fallwatch.tell import describe

WATCH_S = 4.0
OUTPUTS_S = 1.5
# Under this, a fall spans too few frames.
MIN_FPS = 7.0
SLOW_REMEDIES = {
    "depth": "use a USB 3 port with no hub between, and for a Kinect v2 install OpenCL",
    "colour": "set the stream to 15 frames a second or more, at 1280x720 or less",
}


@dataclass(frozen=True)
class Finding:
    is_well: bool
    subject: str
    text: str


def run_doctor(config: Path | None, models: Path, test_alarm: bool, report: Path | None) -> bool:
    if report and report.exists():
        raise FallwatchError(f"{report}: it is there already; give a new name.")
    findings = []
    for finding in _findings(config, models, test_alarm):
        findings.append(finding)
        print(f"{'ok  ' if finding.is_well else 'FAIL'}  {finding.subject:<11} {finding.text}", flush=True)
    failures = sum(not finding.is_well for finding in findings)
    print(f"{failures} to mend." if failures else "All is well.")
    if report:
        write_report(report, config, models, [(each.subject, each.is_well, each.text) for each in findings])
        print(f"The report is in {report}. Read it before you send it.")
    return not failures


def _findings(config: Path | None, models: Path, test_alarm: bool) -> Iterator[Finding]:
    try:
        settings = load_settings(config)
    except (FallwatchError, OSError) as error:
        yield Finding(
            False,
            "settings",
            str(error)
            if isinstance(error, FallwatchError)
            else f"{config}: {error.strerror}; check the name.",
        )
        return
    yield Finding(True, "settings", str(config or "the usual ones"))
    try:
        warm_up(models)
    except FallwatchError as error:
        yield Finding(False, "models", str(error))
        return
    yield Finding(True, "models", str(models))
    yield from _contacts(settings)
    folder = StateFolder(settings.state_folder)
    yield from _disk(folder)
    if status := _status(folder):
        yield from _running_hub(folder, status, test_alarm)
        return
    with sole_use_of(folder):
        yield from _outputs(settings, folder, test_alarm)
        yield from _cameras(settings, folder, models)


def _contacts(settings: Settings) -> Iterator[Finding]:
    """Nothing is sent to them."""
    for contact in settings.contact:
        from edge.messaging import services

        try:
            yield Finding(True, "contact", f"{contact.name!r}, by {services.check(contact)}")
        except FallwatchError as error:
            yield from _troubles("contact", {Trouble.BAD_CONTACT: f"{contact.name!r}: {error}"})


def _status(folder: StateFolder) -> Status | None:
    try:
        return ask(folder.path, Request())
    except OSError:
        return None


def _troubles(subject: str, faults: Faults) -> Iterator[Finding]:
    return (Finding(False, subject, trouble.explain(detail)) for trouble, detail in faults.items())


def _disk(folder: StateFolder) -> Iterator[Finding]:
    try:
        probe(folder)
        yield Finding(True, "disk", str(folder.path))
        check_journal(folder.journal)
        folder.read_latch()
    except (OSError, sqlite3.Error) as error:
        yield from _troubles("disk", {Trouble.DISK: f"{folder.path}: {getattr(error, 'strerror', error)}"})
    except FallwatchError as error:
        remedy = " The hub will set it aside and start a new one." if isinstance(error, DamagedError) else ""
        yield Finding(False, "disk", f"{error}{remedy}")
    if _calibration(folder) is None:
        yield from _troubles("calibration", {Trouble.CALIBRATION: str(folder.calibration)})


def _calibration(folder: StateFolder) -> Calibration | None:
    try:
        return folder.read_calibration()
    except (FallwatchError, OSError):
        return None


def _running_hub(folder: StateFolder, before: Status, test_alarm: bool) -> Iterator[Finding]:
    """It holds the cameras and the outputs, so it is asked about them."""
    time.sleep(WATCH_S)
    status = _status(folder)
    if not status:
        yield Finding(False, "hub", "It has stopped answering: read its log.")
        return
    yield Finding(True, "hub", f"{describe(status)} Its longest tick took {status.longest_tick_ms:.0f} ms.")
    yield from (Finding(False, "hub", text) for text in status.troubles.values())
    yield from _rates(
        {camera: count - before.frames.get(camera, 0) for camera, count in status.frames.items()}
    )
    if test_alarm:
        yield Finding(False, "outputs", "The running hub holds them: press the help button to try them.")


def _rates(frames: dict[str, int]) -> Iterator[Finding]:
    for camera, count in frames.items():
        fps = count / WATCH_S
        remedy = "" if fps >= MIN_FPS else f", and it needs {MIN_FPS:g}: {SLOW_REMEDIES[camera]}."
        yield Finding(fps >= MIN_FPS, camera, f"{fps:.0f} frames a second{remedy}")


def _outputs(settings: Settings, folder: StateFolder, test_alarm: bool) -> Iterator[Finding]:
    """A latched alarm's relay is left as it is."""
    try:
        is_latched = folder.read_latch().is_raised
    except (FallwatchError, OSError):
        is_latched = False
    at_rest = Signals(State.ALARM if is_latched else State.WATCHING)
    with closing(Panel(settings)) as panel:
        panel.show(at_rest, time.monotonic())
        panel.start()
        for signals in [Signals(State.ALARM, is_sounding=True)] * test_alarm + [at_rest]:
            end_s = time.monotonic() + OUTPUTS_S
            while (t := time.monotonic()) < end_s:
                panel.show(signals, t)
                time.sleep(0.05)
        for output in panel.outputs:
            if not output.switch.faults:
                yield Finding(True, "output", output.switch.name)
        yield from _troubles("output", panel.faults)
        for worker in panel.workers:
            worker.stop()
            worker.join(1)


def _cameras(settings: Settings, folder: StateFolder, models: Path) -> Iterator[Finding]:
    loop, frames = Loop(_calibration(folder) or Calibration(), models, settings.cameras), Counter[str]()
    with Rig(settings) as rig:
        first = rig.first_frames()
        end_s = time.monotonic() + (WATCH_S if first else 0)
        while time.monotonic() < end_s:
            for frame in rig.wait(0.1):
                frames[camera_of(frame)] += 1
                loop.step(frame.t, frame)
        silent = {Use.DEPTH: Trouble.DEPTH_SILENT, Use.COLOUR: Trouble.COLOUR_SILENT}
        loop.faults = merged(
            feed.faults or ({} if camera in first else {silent[camera]: ""})
            for camera, feed in rig.feeds.items()
        )
        loop.step(time.monotonic())
    yield from _rates(frames)
    if (depth := loop.detector.observer.depth) and depth.view:
        yield Finding(True, "floor", f"{depth.view.height_m:.2f} m below the depth camera")
    yield from _troubles("camera", loop.supervisor.troubles)
