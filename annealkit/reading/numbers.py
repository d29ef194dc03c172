"""Numbers as people write them: decimal commas, thousands marks, percentages and currencies."""

import re
from collections.abc import Iterable
from typing import Literal

Mark = Literal[".", ","]  # the decimal one
CELLS_VOTING = 60  # on it, where there are many

_DECORATION = re.compile(r"^([-+]?)[$€£¥] ?| ?[$€£¥%]$")
_PATTERNS = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, other in ((".", ","), (",", "."))
}
_SIGNS = str.maketrans({"−": "-", "\xa0": " ", "\u202f": " "})
_PARTS = re.compile(r"[-+−(]?[$€£¥]? ?[-+−]?[.,]?\d[-+−\d.,'’eE \xa0\u202f]*[$€£¥%]?\)?")
_PLAIN = {mark: re.compile(rf"-?\d+([{mark}]\d+)?", re.ASCII) for mark in ".,"}
_LONGEST = 400  # characters, which hold any float in full
_ONLY_DIGITS = {mark: re.compile(f"[^-+0-9eE{mark}]") for mark in ".,"}


def as_number(cell: str, decimal: Mark) -> float | None:
    """Read a cell with this decimal mark, or return None."""
    if _PLAIN[decimal].fullmatch(cell):
        return float(cell.replace(",", "."))
    if len(cell) > _LONGEST or not _PARTS.fullmatch(cell):  # which turns most text away quickly
        return None
    given = cell.translate(_SIGNS).strip()
    if given.startswith("(") and given.endswith(")"):  # an accountant's negative
        given = f"-{given[1:-1]}"
    text = _DECORATION.sub(r"\1", given)
    if not _PATTERNS[decimal].fullmatch(text):
        return None
    value = float(_ONLY_DIGITS[decimal].sub("", text).replace(",", "."))
    return value / 100 if given.endswith("%") else value


def is_number(cell: str) -> bool:
    return as_number(cell, ".") is not None or as_number(cell, ",") is not None


def decimal_mark(cells: Iterable[str]) -> Mark | None:
    """The mark that most cells can only be read with; None if all read either way."""
    votes = 0
    for cell in cells:
        if "," in cell or "." in cell:
            votes += (as_number(cell, ".") is not None) - (as_number(cell, ",") is not None)
    return None if votes == 0 else "." if votes > 0 else ","
