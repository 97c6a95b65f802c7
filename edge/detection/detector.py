"""The detector: frames in; who is up, who is down and who has just fallen out."""

from collections.abc import Collection, Iterator
from pathlib import Path

from edge.calibration import RESTS, Calibration, ZoneKind
from edge.colour.figures import Figure
from edge.depth.hiding import has_sunk_from_view
from edge.depth.pose import PoseEstimator
from edge.depth.tracks import Track
from edge.detection import overhead
from edge.detection.classifier import Classifier
from edge.detection.confirming import Opinion, Scores, opinion_of
from edge.detection.crosscheck import KnownThings, LastSeenUp, depth_sees_nobody
from edge.detection.features import ELLIPSE, FUSION_B, SKELETON, Method, Window, has_dropped
from edge.detection.observer import Observer
from edge.frames import ColourFrame, DepthFrame, Frame
from edge.people import Posture, Sighting
from edge.timeline import MAX_GAP_S

# Clothes that match the floor mislead fusion, so a skeleton that scores this much outvotes it.
SURE_BY = 1.2
# Nobody who lies in the open fades into the floor, so a shape that has for this long was light or cloth.
FADED_AFTER_S = 5.0
STANDING_ABOVE_M = 1.35


class Detector:
    def __init__(self, calibration: Calibration, models: Path, fusion: Method = FUSION_B) -> None:
        self.observer = Observer(calibration, PoseEstimator(models))
        self.scores = Scores()
        self._skeleton, self._ellipse, self._fusion = (
            Classifier(m, models) for m in (SKELETON, ELLIPSE, fusion)
        )
        self._overhead: dict[int, overhead.OverheadPosture] = {}
        self._last_up, self._things = LastSeenUp(), KnownThings()

    def see(self, frame: Frame, down: Collection[int] = ()) -> list[Sighting]:
        """`down` names those who have fallen or gone down and not yet got up."""
        self.scores.forget_stale(frame.t)
        return (
            self._see_depth(frame, down) if isinstance(frame, DepthFrame) else self._see_colour(frame, down)
        )

    def _see_depth(self, frame: DepthFrame, down: Collection[int]) -> list[Sighting]:
        observer, t, sightings = self.observer, frame.t, []
        observer.see_depth(frame, down)
        for track in self._heeded(down):
            fall = None
            if not observer.can_fuse(track, t - observer.calibration.colour_delay_s):
                fall = self.scores.confirm(
                    opinion_of(self._skeleton, observer.body_window(track, t)), track.person, t
                )
            if fall and self._cannot_have_fallen(track):
                fall = None
            if is_hidden := self._has_sunk(track):
                track.posture = Posture.DOWN
            # A scrap is no sighting, or a flickering pixel could keep a resolved alarm coming back for ever.
            if track.told_s == t or fall or is_hidden:
                sightings.append(Sighting(track.person, self._posture(track), fall))
        return sightings + [Sighting(person, Posture.NOBODY) for person in self._mistaken_tracks(down)]

    def _mistaken_tracks(self, down: Collection[int]) -> Iterator[int]:
        depth = self.observer.depth
        assert depth
        for track in (each for each in depth.tracks if each.person in down):
            has_faded = not track.personhood.is_proven and depth.seen_s - track.told_s > FADED_AFTER_S
            if has_faded or track.personhood.is_disproved:
                yield track.person

    def _see_colour(self, frame: ColourFrame, down: Collection[int]) -> list[Sighting]:
        observer, sightings = self.observer, []
        t = observer.see_colour(frame, down)
        self._last_up.see(observer, frame.t, down)
        self._things.see(observer, frame.t)
        known_by_depth = {}
        for track in self._heeded(down):
            fall = self.scores.confirm(
                self._fused_opinion(observer.fused_window(track, t)), track.person, frame.t
            )
            if fall and not self._cannot_have_fallen(track):
                sightings.append(Sighting(track.person, Posture.UNSURE, fall))
            if (link := observer.links.get(track.person)) and frame.t - track.told_s <= MAX_GAP_S:
                known_by_depth[link.figure] = self._posture(track)

        self._overhead = {
            figure.person: self._overhead.get(figure.person)
            or overhead.OverheadPosture(t, figure.ellipse if figure.person in down else None)
            for figure in observer.figures
        }
        for figure in observer.figures:
            if figure in known_by_depth:
                if figure.person in down:
                    sightings.append(Sighting(figure.person, known_by_depth[figure]))
            elif figure.seen_s == t and self._is_someone(figure, frame.t, down):
                fall = None
                if not overhead.is_resting(figure.ellipse, observer.calibration):
                    opinion = opinion_of(self._ellipse, observer.figure_window(figure, t))
                    fall = self.scores.confirm(opinion, figure.person, frame.t)
                posture = self._overhead[figure.person].judge(
                    figure, t, fall is not None, observer.calibration
                )
                if self._last_up.is_hidden_low(figure, observer, frame.t):
                    posture = Posture.DOWN
                sightings.append(Sighting(figure.person, posture, fall))
            elif figure.person in down and self._was_nobody(figure, frame.t):
                sightings.append(Sighting(figure.person, Posture.NOBODY))
        return sightings

    def _heeded(self, down: Collection[int]) -> list[Track]:
        """Someone who is down does not stop mattering by crawling into an area that is ignored."""
        if not (ignored := self.observer.calibration.zones_of(ZoneKind.IGNORED)):
            return self.observer.people
        return [
            track
            for track in self.observer.people
            if track.person in down or not any(zone.contains(track.centre_m) for zone in ignored)
        ]

    def _is_someone(self, figure: Figure, t: float, down: Collection[int]) -> bool:
        is_ignored = overhead.is_in(figure.ellipse, self.observer.calibration, ZoneKind.IGNORED)
        is_heeded = figure.has_moved and (figure.person in down or not is_ignored)
        return is_heeded and not self._depth_denies(figure, t)

    def _was_nobody(self, figure: Figure, t: float) -> bool:
        has_faded = figure.unseen_for_s > FADED_AFTER_S and not (figure.is_obscured or figure.silhouette.cut)
        return has_faded or self._depth_denies(figure, t)

    def _depth_denies(self, figure: Figure, t: float) -> bool:
        return figure in self._things or depth_sees_nobody(self.observer, figure, t)

    def _has_sunk(self, track: Track) -> bool:
        calibration, depth = self.observer.calibration, self.observer.depth
        if not depth or track.posture is Posture.DOWN or track.seen_s == depth.seen_s:
            return False
        has_sunk = has_sunk_from_view(track, depth, knows_rest_zones=calibration.zones is not None)
        ways_out = calibration.zones_of(*RESTS, ZoneKind.DOOR)
        return has_sunk and not any(zone.contains(track.told_at_m) for zone in ways_out)

    def _posture(self, track: Track) -> Posture:
        if track.posture is Posture.UP or self._is_resting(track):
            return Posture.UP
        # As if out of sight: it stays down, until someone has come and ended the alarm.
        return Posture.UNSURE if track.is_lasting_heap else track.posture

    def _cannot_have_fallen(self, track: Track) -> bool:
        """A skeleton can drop onto a heap at someone's feet while they go on standing."""
        is_standing = track.told_s == track.seen_s and (
            track.top_m > STANDING_ABOVE_M or track.stood_s == track.told_s
        )
        return is_standing or self._is_resting(track)

    def _is_resting(self, track: Track) -> bool:
        """On top of a bed or sofa by both measure and estimate. What has never moved may be the seat."""
        return any(
            not track.personhood.is_proven
            or (track.middle_m > zone.height_m and zone.contains(track.trunk_m))
            for zone in self.observer.calibration.zones_of(*RESTS)
            if zone.contains(track.centre_m)
        )

    def _fused_opinion(self, window: Window) -> Opinion | None:
        fused = opinion_of(self._fusion, window)
        if (
            fused
            and fused.value <= 0
            and has_dropped(window)
            and (alone := opinion_of(self._skeleton, window))
        ):
            return Opinion(alone.model, alone.value - SURE_BY) if alone.value > SURE_BY else fused
        return fused
