"""The figures of `annealkit map` and `annealkit cluster`."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.figures.plotting import COLOURS, MANY_POINTS, grid, look, shorten
from annealkit.cli.figures.colouring import MOST_IN_LEGEND, Colouring, Groups
from annealkit.cli.figures.names import Room
from annealkit.cli.figures.panel import UNDER_AXES, draw_key, draw_points, key_height
from annealkit.inputs.arrays import Floats

Curves = Mapping[str, Mapping[int, float]]  # for each measure, its value at each k or dimension

_TITLE = 100  # characters: more would run out of the figure
# In inches: a panel's side, and what stands beside it and above the first.
_PANEL, _BESIDE, _ABOVE = 4.1, 0.8, 0.6
_CLEAR_OF_EXPONENT = 13  # points above the axes, where a scale such as 1e6 is written


class Scatter(NamedTuple):
    """Points, with a name for each axis and perhaps for each point."""

    points: Floats
    axes: Sequence[str]
    names: Sequence[str] | None

    @classmethod
    def of_map(cls, points: Floats, names: Sequence[str] | None) -> Self:
        count = points.shape[1]
        of_all = f" of {count}" if count > 3 else ""
        return cls(points, [f"map coordinate {axis + 1}{of_all}" for axis in range(count)], names)

    def view(self, across: int = 0, up: int = 1) -> tuple[Floats, list[str]]:
        """Two of the axes. A missing second one is 0."""
        points, axes = np.pad(self.points[:, :3], ((0, 0), (0, 1))), [*self.axes, ""]
        return points[:, [across, up]], [axes[across], axes[up]]


class Shepard(NamedTuple):
    """Some pairs, and the monotone regression of all."""

    dissimilarities: Floats
    distances: Floats
    curve: tuple[Floats, Floats]
    metric: bool  # whether the distances were meant to equal the dissimilarities


def map_figure(
    scatter: Scatter,
    colouring: Colouring | None,
    title: str,
    shepard: Shepard | None = None,
    curves: Curves | None = None,
) -> Figure:
    """The map, and any Shepard diagram and `curves` of stress against dimension.

    A map of more than two axes is seen along each of its first three.
    """
    views = list(combinations(range(3), 2)) if scatter.points.shape[1] > 2 else [(0, 1)]
    count = len(views) + bool(shepard) + bool(curves)
    columns = min(3 if count % 2 else 2, count)
    key_width = columns * (_PANEL + _BESIDE) - _BESIDE
    figure, panels = _panels(title, count, columns, key_height(colouring, key_width))
    low, high = scatter.points[:, :3].min(axis=0), scatter.points[:, :3].max(axis=0)
    for axes, view in zip(panels, views, strict=False):
        points, axis_labels = scatter.view(*view)
        draw_points(axes, points, colouring, axis_labels)
        if len(views) > 1:  # one scale for all views, so that a thin axis looks thin
            middle, most = (low / 2 + high / 2)[list(view)], (high / 2 - low / 2).max()
            axes.update_datalim([middle - most, middle + most])
        if scatter.names:
            Room(axes, points).name_points(scatter.names)
    draw_key(panels[(count - 1) // columns * columns], colouring, key_width)
    if shepard:
        _draw_shepard(panels[len(views)], shepard)
    if curves:
        _draw_curves(panels[-1], curves, "dimensions of the map", from_zero=True)
    return figure


def cluster_figure(
    scatter: Scatter, clusters: Groups, known: Colouring | None, title: str, curves: Curves
) -> Figure:
    """The clusters, the same points by their `known` labels, and any `curves` against k."""
    colourings = [clusters, known] if known else [clusters]
    count = len(colourings) + bool(curves)
    side = _PANEL if count > 1 else 1.3 * _PANEL
    below = max(key_height(each, side) for each in colourings)
    figure, panels = _panels(title, count, count, below, side)
    points, axis_labels = scatter.view()
    for axes, colouring in zip(panels, colourings, strict=False):
        draw_points(axes, points, colouring, axis_labels)
        draw_key(axes, colouring, side)
    room = Room(panels[0], points)
    if len(COLOURS) < len(clusters.names) <= MOST_IN_LEGEND:  # too many to find by colour alone
        members = enumerate(clusters.names)
        room.name_groups({name: np.flatnonzero(clusters.codes == code) for code, name in members})
    if scatter.names:
        room.name_points(scatter.names)
    if curves:
        _draw_curves(panels[-1], curves, "number of clusters, k")
    return figure


def _panels(
    title: str, count: int, columns: int, below: float, side: float = _PANEL
) -> tuple[Figure, list[Axes]]:
    width = columns * (side + _BESIDE) + 0.1
    figure, panels = grid(
        [side] * -(-count // columns),
        columns,
        width=width,
        left=_BESIDE - 0.05,
        top=_ABOVE,
        bottom=UNDER_AXES + below,
        gaps=(_BESIDE, _BESIDE),
    )
    for axes in panels[count:]:
        axes.remove()
    place = panels[0].get_position()
    text = shorten(title, min(_TITLE, int(12 * width)))
    figure.text(place.x0, (1 + 0.4 * place.y1) / 1.4, text, va="center", size="large")
    return figure, panels[:count]


def _draw_shepard(axes: Axes, shepard: Shepard) -> None:
    targets, distances, curve, metric = shepard
    many, ink = len(targets) > MANY_POINTS, rcParams["text.color"]
    style = {"ms": 2 if many else 5, "alpha": 0.35 if many else 0.7, "rasterized": many}
    axes.plot(targets, distances, ".", color=COLOURS[0], mew=0, **style)  # type: ignore[arg-type]
    if metric:
        reach = float(np.nanmax([targets, distances])) or 1.0
        axes.plot([0, reach], [0, reach], color=ink, lw=0.8, label="an exact map")
    # The curve is of all pairs, and may reach beyond those that are drawn.
    axes.plot(*curve, color=COLOURS[3], scalex=False, scaley=False, label="the best rising curve")
    axes.legend(loc="upper left")
    axes.set(xlabel="dissimilarity", ylabel="distance on the map")
    pairs = np.isfinite(targets).sum()
    axes.set_title(f"Shepard diagram of {pairs:,} pairs", pad=_CLEAR_OF_EXPONENT)


def _draw_curves(place: Axes, curves: Curves, against: str, from_zero: bool = False) -> None:
    """One above the other, in the place of a panel."""
    place.set_visible(False)
    slots = place.get_subplotspec().subgridspec(len(curves), 1, hspace=0.2)  # type: ignore[union-attr]
    column = slots.subplots(sharex=True, squeeze=False)[:, 0]
    for axes, (name, curve) in zip(column, curves.items(), strict=True):
        axes.plot(list(curve), list(curve.values()), ms=4, clip_on=False, **look(0))
        axes.set_ylabel(name)
        axes.set_ylim(bottom=0 if from_zero else None)
        axes.grid()
    column[-1].set_xlabel(against)
    column[-1].locator_params(axis="x", integer=True)
