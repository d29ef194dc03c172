"""How well a map keeps known clusters, and how good a partition is (Klein 1987, appendices)."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

_PAIRS_AT_ONCE = 1_000_000
_MOST_PERMUTED = 5_000  # patterns, since Mantel's statistic is taken from square matrices


class UndefinedMeasure(ValueError):
    """The input is valid, but the measure has no value for it."""


def alocal(patterns: ArrayLike, mapped: ArrayLike, labels: ArrayLike) -> float:
    """How much a map changes the clusters' relative spreads; 0 if not at all.

    This is the change in the mean ratio of two clusters' variances, over ordered pairs of
    clusters. `patterns` and `mapped` have one row for each of `labels` (Klein 1987, appendix).

    >>> patterns = [[0, 0], [0, 2], [9, 0], [9, 2]]
    >>> round(alocal(patterns, [0, 2, 9, 13], ["a", "a", "b", "b"]), 3)
    1.125
    """
    codes = _codes(labels)
    if codes.max() < 1:
        raise UndefinedMeasure("alocal needs at least two clusters")

    def structure(points: Floats) -> float:
        # From each cluster's first member, so that a cluster of equal points has exactly no spread.
        offsets = points - points[np.unique(codes, return_index=True)[1]][codes]
        squares = np.sum((offsets - _centres(offsets, codes)[codes]) ** 2, axis=1)
        variances = np.bincount(codes, squares) / np.bincount(codes)
        return _mean_ratio(variances, "alocal needs every cluster to hold two different points")

    return abs(structure(_points(patterns, codes)) - structure(_points(mapped, codes)))


def adist(
    patterns: ArrayLike, mapped: ArrayLike, labels: ArrayLike, *, squared: bool = False
) -> float:
    """How much a map changes the clusters' relative distances; 0 if not at all.

    This is the change in the mean ratio of two distances between cluster means, over ordered
    pairs of such distances. `squared` uses squared distances, the other reading of Klein (1987).

    >>> patterns = np.array([[0, 0], [3, 0], [0, 4]])
    >>> round(adist(patterns, 10 * patterns, [0, 1, 2]), 9)
    0.0
    """
    codes = _codes(labels)
    if codes.max() < 2:
        raise UndefinedMeasure("adist needs at least three clusters")

    def structure(points: Floats) -> float:
        distances = pdist(_centres(points, codes), "sqeuclidean" if squared else "euclidean")
        return _mean_ratio(distances, "adist needs every cluster to have a mean of its own")

    return abs(structure(_points(patterns, codes)) - structure(_points(mapped, codes)))


def modified_rand(labels_a: ArrayLike, labels_b: ArrayLike) -> float:
    """Hubert and Arabie's (1985) adjusted Rand index: 1 for equal partitions, about 0 by chance.

    >>> modified_rand([0, 0, 1, 1], ["b", "b", "a", "a"])
    1.0
    """
    # scikit-learn's takes longer than the runs that it would score, and holds the GIL meanwhile.
    a, b = _both_codes(labels_a, labels_b)
    in_a, in_b, in_both = (_pairs_together(codes) for codes in (a, b, a * (b.max() + 1) + b))
    if in_a == in_b == in_both:
        return 1.0
    expected = in_a * in_b / (len(a) * (len(a) - 1) / 2)
    return (in_both - expected) / ((in_a + in_b) / 2 - expected)


def modified_gamma(patterns: ArrayLike, labels: ArrayLike) -> float:
    """The modified Hubert Γ: over all pairs, the correlation of the distance between two patterns
    with that between the means of their clusters. Memory is linear in the number of patterns.

    >>> round(modified_gamma([0, 1, 10, 11], [0, 0, 1, 1]), 3)
    0.991
    """
    codes = _codes(labels)
    points = _points(patterns, codes)
    centres, n = _centres(points, codes), len(points)
    count, mean, products = 0, np.zeros(2), np.zeros((2, 2))
    step = max(_PAIRS_AT_ONCE // n, 1)
    for start in range(0, n - 1, step):
        rows = slice(start, start + step)
        later = np.arange(n)[rows, None] < np.arange(start, n)
        between_means = cdist(centres[codes[rows]], centres)[:, codes[start:]]
        pairs = np.stack([cdist(points[rows], points[start:])[later], between_means[later]])
        # Merge centred moments, block by block.
        size, block_mean = pairs.shape[1], pairs.mean(axis=1)
        pairs -= block_mean[:, None]
        gap = block_mean - mean
        products += pairs @ pairs.T + np.outer(gap, gap) * count * size / (count + size)
        count += size
        mean += gap * size / count
    if not (products.diagonal() > 1e-24 * count * mean**2).all():
        raise UndefinedMeasure("Γ needs two clusters with different means, and distances that vary")
    return float(products[0, 1] / np.sqrt(products.diagonal()).prod())


def rand_z(truth: ArrayLike, labels: ArrayLike) -> float:
    """How many standard deviations the modified Rand index lies above chance (Klein 1987, §5.1).

    Chance is every permutation of `labels` among the patterns, of which there may be 5,000.

    >>> round(rand_z([0, 0, 1, 1], ["b", "b", "a", "a"]), 3)  # a third of the permutations agree
    1.414
    """
    # With the clusters' sizes fixed, the index is linear in the number of pairs together in both.
    a, b = _both_codes(truth, labels)
    _check_permutable(len(a))
    return _mantel_z(a[:, None] == a, b[:, None] == b)


def gamma_z(patterns: ArrayLike, labels: ArrayLike) -> float:
    """How many standard deviations the modified Hubert Γ lies above chance (Klein 1987, §5.2).

    Chance is every permutation of `labels` among the patterns, of which there may be 5,000. The
    distances between the clusters' means go with the labels, and are not measured again.

    >>> round(gamma_z([0, 1, 10, 11], [0, 0, 1, 1]), 3)  # the other two pairings tie
    1.414
    """
    codes = _codes(labels)
    _check_permutable(len(codes))
    points = _points(patterns, codes)
    own_centres = _centres(points, codes)[codes]
    return _mantel_z(cdist(points, points), cdist(own_centres, own_centres))


def silhouette(patterns: ArrayLike, labels: ArrayLike, metric: str = "euclidean") -> float:
    """Rousseeuw's mean silhouette width. With "precomputed", `patterns` is a square matrix."""
    codes = _codes(labels)
    n, sizes = len(codes), np.bincount(codes)
    if not 1 < len(sizes) < n:
        raise UndefinedMeasure("the silhouette needs from 2 to n − 1 clusters")
    if metric != "precomputed":
        from sklearn.metrics import silhouette_score

        points = _points(patterns, codes) if metric == "euclidean" else np.asarray(patterns)
        return float(silhouette_score(points, codes, metric=metric))
    # Given the matrix, scikit-learn would take ten times as long to load as this takes to run.
    square, each = np.asarray(patterns, np.float64), np.arange(n)
    if square.shape != (n, n) or not square.min() >= 0:
        raise ValueError(f"{n} labels need a square matrix of as many rows, none negative or NaN")
    sums = csr_array((np.ones(n), (codes, each))) @ square
    within = (sums[codes, each] - square.diagonal()) / np.maximum(sizes[codes] - 1, 1)
    sums[codes, each] = np.inf
    nearest = (sums / sizes[:, None]).min(axis=0)
    wider = np.maximum(within, nearest)
    counts = (sizes[codes] > 1) & (wider > 0)  # the others have the width 0
    return float(np.sum((nearest - within)[counts] / wider[counts]) / n)


