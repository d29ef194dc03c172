"""What is odd about a file beside the earlier one whose result it is to join."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from annealkit.cli.measuring import OF_COMPOSITION
from annealkit.cli.model import Model
from annealkit.inputs.arrays import column_ends
from annealkit.reading.objects import Data
from annealkit.reading.roles.missing import refuse_code
from annealkit.reading.wording import counted, listed, quoted
from annealkit.reading.words import NUMBER

# A value is far if it lies beyond a column's earlier range by so many times that range. Of skewed
# counts, a few do so by once the range.
_FAR = 3


def strangeness(
    model: Model, data: Data, name: Callable[[int], str], missing: tuple[str, ...]
) -> list[str]:
    """Return what the user should be told, or raise ValueError where a result would be wrong."""
    about, table, values = model.about, data.table, data.unscaled
    if not table.header and table.body.width != len(about.all_columns):
        raise ValueError(
            f"it has no header, so its columns go by place, but it has {table.body.width:,} where the "
            f"earlier file had {len(about.all_columns):,}"
        )
    notes, known = [], {each.casefold() for each in about.all_columns}
    numeric = np.compress(table.holds == NUMBER, np.array(table.names, object))
    if added := [each for each in numeric if each.casefold() not in known]:
        notes.append(f"New columns of numbers, which count for nothing here: {listed(added)}.")

    low, high = column_ends(model.arrays["rows"])
    with np.errstate(over="ignore"):
        far = (high > low) & (np.maximum(values - high, low - values) > _FAR * (high - low))
    if far.any():
        for row, column in np.argwhere(far)[np.unique(values[far], return_index=True)[1]].tolist():
            refuse_code(
                values[row, column], f"{name(row)}, column {quoted(data.features[column])}", missing
            )
        row, column = np.argwhere(far)[0].tolist()
        notes.append(
            f"Far outside the earlier values, so that a result says little: {_rows(far.any(1), name)}. "
            f"The first has {values[row, column]:.6g} in {quoted(data.features[column])}, which ran "
            f"from {low[column]:.6g} to {high[column]:.6g}."
        )
    if about.metric in OF_COMPOSITION and (empty := ~values[:, high > 0].any(axis=1)).any():
        notes.append(
            f"Sharing nothing with any earlier row, so that a result is arbitrary: {_rows(empty, name)}."
        )
    return notes


def _rows(chosen: ArrayLike, name: Callable[[int], str]) -> str:
    rows = np.flatnonzero(chosen).tolist()
    return f"{counted(len(rows), 'row')} ({listed(map(name, rows))})"
