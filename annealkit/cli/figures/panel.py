"""A panel of points, and the key to its colours."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from analysis.figures.plotting import MARKERS, font, mark_style, shorten, zoom
from annealkit.cli.figures.colouring import Colouring, Groups, Scale
from annealkit.cli.figures.names import width_of
from annealkit.cli.figures.palette import NO_VALUE, SCALE, palette
from annealkit.inputs.arrays import Floats

UNDER_AXES = 0.5  # inches, for the ticks and the name of the axis

_MARK_SIZE = 5  # points, where they are few
_MOST_DRAWN = 100_000  # further points would only be drawn over these
_AXIS_LABEL, _LEGEND_ENTRY = 45, 30  # characters: longer text would run out of its place
_MARGIN = 0.08  # of the points' span, which leaves room for the names of the outermost
# In inches: a legend's line; what an entry takes beside its text; a colour bar, and with its text.
_LINE, _AROUND_ENTRY, _BAR, _BAR_IN_ALL = 0.175, 0.36, 0.1, 0.6


def draw_points(
    axes: Axes, points: Floats, colouring: Colouring | None, axis_labels: Sequence[str]
) -> None:
    """`points` has two columns."""
    drawn = np.random.default_rng(0).permutation(len(points))[:_MOST_DRAWN]
    style = mark_style(axes, len(drawn), _MARK_SIZE)
    axes.set_xlabel(shorten(axis_labels[0], _AXIS_LABEL))
    axes.set_ylabel(shorten(axis_labels[1], _AXIS_LABEL))
    if not axis_labels[1]:  # the points lie on a line
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
    axes.margins(_MARGIN)
    if isinstance(colouring, Scale):
        colours = _mappable(colouring).to_rgba(colouring.values[drawn])
        size, rasterized = style["ms"] ** 2, style["rasterized"]
        axes.scatter(
            points[drawn, 0], points[drawn, 1], size, colours, linewidths=0, rasterized=rasterized
        )
        return
    looks = colouring.colours[colouring.codes[drawn]] if colouring else np.zeros(len(drawn), int)
    # The commonest first, so that they hide no others.
    for look in np.argsort(-np.bincount(looks), kind="stable")[: len(np.unique(looks))]:
        axes.plot(*points[drawn[looks == look]].T, **_look(look), **style)


def key_height(colouring: Colouring | None, width: float) -> float:
    """The inches that the key takes, in so many inches of width."""
    if not isinstance(colouring, Groups):
        return _BAR_IN_ALL if colouring else 0
    texts = _entries(colouring)
    return _LINE * (math.ceil(len(texts) / _columns(texts, width)) + 1.7)


def draw_key(under: Axes, colouring: Colouring | None, width: float) -> None:
    """Under a panel, from its left edge, and at most so many inches wide."""
    figure, place = under.figure, under.get_position()
    assert isinstance(figure, Figure)
    inch = max(zoom(), 1) / figure.get_figheight()
    top = place.y0 - UNDER_AXES * inch
    if isinstance(colouring, Scale):
        bar = figure.add_axes((place.x0, top - 1.5 * _BAR * inch, place.width, _BAR * inch))
        lacking = " (grey: no value)" * bool(np.isnan(colouring.values).any())
        label = shorten(colouring.title, _AXIS_LABEL) + lacking
        figure.colorbar(_mappable(colouring), bar, orientation="horizontal", label=label)
        bar.locator_params(nbins=5)
    elif colouring:
        listed, texts = colouring.listed(), _entries(colouring)
        marks = [
            Line2D([], [], ls="", ms=_MARK_SIZE, mew=0, **_look(look))
            for look in colouring.colours[listed]
        ]
        some = f": the commonest {len(listed)} of {len(colouring.names):,}"
        figure.legend(
            marks,
            texts,
            title=shorten(colouring.title, _AXIS_LABEL)
            + some * (len(listed) < len(colouring.names)),
            loc="upper left",
            bbox_to_anchor=(place.x0, top),
            alignment="left",
            ncols=_columns(texts, width),
            borderaxespad=0,
            borderpad=0,
            handlelength=1,
            handletextpad=0.1,
            columnspacing=1.5,
        )


def _look(index: int) -> dict[str, Any]:
    return {"color": palette()[index], "marker": MARKERS[index % len(MARKERS)]}


def _mappable(scale: Scale) -> ScalarMappable:
    ends = Normalize(np.nanmin(scale.values), np.nanmax(scale.values))
    return ScalarMappable(ends, colormaps[SCALE].with_extremes(bad=NO_VALUE))


def _entries(groups: Groups) -> list[str]:
    # The leading space keeps a label that starts with an underscore, which would be dropped.
    return [f" {shorten(groups.names[code], _LEGEND_ENTRY)}" for code in groups.listed()]


def _columns(texts: Sequence[str], width: float) -> int:
    widest = max(width_of(text, font("legend.fontsize")) for text in texts) / 72 / max(zoom(), 1)
    return max(min(int(width / (widest + _AROUND_ENTRY)), len(texts)), 1)
