"""A text file, as delimited UTF-8."""

import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

import charset_normalizer
import clevercsv

from annealkit.reading import limits
from annealkit.reading.numbers import as_number

_LINES_SNIFFED = 40
_CHARACTERS_SNIFFED = 20_000
_DIGITS_IN_COLUMNS = re.compile(r"(?m)(^| )[-+]?[\d.,]+([eE][-+]?\d+)? +[-+]?[\d.,]+( |[eE]|$)")


class Delimited(NamedTuple):
    content: bytes
    delimiter: str
    decimal: str | None  # the mark, if it is known
    note: str = ""


def read_text(path: Path, decimal: str | None) -> Delimited:
    limits.check(path.stat().st_size, limits.MOST_TEXT_BYTES, "bytes")
    with path.open("rb") as file:
        blocks = iter(partial(file.read, 1 << 24), b"")
        lines = sum(max(block.count(b"\n"), block.count(b"\r")) for block in blocks)
    limits.check(lines - 1, limits.MOST_ROWS, "rows")
    match = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or "\0" in (text := str(match)):
        raise ValueError(
            "it is not text in UTF-8, Windows-1252 or UTF-16 with a byte-order mark, "
            "nor named .xlsx or .npy"
        )
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    if re.match(r"sep=[\t -~]\n", text):  # Excel's own hint
        return Delimited(text[5:].encode(), text[4], decimal)
    sample = "\n".join(text[:_CHARACTERS_SNIFFED].split("\n")[:_LINES_SNIFFED])
    words = [line.split() for line in sample.split("\n") if line.strip()]
    even = len({len(row) for row in words[: max(len(words) - 1, 2)]}) == 1  # the last may be cut
    marks = [*";\t|"]
    commas = decimal == "," if decimal else even and _has_decimal_commas(words)
    if not commas or '"' in sample:
        marks.insert(0, ",")
    dialect = words and clevercsv.Sniffer().sniff(sample, delimiters=marks)
    delimiter = dialect.delimiter if dialect else ""
    if not delimiter and (_DIGITS_IN_COLUMNS.search(sample) or (even and len(words[0]) > 1)):
        # NumPy's savetxt puts a # before the names.
        return Delimited(re.sub(r"(?m)^#? +| +$", "", text).encode(), " ", decimal)
    # A file of one column gets a delimiter that it lacks, which leaves decimal commas alone.
    return Delimited(text.encode(), delimiter or "\x1f", decimal)


def _has_decimal_commas(words: list[list[str]]) -> bool:
    """Whether names with no comma stand above numbers with one."""
    numbers = [word for row in words[1:] for word in row]
    return "," not in "".join(words[0]) and all(
        as_number(word, ",") is not None for word in numbers[:-1]
    )
