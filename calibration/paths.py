"""Each walker's skeleton and surface, to be read at any time."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from calibration.walk import LONGEST_DELAY_S, Stride
from edge.geometry import Pose
from edge.kernels import Array
from edge.skeleton import JOINTS
from edge.timeline import MAX_GAP_S


@dataclass(frozen=True)
class Bodies:
    """A row for each person at each of some times."""

    moments: Array
    joints_m: Array
    surfaces_m: Array


class Paths:
    def __init__(self, strides: list[Stride], depth_pose: Pose) -> None:
        """Whatever never stood whole is clutter that depth took for someone, and colour does not."""
        walkers = {each.person for each in strides if each.is_whole}
        strides = sorted(
            (each for each in strides if each.person in walkers), key=lambda each: (each.person, each.t)
        )
        self._times_s = np.array([each.t for each in strides])
        self._joints_m = depth_pose.to_floor(np.reshape([each.joints_m for each in strides], (-1, JOINTS, 3)))
        self._surfaces_m = depth_pose.to_floor(np.array([each.surface_m for each in strides]))
        self._is_whole = np.array([each.is_whole for each in strides])
        people = groupby(range(len(strides)), lambda row: strides[row].person)
        self._spells = [
            spell
            for rows in (np.array(list(rows)) for _, rows in people)
            for spell in np.split(rows, 1 + np.flatnonzero(np.diff(self._times_s[rows]) > MAX_GAP_S))
        ]
        """The rows of one person, with no gap."""

    def are_known(self, arrivals_s: Array) -> Array:
        """Whether depth saw someone whole, throughout every delay that is possible."""
        known = np.zeros(len(arrivals_s), bool)
        for rows in self._spells:
            times_s = self._times_s[rows[self._is_whole[rows]]]
            spans = np.searchsorted(times_s, arrivals_s[:, None] - (LONGEST_DELAY_S, 0))
            gaps = np.r_[0, np.cumsum(np.diff(times_s, prepend=-np.inf, append=np.inf) > MAX_GAP_S)]
            known |= gaps[spans[:, 0]] == gaps[spans[:, 1] + 1]
        return known

    def at(self, arrivals_s: Array, delay_s: float) -> Bodies:
        moments, positions = [], []
        for rows in self._spells:
            times_s, taken_s = self._times_s[rows], arrivals_s - delay_s
            present = np.flatnonzero((taken_s > times_s[0] - 0.05) & (taken_s < times_s[-1] + 0.05))
            moments.append(present)
            positions.append(np.interp(taken_s[present], times_s, rows))
        position = np.concatenate(positions)
        before, after, nearest = (round_(position).astype(int) for round_ in (np.floor, np.ceil, np.rint))
        share = (position - before)[:, None, None]
        joints_m = (1 - share) * self._joints_m[before] + share * self._joints_m[after]
        shift_m = (joints_m - self._joints_m[nearest]).mean(1, keepdims=True)
        return Bodies(np.concatenate(moments), joints_m, self._surfaces_m[nearest] + shift_m)
