"""One thing in the depth foreground, followed over time: is it a person, and are they down?"""

import math

import numpy as np

from edge.depth.foreground import Cloud
from edge.depth.personhood import Personhood
from edge.depth.pose import BodyPose
from edge.kernels import Array, kernel
from edge.people import Posture
from edge.skeleton import JOINTS, TRUNK
from edge.timeline import Timeline

# A sample is the skeleton, these shares of the body's measured height, the root of its visible area, and
# the pose network's chance that it is down.
HEIGHT_QUANTILES = np.array([0.98, 0.75, 0.5, 0.1])
SKELETON_VALUES = 3 * JOINTS
MEASURES = len(HEIGHT_QUANTILES) + 2
_AREA = -2

# A scrap smaller than this tells nothing. The heel of someone leaving looks like the heel of someone lying
# just out of view, and far surfaces flicker in such scraps.
TELLING_AREA_M2, TELLING_PIXELS = 0.1, 70
LAST_SCRAPS_S = 0.5
# No body drops this far from one frame to the next, and lands with less than this chance of being a person.
SUDDEN_DROPS = ((0.4, 0.5), (0.7, 0.97))
AWAY_S, DROPS_WHILE_AWAY = 1.0, ((0.4, 0.97),)
MOVED_M = 0.3
# The legs of someone who falls into view may look like a thing, but the fall is over by then.
KNOWN_AFTER_S, LASTING_S = 1.0, 15.0
# A thing that has stayed within this distance for this long has been put down, or has lain down.
AT_REST_M, AT_REST_S = 0.1, 1.0
POSTURE_SMOOTHING_S = 0.25
DOWN_ABOVE, UP_BELOW = 0.65, 0.35
# Someone this low may be struggling on all fours, so more is needed to call them up.
LOW_TOP_M, LOW_UP_BELOW, LOW_UP_AREA_M2 = 1.0, 0.12, 0.2
# Whoever has been down this long has not got up until they have moved this far, whatever the network says.
SETTLED_S, STIRRED_M = 3.0, 0.15
# The tallest kneel below the first height. Nobody on a bed or sofa stays below the second.
DOWN_TOP_BELOW_M, UP_TOP_ABOVE_M = 1.5, 0.5
# A few stray pixels can raise the top, but not half the body.
UP_MIDDLE_ABOVE_M = 0.3
# Someone stands while their top is near the highest that it has been, taken to be within these limits.
STANDING_SHARE, STANDING_TOP_M = 0.88, (1.4, 1.8)
# A fall out of sight is judged on this much of "nothing seen" after its last frame.
HELD_S = 1.0


