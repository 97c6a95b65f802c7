"""Which of some skeletons each point of the foreground belongs to."""

import numpy as np

from edge.kernels import Array, kernel

# A track takes a cluster if this share of the cluster is in reach, or of what is in reach is the cluster.
CLAIM_SHARE = 0.3


@kernel
def claim(
    skeletons: Array, reaches_m: Array, points: Array, areas_m2: Array, labels: Array, free_m2: Array
) -> Array:
    """Each point's owner among the skeletons, or -1. Clusters that they take are struck from `free_m2`."""
    distances_m, rivals = nearest_joint_m(points, skeletons), len(skeletons)
    near_m2, claims = np.zeros((rivals, len(free_m2))), np.zeros((rivals, len(free_m2)), np.bool_)
    for i in range(len(points)):
        nearest = 0
        for rival in range(1, rivals):
            nearest = rival if distances_m[rival, i] < distances_m[nearest, i] else nearest
        if distances_m[nearest, i] < reaches_m[nearest] and free_m2[labels[i]]:
            near_m2[nearest, labels[i]] += areas_m2[i]
    for rival in range(rivals):
        in_reach_m2 = near_m2[rival].sum()
        for label in range(len(free_m2)):
            claims[rival, label] = near_m2[rival, label] > CLAIM_SHARE * min(free_m2[label], in_reach_m2)
    owners = np.full(len(points), -1)
    for i in range(len(points)):
        for rival in range(rivals):
            if claims[rival, labels[i]] and (
                owners[i] < 0 or distances_m[rival, i] < distances_m[owners[i], i]
            ):
                owners[i], free_m2[labels[i]] = rival, 0
    return owners


@kernel
def nearest_joint_m(points: Array, skeletons: Array) -> Array:
    """From each skeleton to each point."""
    xs, ys, zs = points[:, 0].copy(), points[:, 1].copy(), points[:, 2].copy()
    squares = np.full((len(skeletons), len(points)), np.inf, np.float32)
    for index in range(len(skeletons)):
        least = squares[index]
        for x, y, z in skeletons[index]:
            for i in range(len(points)):
                least[i] = min(least[i], (xs[i] - x) ** 2 + (ys[i] - y) ** 2 + (zs[i] - z) ** 2)
    return np.sqrt(squares)
