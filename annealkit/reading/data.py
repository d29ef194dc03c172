"""From a file to what is mapped or clustered: its features or its distances, and its labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from annealkit.arrays import Floats, Standardiser
from annealkit.reading.table import Table, table_of_array, table_of_text
from annealkit.reading.text import SPREADSHEETS, read_spreadsheet, read_text

_IDENTIFIER = re.compile(
    r"(?i)(.*[ _.])?id|index|idx|row ?(names?|number)?|no\.?|nr\.?|#|unnamed: 0"
)
_LEAST_COUNTER = 5  # rows; fewer could count up by chance
_DOMINANT_SHARE = 0.9


@dataclass(frozen=True)
class Data:
    """A file's contents, ready for use."""

    values: Floats  # a row of features, or of distances, for each row that is kept
    unscaled: Floats  # the same, before any standardizing
    features: list[str]
    is_distances: bool
    labels: Any  # text for each row that is kept, or None
    cells: pd.DataFrame  # the whole input
    kept: Any  # for each row of `cells`, whether it is in `values`
    notes: list[str]  # what the user should be told


def read_data(
    path: Path,
    *,
    columns: Sequence[str] | None = None,
    label: str | None = None,
    standardize: bool = False,
    drop_incomplete: bool = False,
    distances: bool | None = None,
    header: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    sheet: str | None = None,
) -> Data:
    """Read a CSV, TSV, spreadsheet or .npy file. Raise ValueError, naming the file and the cause.

    Columns are given by name, in any letter case, or by number from 1. Without `columns`, all
    numeric columns are features but the label and a row counter. Where `distances`, `header` or
    `decimal` is None, the contents decide.
    """
    try:
        if not path.is_file():
            raise ValueError("it is a folder" if path.is_dir() else "there is no such file")
        suffix = path.suffix.lower()
        if suffix == ".npy":
            table = table_of_array(path, condensed=bool(distances))
        else:
            text = read_spreadsheet(path, sheet) if suffix in SPREADSHEETS else read_text(path)
            table = table_of_text(text, header, decimal)
        return _choose(table, columns, label, standardize, drop_incomplete, distances)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _choose(
    table: Table,
    columns: Sequence[str] | None,
    label: str | None,
    standardize: bool,
    drop_incomplete: bool,
    distances: bool | None,
) -> Data:
    notes = table.notes
    label = label and _column(table, label)
    features = _named_features(table, columns, label) if columns else _all_features(table, label)
    for name in features:
        if name in table.faults:
            raise ValueError(table.faults[name])
    values = np.array(table.numbers[features], dtype=np.float64, order="C")
    if distances is None:
        distances = not columns and _looks_like_distances(values)
    kept = np.ones(len(values), bool)
    if distances:
        if standardize:
            raise ValueError("it is a distance matrix, which cannot be standardized")
        values = _mirrored(values)
        notes.append(f"Read as the distances among {len(values)} objects; --no-distances if not.")
    else:
        kept = _complete_rows(table, values, features, drop_incomplete)
        values = values if kept.all() else values[kept]
        notes.append(f"Features ({len(features)}): {_listed(features)}.")
    if len(values) < 2:
        raise ValueError(
            f"it has {len(values)} usable row{'s' * (len(values) != 1)}, and 2 are needed"
        )
    unscaled = values
    if not distances:
        values = _standardized(values) if standardize else values
        notes += _dominant_column(values, features)
    labels = None
    if label:
        cells = tidied(table.cells[label])[kept]
        labels = np.array(["" if pd.isna(cell) else str(cell) for cell in cells], dtype=object)
    return Data(values, unscaled, features, distances, labels, table.cells, kept, notes)


def tidied(column: pd.Series) -> pd.Series:
    """Give back whole numbers that a blank line turned into floats."""
    if column.dtype.kind == "f" and (column.abs() < 1e15).all() and (column % 1 == 0).all():
        return column.astype(np.int64)
    return column


def _column(table: Table, wanted: str) -> str:
    names = list(table.cells)
    key = " ".join(wanted.split())
    found = [key] if key in names else [name for name in names if name.casefold() == key.casefold()]
    if len(found) == 1:
        return str(found[0])
    if key.isdecimal() and 1 <= int(key) <= len(names):
        return str(names[int(key) - 1])
    close = found or get_close_matches(key, names, n=1)
    hint = f". Did you mean {' or '.join(map(repr, close))}?" if close else ""
    raise ValueError(f"it has no column {wanted!r} (it has {_listed(names)}){hint}")


