"""Lower bounds on the deviance after dropping d columns, for every d at once.

Each free term j has a direction, a part a_j of the Newton step that drops it alone. The sum of any of them is dual
feasible for the model without those terms, so with M the overlaps of `move_means`, that model's deviance is at least a
base plus Σ (2u_j'β − Σ_k max(0, M_jk)) over the dropped terms. A knapsack finds the least such sum for each d.
The Hessian alone gives a close guess at M, so the rows are read only if the guess would close the node.
"""

import numpy as np

from selector.search.deviance.arrays import (
    COEFFICIENTS,
    COSTS,
    LEAST,
    PULLS,
    RANKS,
    SCALES,
    SOLUTION,
    STEP,
    TERMS,
    WEIGHTS,
    Bench,
    Data,
    Fit,
)
from selector.search.deviance.dual import SAFETY, move_means
from selector.search.deviance.moves import places_of
from selector.search.deviance.products import from_row
from selector.search.deviance.small import add_scaled, sum_of_products
from selector.search.kernel.arrays import HUGE, Scratch, Space
from selector.search.kernel.bounds import add_to_knapsack
from selector.search.kernel.compiling import compiled, merged
from selector.search.kernel.lanes import Pointer, fill, row_of
from selector.search.kernel.turns import spend

AMPLE = 1.3  # A term's weight is held to this multiple of what is needed, since long moves cost curvature.


@compiled
def pack(bench: Bench, terms: int, free: int, base: float) -> None:
    """LEAST[d] becomes the base plus the least WEIGHTS of terms with d columns in all, or huge if there are none."""
    least, columns = row_of(bench.vectors, LEAST), 0
    fill(least, HUGE, free + 1)
    least[0] = base
    for k in range(terms):
        add_to_knapsack(least, columns, bench.lists[RANKS, k], bench.vectors[WEIGHTS, k])
        columns += bench.lists[RANKS, k]


@compiled
def guess_overlaps(space: Space, bench: Bench, fit: Fit, terms: int) -> None:
    """Fill the directions at full length, their PULLS u'β, and in `bench.spare` the positive parts of u'H⁻¹u."""
    count = fit.facts[0].count
    for k in range(terms):
        first, width = places_of(space, fit, bench.lists[TERMS, k])
        direction, solution = row_of(bench.directions, k), from_row(bench.vectors, SOLUTION, first)
        fill(direction, 0.0, count)
        for i in range(width):
            add_scaled(direction, -solution[i], row_of(fit.inverse, first + i), count)
        bench.vectors[PULLS, k] = sum_of_products(solution, from_row(fit.vectors, COEFFICIENTS, first), width)
        for other in range(k + 1):
            overlap = 0.0
            for i in range(width):
                overlap -= solution[i] * bench.directions[other, first + i]
            bench.spare[k, other] = bench.spare[other, k] = max(overlap, 0.0)


@compiled
def guess_weights(bench: Bench, terms: int, cap: float, rounds: int) -> None:
    """Choose the SCALES a, so that no term weighs much more than `cap` for each column, and fill the WEIGHTS."""
    scales, costs = row_of(bench.vectors, SCALES), row_of(bench.vectors, COSTS)
    for turn in range(rounds + 1):
        for k in range(terms):
            load = sum_of_products(row_of(bench.spare, k), scales, terms) + 1e-200
            bench.vectors[WEIGHTS, k] = scales[k] * (2 * costs[k] - load)
            if turn < rounds:
                ample = cap * bench.lists[RANKS, k] / max(2 * costs[k] - load, costs[k], 1e-200)
                bench.vectors[WEIGHTS, k] = min(scales[k] * costs[k] / load, ample, 1.0)
        if turn < rounds:
            for k in range(terms):
                scales[k] = bench.vectors[WEIGHTS, k]


@compiled
def needed_weight(bench: Bench, bars: Pointer, rank: int, smallest: int, largest: int) -> tuple[float, int]:
    """The weight for each column that closes all the sizes that LEAST does, and the largest size that stays open."""
    least, cap, last = row_of(bench.vectors, LEAST), 0.0, -1
    for size in range(smallest, largest + 1):
        if least[rank - size] < bars[size]:
            last = size
        elif least[rank - size] < HUGE / 2:
            for fewer in range(rank - size):
                cap = max(cap, (bars[size] - least[fewer]) / (rank - size - fewer))
    return cap, last


@merged
def bound_drops(space: Space, data: Data, scratch: Scratch, bench: Bench, fit: Fit, bars: Pointer, terms: int) -> bool:
    """Fill LEAST after `price_drops`, if that promises to leave no need to branch; returns whether it did."""
    facts, frame, scales = fit.facts[0], scratch.frames[0], row_of(bench.vectors, SCALES)
    guess_overlaps(space, bench, fit, terms)
    fill(scales, 1.0, terms)
    guess_weights(bench, terms, np.inf, 1)
    pack(bench, terms, frame.free, facts.estimate)
    spend(scratch, 4 * terms * (terms + facts.count))
    cap, last = needed_weight(bench, bars, facts.count - 1, frame.smallest, frame.largest)
    if last > frame.size + 1:
        return False
    guess_weights(bench, terms, AMPLE * cap, 2)
    for k in range(terms):
        add_scaled(row_of(bench.directions, k), scales[k] - 1, row_of(bench.directions, k), facts.count)

    gap, _, share = move_means(data, scratch, bench, fit, row_of(fit.vectors, STEP), terms)
    if not gap < np.inf:
        return False
    for k in range(terms):
        load = 0.0
        for other in range(terms):
            load += max(bench.overlaps[max(k, other), min(k, other)], 0.0)
        slope = 2 * (scales[k] * bench.vectors[PULLS, k] - bench.overlaps[terms, k])
        bench.vectors[WEIGHTS, k] = share * (slope - (SAFETY - 1) * abs(slope) - SAFETY * share * load)
    pack(bench, terms, frame.free, facts.deviance - gap - facts.margin)
    return True
