"""From a file to what is mapped or clustered, through the four steps."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from annealkit.inputs.arrays import standardized
from annealkit.reading.formats.opening import read_source
from annealkit.reading.kinds.steps import read_distances
from annealkit.reading.layout.steps import find_table
from annealkit.reading.numbers import Mark
from annealkit.reading.objects import Data
from annealkit.reading.request import Request
from annealkit.reading.roles.steps import read_features
from annealkit.reading.wording import counted


def read_data(
    path: Path,
    *,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    label: str | None = None,
    missing: Sequence[str] | None = None,
    standardize: bool = False,
    drop_incomplete: bool = False,
    distances: bool | None = None,
    similarities: bool = False,
    transpose: bool = False,
    header: bool | None = None,
    decimal: Mark | None = None,
    sheet: str | None = None,
    features: Sequence[str] = (),
) -> Data:
    """Read a file as the commands do, with their options. docs/reading.md has the rules.
    `features` are the names of an earlier result's, which must all be there.

    Raises ValueError, naming the file and the cause, if it is faulty or can be read in two ways.
    """
    try:
        request = Request(
            columns or (),
            exclude or (),
            label,
            missing or (),
            drop_incomplete,
            distances,
            similarities,
            transpose,
            header,
            decimal,
            sheet,
            features,
        )
        with np.errstate(all="ignore"):  # an infinite or huge value is named in its turn
            table = find_table(read_source(path, request), request)
            data = read_distances(table, request) or read_features(table, request)
        if len(data.values) < (1 if features else 2):
            needed = "" if features else ", and 2 are needed"
            raise ValueError(f"it has {counted(len(data.values), 'usable row')}{needed}")
        if standardize and data.is_distances:
            raise ValueError("it is a distance matrix, which cannot be standardized")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return replace(data, values=standardized(data.values)) if standardize else data
