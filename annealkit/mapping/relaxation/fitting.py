"""A whole fit: choose the search by size, run it, and turn the map to a standard position."""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.linalg import orthogonal_procrustes

from annealkit.compiling.threads import Threads
from annealkit.inputs.arrays import Floats, Records
from annealkit.inputs.dissimilarities import Features, Matrix
from annealkit.inputs.duplicates import Groups
from annealkit.inputs.parameters import Callback, Stress
from annealkit.inputs.sparse_rows import dense, index_of, on_grid
from annealkit.mapping.monotone import Curve, Ranking
from annealkit.mapping.pair_lists import Pairs
from annealkit.mapping.relaxation.anchors import place_all
from annealkit.mapping.relaxation.circulant import suits_measure
from annealkit.mapping.relaxation.gradient import Objective
from annealkit.mapping.relaxation.groups import relax_groups, sweeps_for
from annealkit.mapping.relaxation.layout import Layout, lay_out_features, lay_out_matrix
from annealkit.mapping.relaxation.monitor import Monitor
from annealkit.mapping.relaxation.ordinal_search import search_ordinal
from annealkit.mapping.relaxation.recipes import plan_for, recipe_for
from annealkit.mapping.relaxation.search import Means, Search
from annealkit.mapping.relaxation.starts import sized
from annealkit.mapping.scoring import stress_from, stress_sums
from annealkit.mapping.stress import kind_of, unit_weight
from annealkit.mapping.ties import MOST_RANKED

STORED_UP_TO = 8_000  # distinct rows, whose pairs take 128 MB
# Beyond that, a sample is mapped in full. A larger one shows the whole better, at quadratic cost.
_SAMPLE = 2_000
# Of the sample, to place the other rows by. Measured as in groups.py: half or twice, under 0.01%.
ANCHORS = 128
# Of the median dissimilarity: about eight of float32's steps at that size.
_TWINS_WITHIN = 1e-6


@dataclass(frozen=True)
class RelaxedMap:
    """A map, in the units of the dissimilarities."""

    embedding: Floats
    stress: float
    stress_pairs: int  # how many pairs the stress was computed from
    stages: Records  # the `stage`, starting `temperature` and resulting `stress` of each trial
    curve: Curve | None = None  # of an ordinal map, in the units of the source


def relax_map(
    source: Features | Matrix,
    axes: int = 2,
    stress: Stress = "sammon",
    *,
    effort: float = 1.0,
    seed: int | np.random.Generator | None = None,
    n_jobs: int | None = None,
    start: Floats | None = None,
    callback: Callback | None = None,
) -> RelaxedMap:
    """Do the work of `SammonMapping.fit`, which documents it, without loading scikit-learn.

    The map has the shape (objects, axes), as `start` must. A 3-4-5 triangle can be drawn exactly:

    >>> from scipy.spatial.distance import pdist
    >>> triangle = relax_map(Matrix.of(np.array([3.0, 4.0, 5.0])), seed=0)
    >>> pdist(triangle.embedding).round(2).tolist()
    [3.0, 4.0, 5.0]
    """
    kind, ordinal = kind_of(stress), stress == "ordinal"
    check_size(len(source), stress)
    if isinstance(source, Features) and (ordinal or _measured_once(source, axes)):
        source = source.matrix()
    with Threads(n_jobs) as threads, Monitor(callback) as monitor:
        fit = _Fit(int(axes), kind, float(effort), np.random.default_rng(seed), threads, monitor)
        start = None if start is None else start / source.scale
        if ordinal and isinstance(source, Matrix):
            return fit.map_by_order(source, start)
        points = fit.map(source, start)
        sums = stress_sums(source, points, kind, threads)
        final = stress_from(sums, kind, source.scale)
        _, _, pair_count = sums
        return RelaxedMap(points * source.scale, final, int(pair_count), monitor.finish(final))


def check_size(objects: int, stress: Stress) -> None:
    if stress == "ordinal" and objects > MOST_RANKED:
        raise ValueError(
            f"an ordinal map can have {MOST_RANKED:,} objects, and there are {objects:,}. Map a "
            "sample and place the others on it, or choose another stress"
        )


def rehearse_map() -> None:
    """Use the kernels of a map of the usual kind, for `compiling_ahead`."""
    relax_map(Features.of(np.random.default_rng(0).normal(size=(150, 4))), seed=0)


def _measured_once(features: Features, axes: int) -> bool:
    """Whether to keep all pairs in float64, which spares measuring them again for the stress."""
    slow = not suits_measure(features) and not _is_own_map(features, axes)
    return slow and len(features) <= STORED_UP_TO


def _is_own_map(features: Features, axes: int) -> bool:
    """Euclidean rows with no more columns than the map are their own exact map."""
    return features.standardiser is not None and features.rows.shape[1] <= axes


