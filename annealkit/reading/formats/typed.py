"""Formats that hold one table, with a type for each column: npy, Parquet and ARFF."""

import io
from pathlib import Path
from tokenize import TokenError

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from annealkit.reading import limits
from annealkit.reading.formats.source import Source
from annealkit.reading.grid import Grid


def read_npy(path: Path, condensed: bool) -> Source:
    """A vector is one column, or else a `condensed` matrix."""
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
    limits.check(array.size, limits.MOST_ARRAY_VALUES, "values")
    if array.ndim == 1 and condensed:
        limits.check(2 * array.size, limits.MOST_ARRAY_VALUES, "values as a square matrix")
        array = squareform(array)
    array = array[:, None] if array.ndim == 1 else array
    _check_shape(*array.shape)
    return Source(Grid.of_numbers(np.asarray(array, dtype=np.float64)), names=())


def read_parquet(path: Path) -> Source:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise ValueError("Parquet needs pyarrow, which the extra `parquet` installs") from None
    try:
        stated = parquet.read_metadata(path)
        _check_shape(stated.num_rows, stated.num_columns)
        limits.check(stated.num_rows * stated.num_columns, limits.MOST_CELLS, "cells")
        frame = pd.read_parquet(path)
    except (ArrowException, OSError) as error:
        raise ValueError(f"it cannot be opened as Parquet ({error})") from None
    if frame.index.names != [None] or not isinstance(frame.index, pd.RangeIndex):
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    return _of_frame(frame)


def read_arff(text: str) -> Source:
    from scipy.io import arff

    try:
        # SciPy holds a category as bytes, and takes only those that are ASCII.
        records, stated = arff.loadarff(io.StringIO(text.encode("ascii", "namereplace").decode()))
    except (OSError, ValueError, IndexError, NotImplementedError, StopIteration) as error:
        raise ValueError(f"it cannot be read as ARFF ({error}). Save it as CSV") from None
    frame = pd.DataFrame(records)
    for name, kind in zip(stated.names(), stated.types(), strict=True):
        if kind == "nominal":
            frame[name] = frame[name].str.decode("unicode_escape").astype("category")
    note = "Read as ARFF, whose lines above @data give the columns. Rows count from there."
    return _of_frame(frame, note)


def _of_frame(frame: pd.DataFrame, *notes: str) -> Source:
    kinds = enumerate(frame.dtypes)
    categories = frozenset(j for j, kind in kinds if isinstance(kind, pd.CategoricalDtype))
    return Source(Grid.of_cells([], frame), notes, tuple(map(str, frame.columns)), categories)


def _check_shape(rows: int, columns: int) -> None:
    if not rows * columns:
        raise ValueError("it is empty")
    limits.check(rows, limits.MOST_ROWS, "rows")
    limits.check(columns, limits.MOST_COLUMNS, "columns")
