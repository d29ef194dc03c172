"""Where the rows of a clustering are drawn: at their own features, or on a quick map."""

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
    if len(some) < n:
        others = np.delete(np.arange(n), some)
        points[others] = _placed(job, source, others, some, points[some])
    return Scatter(points, ["Sammon map, coordinate 1", "Sammon map, coordinate 2"], data.names)


def _placed(
    job: Fitting[ClusterOptions],
    source: Features | Matrix,
    others: Integers,
    some: Integers,
    mapped: Floats,
) -> Floats:
    chosen = some_rows(len(some), ANCHORS)
    to_anchors = source.towards(chosen) if isinstance(source, Features) else None

    def targets_of(part: slice) -> Floats:
        if to_anchors and isinstance(source, Features):
            return to_anchors(source.prepared(job.measuring.rows[others[part]]), len(some))
        return np.asarray(job.data.values[np.ix_(others[part], some[chosen])] / source.scale)

    with Threads(job.options.n_jobs) as threads:
        anchors = mapped[chosen] / source.scale
        return source.scale * place_all(
            len(others), targets_of, anchors, SAMMON, threads, roughly=True
        )
