"""Whole numbers that name things, and so measure nothing."""

import re
import shlex

import numpy as np
import pandas as pd

from annealkit.inputs.arrays import Booleans, Floats
from annealkit.reading.names import LEADING_ZERO
from annealkit.reading.table import Table

DOMINANT_SHARE = 0.9  # of the variance, with which one column decides a result

_NEARLY_ALL = 0.9
_LEAST_ROWS = 4  # fewer are all different by chance
_LEAST_COUNTED = 5  # rows; fewer could count up by chance
_ROWS_GLANCED = 50
_ROWS_WEIGHED = 5_000  # which give a share of the variance to about a hundredth

# Names are matched as lower-case words. A count of things would have their plural.
_THING = (
    "patient|subject|subj|participant|respondent|person|sample|specimen|site|station|plot|district|"
    "tract|county|case|record|customer|client|student|employee|account|order|invoice|ticket|"
    "item|product|store|serial|phone|row|obs|observation"
)
_CODE = re.compile(
    r"(.* )?(id|ids|uid|uuid|identifier|zip|fips|geoid|isbn|ssn|plz|timestamp|(?<!of )\w*code)"
    r"( \d*)?|id .*|code .*"
    rf"|(.* )?({_THING}|user) ?(no|nr|num|number|key|index|ref)"
)
_SETTING = re.compile(r"(?i)label|num_?(otus|asvs)")  # of mothur, which are the same in every row
_ONE_THING = re.compile(_THING)
_COUNTER = re.compile(r"|index|idx|ix|row ?names?|no|nr|key|unnamed \d+")
# But not acid, lipid and their like.
_ENDS_IN_ID = re.compile(r"\w+(?<!ac|ip|ol|qu|lu|um|ap|gr|br|al|ph|ov|dr)(?<!^w)(?<![abmko])id")
_NUMBERED = re.compile(r".*(number|num|cod| no| nr| key| ref)")


def find_codes(table: Table, columns: list[int], values: Floats, objects: bool = False) -> Booleans:
    """Which columns are codes. One that could be, and would matter, is an error.

    If the others are `objects`, a leading zero may be that of a row of codes.
    """
    codes = table.body.part(columns=columns).count_matching(LEADING_ZERO) > 0
    for i in np.flatnonzero(codes).tolist() if objects else ():
        texts = table.body.part(columns=[columns[i]]).texts()[:, 0]
        codes[i] = len(set(map(len, texts))) == 1 and all(map(str.isdecimal, texts))
    glance = values[:_ROWS_GLANCED]
    whole = ~((np.floor(glance) < glance) | (glance < 0)).any(axis=0) & ~codes
    words = {i: _words(table, columns[i]) for i in np.flatnonzero(whole).tolist()}
    first_named = next((j for j in columns if table.header and table.header[j]), 0)
    for i, name in words.items():
        codes[i] = _is_code(name, values[:, i], columns[i] < first_named, bool(codes[:i].all()))
    for i, j in enumerate(columns[:2]):
        codes[i] |= bool(_SETTING.fullmatch(table.names[j])) and np.ptp(values[:, i]) == 0
    if columns[0] == 0 < first_named and not codes[0] and _all_differ(values[:, 0]):
        # Under a blank corner stand the rows' names, which may be depths or times.
        if len(set(np.sign(np.diff(values[:, 0])))) > 1:
            raise ValueError(
                _question(table, 0, "it has no name", np.compress(~codes, columns).tolist())
            )
        codes[0] = True
    if codes.all():
        return codes
    for i, name in words.items():
        if not codes[i] and (doubt := _doubt(name, columns[i] == 0, i, values, codes)):
            raise ValueError(
                _question(table, columns[i], doubt, np.compress(~codes, columns).tolist())
            )
    return codes


def _words(table: Table, column: int) -> str:
    name = table.names[column]
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _is_code(name: str, column: Floats, leads: bool, first: bool) -> bool:
    """`leads` if it stands before all named numbers, and `first` if before all quantities."""
    if _CODE.fullmatch(name) or leads:
        return _is_whole(column)
    if _ONE_THING.fullmatch(name):  # with only two values it says yes or no
        return _is_whole(column) and (_all_differ(column) or len(pd.unique(column)) > 2)
    hinted = _COUNTER.fullmatch(name) or (
        first and _ENDS_IN_ID.fullmatch(name) and len(column) >= _LEAST_ROWS
    )
    if hinted and is_whole_and_distinct(column):
        return True
    return _counts_rows(column) or _are_dates(column)


def _doubt(name: str, is_first: bool, i: int, values: Floats, codes: Booleans) -> str:
    """Why a column could be a code as well as a quantity, if it could and that would matter."""
    suggested = _NUMBERED.fullmatch(name) or _ENDS_IN_ID.fullmatch(name)
    if not (suggested or is_first) or len(values) < _LEAST_ROWS or (~codes).sum() < 2:
        return ""
    if not _is_whole(values[:, i]):
        return ""
    differ = _all_differ(values[:, i])
    if suggested and differ and codes[:i].all():
        return "its whole numbers are nearly all different"
    if suggested or differ:
        some = values[:: len(values) // _ROWS_WEIGHED + 1]
        variances = np.ma.masked_invalid(some).var(axis=0).filled(0) * ~codes
        if variances[i] > DOMINANT_SHARE * variances.sum():
            return "its whole numbers would decide the result"
    return ""


def _question(table: Table, column: int, doubt: str, features: list[int]) -> str:
    runs = np.split(features, np.flatnonzero(np.diff(features) > 1) + 1)
    # A column whose name is a number would be taken for the one with that number.
    by_name = any(map(str.isdecimal, table.names))
    ends = ([table.names[j] if by_name else str(j + 1) for j in run[[0, -1]]] for run in runs)
    named = shlex.quote(",".join("..".join(dict.fromkeys(each)) for each in ends))
    name = table.names[column]
    return (
        f"column {name!r} could be a code or a quantity, and {doubt}. "
        f"For a code add --exclude {shlex.quote(name)}. For a quantity add --columns {named}"
    )


def is_whole_and_distinct(column: Floats) -> bool:
    return _is_whole(column) and _all_differ(column)


def _is_whole(column: Floats) -> bool:
    return not (np.floor(column) < column).any()


def _all_differ(column: Floats) -> bool:
    """Nearly all: some rows of real files are entered twice."""
    known = column[~np.isnan(column)]
    if len(known) and np.ptp(known) + 1 < _NEARLY_ALL * len(known) and _is_whole(known):
        return False
    if (known[1:] > known[:-1]).all():
        return True
    return len(pd.unique(known)) >= _NEARLY_ALL * len(known)


def _counts_rows(column: Floats) -> bool:
    n = len(column)
    if n < _LEAST_COUNTED or column[0] not in (0, 1) or column[-1] != column[0] + n - 1:
        return False
    return not (np.abs(column - column[0] - np.arange(n)) > 0).any()


def _are_dates(column: Floats) -> bool:
    """Whether all are days written as 20210105, with or without the time."""
    if not (digits := next((d for d in (8, 12, 14) if 1.8 <= column[0] / 10 ** (d - 1) < 2.2), 0)):
        return False
    days = column[~np.isnan(column)] // 10 ** (digits - 8)
    year, month, day = days // 10_000, days // 100 % 100, days % 100
    valid = (year >= 1800) & (year < 2200) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    return len(days) >= _LEAST_ROWS - 1 and bool(valid.all())
