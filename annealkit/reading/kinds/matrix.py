"""A table with a row and a column for each object, whole or as a triangle."""

from collections import Counter

import numpy as np

from annealkit.inputs.dissimilarities import check_objects
from annealkit.reading.kinds.relation import AS_FEATURES, WHOLE, Relation
from annealkit.reading.kinds.shapes import SLACK, by_shape
from annealkit.reading.kinds.triangles import as_triangle, without_padding
from annealkit.reading.names import name_key
from annealkit.reading.table import Table, below_the_rest
from annealkit.reading.wording import listed
from annealkit.reading.words import WORD


def as_matrix(table: Table, columns: list[int], stated: bool) -> Relation | None:
    """Read these columns as a matrix, if they are one. `stated` is the user's word that they are."""
    text = [j for j in columns if table.holds[j] == WORD]
    block = [j for j in columns if table.holds[j] != WORD]
    if len(table.body) > len(columns) + SLACK or len(block) < 2 - stated:
        return None
    name_columns = [*text[:SLACK], block[0]] if table.header else []
    relation = next(filter(None, (_by_names(table, j, block) for j in name_columns)), None)
    if relation is None:
        relation = by_shape(table, text, block, stated)
        for j in name_columns if relation is None or not relation.by_row else ():
            _check_unmatched(table, j, block, in_order=relation is not None)
    n = len(relation.values) if relation else len(table.body)
    counted = relation or (table.count == len(block) and text == [0])
    if counted and table.count is not None and 0 < abs(table.count - n) <= SLACK:
        raise ValueError(f"its first line counts {table.count} objects, and it holds {n}")
    if relation:
        check_objects(n)
        _check_lengths(table, relation)
    return relation


def _both_names(
    table: Table, name_column: int, block: list[int]
) -> tuple[list[str], dict[int, str]]:
    """The rows' names and the columns', spelled alike."""
    down = table.body.part(columns=[name_column]).texts()[:, 0].tolist()
    across = {j: table.header[j] for j in block if j != name_column}
    if len(set(keys := [*map(name_key, down)])) < len(down):
        return down, across
    return keys, {j: name_key(name) for j, name in across.items()}


def _by_names(table: Table, name_column: int, block: list[int]) -> Relation | None:
    """A matrix whose rows are named as its columns are, in any order."""
    down, across = _both_names(table, name_column, block)
    columns = list(across)
    if down != list(across.values()):
        place = {name: j for j, name in across.items()}
        if len(place) < len(across) or Counter(down) != Counter(across.values()):
            return None
        columns = [place[name] for name in down]
    values, side = as_triangle(table.numbers(columns), least_steps=2)
    names = table.body.part(columns=[name_column]).texts()[:, 0].tolist()
    return Relation(
        without_padding(values), names, columns, side, by_row=True, name_column=name_column
    )


def _check_unmatched(table: Table, name_column: int, block: list[int], in_order: bool) -> None:
    """Refuse a table whose names nearly match: it is a matrix with a fault."""
    down, across = _both_names(table, name_column, block)
    shared = set(down) & set(across.values())
    if in_order:  # a triangle with no diagonal has its names one place apart
        shared = {a for a, b in zip(down, across.values(), strict=False) if a == b}
    # Small whole numbers match by chance, as where rows and columns are both counted.
    by_chance = table.holds[name_column] != WORD and len(down) != len(across)
    if by_chance or len(shared) < max(len(down) - SLACK, 3):
        return
    extra = [table.names[j] for j, name in across.items() if name not in shared]
    if len(shared) == len(down):
        fault = f"has no row for {listed(extra)}. Leave such columns out with --exclude"
    else:
        rows = (row for row, name in zip(table.body.rows, down, strict=True) if name not in shared)
        fault = f"no column is named as row {listed(rows)} is"
    raise ValueError(f"it relates objects to each other, but {fault}. {AS_FEATURES}")


def _check_lengths(table: Table, relation: Relation) -> None:
    """Refuse a row that lacks a cell, since it does not say which."""
    if len(table.short):
        filled = table.body.part(columns=relation.columns).filled().sum(axis=1)
        if len(short := table.short[below_the_rest(filled)[table.short]]):
            raise ValueError(f"row {table.body.rows[short[0]]} has fewer cells than it should")
    blank = np.isnan(relation.values.diagonal())
    if relation.form != WHOLE and blank.any() and not blank.all():
        raise ValueError(f"row {table.body.rows[blank.argmax()]} has no value on the diagonal")
