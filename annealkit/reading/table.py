"""A file as named columns, of numbers or of text."""

import csv
import io
import itertools
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tokenize import TokenError

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from annealkit.reading import limits
from annealkit.reading.footer import ends_in_totals, footnotes
from annealkit.reading.header import find_top
from annealkit.reading.numbers import MISSING, as_number, decimal_mark, is_number
from annealkit.reading.text import Delimited

_CELLS_INSPECTED = 20_000
_ROWS_INSPECTED = 200
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass
class Table:
    """Indexed by row number in the file. `cells` has everything; `numbers` the numeric columns."""

    cells: pd.DataFrame
    numbers: pd.DataFrame  # NaN where a cell is missing or faulty
    faults: dict[str, str] = field(default_factory=dict)  # by column: its first unreadable cell
    unnamed: set[str] = field(default_factory=set)  # columns that a header left blank
    notes: list[str] = field(default_factory=list)
    # Replaces these columns of `cells` by their text, in which 1.10 and 1.1 differ.
    keep_text: Callable[[list[str]], None] = lambda _: None


def table_of_array(path: Path, condensed: bool) -> Table:
    """Read a .npy file. A vector is one column, or else `condensed` distances."""
    try:
        array = np.load(path, mmap_mode="r")
    except (ValueError, EOFError, OverflowError, SyntaxError, TokenError):
        raise ValueError("it is not a complete .npy file of plain numbers") from None
    except OSError as error:  # even mapping a file needs address space
        size = path.stat().st_size
        raise ValueError(f"its {size:,} bytes cannot be loaded: {error.strerror}") from None
    if (
        not isinstance(array, np.ndarray)
        or array.dtype.kind not in "biuf"
        or array.ndim not in (1, 2)
    ):
        raise ValueError("it must hold one array of real numbers, with one or two dimensions")
    if array.size == 0:
        raise ValueError("it is empty")
    limits.check(array.size, limits.MOST_ARRAY_VALUES, "values")
    if array.ndim == 1 and condensed:
        limits.check(2 * array.size, limits.MOST_ARRAY_VALUES, "values as a square matrix")
        array = squareform(array)
    array = array[:, None] if array.ndim == 1 else array
    limits.check(len(array), limits.MOST_ROWS, "rows")
    limits.check(array.shape[1], limits.MOST_COLUMNS, "columns")
    names, rows = _unique_names([], array.shape[1]), pd.RangeIndex(1, len(array) + 1)
    frame = pd.DataFrame(np.array(array, dtype=np.float64), rows, names, copy=False)
    return Table(frame, frame)


def table_of_text(source: Delimited, header: bool | None) -> Table:
    decimal = source.decimal
    ends, head = zip(*_head(source), strict=True)
    top = find_top(head, header)
    body = head[top.first_row :]
    width = max(map(len, body), default=0)
    names = top.names
    if names and all(len(row) == len(names) + 1 and row[-1] for row in body if any(row)):
        names = ["", *names]  # R leaves its row names without a heading
    width = max(width, len(names))
    limits.check(source.content.count(b"\n") * width, limits.MOST_CELLS, "cells")
    mark = decimal or decimal_mark(itertools.chain.from_iterable(body))
    content = source.content[ends[top.first_row - 1] if top.first_row else 0 :]

    # pandas reads the plain columns at speed. All others stay text, to be looked at below.
    columns = list(itertools.zip_longest(*body, fillvalue=""))
    unsure = mark is None and source.delimiter == ";"
    plain = {i for i, cells in enumerate(columns) if _is_plain(cells, mark or ".", unsure)}
    frame = _parse(content, source.delimiter, width, plain, mark or ".")
    if mixed := {i for i in plain if frame[i].dtype.kind not in "iuf"}:
        frame = _parse(content, source.delimiter, width, plain - mixed, mark or ".")
    frame.index += top.first_row + 1
    for i in set(range(width)) - (plain - mixed):
        frame[i] = frame[i].fillna("").str.strip()
    blank = frame.isna() | (frame == "")
    frame.columns = all_names = _unique_names(names, width)
    unnamed = {name for i, name in enumerate(frame) if names and not any(names[i : i + 1])}
    used = [name in unnamed or not names for name in frame] & blank.all().to_numpy()
    frame = frame.loc[~blank.all(axis=1).to_numpy(), ~used]

    table = Table(frame, frame, unnamed=unnamed, notes=[source.note] * bool(source.note))
    if top.titles:
        table.notes.append(f"Skipped {top.titles} line{'s' * (top.titles > 1)} above the table.")
    if top.units:
        table.notes.append(f"Skipped row {top.first_row}, which holds units.")
    if header is None and not names:
        table.notes.append("Found no row of names. If the first row is one, add --header.")
    if header is None and names and any(map(is_number, names)):
        table.notes.append("Took the first row for names. If it is data, add --no-header.")

    def read_numbers() -> None:
        table.faults.clear()
        found = {name: _numbers(table, name, mark, decimal, unsure) for name in frame}
        table.numbers = pd.DataFrame(
            {k: v for k, v in found.items() if v is not None}, table.cells.index
        )

    def keep_text(wanted: list[str]) -> None:
        if places := [all_names.index(name) for name in wanted]:
            text = _parse(content, source.delimiter, width, set(range(width)) - set(places), ".")
            text.index += top.first_row + 1
            table.cells = table.cells.copy(deep=False)
            for name, place in zip(wanted, places, strict=True):
                table.cells[name] = text[place].fillna("").str.strip()

    if count := footnotes(frame):
        table.notes.append(f"Skipped {count} line{'s' * (count > 1)} of notes below the table.")
        table.cells = frame.iloc[:-count]
    read_numbers()
    if ends_in_totals(table.cells, table.numbers):
        table.notes.append(
            f"Left out row {table.cells.index[-1]}, which holds the columns' totals."
        )
        table.cells = table.cells.iloc[:-1]
        read_numbers()
    table.keep_text = keep_text
    return table


