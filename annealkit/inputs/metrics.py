"""SciPy's metrics: their names, the parameters that they take from the data, and sparse rows."""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist

from annealkit.compiling.threads import pieces
from annealkit.inputs.arrays import Floats
from annealkit.inputs.parameters import Metric
from annealkit.inputs.sparse_rows import VALUES_AT_ONCE, Rows, blocks, dense, extremes
from annealkit.inputs.strips import condensed_from

ALIASES = {
    "braycurtis": (),
    "canberra": (),
    "chebyshev": ("chebychev", "cheby", "cheb", "ch"),
    "cityblock": ("cblock", "cb", "c"),
    "correlation": ("co",),
    "cosine": ("cos",),
    "dice": (),
    "euclidean": ("euclid", "eu", "e"),
    "hamming": ("matching", "hamm", "ha", "h"),
    "jaccard": ("jacc", "ja", "j"),
    "jensenshannon": ("js",),
    "mahalanobis": ("mahal", "mah"),
    "minkowski": ("pnorm", "mi", "m"),
    "rogerstanimoto": (),
    "russellrao": (),
    "seuclidean": ("se", "s"),
    "sokalsneath": (),
    "sqeuclidean": ("sqeuclid", "sqe"),
    "yule": (),
}
_FULL_NAMES = {alias: name for name, aliases in ALIASES.items() for alias in aliases}
# A column in which both rows are 0 adds nothing to these.
_BLIND_TO_ZEROS = (
    "braycurtis",
    "canberra",
    "chebyshev",
    "cityblock",
    "dice",
    "jaccard",
    "jensenshannon",
    "minkowski",
    "sokalsneath",
    "sqeuclidean",
)
_SPARSE_BLOCK = 32  # rows. Fewer share more empty columns, and make more calls


def full_name(metric: Metric) -> str:
    """The metric that SciPy takes this for. It knows its own functions by their names."""
    name = metric.lower() if isinstance(metric, str) else getattr(metric, "__name__", "")
    return _FULL_NAMES.get(name, name)


def is_scipys(metric: Metric) -> bool:
    """Whether this is a name or one of SciPy's own functions."""
    return isinstance(metric, str) or getattr(metric, "__module__", None) == pdist.__module__


def fitted_parameters(
    rows: Rows, metric: Metric, given: Mapping[str, object] | None = None
) -> dict[str, object]:
    """Add those that SciPy would estimate afresh from whichever rows each call is given."""
    name, parameters = full_name(metric), dict(given or {})
    if name == "seuclidean" and "V" not in parameters:
        parameters["V"] = _variances(rows, if_constant=1.0)
    if name == "mahalanobis" and "VI" not in parameters:
        # Through the correlations, or a column in small units would count as none.
        spreads = np.sqrt(_variances(rows, if_constant=np.inf))
        scores = (block / spreads for block in _deviations(rows))
        correlations = sum(block.T @ block for block in scores) / max(rows.shape[0] - 1, 1)
        parameters["VI"] = np.linalg.pinv(correlations, hermitian=True) / spreads / spreads[:, None]
    return parameters


def _deviations(rows: Rows) -> Iterator[Floats]:
    """The rows less their mean, a block at a time."""
    mean = rows.sum(axis=0) / rows.shape[0]
    return (dense(rows[block]) - mean for block in blocks(*rows.shape))


def _variances(rows: Rows, if_constant: float) -> Floats:
    squares = sum(np.square(block).sum(axis=0) for block in _deviations(rows))
    low, high = extremes(rows, axis=0)
    return np.where(high > low, squares / max(rows.shape[0] - 1, 1), if_constant)


def metric_among(rows: Rows, metric: Metric, parameters: Mapping[str, object]) -> Floats:
    """As SciPy's `pdist`."""
    if isinstance(rows, np.ndarray):
        return np.asarray(pdist(rows, metric, **parameters))
    n = rows.shape[0]
    strips = (
        metric_between(rows[top : top + _SPARSE_BLOCK], rows[top:], metric, parameters)
        for top in range(0, n, _SPARSE_BLOCK)
    )
    return condensed_from(strips, n)


def metric_between(a: Rows, b: Rows, metric: Metric, parameters: Mapping[str, object]) -> Floats:
    """As SciPy's `cdist`. Sparse rows are made dense a few at a time."""
    if isinstance(a, np.ndarray):
        return np.asarray(cdist(a, b, metric, **parameters))
    (m, width), n = a.shape, b.shape[0]
    blind = metric in _BLIND_TO_ZEROS and "w" not in parameters
    fits = VALUES_AT_ONCE / width
    height = max(fits, _SPARSE_BLOCK) if blind else fits
    lefts, rights = ([slice(*part) for part in pieces(rows, height)] for rows in (m, n))
    values, cut = np.empty((m, n)), [b[right] for right in rights]
    for left in lefts:
        these = a[left]
        for right, those in zip(rights, cut, strict=True):
            pair = _in_use(these, those) if blind else (these, those)
            values[left, right] = cdist(*map(dense, pair), metric, **parameters)
    return values


def _in_use(a: csr_array, b: csr_array) -> tuple[csr_array, csr_array]:
    """Drop the columns that are empty in both, but for the first, so that one is left."""
    used = np.unique(np.concatenate([[0], a.indices, b.indices]))
    return a[:, used], b[:, used]
