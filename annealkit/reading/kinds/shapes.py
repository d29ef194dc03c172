"""A matrix that is known by its values: a triangle, or a square that is symmetric."""

import numpy as np

from annealkit.inputs.arrays import Floats
from annealkit.reading.kinds.relation import AS_FEATURES, LOWER, WHOLE, Relation, has_zero_diagonal
from annealkit.reading.kinds.triangles import as_triangle, squared, without_padding
from annealkit.reading.names import LEADING_ZERO, name_key
from annealkit.reading.numbers import is_number
from annealkit.reading.table import Table

SLACK = 2  # rows or columns by which a damaged matrix, or one with names, differs from a square

_OBJECTS_COMPARED = 200  # to see that a table is symmetric
_MOSTLY = 0.5  # of a symmetric table's pairs agree, even if one of only four rows has slipped
_ROUNDING = 1e-3


def by_shape(table: Table, text: list[int], block: list[int], stated: bool) -> Relation | None:
    """Read the `block` of numeric columns, whose first may hold names unless there is `text`."""
    rows = len(table.body)
    if len(block) > rows + SLACK:
        return None
    values, faulty = table.attempt(block)
    values[faulty] = 0  # to keep its shape: it is refused below
    is_named = not text and _are_names(table, block[0], values[:, 0])
    may_be_named = is_named or (not text and _could_be_names(values))
    triangular, alike = False, not _has_unlike_names(table, text, block)
    for named in (True,) if is_named else (False, True):
        cells, form = as_triangle(values[:, named:], least_steps=2 - stated)
        triangular |= form != WHOLE
        if form == WHOLE:
            square = _as_square(cells, stated and not named, likely=alike and not named)
            square = square if not named or is_named or len(set(values[:, 0])) == rows else None
        else:
            square = squared(cells, form) if may_be_named or not named else None
        if square is None:
            continue
        table.refuse(faulty[:, named:], block[named:])
        if may_be_named and not named and rows < len(square) != table.count:
            raise ValueError(
                "its first column could be names or distances. Put the number of objects on a line "
                "above it"
            )
        name_column = text[0] if text else block[0] if named else None
        names = _names(table, block[named:], name_column, len(square), form)
        return Relation(square, names, block[named:], form, len(square) == rows, name_column)
    if triangular:
        table.refuse(faulty, block)
        raise ValueError(f"its rows grow as a triangle's do, but not all by one. {AS_FEATURES}")
    return None


def _as_square(values: Floats, stated: bool, likely: bool) -> Floats | None:
    """Where a matrix is `likely`, zeros on the diagonal are proof enough."""
    if values.shape[0] != values.shape[1] or len(values) < 2:
        return None
    zeros, some = has_zero_diagonal(values), values[:_OBJECTS_COMPARED, :_OBJECTS_COMPARED]
    measured = len(np.unique(some[some > 0])) > 1  # and not just marked as present
    values = without_padding(values) if stated or measured else values
    if stated or (zeros and likely and (measured or (some == some.T).all())):
        return values
    some = values[:_OBJECTS_COMPARED, :_OBJECTS_COMPARED]
    # Zeros agree by chance in a sparse table.
    pairs = ~np.eye(len(some), dtype=bool) & ((some != 0) | (some.T != 0))
    if len(some) < 3 or not measured or not pairs.any():
        return None
    diagonal = some.diagonal()[~np.isnan(some.diagonal())]
    strays = min(np.count_nonzero(diagonal != own) for own in (0, np.nanmax(some)))
    if zeros or strays <= (len(some) > 3):
        agree = np.isclose(some, some.T, _ROUNDING, 0) | np.isnan(some) | np.isnan(some.T)
        ratings = len(np.unique(some)) <= len(some) + 2  # so few values agree by chance
        return values if agree[pairs].mean() >= (1 if ratings else _MOSTLY) else None
    covariances = (some == some.T).all() and len(np.unique(some)) > len(some)
    return values if covariances else None


def _has_unlike_names(table: Table, text: list[int], block: list[int]) -> bool:
    """Whether rows and columns both have names, and they have nothing in common."""
    if not (text and table.header):
        return False
    down = set(map(name_key, table.body.part(columns=text[:1]).texts()[:, 0]))
    return down.isdisjoint(name_key(table.header[j]) for j in block)


def _are_names(table: Table, column: int, values: Floats) -> bool:
    whole = (np.floor(values) == values).all() and len(set(values)) == len(values)
    # Under words, such numbers name the rows only by counting them.
    alike = (np.diff(values) == 1).all() or any(map(is_number, table.header))
    unheaded = bool(table.header) and not table.header[column] and whole and alike
    return bool(unheaded or table.body.part(columns=[column]).count_matching(LEADING_ZERO).any())


def _could_be_names(values: Floats) -> bool:
    """Whether the first column is whole numbers, all different, and unlike the rest."""
    first, rest = values[:, 0], values[:, 1:]
    if not rest.size or (np.floor(first) != first).any() or len(set(first)) < len(first):
        return False
    counts, finer = (np.diff(first) == 1).all(), (np.floor(rest) < rest).any()
    return bool(counts or finer or not (rest >= first.min()).any())


def _names(
    table: Table, block: list[int], column: int | None, n: int, form: str
) -> list[str] | None:
    across = [table.header[j] for j in block if table.header and table.header[j]]
    down = [] if column is None else table.body.part(columns=[column]).texts()[:, 0].tolist()
    if len(down) == n or len(across) == n:
        return down if len(down) == n else across
    if down and across:  # each lacks the object that the other starts with
        return [across[0], *down] if form == LOWER else [*down, across[-1]]
    if down:
        raise ValueError(f"it is a triangle of {n} objects, but has {len(down)} names")
    return None
