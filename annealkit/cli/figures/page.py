"""One offline page, on which Plotly draws the points. Users' text reaches it only as data."""

import base64
import json
from collections.abc import Container, Mapping, Sequence
from importlib import metadata, resources
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike, NDArray

from analysis.figures.plotting import shorten
from annealkit.cli.figures.colouring import MOST_IN_LEGEND, Colouring, Scale
from annealkit.cli.figures.palette import NO_VALUE, SCALE, palette
from annealkit.cli.figures.plates import Scatter
from annealkit.inputs.arrays import Integers, some_rows
from annealkit.reading.objects import Data

MOST_ROWS = 250_000  # beyond that a sample, or the page would take long to open
_MOST_VALUES = 3_000_000  # of features, which take 32 MB
_MOST_TEXT_COLUMNS, _LONGEST_TEXT = 8, 100  # characters


def write_page(
    path: Path,
    data: Data,
    scatter: Scatter,
    colourings: Sequence[Colouring],
    title: str,
    notes: Sequence[str],
) -> None:
    """The first of the `colourings` is shown when the page opens."""
    n = len(scatter.points)
    rows = some_rows(n, MOST_ROWS)
    features = [] if data.is_distances else data.features[: _MOST_VALUES // len(rows)]
    if len(rows) < n:
        notes = [*notes, f"The page shows a sample of {len(rows):,} of the {n:,} rows."]
    contents = {
        "title": title,
        "notes": list(notes),
        "axes": list(scatter.axes[:3]),
        "points": [_packed(axis[rows]) for axis in scatter.points.T[:3]],
        "rowNumbers": _packed(data.row_numbers[rows], "<i4"),
        "nameColumn": data.name_column,
        "texts": _texts(data, rows, {each.title for each in colourings} - {data.label}),
        "features": features,
        "featureCount": 0 if data.is_distances else len(data.features),
        "values": _packed(data.unscaled[rows, : len(features)]),
        "colourings": [_described(each, rows) for each in colourings],
        "palette": palette(),
        "scale": SCALE.capitalize(),
        "noValue": NO_VALUE,
        "mostInLegend": MOST_IN_LEGEND,
    }
    # With no "<" in it, no text can end its element.
    text = json.dumps(contents, separators=(",", ":")).replace("<", "\\u003c")
    plotly = metadata.distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    own = resources.files(__package__)
    scripts = (
        Path(str(plotly)).read_bytes(),
        (own / "page.js").read_bytes(),
    )
    with path.open("wb") as page:
        page.write((own / "page.html").read_bytes())
        # As JSON, which a browser reads many times as fast as the same text in a script.
        page.write(f'<script id="given" type="application/json">{text}</script>\n'.encode())
        page.writelines(b"<script>\n" + script + b"\n</script>\n" for script in scripts)


def _texts(data: Data, rows: Integers, taken: Container[str]) -> list[tuple[str, list[str]]]:
    """The column of names, and the first few others that are no features, renamed if `taken`."""
    cells: Mapping[str, NDArray[np.generic]] = data.cells(with_features=False)
    names = sorted(cells, key=lambda name: name != data.name_column)[:_MOST_TEXT_COLUMNS]
    chosen = np.flatnonzero(data.kept)[rows]
    return [
        (
            f"input_{name}" if name in taken and name != data.name_column else name,
            list(map(_cut, cells[name][chosen].tolist())),
        )
        for name in names
    ]


def _described(colouring: Colouring, rows: Integers) -> dict[str, object]:
    if isinstance(colouring, Scale):
        return {"title": colouring.title, "values": _packed(colouring.values[rows])}
    return {
        "title": colouring.title,
        "codes": _packed(colouring.codes[rows], "<i4"),
        "names": list(map(_cut, colouring.names)),
        "colours": colouring.colours.tolist(),
    }


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else shorten(text, _LONGEST_TEXT)


def _packed(array: NDArray[np.generic], dtype: DTypeLike = "<f8") -> str:
    return base64.b64encode(array.astype(dtype).tobytes()).decode()
