"""A whole fit on wide rows, which are neither copied nor converted."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from annealkit.clustering.relocation.fitting import KMeansPartition, fit_kmeans
from annealkit.clustering.relocation.search import WIDE
from annealkit.clustering.settings import Settings
from annealkit.clustering.wide.nearest import labels_in_frame
from annealkit.clustering.wide.products import Frame, product_threads
from annealkit.clustering.wide.reducing import reduced
from annealkit.clustering.wide.search import Search
from annealkit.clustering.wide.transfers import Clusters
from annealkit.compiling.threads import Threads, pieces
from annealkit.core.annealing import rescale
from annealkit.inputs.arrays import Floats, Integers, Reals, finite, some_rows
from annealkit.inputs.duplicates import RowIndex, check_distinct

# On embeddings, image patches and mixtures, `fit_kmeans` was often as quick up to 64 columns, or a
# million coordinates, and its error was often lower.
_LEAST_COORDINATES = 1.5e6
# Rows are merged if this share of a sample repeats others. Rarer copies weigh little in a cluster.
_ROWS_FOR_REPEATS, _COMMON_REPEATS = 500, 0.01
_ROWS_IN_OUTLINE = 61  # with the range's two ends, as many as a frame takes its median from
_RANGE_PIECE = 1_000_000  # coordinates that a thread takes at a time
_LEAST_LOOKED_AT = 64  # rows at a time, in the search for distinct ones


def is_wide(n: int, d: int, k: int) -> bool:
    """Whether `fit_wide` suits n rows of d columns, and k clusters, better than `fit_kmeans`."""
    return k > 1 and d >= WIDE and n * d >= _LEAST_COORDINATES


class _Assigned(NamedTuple):
    centres: Reals
    labels: Integers
    squares: Floats  # in the units of the search, as is the error
    error: float


def fit_wide(
    rows: Reals,
    k: int,
    settings: Settings,
    weights: Floats | None = None,
    start: Reals | None = None,
) -> KMeansPartition:
    """As `fit_kmeans`, for float32 or float64 rows. The centres have the rows' type.

    `start` holds k centres to begin from, and the result's error is then no higher than theirs.
    """
    given = rows = np.ascontiguousarray(rows)
    weights = np.ones(len(rows)) if weights is None else weights
    heaviest = float(weights.max())
    weights = weights / heaviest
    if not (all_count := bool(weights.all())):
        rows, weights = rows[weights > 0], weights[weights > 0]
    distinct = _first_distinct(rows, np.arange(len(rows)), k + 1)
    check_distinct(k, len(distinct), "" if all_count else " with a positive weight")
    merged = _merged(rows, weights, k)

    with product_threads(settings.n_jobs) as threads:
        frame = Frame.of(_outline(rows, threads), rows.dtype)
        dtype = np.result_type(rows, frame.precision)
        state = Clusters.empty(rows, frame.scale, merged, k, dtype)
        if len(distinct) == k:
            start = rows[distinct]
        begun = None if start is None else _assigned(rows, weights, frame, start, threads)
        search = Search(
            state,
            frame,
            settings.effort,
            settings.generator,
            threads,
            out_of_time=settings.out_of_time,
            report=settings.report_search,
        )
        run = search.run(np.flatnonzero(merged), begun.labels if begun else None)
        best = _assigned(rows, weights, frame, state.means / frame.scale, threads)
        if search.admit_far_rows(best.squares):
            best = _assigned(rows, weights, frame, state.means / frame.scale, threads)
        second = _by_reduction(search, best.squares, settings)
        if second is not None:
            other = _assigned(rows, weights, frame, second / frame.scale, threads)
            best = other if other.error < best.error else best
        if begun and begun.error < best.error:
            best = begun
        if search.out_of_time():
            run = replace(run, stop_reason="interrupted")
        centres, labels, _, error = best
        if not all_count:
            labels = labels_in_frame(given, centres, frame, threads)
    error = finite(error / frame.scale * heaviest / frame.scale, "square error")
    rescale(run.trace, heaviest / frame.scale / frame.scale)
    settings.report(1.0)
    run = replace(run, cost=error)
    return KMeansPartition(labels, error, **vars(run), centres=centres)


def _by_reduction(search: Search, squares: Floats, settings: Settings) -> Floats | None:
    """Other centres, in the search's unit, if the rows have a smaller form for `fit_kmeans`."""
    state, k = search.state, len(search.state.sizes)
    small = None if search.out_of_time() else reduced(state, squares, search.generator)
    if small is None or len(small.members) <= k:
        return None
    with suppress(ValueError):  # the smaller form may have fewer than k distinct points
        quiet = settings._replace(report=lambda _: None)
        found = fit_kmeans(small.points, k, quiet, small.weights)
        fresh = Clusters.empty(state.rows, state.scale, state.weights, k, state.centres.dtype)
        descent = replace(search, state=fresh, report=quiet.report)
        descent.descend(np.flatnonzero(state.weights), small.members, found.labels)
        return fresh.means
    return None


def _outline(rows: Reals, threads: Threads) -> Reals:
    """A few points with about the rows' middle, and exactly their range."""
    parts = [rows[slice(*bounds)] for bounds in pieces(len(rows), _RANGE_PIECE / rows.shape[1])]
    ends = np.concatenate(threads.map(lambda part: [part.min(axis=0), part.max(axis=0)], parts))
    return np.vstack(
        [rows[some_rows(len(rows), _ROWS_IN_OUTLINE)], ends.min(axis=0), ends.max(axis=0)]
    )


def _merged(rows: Reals, weights: Floats, k: int) -> Floats:
    """Where repeats are common, give each row's copies' weights to the first, so they move as one."""
    some = some_rows(len(rows), max(_ROWS_FOR_REPEATS, k))
    if len(_first_distinct(rows, some, len(some))) > (1 - _COMMON_REPEATS) * len(some):
        return weights
    # By hashes alone, which need no copy. One that collides only misleads the search by a row.
    firsts: dict[int, int] = {}
    leaders = [firsts.setdefault(hash(row.tobytes()), i) for i, row in enumerate(rows)]
    return np.asarray(np.bincount(leaders, weights, len(rows)), np.float64)


def _assigned(
    rows: Reals, weights: Floats, frame: Frame, centres: Reals, threads: Threads
) -> _Assigned:
    """Give each row to its nearest centre. Centres that get none move to the farthest rows."""
    k = len(centres)
    centres, squares = centres.astype(rows.dtype), np.empty(len(rows))
    while True:
        labels = labels_in_frame(rows, centres, frame, threads, squares)
        empty = np.flatnonzero(np.bincount(labels, minlength=k) == 0)
        if not len(empty):
            return _Assigned(centres, labels, squares, float(np.sum(squares * weights)))
        apart = np.argsort(-squares, kind="stable")[: np.count_nonzero(squares)]
        if not len(apart):
            raise ValueError(f"fewer than {k} points differ by more than rounding")
        farthest = _first_distinct(rows, apart, len(empty))
        centres[empty[: len(farthest)]] = rows[farthest]


def _first_distinct(rows: Reals, among: Integers, enough: int) -> Integers:
    """The first of `among` that differ from all before them: `enough`, if there are so many."""
    found, step = among[:0], max(enough, _LEAST_LOOKED_AT)
    for first in range(0, len(among), step):
        found = np.concatenate([found, among[first : first + step]])
        found = found[RowIndex(rows[found].astype(np.float64)).groups.first]
        if len(found) >= enough:
            break
    return found[:enough]
