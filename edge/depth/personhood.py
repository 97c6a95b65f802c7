"""Whether a track is a person, from how it has looked over time and how it came to be there."""

from edge.depth.pose import BodyPose

# Evidence is seconds of looking like a person, less seconds of looking like a thing. It fades on scraps.
PERSON_AFTER_S, PROVEN_AFTER_S = 0.12, 0.5
EVIDENCE_RANGE_S = (-0.2, 2.0)
FADE_PER_S = 0.1
# A heap looks like a body in one frame or another, so a shape that has only ever lain is judged at length.
HEAP_PERSON_AFTER_S, HEAP_LEAST_EVIDENCE_S, RAISED_TOP_M = 0.8, -2.0, 0.8
# What has looked like a thing for this long is a pet or a machine, until it stands as tall as a person.
KNOWN_THING_S, PERSON_TOP_M = 1.0, 1.1
# The chance that counts neither way. What has never moved may be furniture, and must look more like a person.
EVEN_CHANCE_MOVED, EVEN_CHANCE_UNMOVED = 0.4, 0.85
# For a shape that lies: to pass as a person, and to stay one after that.
EVEN_CHANCES_HEAP = (0.9, 0.7)
# But a shape that lay there from the start, in a room where nobody is up, may be the one who lives there.
EVEN_CHANCE_ALONE = 0.55
# Whoever has looked this long like a person on the way down stays one, however like a heap they then look.
WENT_DOWN_S = 0.2
PLAINLY_THING_BELOW, LIKELY_ABOVE, CHANCE_SMOOTHING_S = 0.3, 0.6, 0.5


class Personhood:
    def __init__(self, pose: BodyPose) -> None:
        self.is_person = self.is_proven = False
        """Proven is seen to move about as a person."""
        self.lies_alone = self._was_alone = self._was_raised = False
        self._chance = pose.person_chance
        self._evidence_s = self._thing_s = self._low_s = 0.0

    def vouch(self) -> None:
        """They are known to be someone who is down."""
        self.is_person, self.is_proven, self._low_s = True, True, WENT_DOWN_S

    def start_afresh(self) -> None:
        self.is_person, self.is_proven, self._evidence_s, self._thing_s = False, False, 0.0, KNOWN_THING_S

    def disprove(self) -> None:
        self.start_afresh()
        self._evidence_s = HEAP_LEAST_EVIDENCE_S

    @property
    def looks_like_a_thing(self) -> bool:
        return self._chance < PLAINLY_THING_BELOW

    @property
    def passes_for_a_thing(self) -> bool:
        """It looks like one, or has done for long enough."""
        return not self.is_person and (self.looks_like_a_thing or self._thing_s >= KNOWN_THING_S)

    @property
    def may_be_someone(self) -> bool:
        return self._chance > LIKELY_ABOVE and not self.is_disproved

    @property
    def is_disproved(self) -> bool:
        return self._evidence_s <= HEAP_LEAST_EVIDENCE_S

    def weigh(self, chance: float, top_m: float, has_moved: bool, is_down: bool, elapsed_s: float) -> None:
        self._chance += min(1.0, elapsed_s / CHANCE_SMOOTHING_S) * (chance - self._chance)
        is_low = is_down or top_m <= PERSON_TOP_M
        self._low_s = is_low * (self._low_s + elapsed_s * (chance > 0.5))
        if top_m > PERSON_TOP_M:
            self._thing_s = 0.0
        elif not self.is_person:
            self._thing_s += elapsed_s * (chance < 0.5)
        self._was_raised |= top_m > RAISED_TOP_M
        self._was_alone |= self.lies_alone
        # Furniture seems to move when someone passes before it.
        is_likely = has_moved and self._thing_s < KNOWN_THING_S and (self._was_raised or not self._was_alone)
        is_heap = is_down and top_m <= PERSON_TOP_M and not (is_likely or self.is_proven)
        if is_heap:
            has_passed = self.is_person and not self._was_alone
            even = EVEN_CHANCE_ALONE if self.lies_alone else EVEN_CHANCES_HEAP[has_passed]
        else:
            even = EVEN_CHANCE_MOVED if is_likely else EVEN_CHANCE_UNMOVED
        least_s = HEAP_LEAST_EVIDENCE_S if is_heap else EVIDENCE_RANGE_S[0]
        self._add(elapsed_s * (chance - even) / (1 - even), least_s, is_down)
        self.is_proven |= self.is_person and is_likely and self._evidence_s >= PROVEN_AFTER_S
        self.is_proven &= self.is_person or not is_down
        is_quickly_told = self._was_raised and not is_heap
        self.is_person |= self._evidence_s >= (PERSON_AFTER_S if is_quickly_told else HEAP_PERSON_AFTER_S)

    def fade(self, is_down: bool, elapsed_s: float) -> None:
        self._add(-elapsed_s * FADE_PER_S, min(self._evidence_s, EVIDENCE_RANGE_S[0]), is_down)

    def _add(self, change_s: float, least_s: float, is_down: bool) -> None:
        self._evidence_s = min(max(self._evidence_s + change_s, least_s), EVIDENCE_RANGE_S[1])
        self.is_person &= self._evidence_s > 0 or (self.is_proven and is_down and self._low_s >= WENT_DOWN_S)
