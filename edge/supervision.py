"""Noticing when a camera cannot see."""

from edge.cameras import Use
from edge.detection.observer import Observer
from edge.events import Event, Happening
from edge.frames import DepthFrame, Frame
from edge.troubles import Trouble

# A fault must last this long to be trouble: frames are dropped, and people walk past the lens.
TROUBLE_AFTER_S = 2.0


class Supervisor:
    def __init__(self, cameras: Use, observer: Observer) -> None:
        self.troubles: set[Trouble] = set()
        self._cameras, self._observer = cameras, observer
        self._well_s: dict[Trouble, float] = {}

    @property
    def is_blind(self) -> bool:
        colour_fails = self.troubles & {Trouble.COLOUR_SILENT, Trouble.TOO_DARK}
        return not self._depth_sees and bool(colour_fails or not self._cameras.includes(Use.COLOUR))

    @property
    def _depth_sees(self) -> bool:
        fails = self.troubles & {Trouble.DEPTH_SILENT, Trouble.DEPTH_EMPTY, Trouble.NO_FLOOR}
        return self._cameras.includes(Use.DEPTH) and not fails

    def check(self, t: float, frame: Frame | None) -> list[Event]:
        events = []
        for trouble, is_faulty in self._faults(frame).items():
            well_s = self._well_s[trouble] = self._well_s.get(trouble, t) if is_faulty else t
            if (t - well_s > TROUBLE_AFTER_S) != (trouble in self.troubles):
                self.troubles ^= {trouble}
                what = Happening.TROUBLE if is_faulty else Happening.TROUBLE_CLEARED
                events.append(Event(t, what, {"trouble": trouble.key, "text": trouble.value}))
        return events

    def _faults(self, frame: Frame | None) -> dict[Trouble, bool]:
        depth, colour, faults = self._observer.depth, self._observer.colour, {}
        if self._cameras.includes(Use.DEPTH):
            faults[Trouble.DEPTH_SILENT] = not isinstance(frame, DepthFrame)
            faults[Trouble.DEPTH_EMPTY] = bool(depth and not depth.sees_anything)
            faults[Trouble.NO_FLOOR] = bool(depth and depth.sees_anything and not depth.view)
        if self._cameras.includes(Use.COLOUR):
            faults[Trouble.COLOUR_SILENT] = frame is None or isinstance(frame, DepthFrame)
            faults[Trouble.TOO_DARK] = bool(colour and not colour.sees_anything and not self._depth_sees)
        return faults
