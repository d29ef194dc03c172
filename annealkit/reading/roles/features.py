"""Which columns are features."""

import numpy as np

from annealkit.inputs.arrays import Floats
from annealkit.reading.roles.codes import find_codes
from annealkit.reading.table import Table
from annealkit.reading.wording import listed
from annealkit.reading.words import NUMBER, WORD


def named_features(table: Table, columns: list[int]) -> Floats:
    """The values of the columns that a user has named."""
    for j in columns:
        if table.holds[j] != NUMBER and j not in table.categories:
            what = "text, not numbers" if table.holds[j] == WORD else "no value"
            raise ValueError(f"column {table.names[j]!r} holds {what}")
    return table.numbers(columns)


def all_features(table: Table, columns: list[int]) -> tuple[list[int], Floats]:
    """Those of `columns` that hold quantities, and their values. The others are reported."""
    numeric = [j for j in columns if table.holds[j] == NUMBER]
    if not numeric:
        raise ValueError("it has no numeric column to use")
    values, faulty = table.attempt(numeric)
    is_code = find_codes(table, numeric, values)
    codes, features = (np.compress(each, numeric).tolist() for each in (is_code, ~is_code))
    if not features:
        names = listed(table.names[j] for j in codes)
        raise ValueError(f"its only numbers are codes ({names}). To use them, add --columns")
    if codes:
        values, faulty = np.compress(~is_code, values, axis=1), faulty[:, ~is_code]
    table.refuse(faulty, features)
    table.report_unused([j for j in columns if table.holds[j] != NUMBER])
    table.report(codes, "as they hold codes or row numbers (--columns would keep them)")
    return features, values