def _named_features(table: Table, columns: Sequence[str], label: str | None) -> list[str]:
    features = list(dict.fromkeys(_column(table, name) for name in columns))
    for name in features:
        if name == label:
            raise ValueError(f"column {name!r} is the label, and cannot be a feature too")
        if name not in table.numbers:
            raise ValueError(f"column {name!r} holds text, not numbers")
    return features


def _all_features(table: Table, label: str | None) -> list[str]:
    numeric = [name for name in table.numbers if name != label]
    # Only the first columns are looked at for a plain count, which keeps a wide file quick.
    counters = [
        name
        for index, name in enumerate(numeric)
        if (index < 50 or index == len(numeric) - 1) and _counts_rows(table, name)
    ]
    counters = counters if len(counters) < len(numeric) else []
    if not numeric:
        raise ValueError("it has no numeric column to use")
    text = [name for name in table.cells if name not in table.numbers and name != label]
    for names, what in (
        (text, "text"),
        (counters, "row numbers"),
        ([label] * bool(label), "the label"),
    ):
        if names:
            table.notes.append(f"Not features, as they hold {what}: {_listed(names)}.")
    return [name for name in numeric if name not in counters]


def _counts_rows(table: Table, name: str) -> bool:
    column = table.numbers[name]
    if name in table.unnamed or _IDENTIFIER.fullmatch(name):
        return bool((column % 1 == 0).all() and column.is_unique)
    first = column.iloc[0]
    counts = first in (0, 1) and (column == first + np.arange(len(column))).all()
    on_a_line = _looks_like_distances(table.numbers.to_numpy()) if counts else False
    return bool(counts and len(column) >= _LEAST_COUNTER and not on_a_line)


def _looks_like_distances(values: Floats) -> bool:
    if values.shape[0] != values.shape[1] or len(values) < 2:
        return False
    diagonal, row = values.diagonal(), values[-1][np.isfinite(values[-1])]
    typical = np.median(row) if len(row) else 0
    return bool((np.abs(diagonal) <= 1e-7 * typical).all() or np.isnan(diagonal).all())


def _mirrored(values: Floats) -> Floats:
    """Complete a matrix of which only one triangle is written."""
    if values.shape[0] != values.shape[1]:
        raise ValueError(
            f"a distance matrix is square, and this has {values.shape} rows and columns"
        )
    for half in (values, values.T):
        if np.isnan(half[0, 1:]).all() and np.isnan(squareform(half, checks=False)).all():
            return np.asarray(squareform(squareform(half.T, checks=False)))
    return values


def _complete_rows(table: Table, values: Floats, features: list[str], drop: bool) -> Any:
    faulty = np.isinf(values) if drop else ~np.isfinite(values)
    if faulty.any():
        row, column = np.unravel_index(faulty.argmax(), faulty.shape)
        name, place = features[column], f"row {table.cells.index[row]}, column {features[column]!r}"
        if np.isinf(values[row, column]):
            raise ValueError(f"{place} is infinite")
        if name in table.unnamed and 2 * faulty[:, column].sum() > len(values):
            long_row = table.cells.index[faulty[:, column].argmin()]
            raise ValueError(f"row {long_row} has more cells than the header has names")
        raise ValueError(
            f"{place} has no value. Fill it in, leave the column out with --columns, or leave such "
            "rows out with --drop-incomplete"
        )
    kept = ~np.isnan(values).any(axis=1)
    if not kept.all():
        rows = table.cells.index[~kept]
        table.notes.append(f"Left out {len(rows)} incomplete rows: {_listed(map(str, rows[:20]))}.")
    return kept


def _standardized(values: Floats) -> Floats:
    centred = values - values[0]
    centred /= np.where((extent := np.abs(centred).max(axis=0)) > 0, extent, 1)
    centred -= centred.mean(axis=0)
    return np.asarray(centred / np.where(extent > 0, centred.std(axis=0), 1))


def _dominant_column(values: Floats, features: list[str]) -> list[str]:
    variances = Standardiser.of(values).apply(values).var(axis=0)
    if len(features) < 2 or not variances.max() > _DOMINANT_SHARE * variances.sum():
        return []
    name, share = features[variances.argmax()], variances.max() / variances.sum()
    return [
        f"{name!r} holds {share:.1%} of the variance, and so decides the result. Try --standardize."
    ]


def _listed(names: Iterable[Any], most: int = 12) -> str:
    names = [str(name)[:40] for name in names]
    return ", ".join(names[:most]) + ", …" * (len(names) > most)
