"""The default threshold: a dissimilarity above those within the data's groups, and below the rest.

Under "thresholded", two sets are better joined if their mean dissimilarity is below the threshold.
That mean is the height at which average linkage joins them, so a gap between its heights is a
threshold at which the groups below stay whole and apart.
"""

import math

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from annealkit.inputs.arrays import Floats, Integers, some_rows

_MOST_OBJECTS = 2_000  # that are linked, in about a tenth of a second
_OBJECTS_IN_TRIANGLES, _DETOUR = 50, 1.1  # no length is above the sum of two others
_MOST_GROUPS = 100
# On 240 mixtures of 3 to 30 unequal groups, whose centres were at least 3, 4, 6 and 10 radii apart,
# this ratio of heights gave the true number in 70, 93, 100 and 98%. 1.3 split a group in 5%, and
# the silhouette alone was right in 60, 72, 90 and 100%.
_CLEAR_GAP = 1.5
_CLEAR_WIDTH = 0.5  # the silhouette from which a structure is usually called reasonable


def natural_threshold(square: Floats) -> float:
    """Choose the finest division that is clearly separated, or else the one with the best silhouette."""
    some = some_rows(len(square), _MOST_OBJECTS)
    square, n = square[np.ix_(some, some)], len(some)
    if n < 3 or not square.any():
        return float(square.max())
    merges = linkage(squareform(square, checks=False), "average")
    heights = merges[::-1, 2]  # at k − 1 is the one that turns k + 1 groups into k
    counts = np.arange(2, min(max(n // 2, 2), _MOST_GROUPS, int(np.count_nonzero(heights)) + 1) + 1)
    above, below = heights[counts - 2], heights[counts - 1]
    widths = _silhouettes(square, merges, counts[-1])
    gap = _CLEAR_GAP**2 if _are_squares(square) else _CLEAR_GAP
    clear = np.flatnonzero((above >= gap * below) & (below > 0) & (widths > _CLEAR_WIDTH))
    chosen = clear[-1] if len(clear) else widths.argmax()
    return math.sqrt(above[chosen] * below[chosen]) or float(above[chosen]) / 2


def _are_squares(square: Floats) -> bool:
    """Whether they grow as squared distances do, such as 1 − cosine, and so break triangles."""
    some = some_rows(len(square), _OBJECTS_IN_TRIANGLES)
    few = square[np.ix_(some, some)]
    return bool((few[:, None, :] > _DETOUR * (few[:, :, None] + few)).any())


def _silhouettes(square: Floats, merges: Floats, most: int) -> Floats:
    """The mean silhouette width of 2 … `most` groups, each from the sums of the one before."""
    n = len(square)
    node: Integers = np.arange(2 * n - 1)
    for step in range(n - most - 1, -1, -1):
        node[merges[step, :2].astype(int)] = node[n + step]
    nodes, labels = np.unique(node[:n], return_inverse=True)
    sums, sizes = square @ np.eye(most)[labels], np.bincount(labels).astype(float)
    column, each, widths = dict(zip(nodes.tolist(), range(most), strict=True)), np.arange(n), []
    for step in range(n - most, n - 1):
        with np.errstate(all="ignore"):
            means = np.where(sizes > 0, sums / sizes, np.inf)
            within = sums[each, labels] / (sizes[labels] - 1)
            means[each, labels] = np.inf
            between = means.min(axis=1)
            widths.append(np.nan_to_num((between - within) / np.maximum(between, within)).mean())
        kept, gone = (column[int(child)] for child in merges[step, :2])
        column[n + step], labels = kept, np.where(labels == gone, kept, labels)
        sums[:, kept] += sums[:, gone]
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0
    return np.array(widths[::-1])
