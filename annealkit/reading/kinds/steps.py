"""Telling a table of distances or similarities from one of features, and reading it."""

from dataclasses import replace

import numpy as np

from annealkit.inputs.arrays import Booleans
from annealkit.inputs.errors import ObjectError
from annealkit.reading.grid import Grid
from annealkit.reading.kinds.matrix import as_matrix
from annealkit.reading.kinds.pairs import as_pairs
from annealkit.reading.kinds.relation import PAIRS, Relation, to_distances
from annealkit.reading.names import name_key
from annealkit.reading.objects import Data
from annealkit.reading.request import Request
from annealkit.reading.roles.labels import read_labels
from annealkit.reading.roles.missing import without_codes
from annealkit.reading.table import Table, unique_names, without
from annealkit.reading.wording import counted, quoted
from annealkit.reading.words import WORD


def read_distances(table: Table, request: Request) -> Data | None:
    """Return None for a table of features."""
    if request.relates is False or not (relation := find_relation(table, request)):
        return None
    names, n = relation.names or [], len(relation.values)

    def name(index: int) -> str:
        return quoted(features[index]) if names else f"object {index + 1}"

    def place(i: int, j: int) -> str:
        return f"the pair ({name(i)}, {name(j)})"

    kept = _wanted(table, request, relation)
    values = relation.values if kept.all() else relation.values[np.ix_(kept, kept)]
    features = np.compress(kept, np.array(unique_names(names, n, "column"), object)).tolist()
    values = without_codes(values, request.missing, place, whole=True)
    try:
        values, notes = to_distances(replace(relation, values=values), request)
    except ObjectError as error:
        raise ValueError(error.worded(name)) from None
    if request.label and not relation.by_row:
        raise ValueError(f"--label needs a row for each object, which {relation.form} lacks here")
    labels, objects = read_labels(table, request, kept), _objects(table, relation, request)
    title = table.names[table.column(request.label)] if request.label else None
    return Data(values, values, features, True, labels, kept, table.notes + notes, objects, title)


def find_relation(table: Table, request: Request) -> Relation | None:
    aside = [*request.exclude, *filter(None, [request.label])]
    if request.transpose:  # then a name may be a row's
        aside = [name for name in aside if table.find(name) is not None]
    columns = without(range(table.body.width), table.columns(aside))
    if request.columns:  # the values, which leaves the names to be found
        text = (j for j in columns if table.holds[j] == WORD)
        columns = sorted({*table.columns(request.columns), *text})
    columns = sorted({*columns, *_object_columns(table)} - {table.find(request.label or "")})
    stated = bool(request.relates)
    relation = as_matrix(table, columns, stated) or as_pairs(table, columns, stated=False)
    if stated and not (relation := relation or as_pairs(table, columns, stated=True)):
        raise ValueError(
            f"it has {counted(len(table.body), 'row')} and {counted(len(columns), 'column')}, which "
            "is no square matrix, triangle or list of pairs"
        )
    return relation


def _object_columns(table: Table) -> list[int]:
    """Those that are named as a row is, if nearly all rows have one."""
    if not table.header or len(table.body) > table.body.width + 1:
        return []
    rows = set(map(name_key, table.body.part(columns=[0]).texts()[:, 0]))
    found = [j for j, name in enumerate(table.header) if j and name_key(name) in rows]
    return found if len(found) >= max(len(table.body) - 1, 2) else []


def _wanted(table: Table, request: Request, relation: Relation) -> Booleans:
    """Which objects of a matrix --columns and --exclude leave."""
    n = len(relation.values)
    if relation.form == PAIRS or len(relation.columns) != n:
        if set(relation.columns) & set(table.columns(request.exclude)):
            raise ValueError(
                f"--exclude needs a column for each object, which {relation.form} lacks"
            )
        return np.ones(n, bool)
    wanted = without(
        table.columns(request.columns) or relation.columns, table.columns(request.exclude)
    )
    table.report(without(relation.columns, wanted), "nor their rows, as the options say")
    return np.isin(relation.columns, wanted)


def _objects(table: Table, relation: Relation, request: Request) -> Table:
    """A row for each object, with its name and what else the table says of it."""
    others = without(range(table.body.width), relation.columns)
    used = table.columns(filter(None, [request.label]))
    naming = [] if relation.name_column is None else [relation.name_column]
    table.report_unused(without(others, used + naming))
    if relation.by_row:
        body, header = table.body.part(columns=others), [table.names[j] for j in others]
    else:
        body, header = Grid.of_numbers(np.zeros((len(relation.values), 0))), []
    if relation.names and not (naming and relation.by_row):
        body, header = body.behind(relation.names), ["name", *header]
    return Table(body, header)
