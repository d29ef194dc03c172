"""A whole fit: merge repeated rows, search on a sample if they are many, and finish in float64."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from annealkit.clustering.lloyd import lloyd
from annealkit.clustering.relocation.nearest import nearest_centres
from annealkit.clustering.relocation.rehearsals import rehearse_the_rest, rehearse_trials
from annealkit.clustering.relocation.search import Search, TooFine
from annealkit.clustering.settings import Settings
from annealkit.clustering.square_error import Partition, cluster_centres
from annealkit.compiling import compiling_ahead
from annealkit.compiling.threads import Threads
from annealkit.core.annealing import TRACE, Annealing, rescale
from annealkit.inputs.arrays import (
    Floats,
    Integers,
    Reals,
    Standardiser,
    exact_unit,
    finite,
    fits_float32,
    in_unit,
)
from annealkit.inputs.duplicates import RowIndex, check_distinct

# Above the greater of these numbers of rows, the search runs on a sample of that size, which grows
# as the root of the effort. A smaller sample is quicker, and places the centres less well.
_SAMPLE, _SAMPLE_FOR_EACH_CLUSTER = 100_000, 300
_LEAST_SAMPLE_FOR_EACH_CLUSTER = 10  # with fewer drawn, all rows are searched
# Lloyd's iterations finish in float64 until no label changes, but within this work, counted as
# n × k × d for each. The limits trade time against the last digits of the error.
_LLOYD_WORK, _LEAST_ITERATIONS, _MOST_ITERATIONS = 3e9, 3, 100
NO_RUN = Annealing(0.0, 0, 0, "converged", np.empty(0, TRACE))


@dataclass(frozen=True)
class KMeansPartition(Annealing, Partition):
    """Centres, each pattern's nearest, and the annealing that found them."""

    centres: Reals


def fit_kmeans(
    given: Reals,
    k: int,
    settings: Settings,
    weights: Floats | None = None,
    start: Reals | None = None,
) -> KMeansPartition:
    """Search among dense rows of a few dozen columns. float32 rows stay float32."""
    with compiling_ahead(rehearse_the_rest, meanwhile=rehearse_trials):
        return _fit(given, k, settings, weights, start)


def _fit(
    given: Reals, k: int, settings: Settings, weights: Floats | None, start: Reals | None
) -> KMeansPartition:
    given = np.ascontiguousarray(given)
    weights = np.ones(len(given)) if weights is None else weights
    all_count = bool(weights.all())
    patterns, counted = (
        (given, weights) if all_count else (given[weights > 0], weights[weights > 0])
    )
    standardiser = Standardiser.of(patterns)
    if not fits_float32(standardiser.scale):
        given, patterns = (each.astype(np.float64, copy=False) for each in (given, patterns))
    rows = standardiser.apply(patterns, patterns.dtype)
    equal = RowIndex(rows).groups
    n, heaviest = len(equal.first), counted.max()
    check_distinct(k, n, "" if all_count else " with a positive weight")
    merged = np.asarray(np.bincount(equal.group, counted / heaviest), np.float64)
    rows = rows if equal.trivial else rows[equal.first]

    with Threads(settings.n_jobs) as threads:
        labels, run = np.arange(n) % k, NO_RUN  # the answer, if k is 1 or n
        if 1 < k < n:
            search = Search(
                k,
                settings.effort,
                settings.generator,
                threads,
                out_of_time=settings.out_of_time,
                report=settings.report_search,
                centres=None if start is None else standardiser.apply(start),
            )
            labels, run = _search(search, rows, merged)
        del rows  # to free its memory for the finish
        affordable = int(_LLOYD_WORK / (k * given.size))
        iterations = max(min(affordable, _MOST_ITERATIONS), _LEAST_ITERATIONS)
        if settings.out_of_time():
            iterations = 1
        unit = exact_unit(standardiser.scale)
        exact = in_unit(patterns, unit)
        centres, labels, squares = lloyd(
            partial(cluster_centres, exact, n_clusters=k, weights=counted),
            partial(nearest_centres, exact, threads=threads),
            exact.__getitem__,
            labels[equal.group],
            iterations,
        )
        error = finite(float(np.sum(squares * counted)) * unit * unit, "square error")
        if not all_count:
            labels = nearest_centres(in_unit(given, unit), centres, threads)[0]
    rescale(run.trace, standardiser.scale * standardiser.scale * heaviest)
    settings.report(1.0)
    return KMeansPartition(labels, error, **vars(replace(run, cost=error)), centres=centres * unit)


def _search(search: Search, rows: Reals, weights: Floats) -> tuple[Integers, Annealing]:
    """Work in float32, which is twice as fast, unless that blurs the clusters."""
    with suppress(TooFine):
        return _search_at_precision(search, rows.astype(np.float32, copy=False), weights)
    try:
        return _search_at_precision(search, rows.astype(np.float64, copy=False), weights)
    except TooFine:
        raise ValueError(f"fewer than {search.k} points differ by more than rounding") from None


def _search_at_precision(
    search: Search, rows: Reals, weights: Floats
) -> tuple[Integers, Annealing]:
    size = max(_SAMPLE, _SAMPLE_FOR_EACH_CLUSTER * search.k) * max(search.effort, 1) ** 0.5
    if len(rows) > size:
        chance = _chances(rows, weights, size, search.threads)
        drawn = np.flatnonzero(search.generator.random(len(rows)) < chance)
        # Too few are drawn where a few rows hold nearly all the weight.
        if len(drawn) >= _LEAST_SAMPLE_FOR_EACH_CLUSTER * search.k:
            found = search.anneal(rows[drawn], weights[drawn] / chance[drawn])
            labels = nearest_centres(rows, found.centres, search.threads)[0]
            labels[drawn] = found.labels  # so that no cluster is empty
            return search.descend(rows, weights, labels), found.run
    found = search.anneal(rows, weights)
    return found.labels, found.run


def _chances(rows: Reals, weights: Floats, size: float, threads: Threads) -> Floats:
    """Each row's chance to be in a sample of at most about `size`.

    Half goes by weight and half by error about the mean, so that a few far rows are not missed.
    """
    mean = cluster_centres(rows, np.zeros(len(rows), np.int64), 1, weights)
    far = weights * nearest_centres(rows, mean, threads)[1]
    return np.minimum(size / 2 * (weights / weights.sum() + far / (far.sum() or 1)), 1)
