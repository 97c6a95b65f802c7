"""The Kinect's 20 joints. A skeleton is a (20, 3) array in the floor frame.

Depth alone does not tell front from back, so "left" is the limb that starts further left in the picture.
"""

from enum import IntEnum

import numpy as np


class Joint(IntEnum):
    HEAD = 0
    SHOULDER_CENTRE = 1
    SPINE = 2
    HIP_CENTRE = 3
    LEFT_SHOULDER = 4
    LEFT_ELBOW = 5
    LEFT_WRIST = 6
    LEFT_HAND = 7
    RIGHT_SHOULDER = 8
    RIGHT_ELBOW = 9
    RIGHT_WRIST = 10
    RIGHT_HAND = 11
    LEFT_HIP = 12
    LEFT_KNEE = 13
    LEFT_ANKLE = 14
    LEFT_FOOT = 15
    RIGHT_HIP = 16
    RIGHT_KNEE = 17
    RIGHT_ANKLE = 18
    RIGHT_FOOT = 19


JOINTS = len(Joint)
TRUNK = slice(0, 4)
LEFT = np.r_[4:8, 12:16]
RIGHT = np.r_[8:12, 16:20]
ARMS_SWAPPED = np.r_[0:4, 8:12, 4:8, 12:20]
LEGS_SWAPPED = np.r_[0:12, 16:20, 12:16]

# (parent, child), each parent before its children.
BONES = np.array(
    [(3, 2), (2, 1), (1, 0)]
    + [
        (root if joint == first else joint - 1, joint)
        for root, first in ((1, 4), (1, 8), (3, 12), (3, 16))
        for joint in range(first, first + 4)
    ]
)
