"""A list of pairs: two columns that name objects, and one of values."""

import math
import re
from itertools import pairwise

import numpy as np
import pandas as pd

from annealkit.inputs.arrays import Floats, Integers, Texts
from annealkit.inputs.dissimilarities import check_objects
from annealkit.reading.kinds.relation import AS_FEATURES, PAIRS, Relation
from annealkit.reading.table import Table
from annealkit.reading.wording import listed
from annealkit.reading.words import NUMBER, WORD

_NEARLY_ALL = 0.9  # which leaves room for a repeated line, or for one that is lacking
_MOST_BY_CHANCE = 5  # objects, nearly all of whose pairs are found among ratings
_ROWS_GLANCED = 1_000
_MOST_TEXT_COLUMNS = 6  # among which two that name objects are looked for
_DISTANCE = re.compile(r"(?i).*(dist|dissim|diverg|length|cost|time|km|mile).*|d")
_ENDS = re.compile(
    r"(?i)(from|source|origin|i)\b.*\n(to|target|dest\w*|j)\b.*|(\D{2,})[1a]\n\3[2b]"
)


def as_pairs(table: Table, columns: list[int], stated: bool) -> Relation | None:
    """Read these columns as a list of pairs, if they are one. `stated` is the user's word for it."""
    text = [j for j in columns if table.holds[j] == WORD][:_MOST_TEXT_COLUMNS]
    numeric = [j for j in columns if table.holds[j] == NUMBER]
    candidates = [list(each) for each in pairwise(text)]
    if len(text) < 2 and len(numeric) >= 3:
        candidates.append(numeric[-3:-1] if len(numeric) <= 4 and not text else numeric[:2])
    for ends in candidates:
        others = [j for j in numeric if j not in ends]
        headed = _name_ends(table, ends, others)
        alone = not text and len(others) <= 2 and _could_be_names(table, ends)
        if ends[0] in numeric and not (headed or stated or alone):
            continue
        if others and (relation := _read(table, ends, others, stated, headed)):
            return relation
    return None


def _name_ends(table: Table, ends: list[int], others: list[int]) -> bool:
    """Whether the header calls them a pair's two ends, and not the first two of a series."""
    if not table.header:
        return False
    stem = table.names[ends[0]][:-1]
    in_series = len(stem) > 1 and any(table.names[j][:-1] == stem for j in others)
    names = "\n".join(table.names[j].replace("_", " ") for j in ends)
    return not in_series and bool(_ENDS.fullmatch(names))


def _could_be_names(table: Table, ends: list[int]) -> bool:
    """A glance, which spares most tables of features a closer look."""
    some = table.body.part(slice(_ROWS_GLANCED), ends).values(".")
    n = 2 * math.isqrt(len(table.body)) + 2  # so many objects have more pairs than there are rows
    few = len(np.unique(some)) <= n
    return few and bool((np.floor(some) == some).mean() > 1 / 2)


def _read(
    table: Table, ends: list[int], others: list[int], stated: bool, headed: bool
) -> Relation | None:
    some = table.body.part(slice(_ROWS_GLANCED), ends).texts()
    if not stated and len(set(map(tuple, some))) < _NEARLY_ALL * len(some) - 1:
        return None  # which spares a long table the rest
    cells = table.body.part(columns=ends).texts()
    codes, names = pd.factorize(cells.ravel())
    first, second = codes.reshape(-1, 2).T
    n, rows = len(names), len(cells)
    shared = len(np.intersect1d(first, second))
    ordered = len(pd.unique(first * n + second))
    apart = first != second
    pairs = len(pd.unique(np.minimum(first, second)[apart] * n + np.maximum(first, second)[apart]))
    share = pairs / max(n * (n - 1) // 2, 1)
    if not stated and (ordered < _NEARLY_ALL * rows - 1 or 4 * shared < n or pairs < 3):
        return None
    named = table.holds[ends[0]] == WORD
    if not (stated or headed or named):
        # Whole numbers could be ratings or coordinates. A list has each pair, and the same value for
        # it both ways, and for each object with itself.
        values = table.attempt(others[-1:])[0][:, 0]
        lacking = n * (n - 1) // 2 - pairs + rows - ordered
        if n < 4 or lacking > (n > _MOST_BY_CHANCE) * (1 - _NEARLY_ALL) * rows:
            return None
        if len(set(values[~apart])) > 1 or not _is_symmetric(first, second, values, n):
            return None
    title = table.header[others[0]] if table.header else ""
    about = f"{table.names[ends[0]]!r} and {table.names[ends[1]]!r} name pairs of objects"
    if len(others) > 1:
        if not stated and share < 1 / 2:
            return None
        raise ValueError(
            f"{about}, and {listed(table.names[j] for j in others)} could each be their distance. "
            f"Leave out all but one with --exclude. {AS_FEATURES}"
        )
    if share < 1 / 2 and not (stated or _DISTANCE.fullmatch(title)):
        raise ValueError(
            f"{about}, but only {share:.1%} of all pairs. If {table.names[others[0]]!r} is their "
            f"distance or similarity, add --distances or --similarities. {AS_FEATURES}"
        )
    check_objects(n)
    _check_names(table, ends, cells, codes, names)
    values = _matrix(table, first, second, table.numbers(others)[:, 0], n)
    return Relation(values, list(names), [*ends, *others], PAIRS, title=title)


def _is_symmetric(first: Integers, second: Integers, values: Floats, n: int) -> bool:
    matrix = np.full((n, n), np.nan)
    matrix[first, second] = values
    both = ~np.isnan(matrix + matrix.T) & ~np.eye(n, dtype=bool)
    return bool(np.count_nonzero(matrix[both] != matrix.T[both]) <= (1 - _NEARLY_ALL) * both.sum())


def _check_names(
    table: Table, ends: list[int], cells: Texts, codes: Integers, names: Texts
) -> None:
    """Refuse a name that is lacking, or that only one line has where all others have their pairs."""
    counts = np.bincount(codes)
    lone = (counts == 1) & (np.median(counts) >= max(len(names) - 3, 2))
    if (odd := (names == "") | lone).any():
        row, end = divmod(int(odd[codes].argmax()), 2)
        fault = (
            f"has {cells[row, end]!r}, which no other row has" if cells[row, end] else "has no name"
        )
        raise ValueError(
            f"it lists pairs, but {table.place(row, ends[end])} {fault}. {AS_FEATURES}"
        )


def _matrix(table: Table, first: Integers, second: Integers, values: Floats, n: int) -> Floats:
    matrix = np.full((n, n), np.nan)
    known = np.flatnonzero(~np.isnan(values))
    matrix[first[known], second[known]] = values[known]
    if len(clash := known[matrix[first[known], second[known]] != values[known]]):
        row = table.body.rows[clash[0]]
        raise ValueError(
            f"the pair in row {row} is listed again, with another value. {AS_FEATURES}"
        )
    return matrix
