"""One thing in the depth foreground, followed over time: is it a person, and are they down?"""

import numpy as np

from edge.depth.foreground import Cloud
from edge.depth.pose import BodyPose
from edge.kernels import Array
from edge.people import Posture
from edge.skeleton import JOINTS, TRUNK
from edge.timeline import Timeline

# A sample is the skeleton, these shares of the body's measured height, the root of its visible area, and
# the pose network's chance that it is down.
HEIGHT_QUANTILES = np.array([0.98, 0.75, 0.5, 0.1])
SKELETON_VALUES = 3 * JOINTS
MEASURES = len(HEIGHT_QUANTILES) + 2

# Evidence is seconds of looking like a person, less seconds of looking like a thing.
PERSON_AFTER_S = 0.12
EVIDENCE_RANGE_S = (-0.2, 2.0)
# A scrap this small is too little to tell anything from.
TELLING_AREA_M2 = 0.08
# Something that has never moved this far may be furniture, and must look much more like a person.
MOVED_M = 0.3
EVEN_CHANCE_MOVED, EVEN_CHANCE_UNMOVED = 0.4, 0.85
POSTURE_SMOOTHING_S = 0.25
DOWN_ABOVE, UP_BELOW = 0.65, 0.35
# The tallest kneel below the first height. Nobody on a bed or sofa stays below the second.
DOWN_TOP_BELOW_M, UP_TOP_ABOVE_M = 1.5, 0.5
# A fall out of sight is judged on this much of "nothing seen" after its last frame.
HELD_S = 1.0


class Track:
    def __init__(self, person: int, t: float, cloud: Cloud, pose: BodyPose) -> None:
        self.person = person
        self.timeline = Timeline()
        self.is_person = False
        self.has_moved = False
        self.posture = Posture.UNSURE
        self.seen_s = t
        self._born_at_m = cloud.points_m.mean(0)
        self._evidence_s = 0.0
        self._down_chance = pose.down_chance
        self.see(t, cloud, pose, 0.0)

    @property
    def trunk_m(self) -> Array:
        return self.joints_m[TRUNK].mean(0)

    def see(self, t: float, cloud: Cloud, pose: BodyPose, elapsed_s: float) -> None:
        self.seen_s, self.cloud, self.joints_m = t, cloud, pose.joints_m
        heights_m = np.sort(cloud.points_m[:, 2])[(HEIGHT_QUANTILES * len(cloud)).astype(int)]
        self.top_m, area_m2 = float(heights_m[0]), cloud.area_m2
        self._sample = np.concatenate(
            [pose.joints_m.ravel(), heights_m, [np.sqrt(area_m2), pose.down_chance]]
        )
        self.timeline.add(t, self._sample)

        telling = area_m2 >= TELLING_AREA_M2
        if telling and not self.has_moved:
            self.has_moved = bool(np.linalg.norm(cloud.points_m.mean(0) - self._born_at_m) > MOVED_M)
        self._weigh(pose.person_chance, elapsed_s * min(1.0, area_m2 / TELLING_AREA_M2))
        self._down_chance += min(1.0, elapsed_s / POSTURE_SMOOTHING_S) * (
            pose.down_chance - self._down_chance
        )
        if self._down_chance > DOWN_ABOVE and self.top_m < DOWN_TOP_BELOW_M:
            self.posture = Posture.DOWN
        elif self._down_chance < UP_BELOW and self.top_m > UP_TOP_ABOVE_M and telling:
            self.posture = Posture.UP
        elif self.posture is Posture.UP and self.top_m <= UP_TOP_ABOVE_M:
            self.posture = Posture.UNSURE

    def miss(self, t: float) -> None:
        if t - self.seen_s <= HELD_S:
            unseen = self._sample.copy()
            unseen[-2] = 0
            self.timeline.add(t, unseen)

    def _weigh(self, person_chance: float, elapsed_s: float) -> None:
        even = EVEN_CHANCE_MOVED if self.has_moved else EVEN_CHANCE_UNMOVED
        change_s = elapsed_s * (person_chance - even) / (1 - even)
        self._evidence_s = min(max(self._evidence_s + change_s, EVIDENCE_RANGE_S[0]), EVIDENCE_RANGE_S[1])
        if self._evidence_s >= PERSON_AFTER_S:
            self.is_person = True
        elif self._evidence_s <= 0 and not (self.has_moved and self.posture is Posture.DOWN):
            # Someone who went down stays a person, however much like a heap they then look.
            self.is_person = False
