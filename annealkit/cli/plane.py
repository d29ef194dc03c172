"""Where the rows of a clustering are drawn: at their own features, or on a quick map."""

from functools import partial

import numpy as np

from annealkit.cli.figures.plates import Scatter
from annealkit.cli.fitting import Fitting
from annealkit.cli.options import ClusterOptions
from annealkit.compiling.threads import Threads
from annealkit.inputs.arrays import Floats, Integers, some_rows
from annealkit.inputs.dissimilarities import Features, Matrix
from annealkit.mapping.relaxation.anchors import place_all
from annealkit.mapping.relaxation.fitting import ANCHORS, relax_map
from annealkit.mapping.stress import SAMMON
from annealkit.reading.objects import Data

_MOST_MAPPED = 2_000  # rows, since a map takes time for every pair. The others are placed by them


def needs_a_map(data: Data) -> bool:
    return len(data.features) > 2 or data.is_distances


def plane(job: Fitting[ClusterOptions]) -> Scatter:
    data, options, n = job.data, job.options, len(job.data.values)
    if not needs_a_map(data):
        note = " (standardized)" if options.standardize else ""
        return Scatter(data.values, [name + note for name in data.features], data.names)
    some, points = some_rows(n, _MOST_MAPPED), np.empty((n, 2))
    source = Matrix.of(data.among(some)) if data.is_distances else job.measuring.features(some)
    points[some] = relax_map(
        source, 2, "sammon", seed=options.seed, n_jobs=options.n_jobs
    ).embedding
    others = np.delete(np.arange(n), some)
    # Rows keep their distance from an anchor, so a single set of them would leave holes in the map.
    turns = max(len(some) // ANCHORS, 1)
    with Threads(options.n_jobs) as threads:
        for turn in range(min(turns, len(others))):
            rows, anchors = others[turn::turns], np.arange(turn, len(some), turns)
            targets_of = partial(_targets, job, source, rows, some, anchors)
            mapped = points[some[anchors]] / source.scale
            points[rows] = source.scale * place_all(
                len(rows), targets_of, mapped, SAMMON, threads, roughly=True
            )
    return Scatter(points, ["Sammon map, coordinate 1", "Sammon map, coordinate 2"], data.names)


def _targets(
    job: Fitting[ClusterOptions],
    source: Features | Matrix,
    rows: Integers,
    some: Integers,
    anchors: Integers,
    part: slice,
) -> Floats:
    """From a part of the `rows` to the `anchors`, which are places among `some`."""
    if isinstance(source, Features):
        return source.between(source.prepared(job.measuring.rows[rows[part]]), anchors, len(some))
    return np.asarray(job.data.values[np.ix_(rows[part], some[anchors])] / source.scale)
