"""What calamine does not tell of a sheet: hidden lines, formulas with no value, and stray cells.

calamine loads the whole rectangle around a sheet's cells, so its size is checked here first.
"""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, reduce
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, iterparse

import xlrd

from annealkit.reading import limits

_CELLS_ALWAYS_ALLOWED = 2_000_000
_MOST_EMPTY_FOR_EACH_FILLED = 100  # far more than in the sparsest table of counts
_MOST_HIDDEN = 100_000  # in one run: the rest of a sheet is often hidden to its very end


@dataclass
class Details:
    """Rows and columns count from 0."""

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[int, int, int]] = field(default_factory=list)  # first and last row, column
    unsolved: list[tuple[int, int]] = field(default_factory=list)  # formulas with no stored value


def read_details(path: Path) -> Callable[[str], Details]:
    """Return what gives the details of the sheet with a name."""
    with path.open("rb") as file:
        is_archive = file.read(2) == b"PK"  # an xls file can hold one, which is_zipfile would find
    if not is_archive:
        book = xlrd.open_workbook(path, io.StringIO(), formatting_info=True, on_demand=True)
        return cache(lambda name: _of_xls(book.sheet_by_name(name)))
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check(unpacked, limits.MOST_BYTES, "bytes once unpacked")
        if "content.xml" in archive.namelist():  # calamine loads all its sheets on opening it
            return _of_ods(archive).__getitem__
    return cache(lambda name: _of_xlsx(path, name))


def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _column(name: bytes) -> int:
    return reduce(lambda total, letter: 26 * total + letter - ord("A") + 1, name, 0) - 1


def _check_extent(rows: int, columns: int, filled: int) -> None:
    if rows * columns > max(_CELLS_ALWAYS_ALLOWED, _MOST_EMPTY_FOR_EACH_FILLED * filled):
        raise ValueError(
            f"a sheet has cells as far out as column {letters(columns - 1)} and row {rows}, "
            "and is otherwise nearly empty. Delete the stray cells"
        )
    limits.check(rows * columns, limits.MOST_CELLS, "cells")


def _of_xls(sheet: xlrd.sheet.Sheet) -> Details:
    return Details(
        {row for row, info in sheet.rowinfo_map.items() if info.hidden},
        {column for column, info in sheet.colinfo_map.items() if info.hidden},
        [(first, end - 1, column) for first, end, column, _ in sheet.merged_cells],
    )


# An XML parser would take several times as long over a sheet as calamine does.
_FILLED = re.compile(rb'c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_UNSOLVED = re.compile(
    rb'c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col) ([^>]*hidden="(?:1|true)"[^>]*)>')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')


def _of_xlsx(path: Path, name: str) -> Details:
    with zipfile.ZipFile(path) as archive:
        sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        key = next(_get(sheet, "id") for sheet in sheets if sheet.get("name") == name)
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        target = next(link.get("Target", "") for link in links if link.get("Id") == key)
        xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    columns, row, filled = set(), b"0", 0
    for cell in _FILLED.finditer(xml):
        columns.add(cell[1])
        row, filled = cell[2], filled + 1
    _check_extent(int(row), max(map(_column, columns), default=0) + 1, filled)
    details = Details(
        merged=[(int(a) - 1, int(b) - 1, _column(c)) for c, a, b in _MERGED.findall(xml)],
        unsolved=[(int(r) - 1, _column(c)) for c, r in _UNSOLVED.findall(xml)],
    )
    for tag, attributes in _HIDDEN.findall(xml):
        given = {key: int(value) for key, value in re.findall(rb'(\w+)="(\d+)"', attributes)}
        if tag == b"row":
            details.hidden_rows.add(given.get(b"r", 0) - 1)
        else:
            details.hidden_columns.update(
                _run(given[b"min"] - 1, given[b"max"] - given[b"min"] + 1)
            )
    return details


def _of_ods(archive: zipfile.ZipFile) -> dict[str, Details]:
    sheets, details = {}, Details()
    row = column = height = width = filled = 0
    for _, element in iterparse(archive.open("content.xml")):
        tag = element.tag.rpartition("}")[2]
        hidden = tag.startswith("table-") and _get(element, "visibility") in ("collapse", "filter")
        if tag == "table-column":
            count = int(_get(element, "number-columns-repeated") or 1)
            details.hidden_columns.update(_run(column, count * hidden))
            column += count
        elif tag == "table-row":
            count = int(_get(element, "number-rows-repeated") or 1)
            details.hidden_rows.update(_run(row, count * hidden))
            reach, cells = _scan_ods_row(element, row, details)
            row, width, filled = row + count, max(width, reach), filled + cells * count
            height = row if cells else height
            element.clear()
        elif tag == "table":
            _check_extent(height, width, filled)
            sheets[_get(element, "name")], details = details, Details()
            row = column = height = width = filled = 0
    return sheets


def _scan_ods_row(element: Element, row: int, details: Details) -> tuple[int, int]:
    """Note its merged and unsolved cells. Return how far it reaches, and how many cells it fills."""
    column = reach = filled = 0
    for cell in element:
        given = {key.rpartition("}")[2]: value for key, value in cell.items()}
        count = int(given.get("number-columns-repeated", 1))
        if (span := int(given.get("number-rows-spanned", 1))) > 1:
            details.merged.append((row, row + span - 1, column))
        if "formula" in given and "value-type" not in given and not len(cell):
            details.unsolved.append((row, column))
        column += count
        if "value-type" in given or "formula" in given or len(cell):
            reach, filled = column, filled + count
    return reach, filled


def _get(element: Element, name: str) -> str:
    """An attribute, in whichever namespace."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")


def _run(first: int, count: int) -> range:
    return range(first, first + min(count, _MOST_HIDDEN))