def _head(source: Delimited) -> Iterator[tuple[int, list[str]]]:
    """Yield the first rows, each with the position where it ends."""
    stream = io.BytesIO(source.content or b"\n")
    lines = (line.decode() for line in iter(stream.readline, b""))
    limits.check(
        source.content[: source.content.find(b"\n")].count(source.delimiter.encode()) + 1,
        limits.MOST_COLUMNS * (20 if source.delimiter == " " else 1),
        "columns",
    )
    cells = rows = 0
    try:
        for row in csv.reader(lines, delimiter=source.delimiter, skipinitialspace=True):
            limits.check(len(row), limits.MOST_COLUMNS, "columns")
            yield stream.tell(), [cell.strip() for cell in row] or [""]
            cells, rows = cells + len(row), rows + any(row)
            if rows >= _ROWS_INSPECTED or (cells > _CELLS_INSPECTED and rows > 12):
                return
    except csv.Error as error:
        raise ValueError(f"it cannot be read as a table ({error}). Is a quote left open?") from None


def _is_plain(cells: tuple[str, ...], mark: str, unsure: bool) -> bool:
    plain = re.compile(rf"[-+]?(0|[1-9]\d{{0,14}})?([{mark}]\d+)?([eE][-+]?\d+)?")
    known = [cell for cell in cells if cell not in MISSING]
    if not known or (unsure and any(map(_AMBIGUOUS.fullmatch, known))):
        return False
    return all(map(plain.fullmatch, known))


def _parse(content: bytes, delimiter: str, width: int, plain: set[int], mark: str) -> pd.DataFrame:
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(content),
                sep=delimiter,
                names=range(width),
                dtype={i: str for i in range(width) if i not in plain},
                decimal=mark,
                keep_default_na=False,
                na_values=[""],
                skipinitialspace=True,
                skip_blank_lines=False,  # so that rows keep their numbers
            )
    except (pd.errors.ParserError, OverflowError) as error:
        cause = str(error).strip().removeprefix("Error tokenizing data. C error: ")
        raise ValueError(
            f"its rows do not line up, counted from the first data row: {cause}"
        ) from None


def _numbers(
    table: Table, name: str, file_mark: str | None, decimal: str | None, unsure: bool
) -> pd.Series | None:
    """A column's values, or None if it is text: under half of its filled cells are numbers."""
    cells = table.cells[name]
    if cells.dtype.kind in "iuf":
        return cells.astype(float)
    known = cells[~cells.isin(MISSING)]
    some = known.iloc[:: max(len(known) // 1000, 1)].tolist()
    if not some or 2 * sum(map(is_number, some)) < len(some):
        return None
    mark = decimal or decimal_mark(some) or file_mark
    for row, cell in known.items() if mark is None else ():
        if _AMBIGUOUS.search(cell) and ("," in cell or unsure) and is_number(cell):
            table.faults[name] = (
                f"row {row}, column {name!r}: {cell} could have a decimal mark or a thousands mark. "
                "Say which mark is the decimal one with --decimal"
            )
            break
    values = known.map(cache(lambda cell: as_number(cell, mark or "."))).astype(float)
    if values.isna().any():
        row = values.isna().idxmax()
        table.faults.setdefault(
            name, f"row {row}, column {name!r}: {known[row][:40]!r} is not a number"
        )
    return values.reindex(cells.index)


def _unique_names(given: list[str], width: int) -> list[str]:
    names: dict[str, None] = {}
    for index, name in itertools.zip_longest(range(width), given, fillvalue=""):
        name = " ".join(name.split()) or f"column_{int(index) + 1}"
        while name in names:
            name += f"_{int(index) + 1}"
        names[name] = None
    return list(names)
