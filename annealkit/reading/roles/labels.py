"""The column of known groups."""

import numpy as np
import pandas as pd

from annealkit.inputs.arrays import Booleans, Texts
from annealkit.reading.request import Request
from annealkit.reading.table import Table
from annealkit.reading.wording import counted
from annealkit.reading.words import NO_VALUE

_NO_LABEL = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?")  # "-" can be a class


def read_labels(table: Table, request: Request, kept: Booleans) -> Texts | None:
    """The kept rows' labels as the file spells them, and "" for a row that has none."""
    if not request.label:
        return None
    column = table.column(request.label)
    labels: Texts = table.body.part(kept, [column]).texts()[:, 0]
    labels[
        pd.Series(labels, dtype=object).isin([*_NO_LABEL, NO_VALUE, *request.missing]).to_numpy()
    ] = ""
    lacking = int(np.count_nonzero(labels == ""))
    without = f" Without one: {counted(lacking, 'row')} of {len(labels):,}." * bool(lacking)
    table.notes.append(f"Label: {table.names[column]}.{without}")
    return labels
