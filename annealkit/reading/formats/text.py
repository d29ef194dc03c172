"""Delimited text. The csv module reads it, up to where a long file is handed on to pandas."""

import csv
import io
import re
from itertools import chain, islice
from pathlib import Path

import numpy as np

from annealkit.reading import limits
from annealkit.reading.formats.long_text import LongText, Row
from annealkit.reading.formats.separator import ALIGNED, BLANKS, WIDE_GAP, find_separator, split
from annealkit.reading.formats.source import COMMENT, Source
from annealkit.reading.grid import Grid
from annealkit.reading.request import Request

_SHORT = 100_000  # bytes, which take a few hundredths of a second either way
# Enough rows to get past a title and see what each column holds, but no time to speak of.
_LEAST_ROWS, _MOST_ROWS, _MOST_CELLS = 12, 60, 20_000
_BLOCK = 1 << 18  # bytes, which stay in the cache
_LINES_JUDGED = 12  # from each end of the file, for its separator


def read_delimited(content: bytes, request: Request, path: Path | None) -> Source:
    """Read UTF-8. `path` is a file of these very bytes, which pandas can read on several threads."""
    csv.field_size_limit(limits.MOST_BYTES)
    given = content
    if re.search(rb"\r(?!\n)", content[:_SHORT] + b"\n"):
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    content, separator = _separated(content, request)
    lines = _count_lines(content)
    limits.check(lines - 1, limits.MOST_ROWS, "rows")
    stream = io.BytesIO(content)
    try:
        top = _top(stream, separator, whole=len(content) <= _SHORT)
        if stream.tell() == len(content):
            grid = Grid.of_cells(top)
        else:
            bottom = (split(line, separator) for line in _last_lines(content))
            width = max(map(len, chain(top, bottom)))
            limits.check(lines * width, limits.MOST_CELLS, "cells")
            file = path if content is given else None
            rest = LongText(content, file, stream.tell(), separator, width, top)
            grid = rest.grid(request.decimal, spelled=[request.label or "", *request.exclude])
    except csv.Error:
        raise ValueError("its lines end in more than one way. Save it again") from None
    if b'"' in content:
        _check_quotes(grid, separator)
    return Source(grid, usual_mark=None if separator == ";" else ".")


def _separated(content: bytes, request: Request) -> tuple[bytes, str]:
    """Find the separator, and make it one character."""
    if hint := re.match(rb"sep=([\t -~])(?=\r?\n)", content):  # as Excel writes it
        return content[hint.end() :], hint[1].decode()
    lines = (line.decode().rstrip("\r\n") for line in io.BytesIO(content))
    some = list(islice(filter(_is_content, lines), 2 * _LINES_JUDGED + 1))
    if len(some) > 2 * _LINES_JUDGED:
        some[_LINES_JUDGED:] = filter(_is_content, _last_lines(content))
    marks = max((line.count(mark) for line in some for mark in "\t;,|"), default=0)
    limits.check(marks + 1, limits.MOST_COLUMNS, "columns")
    separator = find_separator(some, request.decimal)
    if separator == ALIGNED:
        text = "\n".join(WIDE_GAP.sub("\t", line.strip()) for line in content.decode().split("\n"))
        return text.encode(), "\t"
    if separator == BLANKS:
        return b"\n".join(map(bytes.strip, content.replace(b"\t", b" ").split(b"\n"))), " "
    return content, separator


def _count_lines(content: bytes) -> int:
    """As bytes.count does, in a tenth of its time."""
    blocks = np.array_split(np.frombuffer(content, np.uint8), len(content) // _BLOCK + 1)
    return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def _last_lines(content: bytes) -> list[str]:
    start = len(content)
    for _ in range(_LINES_JUDGED):
        start = max(content.rfind(b"\n", 0, start), 0)
    return re.split(r"[\r\n]+", content[start:].decode())


def _is_content(line: str) -> bool:
    return bool(line.strip()) and not COMMENT.match(line.lstrip())


def _top(stream: io.BytesIO, separator: str, whole: bool) -> list[Row]:
    """Read the first rows, or all."""
    lines = map(bytes.decode, stream)
    comments: list[Row] = []
    for first in lines:
        if _is_content(first):
            break
        comments.append(split(first, separator))  # alone, so that its quotes end with it
    else:
        return comments
    rows, cells = [], 0
    for row in csv.reader(chain([first], lines), delimiter=separator, skipinitialspace=True):
        limits.check(len(row), limits.MOST_COLUMNS, "columns")
        rows.append(row)
        cells += len(row)
        if not whole and len(rows) >= (_LEAST_ROWS if cells > _MOST_CELLS else _MOST_ROWS):
            break
    return comments + rows


def _check_quotes(grid: Grid, separator: str) -> None:
    """A quote that is part of a name swallows the lines up to the next."""
    if not any("\n" in text for text in grid.words.texts):
        return
    least = np.median((~grid.spread(_MOST_ROWS).absent()).sum(axis=1)) - 1
    for code, text in enumerate(grid.words.texts):
        if "\n" in text and text.count(separator) >= least and _holds_cells(text, separator):
            row = grid.rows[(grid.codes == code).any(axis=1).argmax()]
            raise ValueError(
                f"the quote in line {row} is not closed on that line, and takes in the next ones. "
                "Close it or remove it"
            )


def _holds_cells(text: str, separator: str) -> bool:
    """Whether its first line ends in numbers, or has one between separators, as prose does not."""
    mark = re.escape(separator)
    first = text.partition("\n")[0]
    return bool(re.search(rf"{mark}[-+]?[\d.,]*\d({mark}|$)|^[-+]?[\d.,]*\d({mark}|$)", first))
