"""The search for an ordinal map: a start that unbends long gradients, trials, and a last polish.

A regression costs as much as fifty gradients, so trials anneal against targets that are seldom
refitted, and only the best are polished under the true stress.

The values here were tuned on 45 problems of 20 to 200 objects, with 8 or 12 seeds each: simulated
communities under Bray–Curtis and Jaccard, ratings, noise, and samples of the digits and of the
breast cancer data. A *miss* is a fit that ends 0.0002 or more above vegan's metaMDS, as about one
in a hundred does.
"""

from dataclasses import replace

import numpy as np

from annealkit.compiling.lanes import zeros
from annealkit.inputs.arrays import Booleans, Floats, Integers
from annealkit.mapping.monotone import Ranking
from annealkit.mapping.relaxation.circulant import Circulant, rows_holding
from annealkit.mapping.relaxation.ordinal import OrdinalObjective
from annealkit.mapping.relaxation.recipes import Plan, Recipe, Start, plan_for, trial_finish
from annealkit.mapping.relaxation.search import Means, Search
from annealkit.mapping.relaxation.starts import classical_start

_RECIPE = Recipe(
    starts=11,
    starts_per_point=0,
    kinds_of_start=(Start(1, 1.0), Start(0, 1.0)),
    rounds=300,
    cold=0.03,
    reheats=2,
    reheat_rounds_per_point=0,
    reheat_temperatures=(0.5, 0.1),
    more_trials_below=70,
    tolerance=3e-4,
    evaluations=100,
    smoothings=(0.0,),
)
# Each map of a few objects has a curve of its own, which a trial must follow. Those of many differ
# little, and cost more to fit. With one refit, four times as many fits missed.
_REFITS, _REFITS_UP_TO = 3, 140  # objects
# The best tenth of the trials are polished, roughly. A quarter missed as often, in more time.
_FINALISTS, _FINALISTS_TOLERANCE = 0.1, 1e-3
# If that gives more than the recipe's. On gradients of 800 and 1,500 sites, 8 and 24 did as well,
# and 1,500 in all ended up to 0.0002 higher.
_ROUNDS_FOR_EACH_POINT = 16
# The trials of a larger problem see only a sample of its pairs. On those gradients, 120 for each
# point ended about 0.0003 higher.
_PAIRS_FOR_EACH_POINT = 200
# If this share of the pairs is at the greatest dissimilarity, as when sites have no species in
# common, the start takes shortest paths in their place. From the second share the map is a band,
# which can twist and bend in many ways, and gets so many times the trials.
_SATURATED, _BAND, _MORE_FOR_A_BAND = 0.01, 0.2, 2


def search_ordinal(
    pairs: Circulant,
    ranking: Ranking,
    point: Integers,
    start: Floats | None,
    axes: int,
    effort: float,
    means: Means,
) -> Floats:
    """Return the best map of the stored points, whose targets are overwritten."""
    greatest = pairs.targets == pairs.targets.max()
    saturated = float(greatest.sum() / (np.count_nonzero(pairs.targets) or 1))
    first = start
    if first is None:
        first = classical_start(
            _without(pairs, greatest) if saturated > _SATURATED else pairs, axes
        )
    plan = _plan(pairs.n, effort, band=saturated > _BAND)

    rows = rows_holding(pairs, _PAIRS_FOR_EACH_POINT * pairs.n * max(effort, 1))
    whole = OrdinalObjective(pairs, axes, means.threads, ranking, point)
    if rows == len(pairs.targets) or start is not None:
        return Search(whole, plan, means).run(first, widely=start is None)
    some = pairs._replace(targets=pairs.targets[:rows], factors=pairs.factors[:rows])
    sample = OrdinalObjective(some, axes, means.threads, ranking, point)
    return Search(whole, plan, means).refine(Search(sample, plan, means).run(first, widely=True))


def _plan(n: int, effort: float, band: bool) -> Plan:
    recipe = replace(_RECIPE, rounds=max(_RECIPE.rounds, _ROUNDS_FOR_EACH_POINT * n))
    plan, more = plan_for(recipe, n, effort), _MORE_FOR_A_BAND if band else 1
    freeing = trial_finish(_RECIPE)
    return replace(
        plan,
        starts=more * plan.starts,
        reheats=more * plan.reheats,
        refits=_REFITS if n <= _REFITS_UP_TO * max(effort, 1) else 0,
        trial_finish=replace(freeing, smoothings=()),
        finalists=_FINALISTS,
        finalists_finish=replace(freeing, most_passes=0, tolerance=_FINALISTS_TOLERANCE),
    )


def _without(pairs: Circulant, left_out: Booleans) -> Circulant:
    factors = zeros(pairs.targets.shape, pairs.targets.dtype)
    np.copyto(factors, pairs.factors, where=~left_out)
    return pairs._replace(factors=factors)
