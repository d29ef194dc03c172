"""Choosing a format by the file's name."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import chardet

from annealkit.reading import limits
from annealkit.reading.formats.source import Source
from annealkit.reading.formats.text import read_delimited
from annealkit.reading.formats.typed import read_arff, read_npy, read_parquet
from annealkit.reading.request import Request
from annealkit.reading.wording import listed

_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_SAMPLE = 2_000  # bytes
_END_OF_FILE = b"\x1a"  # as DOS marks it


def read_source(path: Path, request: Request) -> Source:
    if not path.is_file():
        raise ValueError("it is a folder" if path.is_dir() else "there is no such file")
    suffix = path.suffix.lower()
    if suffix in _SPREADSHEETS:
        from annealkit.reading.formats.spreadsheet import read_spreadsheet

        return read_spreadsheet(path, request.sheet)
    if suffix == ".npy":
        return read_npy(path, condensed=bool(request.relates))
    if suffix in (".parquet", ".pq"):
        return read_parquet(path)
    stored = _unpacked(path)
    content = _as_utf8(stored.removesuffix(_END_OF_FILE))
    if ".arff" in (each.lower() for each in path.suffixes[-2:]):
        return read_arff(content.decode())
    return read_delimited(
        content, request, path if content is stored and suffix not in _OPENERS else None
    )


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        names = [name for name in names if not name.startswith("__MACOSX/")]
        if len(names) != 1:
            raise ValueError(
                f"it holds {len(names)} files ({listed(names)}). Unpack the one to read"
            )
        return archive.open(names[0])


_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


def _unpacked(path: Path) -> bytes:
    limits.check(path.stat().st_size, limits.MOST_BYTES, "bytes")
    if (opener := _OPENERS.get(path.suffix.lower())) is None:
        return path.read_bytes()
    try:
        with opener(path) as file:
            content: bytes = file.read(limits.MOST_BYTES + 1)
    except (
        OSError,
        EOFError,
        RuntimeError,
        lzma.LZMAError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ValueError(f"it cannot be unpacked ({error})") from None
    limits.check(len(content), limits.MOST_BYTES, "bytes or more once unpacked")
    return content


def _as_utf8(content: bytes) -> bytes:
    telling = _SAMPLE if content.isascii() else len(content)  # more of ASCII tells nothing
    encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=telling)["encoding"]
    try:
        return content if encoding == "utf-8" else content.decode(encoding or "").encode()
    except (LookupError, UnicodeError):
        raise ValueError(
            "it is not text in UTF-8, Windows-1252 or UTF-16 with a byte-order mark, "
            "nor named as a spreadsheet, an archive, .npy or .parquet"
        ) from None
