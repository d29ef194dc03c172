"""A smaller problem with about the same best clusters, where few directions or few rows decide them.

There the error hangs on how the centres are shared out, which `fit_kmeans` does better than passes.
"""

from typing import NamedTuple

import numpy as np

from annealkit.clustering.wide.products import product_pieces
from annealkit.clustering.wide.transfers import Clusters
from annealkit.inputs.arrays import Floats, Integers

# Chosen by judgement, as are the constants below: `fit_kmeans` is quick on so many columns.
_MOST_DIRECTIONS, _ROWS_FOR_DIRECTIONS, _POWER_STEPS = 12, 512, 2
_MOST_LOST = 0.05  # of the error: the scatter of the centres that the directions may leave out
# A sample has about so many coordinates, or so many rows for each cluster if that is more.
_SAMPLE_COORDINATES, _SAMPLE_FOR_EACH_CLUSTER = 1e6, 20
_FEW_ROWS = 0.1  # of all


class Reduced(NamedTuple):
    """Weighted points that stand for the rows."""

    members: Integers  # each point's row
    points: Floats
    weights: Floats


def reduced(state: Clusters, squares: Floats, generator: np.random.Generator) -> Reduced | None:
    """Judge by a finished search, and each row's square to its centre. None if nothing is few."""
    errors = state.weights * squares
    if not errors.any():
        return None
    return _projected(state, errors, generator) or _sampled(state, errors, generator)


def _scaled(state: Clusters, some: Integers) -> Floats:
    return np.multiply(state.rows[some], state.scale, dtype=np.float64)


def _projected(state: Clusters, errors: Floats, generator: np.random.Generator) -> Reduced | None:
    """All rows, along their first principal directions, if the centres lie in those."""
    middle, error = np.average(state.means, axis=0, weights=state.totals), errors.sum()
    centres = (state.means - middle) * np.sqrt(state.totals)[:, None]
    if np.sum(centres**2) < error:  # most variance is in directions that no clusters divide
        return None
    drawn = generator.choice(len(errors), _ROWS_FOR_DIRECTIONS, p=errors / error)
    directions = _principal_directions(_scaled(state, drawn) - middle, generator)
    if np.sum((centres - centres @ directions @ directions.T) ** 2) > _MOST_LOST * error:
        return None
    members = np.flatnonzero(state.weights)
    parts = product_pieces(len(members), directions)
    points = np.vstack([(_scaled(state, members[part]) - middle) @ directions for part in parts])
    return Reduced(members, points, state.weights[members])


def _principal_directions(points: Floats, generator: np.random.Generator) -> Floats:
    """Orthonormal columns, by subspace iteration."""
    directions = generator.normal(size=(points.shape[1], _MOST_DIRECTIONS))
    for _ in range(_POWER_STEPS):
        directions = np.linalg.qr(points.T @ np.linalg.qr(points @ directions).Q).Q
    return directions


def _sampled(state: Clusters, errors: Floats, generator: np.random.Generator) -> Reduced | None:
    """The rows that hold most of the weight or the error, if few do, and a sample of the rest."""
    (n, d), k = state.rows.shape, len(state.sizes)
    size = max(_SAMPLE_COORDINATES / d, _SAMPLE_FOR_EACH_CLUSTER * k)
    if min(_effective_rows(state.weights), _effective_rows(errors)) > min(_FEW_ROWS * n, size):
        return None
    members = np.flatnonzero(state.weights)
    weights, chances = state.weights[members], np.ones(len(members))
    if len(members) > size:
        # By the share of its cluster too, or a far row with a centre of its own would be missed.
        of_cluster = weights / np.maximum(state.totals[state.labels[members]], weights)
        shares = errors[members] / errors.sum() + of_cluster / k
        chances = np.minimum(size / 2 * shares, 1)
    drawn = generator.random(len(members)) < chances
    return Reduced(members[drawn], _scaled(state, members[drawn]), weights[drawn] / chances[drawn])


def _effective_rows(amounts: Floats) -> float:
    """The number of equal amounts that would be as concentrated (Kish)."""
    shares = amounts / amounts.sum()
    return float(1 / (shares @ shares))