@dataclass(frozen=True)
class _Fit:
    """The settings of one fit. Maps are in the units of their source."""

    axes: int
    kind: int
    effort: float
    generator: np.random.Generator
    threads: Threads
    monitor: Monitor

    def map(self, source: Features | Matrix, start: Floats | None) -> Floats:
        if isinstance(source, Matrix):
            layout = lay_out_matrix(source, self.kind, self.generator, self.threads)
            points = self._search(layout, start)
        elif _is_own_map(source, self.axes):
            points = np.pad(dense(source.rows), ((0, 0), (0, self.axes - source.rows.shape[1])))
        elif len(source.index.groups.first) <= STORED_UP_TO:
            points = self._search(self._lay_out(source, source.index.groups), start)
        else:
            points = self._map_many(source, start)
        return _oriented(points, start)

    def map_by_order(self, matrix: Matrix, start: Floats | None) -> RelaxedMap:
        layout = lay_out_matrix(matrix, self.kind, self.generator, self.threads)
        ranking = Ranking.of(Pairs.of(matrix), matrix.rounding)
        points = _oriented(self._search(layout, start, ranking), start)
        distances, disparities, stress = ranking.regress(points)
        # Only the order was kept, so the size is free. It is made that of the dissimilarities.
        weights, targets = ranking.pairs.weights, ranking.pairs.targets
        size = math.sqrt(np.sum(weights * targets**2) / (np.sum(weights * distances**2) or 1))
        stages, curve = self.monitor.finish(stress**2), ranking.curve(disparities * size)
        np.sqrt(stages["stress"], out=stages["stress"])
        return RelaxedMap(points * size * matrix.scale, stress, len(targets), stages, curve)

    def _lay_out(self, features: Features, groups: Groups) -> Layout:
        return lay_out_features(features, groups, self.kind, self.generator, self.threads)

    def _search(
        self, layout: Layout, start: Floats | None, ranking: Ranking | None = None
    ) -> Floats:
        pairs, point = layout
        if pairs is None:
            return np.zeros((len(point), self.axes))
        merged = None
        if start is not None:
            merged = np.empty((pairs.n, self.axes))
            merged[point] = start
            merged = sized(merged, pairs)
        means = Means(self.generator, self.threads, self.monitor)
        if ranking:
            return search_ordinal(pairs, ranking, point, merged, self.axes, self.effort, means)[
                point
            ]
        plan = plan_for(recipe_for(self.kind), pairs.n, self.effort)
        return Search(Objective(pairs, self.axes, self.threads), plan, means).run(merged)[point]

    def _map_many(self, features: Features, start: Floats | None) -> Floats:
        """Map a sample in full, place every row by that, and then anneal them all."""
        n, equal = len(features), features.index.groups
        sweeps = sweeps_for(n, self.effort)
        self.monitor.expect(sweeps)
        sample = self.generator.choice(n, _SAMPLE, replace=False)
        layout = self._lay_out(features, Groups(sample, np.arange(_SAMPLE)))
        if layout.pairs is None:  # nearly all rows are one; the others must set the scale
            sample = self.generator.choice(equal.first, _SAMPLE, replace=False)
            layout = self._lay_out(features, Groups(sample, np.arange(_SAMPLE)))
        mapped = self._search(layout, None if start is None else start[sample])
        if layout.pairs is None:
            return np.zeros((n, self.axes))
        to_anchors = features.towards(sample[:ANCHORS])
        points = place_all(
            n,
            lambda rows: to_anchors(features.rows[rows], rows.start),
            mapped[:ANCHORS],
            self.kind,
            self.threads,
            roughly=True,
        )
        like = layout.pairs._replace(typical_weight=unit_weight(self.kind, layout.pairs.unit))
        relax_groups(features, points, like, sweeps, self.generator, self.threads, self.monitor)
        if features.standardiser:
            # Twins seldom meet in a group, and would cost much apart. A fine grid finds them.
            cell = _TWINS_WITHIN * float(np.median(layout.pairs.targets[0, : layout.pairs.n]))
            equal = index_of(on_grid(features.rows, cell)).groups if cell else equal
        return points[equal.first[equal.group]]


def _oriented(points: Floats, start: Floats | None) -> Floats:
    """Centre the map and turn it to face the start, or else to its principal axes."""
    points = points - points.mean(axis=0)
    if start is not None:
        centred = start - start.mean(axis=0)
        turn, _ = orthogonal_procrustes(points, centred / (np.abs(centred).max() or 1))
    else:
        turn = np.linalg.eigh(points.T @ points).eigenvectors[:, ::-1]
        # An eigenvector's sign is arbitrary, so each axis is made to point along its longer tail.
        turn = turn * np.where(np.sum((points @ turn) ** 3, axis=0) < 0, -1, 1)
    # Not by BLAS, which can round equal rows differently.
    return reduce(np.add, (points[:, axis, None] * turn[axis] for axis in range(len(turn))))
