"""A value for pairs of objects, and how it becomes their distance."""

import re
from dataclasses import dataclass

import numpy as np

from annealkit.inputs.arrays import Floats
from annealkit.inputs.dissimilarities import check_symmetric
from annealkit.inputs.errors import ObjectError
from annealkit.reading.request import Request

WHOLE, LOWER, UPPER = "a square matrix", "a lower triangle", "an upper triangle"
PAIRS = "a list of pairs"
AS_FEATURES = "If its columns are features, add --no-distances"
FORMULA = "d(i, j) = √(s(i, i) + s(j, j) − 2 s(i, j))"

# Of a typical distance. Squares in single precision leave about 0.001 after the root is taken.
_ROUNDING = 0.005
_VALUES_SAMPLED = 100  # along each side, for a typical one
_OBJECTS_IN_TRIANGLES = 60
_DETOUR = 1.6  # no length is above the sum of two others; a Bray–Curtis value is by half at most
_SIMILARITY = re.compile(
    r"(?i).*((?<!dis)similar|corr|covar|weight|score|ident|affinity|strength|count|flow).*|r|rho|sim"
)


@dataclass(frozen=True)
class Relation:
    """What a matrix or a list of pairs says."""

    values: Floats  # square, with NaN where the file says nothing
    names: list[str] | None
    columns: list[int]  # of the table, that it was read from
    form: str  # WHOLE, LOWER, UPPER or PAIRS
    by_row: bool = False  # whether the table has a row for each object
    name_column: int | None = None
    title: str = ""  # what the file calls the values


def has_zero_diagonal(values: Floats) -> bool:
    """Whether each cell on the diagonal is blank, or 0 but for rounding."""
    step = len(values) // _VALUES_SAMPLED + 1
    some = np.abs(values[::step, ::step])
    np.fill_diagonal(some, np.nan)
    typical = np.median(known) if len(known := some[some > 0]) else 0
    return not (np.abs(values.diagonal()) > _ROUNDING * typical).any()


def to_distances(relation: Relation, request: Request) -> tuple[Floats, list[str]]:
    """Return the whole matrix, with NaN for a missing pair, and notes on how it was made."""
    values = relation.values
    if (unknown := np.isnan(values)).any():
        values = np.where(unknown, values.T, values)
    if (largest := np.fmax.reduce(values, axis=None, initial=0)) == np.inf:
        raise ObjectError("the pair ({0}, {1}) is infinite", *np.argwhere(np.isinf(values))[0])
    zeros, n = has_zero_diagonal(values), len(values)
    if not request.similarities:
        _refuse_similarities(relation, values, zeros, request)
    try:
        check_symmetric(values, "similarity" if request.similarities else "distance", largest)
    except ObjectError as error:
        advice = "" if request.relates else f". {AS_FEATURES}"
        raise ObjectError(error.template + advice, *error.objects) from None

    unsure = np.isnan(values.diagonal()).all() and not request.relates
    doubt = ". If closer pairs have greater values, add --similarities" * bool(unsure)
    notes = [f"Read {relation.form} as the distances among {n:,} objects{doubt}."]
    if request.similarities:
        values = _from_similarities(values, zeros)
        notes = [f"Read {relation.form} as the similarities among {n:,} objects: {FORMULA}."]
    elif (noise := np.fmax.reduce(np.abs(values.diagonal()))) > 0:
        notes.append(f"Took values of up to {noise:.2g} on the diagonal for 0.")
    np.fill_diagonal(values, 0)
    if lacking := int(np.isnan(values).sum()) // 2:
        notes.append(f"Pairs with no value: {lacking:,} of {n * (n - 1) // 2:,}.")
    return values, notes


def _refuse_similarities(relation: Relation, values: Floats, zeros: bool, request: Request) -> None:
    if not zeros:
        i = int(np.nanargmax(np.abs(values.diagonal())))
        raise ObjectError(
            f"it relates objects to each other, and has {values[i, i]:g} for {{0}} and itself, where "
            f"distances have 0. If these are similarities, add --similarities. {AS_FEATURES}",
            i,
        )
    if request.distances is None and _SIMILARITY.fullmatch(relation.title):
        raise ValueError(
            f"it lists pairs with their {relation.title!r}. Add --similarities if that is greater for "
            f"closer pairs, or --distances if it is less. {AS_FEATURES}"
        )
    if np.fmin.reduce(values, axis=None) < -_ROUNDING * np.fmax.reduce(values, axis=None):
        i, j = map(int, np.unravel_index(np.nanargmin(values), values.shape))
        raise ObjectError(
            f"the pair ({{0}}, {{1}}) has {values[i, j]:g}, and a distance cannot be negative. For "
            "similarities, such as correlations, add --similarities. If it only marks a missing pair, "
            "declare it with --missing",
            int(i),
            int(j),
        )
    if request.distances is None and _could_be_correlations(values):
        raise ValueError(
            "it has no diagonal, and its values look more like similarities than distances. "
            "Say which with --similarities or --distances"
        )


def _could_be_correlations(values: Floats) -> bool:
    """Whether they lie within 1 with no diagonal to tell, and are far from being lengths."""
    if not np.isnan(values.diagonal()).all() or np.fmax.reduce(values, axis=None) > 1:
        return False
    some = values[:_OBJECTS_IN_TRIANGLES, :_OBJECTS_IN_TRIANGLES]
    return bool((some[:, None, :] > _DETOUR * (some[:, :, None] + some) + _ROUNDING).any())


def _from_similarities(values: Floats, zeros: bool) -> Floats:
    """The distances of points whose scalar products these are (Gower 1966)."""
    own = values.diagonal().copy()
    if zeros:  # the file does not say how alike an object is to itself
        own[:] = max(np.fmax.reduce(values, axis=None), 1)
    elif np.isnan(own).any():
        if np.nanmin(own) < np.nanmax(own):
            raise ObjectError("{0} has no similarity to itself", int(np.isnan(own).argmax()))
        own[:] = np.nanmax(own)
    squares = own + own[:, None] - 2 * values
    np.fill_diagonal(squares, 0)
    if np.fmin.reduce(squares, axis=None) < -_ROUNDING * np.abs(own).max():
        i, j = np.unravel_index(np.nanargmin(squares), squares.shape)
        raise ObjectError(
            f"{{0}} and {{1}} are more similar to each other ({values[i, j]:g}) than to themselves",
            int(i),
            int(j),
        )
    return np.asarray(np.sqrt(np.maximum(squares, 0)))
