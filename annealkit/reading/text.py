"""A text file or a spreadsheet, as delimited UTF-8."""

import csv
import io
import re
import zipfile
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer
import clevercsv
import python_calamine

from annealkit.reading import limits

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_LINES_SNIFFED = 40
_CHARACTERS_SNIFFED = 20_000
_DIGITS_IN_COLUMNS = re.compile(r"(?m)(^| )[-+]?[\d.]+([eE][-+]?\d+)? +[-+]?[\d.]+( |[eE]|$)")


class Delimited(NamedTuple):
    content: bytes
    delimiter: str
    note: str = ""


def read_text(path: Path) -> Delimited:
    limits.check(path.stat().st_size, limits.MOST_TEXT_BYTES, "bytes")
    with path.open("rb") as file:
        lines = sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 24), b""))
    limits.check(lines - 1, limits.MOST_ROWS, "rows")
    match = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or "\0" in (text := str(match)):
        raise ValueError("it is not text in UTF-8, UTF-16 or Windows-1252, nor named .xlsx or .npy")
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    if re.match(r"sep=[^\n]\n", text):  # Excel's own hint
        return Delimited(text[5:].encode(), text[4])
    sample = "\n".join(text[:_CHARACTERS_SNIFFED].split("\n")[:_LINES_SNIFFED])
    dialect = sample.strip() and clevercsv.Sniffer().sniff(sample, delimiters=[*",;\t|"])
    delimiter = dialect.delimiter if dialect else ""
    if not delimiter and _DIGITS_IN_COLUMNS.search(sample):
        return Delimited(re.sub(r"(?m)^ +| +$", "", text).encode(), " ")
    # A file of one column gets a delimiter that it lacks, which leaves decimal commas alone.
    return Delimited(text.encode(), delimiter or "\x1f")


def read_spreadsheet(path: Path, sheet: str | None) -> Delimited:
    """Read the named sheet, or else the first with more than a few lines of notes in it."""
    try:
        size = path.stat().st_size
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
        limits.check(size, limits.MOST_TEXT_BYTES, "bytes once unpacked")
        book = python_calamine.CalamineWorkbook.from_path(path)
        names = book.sheet_names
        wanted = [name for name in names if sheet is None or name.casefold() == sheet.casefold()]
        if not wanted:
            raise ValueError(f"it has no sheet {sheet!r} (it has {', '.join(names)})")
        for name in wanted:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            if sum(any(type(cell) in (int, float) for cell in row) for row in rows[:100]) > 1:
                break
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(f"it cannot be opened as a spreadsheet ({error})") from None
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_plain, row) for row in rows)
    note = f"Read the sheet {name!r} of {len(names)}; --sheet picks another." * (len(names) > 1)
    return Delimited(text.getvalue().encode(), ",", note)


def _plain(cell: Any) -> Any:
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
