"""Colours for any number of groups, of which those that lie together differ most."""

from functools import cache

import numpy as np
from matplotlib.colors import to_hex, to_rgba_array

from analysis.figures.style import completed, wishes
from annealkit.clustering.square_error import cluster_centres
from annealkit.inputs.arrays import Floats, Integers, Standardiser

MOST_COLOURS = 56  # further ones could not be told from these
SCALE = "viridis"  # which Matplotlib and Plotly both have
NO_VALUE = "#BBBBBB"

_LEVELS = 12  # of red, green and blue, among the colours to choose from
_DARKEST, _LIGHTEST = 0.3, 0.82  # in Oklab: darker ones look alike, and lighter ones fade on white
_MOST_VIVID = 0.2  # more would glare beside the style's own
_ALIKE = 0.1  # a distance in Oklab, within which small marks are easily confused
_NEIGHBOURS = 40  # once all colours are used, a group takes none of so many of the nearest
_MOST_ARRANGED = 2_000  # groups. The time grows as their square, and more are only specks
# Björn Ottosson's Oklab: from linear RGB to cone responses, and from their cube roots onwards.
_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]])
_OKLAB = np.array([[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]])
_GAMMA = 2.2


def palette() -> tuple[str, ...]:
    """The style's own colours, and then always the one that is most unlike all before it."""
    return _extended(_own_colours())


def colours_for(codes: Integers, points: Floats) -> Integers:
    """Each group's place in the palette. No two share one until all are used."""
    count = int(codes.max()) + 1
    if count <= len(_own_colours()) or count > _MOST_ARRANGED:
        return np.arange(count) % MOST_COLOURS
    seen = _oklab(to_rgba_array(palette()[:count])[:, :3])
    alike = np.exp(-np.linalg.norm(seen[:, None] - seen, axis=2) / _ALIKE)
    centres = cluster_centres(Standardiser.of(points).apply(points), codes, count)
    order, colours = np.argsort(-np.bincount(codes), kind="stable"), np.zeros(count, np.int64)
    for done, group in enumerate(order):
        earlier = order[:done]
        squares = np.sum((centres[earlier] - centres[group]) ** 2, axis=1) + np.finfo(float).eps
        # By a high power, so that the nearest groups decide.
        pressure = np.bincount(colours[earlier], squares**-3.0, len(seen))
        costs = alike @ pressure
        taken = earlier if done < len(seen) else earlier[squares.argsort()[:_NEIGHBOURS]]
        costs[colours[taken]] = np.inf
        colours[group] = costs.argmin()
    return colours


def _own_colours() -> tuple[str, ...]:
    cycle = completed(wishes())["axes.prop_cycle"].by_key()
    return tuple(dict.fromkeys(map(to_hex, cycle.get("color", ["black"]))))[:MOST_COLOURS]


@cache
def _extended(own: tuple[str, ...]) -> tuple[str, ...]:
    choices = np.indices((_LEVELS,) * 3).reshape(3, -1).T / (_LEVELS - 1)
    seen = _oklab(choices)
    gaps = np.linalg.norm(seen[:, None] - _oklab(to_rgba_array(own)[:, :3]), axis=2).min(axis=1)
    gaps[(seen[:, 0] < _DARKEST) | (seen[:, 0] > _LIGHTEST)] = 0
    gaps[np.hypot(seen[:, 1], seen[:, 2]) > _MOST_VIVID] = 0
    colours = list(own)
    while len(colours) < MOST_COLOURS:
        colours.append(to_hex(choices[gaps.argmax()]))
        gaps = np.minimum(gaps, np.linalg.norm(seen - seen[gaps.argmax()], axis=1))
    return tuple(colours)


def _oklab(rgb: Floats) -> Floats:
    """Coordinates in which equal distances look about equal."""
    return np.asarray(np.cbrt(rgb**_GAMMA @ _CONES.T) @ _OKLAB.T)
