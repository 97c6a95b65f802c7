"""Connected patches of a small mask, for kernels, which cannot call OpenCV."""

import numpy as np

from edge.kernels import Array, kernel


@kernel
def patches(mask: Array) -> tuple[Array, Array]:
    """The flat indices of the set pixels, patch after patch, and where each patch ends. Corners touch."""
    rows, columns = mask.shape
    left, found, ends = mask.copy(), np.empty(mask.size, np.int64), np.empty(mask.size, np.int64)
    seeds, done, total, count = left.reshape(-1), 0, 0, 0
    for seed in range(len(seeds)):
        if not seeds[seed]:
            continue
        seeds[seed], found[total], total = 0, seed, total + 1
        while done < total:
            (v, u), done = divmod(found[done], columns), done + 1
            for row in range(max(v - 1, 0), min(v + 2, rows)):
                for column in range(max(u - 1, 0), min(u + 2, columns)):
                    if left[row, column]:
                        left[row, column], found[total], total = 0, row * columns + column, total + 1
        ends[count], count = total, count + 1
    return found[:total], ends[:count]
