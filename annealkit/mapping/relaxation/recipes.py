"""How much searching a problem gets: a recipe for its stress, scaled by its size and the effort.

The values here are tuned, not derived. A comment in this folder that begins "Measured" gives the change
in the mean stress when one value alone is halved or doubled, for maps of two axes at effort 1:

sammon    iris, standardised wine and breast cancer, 300 digits, and Gaussian noise of 30 × 6 and
          80 × 10; 16 seeds each. Other seeds alone give a standard error of 0.006%.
absolute  iris, wine and the two noises; 12 seeds each. That standard error is 0.011%.

These problems are small and easy, so "no change" there does not show that a value is idle elsewhere.
"""

import math
from dataclasses import dataclass

from annealkit.mapping.stress import ABSOLUTE


@dataclass(frozen=True)
class Start:
    """A kind of start. A spare axis lets groups of points pass each other, until it is squeezed away."""

    spare_axes: int
    temperature: float


@dataclass(frozen=True)
class Recipe:
    """The search at effort 1. A *trial* is one annealing run, from a start or a reheated best map."""

    starts: int
    starts_per_point: float  # used if it gives more starts, since more points have more basins
    kinds_of_start: tuple[Start, ...]  # taken in turn
    rounds: int  # of each trial, before its quench
    cold: float  # the temperature at which the quench takes over
    reheats: int
    reheat_rounds_per_point: int  # used if it gives more than `rounds`
    reheat_temperatures: tuple[float, ...]  # taken in turn
    more_trials_below: (
        int  # points. A small problem's trials cost little, and its basins differ most
    )
    tolerance: float  # a polish ends when the stress falls by less than this share of itself
    evaluations: int  # of the gradient, after which a polish ends unless it still falls steeply
    smoothings: tuple[float, ...]  # one polish for each: see `misfit_and_stiffness`


# For the sammon and raw stresses. Measured, on sammon: half the starts +0.02% and twice −0.01%; half
# the rounds +0.03% and twice −0.01%; half `cold` +0.02% and twice +0.04%; starts twice as hot +0.02%.
# Every other change was within 0.01%.
_SMOOTH = Recipe(
    starts=6,
    starts_per_point=0,
    kinds_of_start=(Start(1, 1.0), Start(1, 1.0), Start(0, 1.0)),
    rounds=1000,
    cold=0.03,
    reheats=2,
    reheat_rounds_per_point=0,
    reheat_temperatures=(0.1, 0.03),
    more_trials_below=100,
    tolerance=5e-5,
    evaluations=50,
    smoothings=(0.0,),
)
# The absolute stress has a corner at every pair, and so many more local minima.
# Measured: half the rounds, `cold` or smoothings +0.02%. Every other change was about 0.01% or less.
_CORNERED = Recipe(
    starts=12,
    starts_per_point=0.16,
    kinds_of_start=(Start(1, 3.0), Start(0, 1.0), Start(1, 1.0), Start(0, 0.3)),
    rounds=1200,
    cold=0.005,
    reheats=4,
    reheat_rounds_per_point=30,
    reheat_temperatures=(0.1, 0.01, 0.03, 0.003),
    more_trials_below=75,
    tolerance=3e-6,
    evaluations=100,
    smoothings=(1e-2, 1e-3, 1e-4),
)

# Limits on what grows with the problem or the effort. Each gives up some search to bound the time.
_STARTS_GROW_UP_TO = 150  # points
_REHEATS_GROW_UP_TO = 300  # points
_MOST_SMALL_PROBLEM_FACTOR = 10
_SUSPECTS_GROW_UP_TO = 20  # effort

# Trials run in batches of fixed size, so that the result does not depend on the number of threads.
# A larger batch can use more threads. A smaller one lets a reheat build on the one before it sooner.
STARTS_IN_A_BATCH, REHEATS_IN_A_BATCH = 8, 2

