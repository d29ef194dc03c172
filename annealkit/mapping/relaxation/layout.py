"""From dissimilarities to shuffled, stored pairs, in which twins are one weighted point."""

from typing import NamedTuple

import numpy as np

from annealkit.compiling.threads import Threads, pieces
from annealkit.inputs.arrays import Floats, Integers, Reals
from annealkit.inputs.dissimilarities import Features, Matrix
from annealkit.inputs.duplicates import Groups
from annealkit.inputs.errors import ObjectError
from annealkit.inputs.sparse_rows import dense
from annealkit.mapping.relaxation.circulant import (
    OFFSETS_AT_ONCE,
    Circulant,
    circulant,
    count_twins,
    empty_rows,
    gather,
    measure,
    ring_of,
    suits_measure,
)
from annealkit.mapping.relaxation.gradient import PAIRS_IN_A_PIECE
from annealkit.mapping.relaxation.twins import connected, find_twins, merge_twins
from annealkit.mapping.stress import RAW

# Of the greatest coordinate: 17 of float32's steps of 2⁻²³. A nearer pair needs float64.
_FLOAT32_RESOLVES = 2e-6
# Measuring a pair takes longer with more columns, so beyond this many a piece holds fewer pairs.
_COLUMNS_IN_A_PIECE = 16


class Layout(NamedTuple):
    """Stored pairs, or None if all objects are one point, and each object's point in them."""

    pairs: Circulant | None
    point: Integers


def lay_out_features(
    features: Features, groups: Groups, kind: int, generator: np.random.Generator, threads: Threads
) -> Layout:
    """Store the pairs among `groups` of equal rows."""
    n = len(groups.first)
    counts = None if groups.trivial else np.bincount(groups.group).astype(float)
    if suits_measure(features) and n > 1:
        order = generator.permutation(n)
        # Sparse rows too, in at most 4 MB, since other rounding would lead to another map.
        ring = ring_of(dense(features.rows[groups.first[order]].astype(np.float32)), np.float32)
        targets = empty_rows(n, np.float32)

        def fill(rows: tuple[int, int]) -> float:
            measure(ring, n, targets[slice(*rows)], rows[0] + 1)
            return float(targets[slice(*rows), :n].min())

        size = PAIRS_IN_A_PIECE * _COLUMNS_IN_A_PIECE / (n * max(len(ring), _COLUMNS_IN_A_PIECE))
        nearest = min(threads.map(fill, pieces(len(targets), max(size, OFFSETS_AT_ONCE))))
        if nearest > max(_FLOAT32_RESOLVES, features.zero):
            factors = None if counts is None else count_twins(None, counts[order], np.float32)
            return Layout(circulant(targets, factors, n, kind), np.argsort(order)[groups.group])
        del targets  # too coarse: free them before measuring again in float64
    matrix = Matrix(features.among(groups.first), None, features.scale)
    pairs, point = lay_out_matrix(matrix, kind, generator, threads, counts)
    return Layout(pairs, point[groups.group])


def lay_out_matrix(
    matrix: Matrix,
    kind: int,
    generator: np.random.Generator,
    threads: Threads,
    counts: Floats | None = None,
) -> Layout:
    """Store a matrix's pairs. Each object may stand for `counts` of equal ones."""
    n, values, weights = len(matrix), matrix.values, matrix.weights
    point = np.arange(n)
    if weights is not None:
        islands = connected(n, weights > 0)
        if len(islands.first) > 1:
            raise ObjectError(
                f"the missing pairs split the objects into {len(islands.first)} unconnected groups, "
                "such as those of objects {0} and {1}. Map each group by itself",
                *islands.first[:2].tolist(),
            )
    if (equal := matrix.equal) is not None and not equal.trivial:
        if weights is None:
            values, counts = matrix.among(equal.first), np.bincount(equal.group).astype(float)
        else:
            values, weights = merge_twins(values, weights, equal, None)
        point, n = equal.group, len(equal.first)
    # A stress that divides by d* leaves out a pair at 0, so nothing else would hold it together.
    # The raw stress fits such a pair like any other, unless all pairs are at 0.
    merge_zeros = kind != RAW or not values.any()
    if merge_zeros and not values.all():
        values, twins = find_twins(matrix, _FLOAT32_RESOLVES * values.max())
        if not twins.trivial:
            values, weights = merge_twins(values, weights, twins, counts)
            point, n, counts = twins.group[point], len(twins.first), None
    if n == 1:
        return Layout(None, point)

    order = generator.permutation(n)
    fine = values.min(where=values > 0, initial=np.inf) < _FLOAT32_RESOLVES * values.max()
    dtype = np.float64 if fine else np.float32

    def rows_of(source: Floats, scale: float) -> Reals:
        out = empty_rows(n, dtype)
        parts = pieces(len(out), PAIRS_IN_A_PIECE / n)
        threads.map(
            lambda rows: gather(source, order, scale, out[slice(*rows)], rows[0] + 1), parts
        )
        return out

    factors = None if weights is None else rows_of(weights, 1 / weights.max())
    if counts is not None:
        factors = count_twins(factors, counts[order], dtype)
    return Layout(circulant(rows_of(values, 1.0), factors, n, kind), np.argsort(order)[point])
