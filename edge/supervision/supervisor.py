"""Turning faults into troubles, and troubles into events."""

from edge.calibration import Calibration
from edge.cameras import Use
from edge.detection.observer import Observer
from edge.events import Event, Happening
from edge.frames import ColourFrame, DepthFrame, Frame
from edge.supervision.colour_watch import ColourWatch
from edge.supervision.depth_watch import DepthWatch
from edge.troubles import Faults, Trouble

# A fault must last this long to be trouble: frames are dropped, and people walk past the lens.
TROUBLE_AFTER_S = 2.0
# Longer than that, so that a driver that gives one frame between crashes is one trouble and not many.
CLEAR_AFTER_S = 3.0
# Cameras take seconds to open.
FIRST_FRAME_S = 15.0
# With no calibration to spoil, a camera that stays where it was moved to is taken to belong there.
NEW_VIEW_AFTER_S = 600.0

# The first is for when the camera gives no reason.
_WHY_SILENT = {
    Use.DEPTH: (
        Trouble.DEPTH_SILENT,
        Trouble.DEPTH_MISSING,
        Trouble.DEPTH_LIBRARY,
        Trouble.DEPTH_DRIVER,
        Trouble.DEPTH_FROZEN,
    ),
    Use.COLOUR: (Trouble.COLOUR_SILENT, Trouble.COLOUR_PASSWORD, Trouble.COLOUR_GARBLED),
}
_ALL_WHY_SILENT = {trouble for troubles in _WHY_SILENT.values() for trouble in troubles}
# A camera that has been moved still sees, though not what it was meant to.
_MOVED = {Trouble.DEPTH_MOVED, Trouble.COLOUR_MOVED}


