"""Write rows of cells (text, numbers or None) in each format, with no help from the reader."""

import bz2
import gzip
import lzma
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P


class Line(str):
    """A title, comment or note, which text files hold as typed and never in quotes."""


def text(
    separator=",",
    *,
    suffix=".csv",
    decimal=".",
    quote=None,
    number="{}",
    width=0,
    end="\n",
    last_end=True,
    encoding="utf-8",
):
    """A writer of text. `quote` is the type of cell that is quoted even where it need not be."""

    def spell(cell):
        if cell is None:
            return ""
        if isinstance(cell, Line):
            return cell
        word = cell if isinstance(cell, str) else number.format(cell).replace(".", decimal)
        if (quote and isinstance(cell, quote)) or '"' in word or separator.strip(" ") in set(word):
            return '"' + word.replace('"', '""') + '"'
        return f'"{word}"' if separator == " " and " " in word else word.rjust(width)

    def write(rows, folder):
        lines = [separator.join(map(spell, row)) for row in rows]
        path = folder / f"data{suffix}"
        path.write_bytes((end.join(lines) + end * last_end).encode(encoding))
        return path

    return write


def compressed(suffix):
    def write(rows, folder):
        plain = text()(rows, folder)
        path = folder / f"data.csv{suffix}"
        if suffix == ".zip":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.write(plain, plain.name)
        else:
            library = {".gz": gzip, ".bz2": bz2, ".xz": lzma}[suffix]
            path.write_bytes(library.compress(plain.read_bytes()))
        return path

    return write


def xlsx(rows, folder):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(folder / "data.xlsx")
    return folder / "data.xlsx"


def xls(rows, folder):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for i, row in enumerate(rows):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    book.save(folder / "data.xls")
    return folder / "data.xls"


def ods(rows, folder):
    book, sheet = OpenDocumentSpreadsheet(), Table(name="data")
    for row in rows:
        sheet.addElement(line := TableRow())
        for cell in row or [None]:
            if cell is None:
                line.addElement(TableCell())
            elif isinstance(cell, str):
                line.addElement(element := TableCell(valuetype="string"))
                element.addElement(P(text=str(cell)))
            else:
                line.addElement(TableCell(valuetype="float", value=cell))
    book.spreadsheet.addElement(sheet)
    book.save(folder / "data.ods")
    return folder / "data.ods"


def parquet(rows, folder):
    """The first row names the columns. A column has one type, so any text makes all of it text."""
    names, columns = [], []
    for name, *cells in zip(*_padded(rows), strict=True):
        if any(isinstance(cell, str) for cell in cells):
            cells = [None if cell is None else str(cell) for cell in cells]
        names.append(name or "")
        columns.append(pa.array(cells))
    pq.write_table(pa.table(columns, names=names), folder / "data.parquet")
    return folder / "data.parquet"


def npy(rows, folder):
    cells = np.array([[np.nan if cell is None else cell for cell in row] for row in _padded(rows)])
    np.save(folder / "data.npy", cells)
    return folder / "data.npy"


def _padded(rows):
    width = max(map(len, rows))
    return [row + [None] * (width - len(row)) for row in rows]
