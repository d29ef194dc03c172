"""The figures of `annealkit map` and `annealkit cluster`."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.figures.plotting import COLOURS, MANY_POINTS, grid, look, scatter_groups, shorten
from annealkit.inputs.arrays import Floats, Integers, Texts

Labels = Integers | Texts

_LEGEND_COLUMNS = 4
_MOST_IN_LEGEND = 4 * _LEGEND_COLUMNS
_LEGEND_MARGIN, _LEGEND_LINE = 0.1, 0.19  # inches
_MOST_DRAWN = 100_000  # further points would only be drawn over these
# In characters: longer text would run out of its place.
_MAP_TITLE, _CLUSTER_TITLE, _AXIS_LABEL, _POINT_NAME, _LEGEND_ENTRY = 60, 70, 45, 18, 24
_PANEL = 3.6  # inches
_CLEAR_OF_EXPONENT = 13  # points above the axes, where a scale such as 1e6 is written


def map_figure(
    embedding: Floats,
    labels: Labels | None,
    names: Sequence[str] | None,
    shepard: tuple[Floats, Floats],
    title: str,
) -> Figure:
    """The map, beside a Shepard diagram of some pairs' dissimilarities and map distances.

    A map of more than two axes is seen along each of its first three.
    """
    dimensions = embedding.shape[1]
    views = list(combinations(range(3), 2)) if dimensions > 2 else [(0, 1)]
    heights = [_PANEL] * (2 if dimensions > 2 else 1)
    figure, (*panels, right) = grid(
        heights, 2, width=9, top=0.4, bottom=0.5 + legend_height(labels)
    )
    for axes, (across, up) in zip(panels, views, strict=True):
        points = embedding[:, [across, up]] if dimensions > 1 else embedding
        of_all = f" of {dimensions}" if dimensions > 3 else ""
        axis_labels = [f"map coordinate {axis + 1}{of_all}" for axis in (across, up)]
        draw_points(axes, points, labels, names, axis_labels, legend=axes is panels[0])
    if dimensions > 2:  # one scale for all views, so that a thin axis looks thin
        low, high = embedding[:, :3].min(axis=0), embedding[:, :3].max(axis=0)
        halves = high / 2 - low / 2
        most = np.array([halves[:2].max(), halves[1:].max()])
        for axes, view in zip(panels, views, strict=True):
            middle = (low / 2 + high / 2)[list(view)]
            axes.update_datalim([middle - most, middle + most])
    panels[0].set_title(shorten(title, _MAP_TITLE), pad=_CLEAR_OF_EXPONENT)
    targets, distances = shepard
    many = len(targets) > MANY_POINTS
    right.plot(
        targets,
        distances,
        ".",
        color=COLOURS[0],
        ms=2 if many else 5,
        mew=0,
        alpha=0.35 if many else 0.7,
        rasterized=many,
    )
    reach = float(np.nanmax([targets, distances])) or 1.0
    right.plot([0, reach], [0, reach], color=rcParams["text.color"], lw=0.8)
    right.set(xlabel="dissimilarity", ylabel="distance on the map", aspect="equal")
    right.set_title(
        f"Shepard diagram of {np.isfinite(targets).sum():,} pairs", pad=_CLEAR_OF_EXPONENT
    )
    return figure


def cluster_figure(
    points: Floats,
    labels: Labels | None,
    names: Sequence[str] | None,
    axis_labels: Sequence[str],
    title: str,
    curves: Mapping[str, Mapping[int, float]],
) -> Figure:
    """The clusters and, beside them, each of the `curves` of a measure against k."""
    width = 9 if curves else 6
    figure, (left, *rest) = grid(
        [_PANEL + 0.6], 1 + bool(curves), width=width, top=0.4, bottom=0.5 + legend_height(labels)
    )
    draw_points(left, points, labels, names, axis_labels)
    left.set_title(shorten(title, _CLUSTER_TITLE), pad=_CLEAR_OF_EXPONENT)
    if curves:
        rest[0].set_visible(False)
        slots = rest[0].get_subplotspec().subgridspec(len(curves), 1, hspace=0.2)  # type: ignore[union-attr]
        column = slots.subplots(sharex=True, squeeze=False)[:, 0]
        for axes, (name, curve) in zip(column, curves.items(), strict=True):
            axes.plot(list(curve), list(curve.values()), ms=4, **look(0))
            axes.set_ylabel(name)
            axes.grid()
        column[-1].set_xlabel("number of clusters, k")
        column[-1].locator_params(axis="x", integer=True)
    return figure


def legend_height(labels: Labels | None) -> float:
    """The inches that the legend of these labels takes under a figure."""
    if labels is None:
        return 0
    entries = min(len(set(labels)), _MOST_IN_LEGEND + 1)  # a legend that is cut short has a title
    return _LEGEND_MARGIN + _LEGEND_LINE * math.ceil(entries / _LEGEND_COLUMNS)


def draw_points(
    axes: Axes,
    points: Floats,
    labels: Labels | None,
    names: Sequence[str] | None,
    axis_labels: Sequence[str],
    legend: bool = True,
) -> None:
    """Scatter the first two coordinates, styled by label. The commonest labels get a legend."""
    drawn = np.random.default_rng(0).permutation(len(points))[:_MOST_DRAWN]
    flat = np.pad(points[:, :2], ((0, 0), (0, 1)))[:, :2]
    axes.set(
        xlabel=shorten(axis_labels[0], _AXIS_LABEL), ylabel=shorten(axis_labels[1], _AXIS_LABEL)
    )
    middle = (flat[:, 0].min() + flat[:, 0].max()) / 2
    for name, point in zip(names or (), flat, strict=False):
        side = -1 if point[0] > middle else 1  # towards the middle, to stay in the panel
        axes.annotate(
            shorten(name, _POINT_NAME),
            point,
            (3 * side, 2),
            textcoords="offset points",
            fontsize=6.5,
            ha="left" if side > 0 else "right",
        )
    if labels is None:
        scatter_groups(axes, flat[drawn], size=5)
        return
    counts = Counter(labels.tolist())
    listed = sorted((label for label, _ in counts.most_common(_MOST_IN_LEGEND)), key=_natural)
    codes = {
        label: code for code, label in enumerate([*listed, *(k for k in counts if k not in listed)])
    }
    groups = np.array([codes[label] for label in labels[drawn].tolist()])
    handles = scatter_groups(axes, flat[drawn], groups, size=5)[: len(listed)]
    if not legend:
        return
    # The leading space keeps a label that starts with an underscore, which would be dropped.
    texts = [
        f" {shorten(str(label), _LEGEND_ENTRY) or '(blank)'}" for label in listed[: len(handles)]
    ]
    more = len(counts) - len(listed)
    key = axes.figure.legend(
        handles,
        texts,
        loc="lower center",
        ncols=_LEGEND_COLUMNS,
        handletextpad=0,
        title=f"The commonest of {len(counts):,}; marks repeat among the rest" if more else None,
        title_fontsize=8,
    )
    for handle in key.legend_handles:
        handle.set_markersize(5)  # type: ignore[union-attr]


def _natural(label: object) -> tuple[float, str]:
    """Sort whole numbers by value, and other text after them."""
    text = str(label)
    return (len(text) if text.isdecimal() else math.inf, text)
