"""One sheet of a spreadsheet."""

import zipfile
import zlib
from datetime import datetime, time
from pathlib import Path
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum
from xlrd import XLRDError
from xlrd.compdoc import CompDocError

from annealkit.reading import limits
from annealkit.reading.formats.sheet_details import Details, letters, read_details
from annealkit.reading.formats.source import Source
from annealkit.reading.grid import Grid
from annealkit.reading.wording import listed
from annealkit.reading.words import NO_VALUE, NUMBER

_ROWS_INSPECTED = 100
_MOST_ON_A_COVER = 20  # numbers, of which a cover sheet has one to a line
_DAMAGED = (
    *(CalamineError, XLRDError, CompDocError, ParseError),
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError),
)


def read_spreadsheet(path: Path, wanted: str | None) -> Source:
    """Read the named sheet, or else the first visible one that holds a table."""
    limits.check(path.stat().st_size, limits.MOST_BYTES, "bytes")
    try:
        details = read_details(path)
        book = CalamineWorkbook.from_path(path)
        best: tuple[int, str, Grid] | None = None
        for name in _candidates(book, wanted):
            grid = _cells(book, name, details(name))
            counts = (grid.spread(_ROWS_INSPECTED).contents() == NUMBER).sum(axis=1)
            is_table = (counts > 1).sum() > 1 or counts.sum() > _MOST_ON_A_COVER
            if is_table or best is None or counts.sum() > best[0]:
                best = counts.sum(), name, grid
            if is_table:
                break
    except _DAMAGED as error:
        raise ValueError(f"it cannot be opened as a spreadsheet ({error})") from None
    assert best is not None
    _, name, grid = best
    count = len(book.sheet_names)
    notes = [f"Read the sheet {name!r} of {count}; --sheet picks another."] * (count > 1)
    return Source(grid, (*notes, *_hidden(grid, details(name))))


def _candidates(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = book.sheets_metadata
    if wanted:
        names = [sheet.name for sheet in sheets if sheet.name.casefold() == wanted.casefold()]
    else:
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if not names:
        what = f"sheet {wanted!r}" if wanted else "visible sheet"
        raise ValueError(f"it has no {what} (it has {listed(book.sheet_names)})")
    return names


def _cells(book: CalamineWorkbook, name: str, details: Details) -> Grid:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    given = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[cell if type(cell) is float else _plain(cell) for cell in row] for row in given]
    width = max([sheet.total_width + 1, *(column + 1 for _, column in details.unsolved)])
    rows += [[] for _ in range(len(rows), max(details.unsolved, default=(-1,))[0] + 1)]
    rows = [row + [""] * (width - len(row)) for row in rows]
    for row, column in details.unsolved:
        rows[row][column] = NO_VALUE
    for first, last, column in details.merged:
        for row in range(first + 1, min(last + 1, len(rows)) if column < width else 0):
            if rows[row][column] != "":  # pandas writes ods ranges that run into the next
                break
            rows[row][column] = rows[first][column]
    return Grid.of_cells(rows)


def _plain(cell: object) -> object:
    if isinstance(cell, CellError):
        return cell.value
    return cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell


def _hidden(grid: Grid, details: Details) -> list[str]:
    filled = grid.filled()
    rows = [row for row in grid.rows[filled.any(axis=1)] if row - 1 in details.hidden_rows]
    columns = [c for c in grid.columns[filled.any(axis=0)] if c - 1 in details.hidden_columns]
    return [
        f"Hidden {what} are read too: {listed(names)}."
        for what, names in (("rows", rows), ("columns", [letters(c - 1) for c in columns]))
        if names
    ]
