"""A table whose objects are its columns."""

from dataclasses import replace

import numpy as np

from annealkit.reading.request import Request
from annealkit.reading.roles.codes import find_codes
from annealkit.reading.roles.missing import cut_short
from annealkit.reading.table import Table, without
from annealkit.reading.words import NUMBER, WORD


def transposed(table: Table, request: Request) -> tuple[Table, Request]:
    """Make each column of quantities a row, and the first column of names the header.

    A name in the request means a column of the file. If there is none, it is left for a row.
    """
    body = table.body
    if (short := cut_short(table, drop=True)).any():
        raise ValueError(f"row {body.rows[short.argmax()]} has fewer cells than the others")
    wanted, excluded = (
        [name for name in names if ".." in name or table.find(name) is not None]
        for names in (request.columns, request.exclude)
    )
    left_out = table.columns(excluded)
    if request.features and set(request.features) <= set(body.part(columns=[0]).texts()[:, 0]):
        left_out = [0]  # it has the earlier result's names, even if they are numbers
    objects = table.columns(wanted) or np.flatnonzero(table.holds == NUMBER).tolist()
    objects = without(objects, left_out)
    if not objects:
        raise ValueError("it has no numeric column to use")
    codes: list[int] = []
    if not wanted:
        codes = np.compress(
            find_codes(table, objects, table.attempt(objects)[0], objects=True), objects
        ).tolist()
        objects = without(objects, codes)
    naming = sorted([*np.flatnonzero(table.holds == WORD).tolist(), *codes])
    names = naming[:1] or [j for j in left_out if j == 0]
    table.report(without(left_out, names), "as --exclude says")
    table.report_unused(without(range(body.width), [*objects, *names, *left_out]))

    if table.headings is not None and len(table.headings):  # one may hold the label
        body = table.headings.above(body)
    header = body.part(columns=names).texts()[:, 0].tolist() if names else []
    own = [table.header[j] or table.names[j] if table.header else table.names[j] for j in objects]
    rows = body.part(columns=objects).transposed().behind(own)
    header = ["name", *(header or (f"row_{row}" for row in body.rows))]
    turned = Table(rows, header, table.notes, table.decimal, table.usual_mark, transposed=True)
    return turned, replace(
        request,
        columns=[name for name in request.columns if name not in wanted],
        exclude=[name for name in request.exclude if name not in excluded],
    )