class Track:
    last_top_m: float
    """Lower than `top_m` if the scraps that came straight after were."""

    def __init__(self, person: int, t: float, cloud: Cloud, pose: BodyPose) -> None:
        self.person, self.born_s = person, t
        self.timeline = Timeline()
        self.personhood = Personhood(pose)
        self.moved_s = math.inf
        self.born_at_m = self._moves_from_m = _middle(cloud.points_m)
        self.told_s, self.told_at_m = t, self.born_at_m
        """When and where it last showed as more than a scrap."""
        self.stood_s, self.stood_as, self.standing_m = -math.inf, cloud, STANDING_TOP_M[0]
        self.lay_s, self.lay_at_m = -math.inf, self.born_at_m
        self.lay_settled_s = -math.inf
        self.was_up_s, self.was_up_at_m = -math.inf, self.born_at_m
        self._rests_since_s, self._rests_at_m = t, self.born_at_m
        self.searched_s = t
        self.has_company_s = -math.inf
        """The tracker's, for parting two people who touch."""
        self._down_for_s = 0.0
        self._down_chance = pose.down_chance
        self._measure(cloud, pose)
        self.posture = Posture.UNSURE
        self.see(t, cloud, pose, 0.0)

    @classmethod
    def of_someone_down(cls, person: int, t: float, joints_m: Array) -> "Track":
        track = cls(
            person,
            t,
            Cloud(np.zeros(JOINTS, np.int64), joints_m.astype(np.float32), np.zeros(JOINTS)),
            BodyPose(joints_m.astype(float), 1.0, 1.0),
        )
        track.moved_s, track.posture = t, Posture.DOWN
        track.personhood.vouch()
        return track

    @property
    def is_person(self) -> bool:
        return self.personhood.is_person

    @property
    def has_moved(self) -> bool:
        return self.moved_s < math.inf

    @property
    def is_known_thing(self) -> bool:
        is_known = self.told_s - self.born_s >= KNOWN_AFTER_S
        return is_known and self.personhood.looks_like_a_thing and not self.is_person

    @property
    def is_lasting_heap(self) -> bool:
        """It counts as a person only for having been one."""
        return self.is_person and self.personhood.looks_like_a_thing and self._down_for_s > LASTING_S

    @property
    def is_thing_at_rest(self) -> bool:
        return self.seen_s - self._rests_since_s >= AT_REST_S

    def see(self, t: float, cloud: Cloud, pose: BodyPose, elapsed_s: float) -> None:
        self.seen_s, self.cloud, self.joints_m = t, cloud, pose.joints_m
        self.person_chance = pose.person_chance
        self.centre_m, self.trunk_m = _middle(cloud.points_m), _middle(pose.joints_m[TRUNK])
        area_m2 = cloud.area_m2
        if area_m2 >= TELLING_AREA_M2 and len(cloud) >= TELLING_PIXELS:
            if not self.has_moved and math.dist(self.centre_m, self._moves_from_m) > MOVED_M:
                self.moved_s = t
            self._measure(cloud, pose)
            self.told_s, self.told_at_m = t, self.centre_m
            self.standing_m = min(max(self.standing_m, self.top_m), STANDING_TOP_M[1])
            if self.top_m > STANDING_SHARE * self.standing_m:
                self.stood_s, self.stood_as = t, cloud
            self._judge_posture(t, pose.down_chance, elapsed_s)
            if self.posture is Posture.DOWN and self.top_m < LOW_TOP_M:
                self.lay_s, self.lay_at_m = t, self.centre_m
                self.lay_settled_s = t if self._down_for_s > SETTLED_S else self.lay_settled_s
            elif self.posture is not Posture.DOWN and (self.stood_s == t or pose.down_chance < UP_BELOW):
                self.was_up_s, self.was_up_at_m = t, self.centre_m
            is_down = self.posture is Posture.DOWN
            self.personhood.weigh(pose.person_chance, self.top_m, self.has_moved, is_down, elapsed_s)
        else:
            if t - self.told_s <= LAST_SCRAPS_S:
                self.last_top_m = min(self.last_top_m, float(cloud.points_m[:, 2].max()))
            self.personhood.fade(self.posture is Posture.DOWN, elapsed_s)
            if self.posture is Posture.UP:
                self.posture = Posture.UNSURE
        is_thing = self.personhood.looks_like_a_thing and not (self.is_person or self.personhood.is_proven)
        if not is_thing or math.dist(self.centre_m, self._rests_at_m) > AT_REST_M:
            self._rests_since_s, self._rests_at_m = t, self.centre_m
        self._record(t, area_m2)

    def is_something_else(self, t: float, cloud: Cloud, pose: BodyPose) -> bool:
        """Whoever leaves the view beside a dog or a heap would otherwise seem to have turned into it."""
        if not self.is_person or self._sample[-1] > DOWN_ABOVE or self.posture is Posture.DOWN:
            return False
        return any(
            pose.person_chance < chance
            and np.mean(cloud.points_m[:, 2] < self.top_m - drop_m) > HEIGHT_QUANTILES[0]
            for drop_m, chance in (DROPS_WHILE_AWAY if t - self.told_s > AWAY_S else SUDDEN_DROPS)
        )

    def discount_moving(self) -> None:
        """Its middle has shifted, but it has gone nowhere."""
        self.moved_s, self._moves_from_m = math.inf, self.centre_m

    def joints_at(self, t: float) -> Array:
        return self.timeline.at(t)[:SKELETON_VALUES].reshape(JOINTS, 3)

    def miss(self, t: float) -> None:
        if t - self.seen_s <= HELD_S:
            self._record(t, 0.0)

    def _measure(self, cloud: Cloud, pose: BodyPose) -> None:
        self._sample = _sample(np.sort(cloud.points_m[:, 2]), pose.joints_m, pose.down_chance)
        self.top_m, _, self.middle_m = self._sample[SKELETON_VALUES : SKELETON_VALUES + 3].tolist()
        self.last_top_m = self.top_m

    def _record(self, t: float, area_m2: float) -> None:
        """The last telling sample, with how much shows now."""
        self._sample[_AREA] = math.sqrt(area_m2)
        self.timeline.add(t, self._sample)

    def _judge_posture(self, t: float, down_chance: float, elapsed_s: float) -> None:
        self._down_chance += min(1.0, elapsed_s / POSTURE_SMOOTHING_S) * (down_chance - self._down_chance)
        is_raised = self.top_m > UP_TOP_ABOVE_M and self.middle_m > UP_MIDDLE_ABOVE_M
        self._down_for_s = self._down_for_s + elapsed_s if self.posture is Posture.DOWN else 0.0
        if self._down_for_s <= SETTLED_S:
            self._settled_top_m, self._settled_at_m = self.top_m, self.centre_m
        elif (
            self.top_m < self._settled_top_m + STIRRED_M
            and math.dist(self.centre_m, self._settled_at_m) < STIRRED_M
        ):
            return
        still_stands = self.stood_s == t and self.was_up_s > -math.inf
        if self._down_chance > DOWN_ABOVE and self.top_m < DOWN_TOP_BELOW_M and not still_stands:
            self.posture = Posture.DOWN
        elif self.posture is Posture.DOWN and self.top_m < LOW_TOP_M and self.cloud.area_m2 < LOW_UP_AREA_M2:
            return
        elif is_raised and self._down_chance < (UP_BELOW if self.top_m > LOW_TOP_M else LOW_UP_BELOW):
            self.posture = Posture.UP
        elif self.posture is Posture.UP and (down_chance > DOWN_ABOVE or not is_raised):
            self.posture = Posture.UNSURE


@kernel
def _middle(points: Array) -> Array:
    x = y = z = 0.0
    for i in range(len(points)):
        x, y, z = x + points[i, 0], y + points[i, 1], z + points[i, 2]
    return np.array([x / len(points), y / len(points), z / len(points)])


@kernel
def _sample(sorted_heights_m: Array, joints_m: Array, down_chance: float) -> Array:
    sample = np.zeros(SKELETON_VALUES + MEASURES)
    for index, value in enumerate(joints_m.flat):
        sample[index] = value
    for index, share in enumerate(HEIGHT_QUANTILES):
        sample[SKELETON_VALUES + index] = sorted_heights_m[int(share * len(sorted_heights_m))]
    sample[-1] = down_chance
    return sample
