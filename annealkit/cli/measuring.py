"""Whether --metric and --standardize suit a file's features, and what the user should be told."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from annealkit.inputs.arrays import Booleans, Floats, Integers, Standardiser, some_rows, varies
from annealkit.inputs.dissimilarities import Features
from annealkit.inputs.errors import ObjectError
from annealkit.inputs.metrics import ALIASES, fitted_parameters, full_name
from annealkit.reading.objects import Data
from annealkit.reading.roles.codes import DOMINANT_SHARE, is_whole_and_distinct

_OF_PRESENCE = {"dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule"}
_OF_AMOUNTS = {"braycurtis", "jensenshannon"}
OF_COMPOSITION = _OF_PRESENCE | _OF_AMOUNTS
# Canberra takes any sign, but all values on opposite sides of 0 are equally far apart under it.
_FROM_A_TRUE_ZERO = _OF_PRESENCE | _OF_AMOUNTS | {"canberra"}
# Under these, and no others, a column counts by its spread.
_OF_DIFFERENCES = {"chebyshev", "cityblock", "euclidean", "minkowski", "sqeuclidean"}
# How many rows of zeros leave a pair at 0/0: one divides by each row's size, two by their sum.
_TOO_MANY_EMPTY = {"cosine": 1, "jensenshannon": 1, "braycurtis": 2, "dice": 2, "sokalsneath": 2}
# What rounding alone can give, where a metric subtracts from 1 or takes the root of a difference.
_NOISE = {"correlation": 1e-14, "cosine": 1e-14, "jensenshannon": 1e-7}

_DOMINANT_AMOUNT = 0.45  # of all, and so below the half that a column of totals holds
_FEW_COLUMNS = 5  # among fewer, one often holds as much
_ROWS_COMPARED = 50  # to see that some pair is apart; nearly always the first one is
_MOST_NAMED = 5  # rows in an error
_INSTEAD = "Choose another, such as cityblock"  # which takes any values, standardized or not


@dataclass(frozen=True)
class Measuring:
    """A metric, and the rows as it is to be given them."""

    metric: str  # SciPy's full name for it, or "precomputed"
    rows: Floats
    notes: list[str]

    @classmethod
    def of(cls, data: Data, given: str, standardized: bool) -> Self:
        """Refuse a metric that would mean nothing on these data."""
        metric = full_name(given)
        if metric not in ALIASES:
            raise ValueError(f"--metric {given} is none of SciPy's: {', '.join(ALIASES)}")
        if data.is_distances:
            if metric != "euclidean":
                raise ValueError("it already holds distances, so --metric does not apply")
            return cls("precomputed", data.values, [])
        if standardized and metric in _FROM_A_TRUE_ZERO:
            raise ValueError(
                f"--metric {metric} measures from a true zero, and --standardize moves the zero to "
                "each column's mean, which makes values negative. They cannot be used together"
            )
        check_values(data, metric)
        rows, notes = as_measured(data.values, metric), []
        if metric in _OF_PRESENCE and data.values.max() > 1:
            notes.append(f"{metric} compares presence and absence: every count above 0 is 1.")
        _check_rows(rows, metric, standardized)
        if metric in _OF_DIFFERENCES and not standardized:
            notes += _dominant_column(data, metric)
        if metric in _OF_AMOUNTS:
            notes += _dominant_amount(data)
        measuring = cls(metric, rows, notes)
        if not np.any(data.values != data.values[0]):
            notes.append("All rows are equal, so every dissimilarity is 0.")
        elif metric not in _OF_DIFFERENCES and not measuring._tells_rows_apart():
            raise ValueError(
                f"the rows differ, but --metric {metric} puts them all at 0 from each other"
                f"{': it sees only which values are above 0' * (metric in _OF_PRESENCE)}. {_INSTEAD}"
            )
        return measuring

    @cached_property
    def _parameters(self) -> dict[str, object]:
        return fitted_parameters(self.rows, self.metric)

    def features(self, chosen: Integers | None = None) -> Features:
        """All rows or the chosen ones, at the dissimilarities that they have among all."""
        rows = self.rows if chosen is None else self.rows[chosen]
        return Features.of(rows, self.metric, self._parameters)

    def _tells_rows_apart(self) -> bool:
        features, noise = self.features(), _NOISE.get(self.metric, 0)
        # Under a true metric one row would do, but Yule's puts nested rows at 0.
        return any(
            features.between(features.rows, row, 0).max() * features.scale > noise
            for row in some_rows(len(features), _ROWS_COMPARED)[:, None]
        )


def as_measured(rows: Floats, metric: str) -> Floats:
    """Counts become presence and absence, for a metric that compares those."""
    return (rows > 0).astype(np.float64) if metric in _OF_PRESENCE else rows


def check_values(data: Data, metric: str) -> None:
    """Refuse a value for which the metric is not meant."""
    values = data.unscaled

    def refuse(faulty: Booleans, need: str) -> None:
        if faulty.any():
            row, column = divmod(int(faulty.argmax()), faulty.shape[1])
            name = repr(data.features[column]).replace("{", "{{").replace("}", "}}")
            raise ObjectError(
                f"--metric {metric} {need}, and {{0}} has {values[row, column]:.15g} in column "
                f"{name}. {_INSTEAD}",
                row,
            )

    if metric in _OF_AMOUNTS:
        refuse(values < 0, "compares amounts, which cannot be negative")
    if metric in _OF_PRESENCE:
        need = "is boolean: it compares presence and absence, given as 0 and 1 or as counts"
        refuse((values < 0) | (values % 1 != 0), need)
    if metric == "hamming":
        refuse(values % 1 != 0, "only asks whether values are equal, so it needs whole numbers")


def _check_rows(rows: Floats, metric: str, standardized: bool) -> None:
    def refuse(faulty: Booleans, least: int, what: str) -> None:
        if len(found := np.flatnonzero(faulty)) >= least:
            named = found[:_MOST_NAMED].tolist()
            fields = ", ".join(f"{{{i}}}" for i in range(len(named)))
            more = f" and {len(found) - len(named):,} more" if len(found) > len(named) else ""
            raise ObjectError(
                f"--metric {metric} is undefined {what}{' once standardized' * standardized}: "
                f"{fields}{more}. {_INSTEAD}",
                *named,
            )

    if least := _TOO_MANY_EMPTY.get(metric):
        refuse(
            np.count_nonzero(rows, axis=1) == 0,
            least,
            f"{'for' if least == 1 else 'between'} rows of zeros",
        )
    if metric == "correlation":
        refuse(~varies(rows.T), 1, "for rows that are constant")
    if metric == "mahalanobis" and len(rows) < (columns := int(varies(rows).sum())) + 2:
        raise ValueError(
            f"--metric mahalanobis needs at least {columns + 2:,} rows for the covariances of "
            f"{columns:,} features, and there are {len(rows):,}. Choose another, such as seuclidean"
        )


def _dominant_amount(data: Data) -> list[str]:
    totals = (data.values / (data.values.max() or 1)).sum(axis=0)
    share = totals.max() / (totals.sum() or 1)
    if len(totals) < _FEW_COLUMNS or share < _DOMINANT_AMOUNT:
        return []
    return [
        f"{data.features[totals.argmax()]!r} holds {share:.0%} of all amounts, and so weighs most. "
        "If it is a total, or no amount like the others, --exclude it."
    ]


def _dominant_column(data: Data, metric: str) -> list[str]:
    if varies(data.values).sum() < 2:  # standardizing would only change the unit
        return []
    scaled = Standardiser.of(data.values).apply(data.values)
    variances = scaled.var(axis=0)
    column = int(variances.argmax())
    share = variances[column] / variances.sum()
    if metric == "cityblock":  # it squares nothing, so many small columns can outweigh a large one
        deviations = np.abs(scaled - scaled.mean(axis=0)).sum(axis=0)
        if 2 * deviations[column] < deviations.sum():
            return []
    if not share > DOMINANT_SHARE:
        return []
    could_be_code = is_whole_and_distinct(data.values[:, column])
    return [
        f"{data.features[column]!r} holds {share:.1%} of the variance, and so decides the result. "
        f"{'If it is a code, --exclude it. If not, try' if could_be_code else 'Try'} --standardize."
    ]
