"""A user's file as an experiment's data."""

from pathlib import Path
from typing import Literal

from annealkit.reading.data import read_data
from experiments.generators.clusters import Dataset


def from_file(
    *,
    path: str,
    columns: list[str | int] | None = None,
    exclude: list[str | int] | None = None,
    label: str | int | None = None,
    missing: list[str | float] | str | float | None = None,
    standardize: bool = False,
    drop_incomplete: bool = False,
    distances: Literal[False] | None = None,
    transpose: bool = False,
    header: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Read features as `annealkit map` does. The `label` column gives the true clusters.

    It takes no seed, so it is read once, where the command started, and workers are sent its values.
    """
    codes = missing if isinstance(missing, list) else [missing]
    data = read_data(
        Path(path),
        columns=[str(name) for name in columns or ()],
        exclude=[str(name) for name in exclude or ()],
        missing=[str(code) for code in codes if code is not None],
        label=None if label is None else str(label),
        standardize=standardize,
        drop_incomplete=drop_incomplete,
        distances=distances,
        transpose=transpose,
        header=header,
        decimal=decimal,
        sheet=sheet,
    )
    if data.is_distances:
        raise ValueError(f"{path} is a distance matrix, and an experiment needs features")
    return Dataset(data.values, data.labels)
