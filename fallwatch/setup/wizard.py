"""The wizard's steps and how far they have got. A draft replaces the calibration only when it is whole."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, Literal

from edge.appliance.hub import Hub
from edge.calibration import Calibration, Zone
from edge.cameras import Use
from edge.colour.canvas import usual_lens
from edge.detection.overhead import looking_down
from edge.errors import FallwatchError
from edge.geometry import Lens, Record
from edge.storage.folder import read_or_set_aside, write_record
from edge.troubles import Trouble
from fallwatch.setup import measuring
from fallwatch.setup.job import Job
from fallwatch.setup.steward import Steward, saving
from fallwatch.setup.studio import Studio

_NO_COLOUR = {"colour_lens": None, "colour_pose": None, "colour_delay_s": 0.0}


class Step(StrEnum):
    CAMERAS = "cameras"
    ROOM = "room"
    WALK = "walk"
    ZONES = "zones"
    OUTPUTS = "outputs"
    CONTACTS = "contacts"
    TEST = "test"


MEASURED = frozenset({Step.ROOM, Step.WALK, Step.ZONES})


class Progress(Record):
    version: Literal[1] = 1
    done: frozenset[Step] = frozenset()
    draft: Calibration | None = None
    proposed: tuple[Zone, ...] = ()
    solved: Calibration | None = None
    """From a walk that has yet to be accepted."""
    lens: Lens | None = None
    """The colour camera's, if an installer has measured it."""
    has_pulled_plug: bool = False


