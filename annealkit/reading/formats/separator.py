"""The separator that a text's lines bear out: the one that sets their numbers apart.

A general sniffer looks for rows of one length. A triangle has none, and `8,38 4,16` has them
under the wrong separator too.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from annealkit.reading.numbers import Mark, as_number, is_number

BLANKS = " "  # any run of spaces and tabs
ALIGNED = "  "  # two or more, so that a name can hold one
NONE = "\x1f"  # a file of one column gets a separator that it lacks
WIDE_GAP = re.compile(r"[ \t]{2,}|\t")

_IN_ORDER = ("\t", ";", "|", ",", BLANKS, ALIGNED, NONE)  # text is least likely to hold the first
_STRAY_LINES = 3  # a title or a note may split into numbers under a wrong separator
_MOST_CELLS = 12  # of a line that are looked at, from each end
_SEVERAL_NUMBERS = re.compile(
    r"(\d[\s,;|]+|\S {2,})[-+.]?\d[\d.,eE+-]*$|^[,;|].*\d$|^[-+\d.,]*\d[,;|]$"
)
_END = 40  # characters of a cell, in which they are looked for


class _Fit(NamedTuple):
    separator: str
    lines: int  # that it splits into cells with a number among them, and none with several
    named: bool  # whether a line of names has as many cells as most others
    even: bool  # whether the lines with numbers all have as many


def find_separator(lines: Sequence[str], decimal: Mark | None) -> str:
    """Judge by some lines, of which none is a comment."""
    order = sorted(_IN_ORDER, key=lambda separator: separator == decimal)
    text = "\n".join(lines)
    possible = [each for each in order if each in text or each in (BLANKS, NONE)]
    fits = [_fit(lines, separator, decimal) for separator in possible]
    most = max(fit.lines for fit in fits)
    near = [fit for fit in fits if fit.lines >= max(most - _STRAY_LINES, most / 2)]
    near = [fit for fit in near if fit.separator != NONE or fit.lines == most] or fits
    best = max(near, key=lambda fit: (fit.named and fit.lines > 0, fit.even))
    if best.separator == NONE and decimal is None and most:
        _check_one_column(lines)
    return best.separator


def split(line: str, separator: str) -> list[str]:
    if separator == ALIGNED:
        line, separator = WIDE_GAP.sub("\t", line.strip()), "\t"
    elif separator == BLANKS:
        line = line.replace("\t", " ").strip()
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _fit(lines: Sequence[str], separator: str, decimal: Mark | None) -> _Fit:
    numeric = cache(partial(_is_number, decimal=decimal))
    lengths, names, clumped = [], set(), 0
    for index, line in enumerate(lines):
        cells = split(line, separator)
        ends = {*cells[:_MOST_CELLS], *cells[-_MOST_CELLS:]}
        several = any(_SEVERAL_NUMBERS.search(c[-_END:]) and not numeric(c) for c in ends)
        if any(map(numeric, ends)) and (len(cells) > 1 or separator == NONE):
            lengths.append(len(cells))
            clumped += several
        elif several:
            clumped += separator == NONE
        elif not any(map(numeric, ends)) and (not lengths or index < len(lines) / 2):
            names.add(len(cells))
    usual = Counter(lengths).most_common(1)[0][0] if lengths else 0
    # R gives the column of row names no name.
    named = usual in names or (usual - 1 in names and usual > 2)
    if named and separator not in (BLANKS, ALIGNED, NONE):
        clumped = 0  # such cells are telephone numbers or lists
    return _Fit(separator, len(lengths) - clumped, named, len(set(lengths)) == 1)


def _is_number(cell: str, decimal: Mark | None) -> bool:
    if " " in cell and decimal is None:  # 12 345 may be two
        return False
    return is_number(cell) if decimal is None else as_number(cell, decimal) is not None


def _check_one_column(lines: Sequence[str]) -> None:
    """Lines such as 1,52 under one word are a column under its name, or two under a title."""
    numbers = [line.strip() for line in lines if is_number(line.strip())]
    if numbers and all(re.fullmatch(r"-?\d+,(0|[1-9]\d*)", line) for line in numbers):
        raise ValueError(
            f"lines such as {numbers[0]} could be one number or two. "
            "Add --decimal , for one, or --decimal . for two"
        )