class Supervisor:
    def __init__(self, cameras: Use | None, calibration: Calibration) -> None:
        self.troubles: Faults = {}
        self.depth, self.colour = DepthWatch(), ColourWatch()
        self._cameras = _listed(cameras)
        self._calibration = calibration
        self._seen: dict[Use, set[Trouble]] = {camera: set() for camera in _WHY_SILENT}
        self._frame_s: dict[Use, float] = {}
        self._faulty_since_s: dict[Trouble, float] = {}
        self._troubled_s: dict[Trouble, float] = {}
        self._seeing: set[Use] = set(self._cameras)
        self._ended: set[Trouble] = set()

    @property
    def is_blind(self) -> bool:
        return not self._seeing

    def is_frozen(self, camera: Use) -> bool:
        return bool(self._seen[camera] & self.troubles.keys() & {Trouble.DEPTH_FROZEN, Trouble.COLOUR_FROZEN})

    @property
    def calibration(self) -> Calibration:
        """As much of it as still holds."""
        # With no floor, any pose and zones are on a plan that the depth camera has no part in.
        is_apart = Use.DEPTH in self._cameras and not self._calibration.floor
        if is_apart or Trouble.DEPTH_MOVED in self.troubles:
            return self._calibration.model_copy(update={"floor": None, "colour_pose": None, "zones": None})
        if self.troubles.keys() & {Trouble.COLOUR_MOVED, Trouble.COLOUR_COVERED, Trouble.COLOUR_FROZEN}:
            return self._calibration.model_copy(update={"colour_pose": None})
        return self._calibration

    def expect(self, cameras: Use | None, changed: Use) -> None:
        """The `changed` camera is given time to open."""
        self._cameras, self._seen[changed] = _listed(cameras), set()
        self._frame_s.pop(changed, None)

    def recalibrate(self, calibration: Calibration, are_in_place: bool) -> None:
        self._calibration = calibration
        if are_in_place:
            self.depth, self.colour = DepthWatch(), ColourWatch()
            self._seen = {camera: seen - _MOVED for camera, seen in self._seen.items()}
            self._ended = self._ended | (self.troubles.keys() & _MOVED)
            self.troubles = {
                trouble: text for trouble, text in self.troubles.items() if trouble not in _MOVED
            }

    def see(self, frame: Frame, observer: Observer) -> None:
        """After the observer has."""
        if isinstance(frame, DepthFrame) and observer.depth:
            camera, shift, is_placed = Use.DEPTH, self.depth.shift, bool(self._calibration.floor)
            self._seen[camera] = self.depth.see(frame, observer.depth)
        elif isinstance(frame, ColourFrame) and observer.colour:
            camera, shift, is_placed = Use.COLOUR, self.colour.shift, bool(self._calibration.colour_pose)
            is_joined = self._calibration.floor and not self.troubles.keys() & _MOVED
            pose = self._calibration.colour_pose if is_joined else None
            self._seen[camera] = self.colour.see(frame.t, observer.colour, observer.people, pose)
        else:
            return
        self._frame_s[camera] = frame.t
        if (
            shift.moved_since_s is not None
            and frame.t - shift.moved_since_s > NEW_VIEW_AFTER_S
            and not is_placed
        ):
            shift.usual = None

    def check(self, t: float, reported: Faults) -> list[Event]:
        """`reported` is what the devices themselves say is wrong."""
        faults = {trouble: detail for trouble, detail in reported.items() if trouble not in _ALL_WHY_SILENT}
        if not self._cameras:
            faults[Trouble.NO_CAMERA] = ""
        due = set(faults) - {Trouble.OUTPUT_FAILED, Trouble.BUTTON_FAILED, Trouble.NO_OUTPUT}
        self._seeing = set()
        for camera in self._cameras:
            frame_s, seen = self._frame_s.setdefault(camera, t + FIRST_FRAME_S), self._seen[camera]
            if not (seen or reported) and t - frame_s <= TROUBLE_AFTER_S:
                self._seeing.add(camera)
                continue
            faults |= dict.fromkeys(seen, "")
            due |= seen & {Trouble.COLOUR_FROZEN}  # it has been seen twice already
            why = next((trouble for trouble in _WHY_SILENT[camera] if trouble in reported), None)
            if t - frame_s > TROUBLE_AFTER_S or (why and frame_s > t):
                why = why or _WHY_SILENT[camera][0]
                faults[why] = reported.get(why, "")
                due.add(why)
            elif Trouble.TOO_DARK not in seen and not (seen & self.troubles.keys()) - _MOVED:
                self._seeing.add(camera)
        if Use.DEPTH in self._seeing:
            faults.pop(Trouble.TOO_DARK, None)
        return self._settle(t, faults, due)

    def _settle(self, t: float, faults: Faults, due: set[Trouble]) -> list[Event]:
        """Those that are `due` have no need to last."""
        if not (faults or self.troubles or self._ended or self._faulty_since_s):
            return []
        since_s = self._faulty_since_s = {trouble: self._faulty_since_s.get(trouble, t) for trouble in faults}
        troubles = {
            trouble: detail
            for trouble, detail in faults.items()
            if trouble in due or trouble in self.troubles or t - since_s[trouble] > TROUBLE_AFTER_S
        }
        self._troubled_s |= dict.fromkeys(troubles, t)
        troubles |= {
            old: detail
            for old, detail in self.troubles.items()
            if old not in troubles and t - self._troubled_s[old] < CLEAR_AFTER_S
        }
        events = [
            Event(t, Happening.TROUBLE, {"trouble": trouble.key, "text": trouble.explain(detail)})
            for trouble, detail in troubles.items()
            if trouble not in self.troubles
        ]
        events += [
            Event(t, Happening.TROUBLE_CLEARED, {"trouble": old.key})
            for old in (*self.troubles, *self._ended)
            if old not in troubles
        ]
        self.troubles, self._ended = troubles, set()
        return events


def _listed(cameras: Use | None) -> list[Use]:
    return [camera for camera in _WHY_SILENT if cameras and cameras.includes(camera)]