class Wizard:
    def __init__(self, hub: Hub, steward: Steward) -> None:
        self.studio = Studio(hub)
        self.progress = read_or_set_aside(hub.folder.progress, Progress)
        self.job: Job | None = None
        self._hub, self._steward = hub, steward

    @property
    def known(self) -> Calibration:
        return self.progress.draft or self._hub.calibration

    @property
    def is_busy(self) -> bool:
        return bool(self.job and self.job.is_running)

    @property
    def steps(self) -> list[Step]:
        """Those that this hub's cameras call for."""
        cameras = self._hub.settings.cameras
        has_no_plan = cameras is Use.COLOUR and Step.ROOM in self.progress.done and not self.known.colour_pose
        skipped = {Step.WALK: cameras is not Use.BOTH, Step.ZONES: has_no_plan}
        return [step for step in Step if not skipped.get(step)]

    @property
    def next_step(self) -> Step | None:
        return next((step for step in self.steps if step not in self.progress.done), None)

    def note(
        self, done: set[Step] | None = None, undone: frozenset[Step] = frozenset(), **changes: Any
    ) -> None:
        with self._steward.lock, saving(self._hub.folder.progress):
            changes["done"] = self.progress.done - undone | (done or set())
            progress = self.progress.model_copy(update=changes)
            write_record(self._hub.folder.progress, progress)
            self.progress = progress

    def change_cameras(self, changes: dict[str, Any], by: str, what: str = "the cameras") -> None:
        """Whatever was measured with a camera goes when that camera does."""
        with self._steward.lock:
            before = self._hub.settings
            self._steward.change(changes, what, by)
            after, calibration = self._hub.settings, self._hub.calibration
            sources = [each.colour and (each.colour.url, each.colour.device) for each in (before, after)]
            is_colour_gone = sources[0] is not None and sources[0] != sources[1]
            if before.has_depth != after.has_depth or (is_colour_gone and not after.has_depth):
                calibration = Calibration()
                self.note(undone=MEASURED, draft=None, solved=None)
            if is_colour_gone:
                calibration, draft = calibration.model_copy(update=_NO_COLOUR), self.progress.draft
                draft = draft and draft.model_copy(update=_NO_COLOUR)
                self.note(undone=frozenset({Step.WALK}), draft=draft, solved=None, lens=None)
            if calibration != self._hub.calibration:
                self._steward.recalibrate(calibration, None, "the calibration", by)
            if (before.depth, before.colour) != (after.depth, after.colour):
                self.cancel()
                self.studio.end()

    def begin_room(self, ceiling_m: float | None, by: str) -> None:
        """`ceiling_m` is the height of a lone colour camera, if that looks straight down."""
        cameras = self._hub.settings.cameras
        if not cameras:
            raise FallwatchError(Trouble.NO_CAMERA.explain())

        def work(job: Job) -> None:
            found, proposed = measuring.measure_room(job, self.studio, cameras)
            if cameras is Use.COLOUR and ceiling_m:
                with self.studio.watcher(found) as watcher:
                    lens = self.progress.lens or usual_lens(*watcher.walk.colour_size_px or (640, 480))
                found = Calibration(colour_lens=lens, colour_pose=looking_down(ceiling_m))
            job.report("Done.", 1)
            self._take_room(found, proposed, by)

        self._begin(Step.ROOM, work)

    def _take_room(self, found: Calibration, proposed: tuple[Zone, ...], by: str) -> None:
        with self._steward.lock:
            old, troubles = self._hub.calibration, self._hub.glance.troubles
            if found.floor:
                is_in_place = found.floor.is_like(old.floor) and Trouble.DEPTH_MOVED not in troubles
            else:
                is_same = (old.colour_pose, old.colour_lens) == (found.colour_pose, found.colour_lens)
                is_in_place = is_same and Trouble.COLOUR_MOVED not in troubles
            if not (found.floor or found.colour_pose):
                self._accept(found, {Step.ROOM}, "the empty room", by)
            elif is_in_place and old.zones is not None:
                has_turned = Trouble.COLOUR_MOVED in troubles
                kept = old.model_copy(update={"plan": found.plan} | (_NO_COLOUR if has_turned else {}))
                self._accept(kept, {Step.ROOM}, "the empty room", by)
                self.note(undone=frozenset({Step.WALK} if has_turned else ()), proposed=proposed)
            else:
                self.note({Step.ROOM}, MEASURED, draft=found, proposed=proposed, solved=None)

    def begin_walk(self) -> None:
        def work(job: Job) -> None:
            solved = measuring.measure_walk(job, self.studio, self.known, self.progress.lens)
            job.report("Done.", 1)
            self.note(solved=solved)

        if not self.known.floor:
            raise FallwatchError("Show the hub the empty room first.")
        self.note(solved=None)
        self._begin(Step.WALK, work)

    def accept_walk(self, by: str) -> None:
        with self._steward.lock:
            solved = self.progress.solved
            if not solved:
                raise FallwatchError("There is no walk to accept; walk again.")
            has_moved = not self.progress.draft and Trouble.DEPTH_MOVED in self._hub.glance.troubles
            if has_moved or not (solved.floor and solved.floor.is_like(self.known.floor)):
                raise FallwatchError("The depth camera has been moved; show the hub the empty room again.")
            whole = solved.model_copy(update={"zones": self.known.zones, "plan": self.known.plan})
            if whole.zones is None:  # without them, the colour camera would take a sleeper for a casualty
                self.note({Step.WALK}, draft=whole, solved=None)
            else:
                self._accept(whole, {Step.WALK}, "the walk", by)

    def begin_lens(self, board: tuple[int, int]) -> None:
        self._begin(
            "lens", lambda job: self.note(lens=measuring.measure_lens(job, self.studio, self.known, board))
        )

    def accept_zones(self, zones: tuple[Zone, ...], by: str) -> None:
        with self._steward.lock:
            if not (self.known.floor or self.known.colour_pose):
                raise FallwatchError("Show the hub the empty room first.")
            whole = self.known.model_copy(update={"zones": zones})
            if self.progress.draft:
                self._accept(whole, {Step.ZONES}, "the room and its zones", by)
            else:
                self._steward.recalibrate(whole, None, "the zones", by)
                self.note({Step.ZONES})

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()

    def _accept(self, calibration: Calibration, done: set[Step], what: str, by: str) -> None:
        self._steward.recalibrate(calibration, measuring.empty_room(self.studio, calibration), what, by)
        self.note(done, draft=None, solved=None)

    def _begin(self, name: str, work: Callable[[Job], None]) -> None:
        with self._steward.lock:
            self.cancel()
            self.job = Job(name, work)