def trustworthiness(patterns: ArrayLike, mapped: ArrayLike, n_neighbors: int = 5) -> float:
    """How far each point's nearest on the map are near in the data too (Venna and Kaski 2001).

    >>> line = 2.0 ** np.arange(20)[:, None]
    >>> trustworthiness(line, -line)
    1.0
    """
    from sklearn import manifold  # slow to load, and seldom needed

    points = np.asarray(patterns)
    if not 2 * n_neighbors < len(points):
        raise UndefinedMeasure(f"trustworthiness needs over {2 * n_neighbors} patterns")
    return float(manifold.trustworthiness(points, np.asarray(mapped), n_neighbors=n_neighbors))


def scale_free_stress(patterns: ArrayLike, mapped: ArrayLike) -> float:
    """√(Σ (d* − a·d)² / Σ d*²) at the best factor a: Kruskal's stress-1 under a ratio scale.

    It suits maps of an arbitrary size, such as t-SNE's. Memory is linear in the number of patterns.

    >>> square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    >>> round(scale_free_stress(square, 100 * square), 9)
    0.0
    """
    rows = np.zeros(len(np.asarray(patterns)), np.intp)
    both = _points(patterns, rows), _points(mapped, rows)
    step = max(_PAIRS_AT_ONCE // len(rows), 1)

    def blocks() -> Iterator[list[Floats]]:
        for start in range(0, len(rows), step):
            yield [cdist(each[start : start + step], each).ravel() for each in both]

    true, mixed, found = np.sum([(a @ a, a @ b, b @ b) for a, b in blocks()], axis=0)
    if true == 0:
        raise UndefinedMeasure("a stress needs two different patterns")
    # A second pass, since 1 − mixed² / (true · found) would lose a small stress to rounding.
    factor = mixed / found if found else 0.0
    return float(np.sqrt(sum(np.sum((a - factor * b) ** 2) for a, b in blocks()) / true))


def _codes(labels: ArrayLike) -> Codes:
    # As objects, since an array of text gives every label the room of the longest.
    is_text = isinstance(labels, list | tuple) and any(isinstance(each, str) for each in labels)
    array = np.asarray(labels, dtype=object if is_text else None)
    if array.ndim != 1 or len(array) == 0:
        raise ValueError(f"labels must be a non-empty sequence, not of shape {array.shape}")
    if array.dtype != object:
        return np.unique(array, return_inverse=True)[1]
    texts = [str(label) for label in array]
    codes = {text: code for code, text in enumerate(sorted(set(texts)))}
    return np.array([codes[text] for text in texts], np.intp)


def _both_codes(labels_a: ArrayLike, labels_b: ArrayLike) -> tuple[Codes, Codes]:
    a, b = _codes(labels_a), _codes(labels_b)
    if len(a) != len(b):
        raise ValueError(f"the two labellings have {len(a)} and {len(b)} labels")
    return a, b


def _points(points: ArrayLike, codes: Codes) -> Floats:
    """Centre and scale, which no measure notices, so that no square is lost to rounding."""
    array = np.asarray(points, dtype=np.float64)
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or len(array) != len(codes):
        raise ValueError(f"{len(codes)} labels do not match points of shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError("the points hold NaN or infinity")
    array = array - array.mean(axis=0)
    return array / (np.abs(array).max() or 1.0)


def _centres(points: Floats, codes: Codes) -> Floats:
    sums = np.stack([np.bincount(codes, column) for column in points.T], axis=1)
    return sums / np.bincount(codes)[:, None]


def _mean_ratio(values: Floats, if_zero: str) -> float:
    """The mean of values[p] / values[q] over p ≠ q, without forming the pairs."""
    if not values.all():
        raise UndefinedMeasure(if_zero)
    m = len(values)
    return float((values.sum() * (1 / values).sum() - m) / (m * (m - 1)))


def _check_permutable(n: int) -> None:
    if not 3 <= n <= _MOST_PERMUTED:
        raise UndefinedMeasure(f"a score against chance needs 3 to {_MOST_PERMUTED:,} patterns")


def _mantel_z(a: ArrayLike, b: ArrayLike) -> float:
    """Standardise Σ aᵢⱼ bᵢⱼ over i ≠ j by its exact moments when one matrix's objects are permuted.

    Both are symmetric, with entries of at most about 1. The variance is Mantel's, regrouped into two
    terms that cannot cancel: each is a product of sums of squares over its degrees of freedom.

    Mantel (1967), "The detection of disease clustering and a generalized regression approach",
    Cancer Research 27.
    """
    (a, objects_a, pairs_a), (b, objects_b, pairs_b) = _variation(a), _variation(b)
    n = len(a)
    variance = objects_a * objects_b / (n - 1)
    if n > 3:
        variance += pairs_a * pairs_b / (n * (n - 3) / 2)
    if variance <= 1e-24 * n * (np.vdot(a, a) + np.vdot(b, b)):  # no more than round-off
        raise UndefinedMeasure("every permutation of the labels scores the same")
    return float(np.vdot(a, b) / np.sqrt(variance))


def _variation(matrix: ArrayLike) -> tuple[Floats, float, float]:
    """Centre a symmetric matrix, leaving out its diagonal, and write it as uᵢ + uⱼ + rᵢⱼ.

    Returns it with two sums of squares: of the objects' part uᵢ + uⱼ, and of the pairs' own part r.
    """
    centred = np.array(matrix, dtype=np.float64)
    n = len(centred)
    centred -= (centred.sum() - centred.trace()) / (n * (n - 1))
    np.fill_diagonal(centred, 0)
    effects = centred.sum(axis=1) / (n - 2)
    rest = centred - effects[:, None] - effects
    np.fill_diagonal(rest, 0)
    return centred, float(2 * (n - 2) * effects @ effects), float(np.vdot(rest, rest))


def _pairs_together(codes: Codes) -> int:
    sizes = np.unique(codes, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2