# Polishing each trial ranks the trials better, and is done where time is cheap or was asked for.
_POLISH_TRIALS_FROM_EFFORT = 3
_POLISH_TRIALS_UP_TO = 40  # points
_TRIAL_SMOOTHINGS = 2  # the coarsest ones
# Measured: either way, under 0.01%.
_TRIAL_TOLERANCE = 1.5e-4
# The most stressed points, which are tried elsewhere: half as many in a trial.
# Measured: either way, under 0.01%.
_SUSPECTS = 48
# From so many points the gradient outweighs the work of a radial polish, which needs fewer of them.
_RADIAL_FROM = 1_000
# Of the evaluations. Measured against a plain polish with all of them, on three heavy-tailed sets of
# 1,800 rows (two stresses, four seeds): 0.8 ends 0.01–0.05% lower, and 0.64 up to 0.06% higher.
_RADIAL_SHARE = 0.8


@dataclass(frozen=True)
class Finish:
    """What follows annealing: passes that free trapped points, then a polish for each smoothing."""

    suspects: int  # points tried in each pass
    most_passes: int
    repeat_from: int  # points freed in a pass. Each leaves room for others, so another pass follows
    tolerance: float
    evaluations: int
    smoothings: tuple[float, ...]
    radial: bool = False  # whether the polish lets far points step around the map


@dataclass(frozen=True)
class Plan:
    """A recipe, worked out for one problem."""

    recipe: Recipe
    starts: int
    reheats: int  # whole batches
    reheat_rounds: int
    trial_finish: Finish | None  # None if trials are compared as the quench leaves them
    finish: Finish
    refits: int = 0  # of the targets to a trial's map, while it cools
    finalists: float = 0.0  # the share of the trials, the best of each batch, that go on to
    finalists_finish: Finish | None = None


def recipe_for(kind: int) -> Recipe:
    """Under a metric stress."""
    return _CORNERED if kind == ABSOLUTE else _SMOOTH


def plan_for(recipe: Recipe, n: int, effort: float) -> Plan:
    """Plan the search for a map of `n` points."""
    radial = not any(recipe.smoothings) and n >= _RADIAL_FROM
    repeats = effort * min(max(recipe.more_trials_below / n, 1), _MOST_SMALL_PROBLEM_FACTOR)
    starts = max(recipe.starts, recipe.starts_per_point * min(n, _STARTS_GROW_UP_TO))
    reheat_rounds = recipe.reheat_rounds_per_point * min(n, _REHEATS_GROW_UP_TO)
    polish_trials = effort >= _POLISH_TRIALS_FROM_EFFORT or n <= _POLISH_TRIALS_UP_TO
    return Plan(
        recipe,
        starts=math.ceil(starts * repeats),
        reheats=REHEATS_IN_A_BATCH * math.ceil(recipe.reheats * repeats / REHEATS_IN_A_BATCH),
        reheat_rounds=max(recipe.rounds, reheat_rounds),
        trial_finish=trial_finish(recipe) if polish_trials else None,
        finish=_last_finish(recipe, effort, repeats, radial),
    )


def trial_finish(recipe: Recipe) -> Finish:
    return Finish(
        suspects=_SUSPECTS // 2,
        most_passes=1,
        repeat_from=1,
        tolerance=_TRIAL_TOLERANCE,
        evaluations=recipe.evaluations,
        smoothings=recipe.smoothings[:_TRIAL_SMOOTHINGS],
    )


def _last_finish(recipe: Recipe, effort: float, repeats: float, radial: bool) -> Finish:
    care = max(effort, 1)  # a low effort saves on trials, and leaves these as they are
    return Finish(
        suspects=int(_SUSPECTS * min(care, _SUSPECTS_GROW_UP_TO)),
        most_passes=1 + math.ceil(math.sqrt(effort)),
        repeat_from=1 if effort > 1 else 2,
        tolerance=recipe.tolerance / care,
        evaluations=math.ceil(recipe.evaluations * repeats * (_RADIAL_SHARE if radial else 1)),
        smoothings=recipe.smoothings,
        radial=radial,
    )
