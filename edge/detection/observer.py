"""Both cameras' stages, and which figure is which person. Frames in; a window for each person out."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from edge.calibration import Calibration
from edge.cameras import Use
from edge.colour import canvas
from edge.colour.figures import Figure
from edge.colour.stage import ColourStage
from edge.depth import grid
from edge.depth.pose import PoseEstimator
from edge.depth.stage import DepthStage
from edge.depth.tracks import Track
from edge.detection.features import Block, Window, body_blocks, figure_blocks
from edge.detection.match import cylinders, intersection_over_union, rasterise
from edge.detection.memory import Memory
from edge.frames import ColourFrame, DepthFrame
from edge.geometry import Lens
from edge.kernels import Array
from edge.timeline import WINDOW_S, Timeline

# A silhouette that a skeleton matches this well is that person's. It stays theirs when the match fades.
LINK_FROM_MATCH = 0.12


@dataclass
class Link:
    """A person from depth, as the overhead camera sees them."""

    figure: Figure
    matches: Timeline = field(default_factory=Timeline)
    cylinders: Array | None = None


class Observer:
    def __init__(self, calibration: Calibration, estimator: PoseEstimator) -> None:
        self.calibration = calibration
        self.depth: DepthStage | None = None
        self.colour: ColourStage | None = None
        self.links: dict[int, Link] = {}
        self._estimator = estimator
        self._ids = count(1)
        self._recalled = Memory()

    @property
    def people(self) -> list[Track]:
        return [track for track in self.depth.tracks if track.is_person] if self.depth else []

    @property
    def figures(self) -> list[Figure]:
        return self.colour.figures if self.colour else []

    def start_afresh(self, camera: Use) -> None:
        if camera is Use.DEPTH:
            self.depth = None
        else:
            self.colour = None
        self.links = {}

    def memory(self, down: Collection[int]) -> Memory:
        """A camera that has not been heard from since the restart keeps what it had."""
        memory = replace(self._recalled)
        if self.depth and (background_m := self.depth.background_m) is not None:
            memory.depth_m = background_m
            memory.bodies = {
                track.person: track.joints_m for track in self.depth.tracks if track.person in down
            }
        if self.colour and (background := self.colour.background) is not None:
            memory.bgr = background
            memory.figures = {
                figure.person: figure.ellipse for figure in self.figures if figure.person in down
            }
        return memory

    def recall(self, memory: Memory, down: Collection[int]) -> None:
        """For each camera's stage to start from."""
        self._ids = count(max([next(self._ids), *(person + 1 for person in down)]))
        bodies = {person: joints_m for person, joints_m in memory.bodies.items() if person in down}
        figures = {person: ellipse for person, ellipse in memory.figures.items() if person in down}
        self._recalled = Memory(memory.depth_m, memory.bgr, bodies, figures)

    def see_depth(self, frame: DepthFrame, down: Collection[int] = ()) -> None:
        height, width = frame.depth_mm.shape
        if not self.depth or _size(self.depth.lens) != (width, height):
            lens = frame.lens or self.calibration.depth_lens or grid.usual_lens(width, height)
            self.depth = DepthStage(
                lens.resized(width, height), self.calibration.floor, self._estimator, self._ids
            )
            if self._recalled.depth_m is not None:
                self.depth.recall(frame.t, self._recalled.depth_m, self._recalled.bodies)
                self._recalled.depth_m, self._recalled.bodies = None, {}
        self.depth.see(frame.t, frame.depth_mm, down)

    def see_colour(self, frame: ColourFrame, down: Collection[int] = ()) -> float:
        """Returns the time at which the picture was taken."""
        t, (height, width) = frame.t - self.calibration.colour_delay_s, frame.bgr.shape[:2]
        if not self.colour or _size(self.colour.lens) != (width, height):
            lens = (self.calibration.colour_lens or canvas.usual_lens(width, height)).resized(width, height)
            self.colour = ColourStage(lens, self._ids)
            if self._recalled.bgr is not None:
                self.colour.recall(t, self._recalled.bgr, self._recalled.figures)
                self._recalled.bgr, self._recalled.figures = None, {}
        kept = {link.figure.person for person, link in self.links.items() if person in down}
        self.colour.see(t, frame.bgr, kept.union(down))
        self._match(t, self.colour)
        return t

    def body_window(self, track: Track, t: float) -> Window:
        return body_blocks(track.timeline.window(t)) if track.timeline.covers(t, t) else {}

    def figure_window(self, figure: Figure, t: float) -> Window:
        seen_enough = figure.seen_s == t and figure.timeline.covers(t - WINDOW_S / 2, t)
        return figure_blocks(figure.timeline.window(t)) if seen_enough else {}

    def can_fuse(self, track: Track, t: float) -> bool:
        """Whether the overhead camera has followed this person for the whole second before `t`."""
        link, start_s = self.links.get(track.person), t - WINDOW_S
        return bool(link and link.matches.covers(start_s, t) and link.figure.timeline.covers(start_s, t))

    def fused_window(self, track: Track, t: float) -> Window:
        if not self.can_fuse(track, t):
            return {}
        link = self.links[track.person]
        match = {Block.MATCH: link.matches.window(t).ravel()}
        return self.body_window(track, t) | figure_blocks(link.figure.timeline.window(t)) | match

    def _match(self, t: float, colour: ColourStage) -> None:
        people, pose = self.people, self.calibration.colour_pose
        self.links = {
            track.person: link
            for track in people
            if pose and (link := self.links.get(track.person)) and link.figure in colour.figures
        }
        seen = [figure for figure in colour.figures if figure.seen_s == t]
        if not (pose and seen):
            return
        for track in people:
            link = self.links.get(track.person)
            if not track.timeline.covers(t, t):
                if link:
                    link.cylinders = None
                continue
            rods = cylinders(track.joints_at(t), colour.canvas.lens, pose)
            drawn = rasterise(rods, *colour.foreground.shape)
            matches = {figure: intersection_over_union(drawn, figure.silhouette.mask) for figure in seen}
            best = max(seen, key=matches.__getitem__)
            if matches[best] >= LINK_FROM_MATCH and not (link and link.figure is best):
                link = self.links[track.person] = Link(best)
            if link and link.figure in matches:
                link.matches.add(t, np.array([matches[link.figure]]))
                link.cylinders = rods


def _size(lens: Lens) -> tuple[int, int]:
    return lens.width, lens.height
