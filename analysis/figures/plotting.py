"""How a figure is drawn in its style and saved, and the marks that all figures share."""

import io
import math
import os
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

from analysis.figures import fonts
from analysis.figures.style import COLOURS as COLOURS
from analysis.figures.style import (
    FONT_SIZE,
    SMALL,
    Settings,
    completed,
    users_settings,
    using,
    wishes,
)

Look = dict[str, Any]  # keywords of a Matplotlib line

MARKERS = "os^DvPX"  # for print; one fewer than our colours, so that 56 pairs differ
WIDTH = 5.2  # inches: the type is still 6 pt in a column of 3.5
MANY_POINTS = 2_000  # more are drawn as an image, or the PDF would be huge

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_wished_size: ContextVar[Sequence[float] | None] = ContextVar("wished_size", default=None)

# Matplotlib's settings and Python's warning filters belong to the whole process.
_drawing = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_drawing.acquire, after_in_parent=_drawing.release, after_in_child=_drawing.release
    )


class StyledFigure(Figure):
    """A figure that keeps its style: Matplotlib reads some settings only when it renders."""

    kept: Settings = {}
    found: Settings = {}

    def draw(self, renderer: RendererBase) -> None:
        with self._in_its_style():
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with self._in_its_style():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        """Show in a notebook, which knows Matplotlib's figures only once pyplot has made one."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=self.dpi)
        return image.getvalue()

    @contextmanager
    def _in_its_style(self) -> Iterator[None]:
        with _drawing:
            since = {key for key, value in users_settings().items() if self.found.get(key) != value}
            with _in_force({key: value for key, value in self.kept.items() if key not in since}):
                yield


@dataclass(frozen=True)
class Drawing:
    """A figure that is not drawn until it is saved or asked for."""

    name: str
    caption: str
    draw: Callable[[], Figure]
    style: Mapping[str, str] = field(default_factory=dict)  # a design's

    @property
    def stem(self) -> str:
        return f"figure_{self.name}"

    def figure(self) -> Figure:
        """Draw a new figure, which can be changed, saved, or shown in a notebook."""
        with _drawing, using(self.style):
            figure, settings, legible = _drawn(self.draw)
            if isinstance(figure, StyledFigure):
                figure.found = users_settings()
                figure.kept = {k: v for k, v in settings.items() if k != "text.parse_math"}
        # Numbers are not users' text, and a log scale that is set later writes mathematics.
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            if isinstance(axis.get_major_formatter(), ticker.ScalarFormatter):
                for tick in (*axis.majorTicks, *axis.minorTicks):
                    tick.label1.set_parse_math(True)
        if not legible:
            warnings.warn(fonts.BOXES, fonts.MissingCharactersWarning, stacklevel=2)
        return figure

    def write(self, folder: Path) -> bool:
        """Write a PNG and a PDF. Return whether the fonts had every character."""
        with using(self.style):
            return save(self.draw, [folder / f"{self.stem}.png", folder / f"{self.stem}.pdf"])


def save(draw: Callable[[], Figure], paths: Sequence[Path]) -> bool:
    """Draw in the style, and write each file in the format of its suffix.

    Return whether the fonts had every character; if not, the caller says `fonts.BOXES`.
    """
    with _drawing:
        figure, settings, legible = _drawn(draw)
        with _in_force(settings):
            for path in paths:
                path.parent.mkdir(exist_ok=True)
                dated = path.suffix == ".pdf"
                figure.savefig(path, metadata={"CreationDate": None} if dated else None)
    return legible


def _drawn(draw: Callable[[], Figure]) -> tuple[Figure, Settings, bool]:
    """The figure, the settings that it was drawn in, and whether its fonts have all its text."""
    wished = wishes()
    settings = completed(wished)
    with _in_force(settings):
        names = fonts.families()

    def draw_in(names: list[str]) -> tuple[Figure, Settings, bool]:
        chosen = settings | {"font.family": names}
        token = _wished_size.set(wished.get("figure.figsize"))
        try:
            with _in_force(chosen):
                figure = draw()
                text = "".join(_texts(figure))
                return figure, chosen, fonts.can_write(names, text)
        finally:
            _wished_size.reset(token)

    figure, chosen, legible = draw_in(names)
    if not legible and (more := fonts.fallbacks()):
        return draw_in(names + more)
    return figure, chosen, legible


def _texts(artist: Artist) -> Iterator[str]:
    """All its text. Asking an axis for its children would work out every tick."""
    if isinstance(artist, Axis):
        yield artist.label.get_text()
        yield from (tick.label1.get_text() for tick in artist.majorTicks)
    elif isinstance(artist, Text):
        yield artist.get_text()
    else:
        for child in artist.get_children():
            yield from _texts(child)


@contextmanager
def _in_force(settings: Settings) -> Iterator[None]:
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def wished_size() -> Sequence[float] | None:
    """The width and height in inches, if the user has asked for any."""
    return _wished_size.get()


def font(setting: str) -> FontProperties:
    """The font of the text whose size is this setting, such as "axes.titlesize"."""
    settings: Settings = matplotlib.rcParams
    weight = settings.get(setting.replace("size", "weight"), settings["font.weight"])
    return FontProperties(size=settings[setting], weight=weight)


def zoom() -> float:
    """How much larger the text is than in our own style."""
    sizes = {"font.size": 1, "axes.labelsize": 1, "axes.titlesize": 1, "legend.fontsize": SMALL}
    sizes |= {"xtick.labelsize": SMALL, "ytick.labelsize": SMALL}
    return max(font(key).get_size_in_points() / (FONT_SIZE * ours) for key, ours in sizes.items())


def grid(
    heights: Sequence[float],
    columns: int = 1,
    *,
    width: float = WIDTH,
    left: float = 0.68,
    right: float = 0.15,
    top: float = 0.42,
    bottom: float = 0.5,
    gaps: tuple[float, float] = (0.75, 0.9),
) -> tuple[Figure, list[Axes]]:
    """Lay out panels, row by row, with margins in inches; automatic layout doubles drawing time.

    The whole grows with the user's text, and to the user's size.
    """
    height = top + sum(heights) + gaps[1] * (len(heights) - 1) + bottom
    panel = (width - left - right - gaps[0] * (columns - 1)) / columns
    size = np.maximum(max(zoom(), 1) * np.array([width, height]), wished_size() or 0)
    figure = StyledFigure(tuple(size))
    spec = figure.add_gridspec(
        len(heights),
        columns,
        height_ratios=heights,
        left=left / width,
        right=1 - right / width,
        top=1 - top / height,
        bottom=bottom / height,
        wspace=gaps[0] / panel,
        hspace=gaps[1] / float(np.mean(heights)),
    )
    return figure, [figure.add_subplot(cell) for cell in list(spec)]  # type: ignore[call-overload]


def look(index: int) -> Look:
    """The colour and marker of a series."""
    cycle = matplotlib.rcParams["axes.prop_cycle"].by_key()
    colours = cycle.get("color", [matplotlib.rcParams["text.color"]])
    turn = index // math.lcm(len(colours), len(MARKERS))  # or seven colours would give seven pairs
    return {
        "color": colours[index % len(colours)],
        "marker": MARKERS[(index + turn) % len(MARKERS)],
    }


def shorten(text: str, length: int) -> str:
    """Cut from the middle, since long names often differ only at the end."""
    text, end = " ".join(text.split()), length // 3
    return text if len(text) <= length else f"{text[: length - 1 - end]}…{text[-end:]}"


def log_scale(axes: Axes, which: str, most_ticks: int = 5, least_ratio: float = 1) -> None:
    """Give the "x" or "y" axis, once its data are drawn, a log scale with plain-text labels."""
    axes.set(**{f"{which}scale": "log"})
    axes.autoscale_view()
    axis: Axis = getattr(axes, f"{which}axis")
    low, high = sorted(axis.get_view_interval())
    if (widen := (least_ratio * low / high) ** 0.5) > 1:
        low, high = low / widen, high * widen
        axes.set(**{f"{which}lim": (low, high)})
    if high < 8 * low:
        axis.set_major_locator(ticker.MaxNLocator(most_ticks - 1))
    else:
        steps = (1.0,) if high > 200 * low else (1.0, 3.0) if high > 30 * low else (1.0, 2.0, 5.0)
        ticks = most_ticks if len(steps) == 1 else 10
        axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=ticks))
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(ticker.FuncFormatter(_log_label))


def mark_style(axes: Axes, count: int, size: float) -> Look:
    """Give the axes equal aspect. Return the style of so many points, which have this size if few."""
    axes.set_aspect("equal", adjustable="datalim")
    axes.locator_params(nbins=4)
    size = max(size * min(1, (200 / count) ** 0.3), 0.7)
    return {"ls": "", "ms": size, "mew": 0, "alpha": 0.85, "rasterized": count > MANY_POINTS}


def scatter_groups(axes: Axes, points: Any, groups: Any = None, *, size: float = 3.5) -> list[Any]:
    """Draw points at equal aspect, styled by their groups 0, 1, …. Return a handle for each."""
    groups = np.zeros(len(points), int) if groups is None else groups
    style, looks = mark_style(axes, len(points), size), groups % (len(COLOURS) * len(MARKERS))
    return [
        axes.plot(*points[looks == index, :2].T, **look(index), **style)[0]
        for index in range(looks.max() + 1)
    ]


def _log_label(value: float, _: Any) -> str:
    if 1e-3 <= value < 1e4 or value <= 0:
        return f"{value:g}"
    mantissa, exponent = f"{value:.3e}".split("e")
    factor = "" if float(mantissa) == 1 else f"{float(mantissa):g}×"
    return f"{factor}10{str(int(exponent)).translate(_SUPERSCRIPTS)}"
