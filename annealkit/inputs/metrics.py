"""SciPy's metrics: their names, and the parameters that they take from the data."""

from collections.abc import Mapping

import numpy as np

from annealkit.inputs.arrays import Floats
from annealkit.inputs.parameters import Metric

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


def full_name(metric: Metric) -> str:
    """The metric that SciPy takes this for. It knows its own functions by their names."""
    name = metric.lower() if isinstance(metric, str) else getattr(metric, "__name__", "")
    return _FULL_NAMES.get(name, name)


def fitted_parameters(
    rows: Floats, metric: Metric, given: Mapping[str, object] | None = None
) -> dict[str, object]:
    """Add those that SciPy would estimate afresh from whichever rows each call is given."""
    name, parameters = full_name(metric), dict(given or {})
    if name == "seuclidean" and "V" not in parameters:
        parameters["V"] = np.where(np.ptp(rows, axis=0) > 0, rows.var(axis=0, ddof=1), 1.0)
    if name == "mahalanobis" and "VI" not in parameters:
        # Through the correlations, or a column in small units would count as none.
        spreads = np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), np.inf)
        inverse = np.linalg.pinv(np.atleast_2d(np.cov((rows / spreads).T)), hermitian=True)
        parameters["VI"] = inverse / spreads / spreads[:, None]
    return parameters
