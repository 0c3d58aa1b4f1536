"""Settling a node's two smallest sizes outright, from one fit of its kept terms."""

import numpy as np

from selector.search.deviance.arrays import DOUBTFUL, GAINS, RANKS, SOLUTION, SPARE, STEP, TERMS, Bench, Data, Fit
from selector.search.deviance.dual import move_means
from selector.search.deviance.models import foresee, list_basis, offer
from selector.search.deviance.moves import price_entries
from selector.search.deviance.newton import GRAM_INFLATION, QR_INFLATION, fit_roughly
from selector.search.deviance.products import from_row
from selector.search.deviance.small import add_scaled, mix, sum_of_products
from selector.search.kernel.arrays import MODEL, Records, Scratch, Space
from selector.search.kernel.compiling import merged
from selector.search.kernel.lanes import row_of, start_of
from selector.search.kernel.terms import width_of


@merged
def entry_bound(data: Data, scratch: Scratch, bench: Bench, fit: Fit, column: int, place: int) -> float:
    """A lower bound on the deviance with one more column, which was at `place` in `price_entries`."""
    facts, direction, amount = fit.facts[0], row_of(bench.vectors, SPARE), bench.vectors[SOLUTION, place]
    count = facts.count
    mix(direction, from_row(bench.directions, 0, place), bench.directions.shape[1], fit.root, count, count)
    add_scaled(direction, -amount - 1, direction, count)
    add_scaled(direction, 1.0, row_of(fit.vectors, STEP), count)
    direction[count], fit.columns[count], facts.count = amount, column, count + 1
    gap = move_means(data, scratch, bench, fit, direction, 0)[0]
    facts.count, rounding = count, 1e-14 * count * fit.hessian[0, 0] * sum_of_products(direction, direction, count + 1)
    return facts.deviance - gap - rounding - facts.margin


@merged
def mark_doubtful(space: Space, data: Data, scratch: Scratch, bench: Bench, fit: Fit, terms: int, bar: float) -> None:
    """Mark the listed terms that may add just one column to the fit, and bring its deviance below the bar."""
    facts, doubtful, place = fit.facts[0], row_of(bench.lists, DOUBTFUL), 0
    for k in range(terms):
        start, width = space.starts[bench.lists[TERMS, k]], width_of(space, bench.lists[TERMS, k])
        whole = bench.lists[RANKS, k] == width
        if width != 1:
            doubtful[k] = not (data.independent or (whole and facts.inflation < GRAM_INFLATION))
        elif whole and facts.inflation < QR_INFLATION and facts.estimate - bench.vectors[GAINS, k] >= bar:
            doubtful[k] = not entry_bound(data, scratch, bench, fit, start + 1, place) >= bar
        else:
            doubtful[k] = 1
        place += width


@merged
def settle_smallest(
    space: Space, data: Data, records: Records, scratch: Scratch, bench: Bench, trial: Fit, aim: int, terms: int
) -> float:
    """Offer the marked model, alone and with each listed term that adds one column, fitting it from `bench.start`.

    Returns its deviance, roughly, and leaves every term's GAINS.
    """
    frame, model, doubtful = scratch.frames[0], row_of(scratch.marks, MODEL), row_of(bench.lists, DOUBTFUL)
    size = list_basis(space, data, scratch, trial)[0]
    fit_roughly(data, scratch, bench, trial, np.inf)
    foresee(space, data, bench, trial, model, start_of(bench.start))
    price_entries(space, data, scratch, bench, trial, terms)
    deviance, wanted = trial.facts[0].estimate, frame.smallest <= size + 1 <= frame.largest
    if wanted:
        mark_doubtful(space, data, scratch, bench, trial, terms, records.to_beat[aim, size + 1])
    if frame.smallest <= size and trial.facts[0].least < records.to_beat[aim, size]:
        offer(space, data, records, scratch, bench, trial, aim)
    while wanted:
        best = -1  # The most promising goes first, and lowers the bar for the rest.
        for k in range(terms):
            if doubtful[k] and (best < 0 or bench.vectors[GAINS, k] > bench.vectors[GAINS, best]):
                best = k
        if best < 0:
            break
        doubtful[best], model[bench.lists[TERMS, best]] = 0, 1
        offer(space, data, records, scratch, bench, trial, aim)
        model[bench.lists[TERMS, best]] = 0
    frame.smallest = max(frame.smallest, size + 2)
    return deviance
