"""What stands below a table and is no data: notes, and a row of totals."""

import re

import numpy as np
import pandas as pd

from annealkit.reading.numbers import is_number

_MOST_NOTES = 20
_NOTE = re.compile(r"(?i)[*#©†]|(sources?|notes?|quelle|anmerkung(en)?|nb) ?:")
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt)\b")


def footnotes(cells: pd.DataFrame) -> int:
    """Count the last lines that hold one cell of prose, the first of them marked as a note or set
    off by a blank line. A bare name could be a row whose numbers are missing.
    """
    count = 0
    for back in range(1, min(_MOST_NOTES, len(cells) - 1)):
        filled = [cell for cell in cells.iloc[-back] if cell == cell and cell != ""]
        if len(filled) != 1 or is_number(text := str(filled[0])):
            break
        set_off = cells.index[-back] - cells.index[-back - 1] > 1 and " " in text
        count = back if _NOTE.match(text) or (set_off and cells.shape[1] > 1) else count
    return count


def ends_in_totals(cells: pd.DataFrame, numbers: pd.DataFrame) -> bool:
    """Whether the last row holds sums, and is named so or is the only one with no name."""
    if len(cells) < 3:
        return False
    texts = [cells[name] for name in cells if name not in numbers]
    named = any(_TOTAL.match(str(cell)) for cell in cells.iloc[-1:].to_numpy().ravel())
    nameless = any(text.iloc[-1] == "" and (text == "").sum() == 1 for text in texts)
    if not (named or nameless):
        return False
    values = numbers.to_numpy()
    with np.errstate(all="ignore"):
        sums = np.isclose(np.nansum(values[:-1], axis=0), values[-1], 1e-3, 0)
    return bool(sums.any() if named else sums.sum() > 1 and (sums | np.isnan(values[-1])).all())
