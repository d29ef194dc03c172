"""What the scikit-learn estimators share."""

from collections.abc import Sequence
from numbers import Number
from typing import Annotated, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PlainValidator
from scipy.sparse import issparse
from sklearn.utils import check_array

from annealkit.inputs.arrays import Floats
from annealkit.inputs.parameters import EstimatorSeed

Given = TypeVar("Given")
RandomState = EstimatorSeed | np.random.RandomState | np.random.Generator | None


def _array_like(value: object) -> object:
    listed = any(hasattr(value, name) for name in ("__len__", "shape", "__array__"))
    if not listed or np.isscalar(value) or issparse(value):
        raise ValueError("a list or an array")
    return value


def _centres(value: object) -> object:
    if isinstance(value, str):
        raise ValueError("an array of centres, or else left out: the usual start is k-means++")
    return value if issparse(value) else _array_like(value)


Centres = Annotated[ArrayLike, PlainValidator(_centres)]
# A label for each object, or None for one that has none yet. The search checks the elements.
PartialLabels = Annotated[ArrayLike | Sequence[int | None], PlainValidator(_array_like)]


def unmasked(X: Given) -> Given:
    """Turn masked values into NaN. scikit-learn would use the numbers that they hide."""
    return np.ma.filled(X.astype(float), np.nan) if isinstance(X, np.ma.MaskedArray) else X  # type: ignore[return-value]


def generator_from(random_state: RandomState) -> np.random.Generator:
    """Accept what scikit-learn does, and a Generator too."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        # As in scikit-learn, None follows np.random.seed. Two draws make a seed of 62 bits.
        return np.random.default_rng((random_state or np.random).randint(2**31, size=2))
    return np.random.default_rng(random_state)


def checked_weights(sample_weight: ArrayLike | None, rows: int) -> Floats | None:
    """Return a weight for each row, finite, not negative and not all 0. One number serves for all."""
    if sample_weight is None:
        return None
    if isinstance(sample_weight, Number):
        sample_weight = np.full(rows, sample_weight)
    weights: Floats = check_array(
        sample_weight,
        dtype=np.float64,
        order="C",
        ensure_2d=False,
        ensure_non_negative=True,
        input_name="sample_weight",
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and needs {(rows,)}")
    if not weights.any():
        raise ValueError("Sample weights must contain at least one non-zero number.")
    return weights
