"""Writing names beside points where there is room. Lengths are in points, of 1/72 inch."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib import patheffects, rcParams
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from scipy.spatial.distance import cdist

from analysis.figures.plotting import MANY_POINTS, shorten, zoom
from annealkit.inputs.arrays import Floats, Integers

_LONGEST = 18  # characters
_NAME_SIZE, _GROUP_SIZE = 6.5, 8
_HEIGHT = 1.15  # of a line, in its font's size
_SLACK = 1.06  # on a text's width, which a renderer may round up letter by letter
# Among more points than this, only those that stand alone in a square of about this side are named, and
# at most so many: others would hide the picture, and each takes a millisecond to draw.
_FEW_POINTS, _ALONE_WITHIN, _MOST_ALONE = 150, 9, 60
_GROUP_TRIES = 20  # points of a group, from its middle outwards
_MARK = 2  # half the side of the square that a point keeps free
_BESIDE, _AWAY = 3.5, (11, 20)  # a name that stands away gets a line to its point
_CLEAR = 4.5  # around a name that has no line
_SIDES = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]

_Box = tuple[int, int, int, int]  # left, right, bottom, top


class Room:
    """What is still free of a panel whose points are drawn."""

    def __init__(self, axes: Axes, points: Floats) -> None:
        axes.autoscale_view()
        axes.apply_aspect()
        self._axes, self._unit = axes, axes.figure.dpi / 72
        self._spots = (axes.transData.transform(points) - axes.bbox.p0) / self._unit
        self._size = np.array(axes.bbox.size) / self._unit
        self._written = np.zeros(self._size.astype(int) + 1, bool)
        self._marked = np.zeros_like(self._written)
        self._marked[tuple(np.clip(self._spots, 0, self._size).astype(int).T)] = True

    def name_groups(self, members: dict[str, Integers]) -> None:
        """Write each group's name on the most central of its points that has no other name."""
        font = FontProperties(size=_GROUP_SIZE * zoom(), weight="bold")
        halo = [patheffects.withStroke(linewidth=2, foreground=rcParams["axes.facecolor"])]
        for name, rows in members.items():
            spots = self._spots[rows]
            ranked = np.sum((spots - np.median(spots, axis=0)) ** 2, axis=1).argsort(kind="stable")
            half, inner = _half_size(name, font) + 1, ranked[: math.ceil(len(ranked) / 2)]
            boxes = (_box(spot, half) for spot in spots[inner[:: len(inner) // _GROUP_TRIES + 1]])
            if box := next((box for box in boxes if self._is_free(box, over_points=True)), None):
                self._write(name, box, font, path_effects=halo)

    def name_points(self, names: Sequence[str]) -> None:
        font, lines = FontProperties(size=_NAME_SIZE * zoom()), []
        few = len(names) <= MANY_POINTS and sum(map(bool, names)) <= _FEW_POINTS
        waiting = {
            i: (name, _half_size(name, font))
            for i in (range(len(names)) if few else self._alone(names))
            if (name := shorten(names[i], _LONGEST))
        }
        named = list(waiting)
        for gap in (_BESIDE, *_AWAY) if few else (_BESIDE,):
            for i, (name, half) in list(waiting.items()):
                if found := next(self._places(self._spots[i], half, gap), None):
                    box, line = found
                    self._write(name, box, font)
                    self._written[tuple(line.astype(int).T)] = True
                    lines += [np.array([self._spots[i], line[-1]])] if len(line) else []
                    del waiting[i]
        style = {"colors": rcParams["text.color"], "linewidths": 0.3, "zorder": 1}
        leaders = [line / self._size for line in lines]
        self._axes.add_collection(
            LineCollection(leaders, transform=self._axes.transAxes, **style), autolim=False
        )
        if len(names) > MANY_POINTS:  # whose own marks are specks, or are not drawn
            x, y = (self._spots[[i for i in named if i not in waiting]] / self._size).T
            ring = {"facecolors": "none", "edgecolors": style["colors"], "linewidths": 0.4}
            self._axes.scatter(x, y, (2 * _MARK) ** 2, transform=self._axes.transAxes, **ring)

    def _alone(self, names: Sequence[str]) -> list[int]:
        """Points with no other in their own square or those around it, the outermost first."""
        cells = (np.clip(self._spots, 0, self._size) / _ALONE_WITHIN * 2).astype(int) + 1
        counts = np.zeros(cells.max(axis=0) + 2, int)
        np.add.at(counts, tuple(cells.T), 1)
        around = sum(np.roll(counts, (x - 1, y - 1), (0, 1)) for x, y in np.ndindex(3, 3))
        alone = np.flatnonzero(np.asarray(around)[tuple(cells.T)] == 1)
        alone = alone[[bool(names[i]) for i in alone.tolist()]] if len(alone) else alone
        squares = np.sum((self._spots[alone] - self._spots.mean(axis=0)) ** 2, axis=1)
        return list(alone[np.argsort(-squares, kind="stable")[:_MOST_ALONE]].tolist())

    def _places(self, spot: Floats, half: Floats, gap: float) -> Iterator[tuple[_Box, Floats]]:
        """Free boxes at this gap from a point, each with the way that leads to it."""
        for side in np.array(_SIDES):
            step = side / math.hypot(*side)
            box = _box(spot + side * (_BESIDE + half) + step * (gap - _BESIDE), half)
            if self._is_free(box) and (gap > _BESIDE or self._has_one_neighbour(box)):
                line = spot + step * np.arange(_BESIDE, gap)[:, None]
                crosses_a_point = (cdist(line, self._spots) < _MARK + 1).any()
                if not (crosses_a_point or self._written[tuple(line.astype(int).T)].any()):
                    yield box, line

    def _has_one_neighbour(self, box: _Box) -> bool:
        """Whether a name there, with no line, could be that of only one point."""
        left, right, bottom, top = np.add(box, [-_CLEAR, _CLEAR] * 2)
        x, y = self._spots.T
        return bool(np.sum((left < x) & (x < right) & (bottom < y) & (y < top)) <= 1)

    def _is_free(self, box: _Box, over_points: bool = False) -> bool:
        left, right, bottom, top = box
        if min(left, bottom) < 0 or right > self._size[0] or top > self._size[1]:
            return False
        near = np.s_[max(left - _MARK, 0) : right + _MARK, max(bottom - _MARK, 0) : top + _MARK]
        covers_a_point = not over_points and self._marked[near].any()
        return not (covers_a_point or self._written[left:right, bottom:top].any())

    def _write(self, text: str, box: _Box, font: FontProperties, **style: Any) -> None:
        left, right, bottom, top = box
        self._written[left:right, bottom:top] = True
        x, y = np.array([left + right, bottom + top]) / 2 / self._size
        place: dict[str, Any] = {"transform": self._axes.transAxes, "ha": "center", "va": "center"}
        self._axes.text(x, y, text, fontproperties=font, **place | style)


def width_of(text: str, font: FontProperties) -> float:
    return _SLACK * text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def _half_size(text: str, font: FontProperties) -> Floats:
    return np.array([width_of(text, font) + 1, _HEIGHT * font.get_size_in_points()]) / 2


def _box(centre: Floats, half: Floats) -> _Box:
    (left, bottom), (right, top) = (centre - half).tolist(), (centre + half).tolist()
    return math.floor(left), math.ceil(right), math.floor(bottom), math.ceil(top)
