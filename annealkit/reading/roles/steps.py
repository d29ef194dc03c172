"""Reading a table of features."""

from annealkit.reading.objects import Data
from annealkit.reading.request import Request
from annealkit.reading.roles.features import all_features, named_features
from annealkit.reading.roles.labels import read_labels
from annealkit.reading.roles.missing import complete_rows, without_codes
from annealkit.reading.roles.transposing import transposed
from annealkit.reading.table import Table, without
from annealkit.reading.wording import listed


def read_features(table: Table, request: Request) -> Data:
    if request.transpose:
        table, request = transposed(table, request)
    label, excluded = table.columns(filter(None, [request.label])), table.columns(request.exclude)
    if request.features:
        features = table.named(request.features)
        values = named_features(table, features)
        others = without(range(table.transposed, table.body.width), features)
        table.report(others, "as the earlier result did not use them")
    elif request.columns:
        features = without(table.columns(request.columns), excluded)
        if not features or set(label) & set(features):
            raise ValueError(
                f"column {table.names[label[0]]!r} is the label, and cannot be a feature too"
                if features
                else "--exclude leaves none of --columns"
            )
        values = named_features(table, features)
        others = without(range(table.transposed, table.body.width), [*features, *label, *excluded])
        table.report(others, "as they are not among --columns")
    else:
        columns = without(range(table.transposed, table.body.width), [*label, *excluded])
        features, values = all_features(table, columns)
    table.report(excluded, "as --exclude says")
    values = without_codes(values, request.missing, lambda i, j: table.place(i, features[j]))
    kept = complete_rows(table, features, values, request.drop_incomplete)
    values = values if kept.all() else values[kept]
    names = [table.names[j] for j in features]
    labels = read_labels(table, request, kept)
    notes = [*table.notes, f"Features ({len(names):,}): {listed(names)}."]
    title = table.names[label[0]] if label else None
    return Data(values, values, names, False, labels, kept, notes, table, title)
