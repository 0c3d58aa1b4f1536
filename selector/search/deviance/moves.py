"""What a fit's quadratic says about adding and dropping each term. These are guesses until `dual` confirms them."""

from selector.search.deviance.arrays import (
    CHUNK,
    COLUMNS,
    COSTS,
    GAINS,
    RANKS,
    RESIDUAL,
    SOLUTION,
    TARGET,
    TERMS,
    VARIANCE,
    WHITENED,
    Bench,
    Data,
    Fit,
)
from selector.search.deviance.products import add_products, clear, dot, from_row
from selector.search.deviance.small import add_scaled, mix
from selector.search.kernel.arrays import Scratch, Space
from selector.search.kernel.compiling import compiled
from selector.search.kernel.factor import padded, solve_block
from selector.search.kernel.lanes import row_of, shift, start_of
from selector.search.kernel.terms import width_of
from selector.search.kernel.turns import halted, spend

SMALLEST_TOLERANCE = 1e-8  # A column with less of its length left beside the model's counts as adding nothing.


@compiled
def price_drops(space: Space, bench: Bench, fit: Fit, terms: int) -> None:
    """Wald's statistic, in COSTS, and the columns lost, in RANKS, of each listed term. SOLUTION gets its u."""
    count, block = fit.facts[0].count, start_of(bench.spare)
    if not fit.facts[0].inverted:
        for i in range(count):
            mix(row_of(fit.inverse, i), from_row(fit.root, 0, i), fit.root.shape[1], fit.root, count, count)
        fit.facts[0].inverted = 1
    for k in range(terms):
        first, width = places_of(space, fit, bench.lists[TERMS, k])
        for i in range(width):
            bench.vectors[SOLUTION, first + i] = fit.vectors[TARGET, first + i]
            for j in range(i + 1):
                block[i * padded(width) + j] = fit.inverse[first + i, first + j]
        bench.vectors[COSTS, k] = solve_block(block, from_row(bench.vectors, SOLUTION, first), width, 0.0)[0]
        bench.lists[RANKS, k] = width


@compiled
def places_of(space: Space, fit: Fit, term: int) -> tuple[int, int]:
    """Where a term's columns begin in a fit, and how many it has there."""
    first = width = 0
    for column in range(space.starts[term + 1], space.starts[term], -1):
        if fit.places[column] >= 0:
            first, width = fit.places[column], width + 1
    return first, width


@compiled
def price_entries(space: Space, data: Data, scratch: Scratch, bench: Bench, fit: Fit, terms: int) -> None:
    """The score statistic, in GAINS, and the columns gained, in RANKS, for each listed term.

    For their columns, SOLUTION gets the Newton step, and `bench.directions` the whitened products with the fit's.
    """
    count, columns, listed, pitch = fit.facts[0].count, row_of(bench.lists, COLUMNS), 0, data.x.shape[1]
    for k in range(terms):
        for column in range(space.starts[bench.lists[TERMS, k]], space.starts[bench.lists[TERMS, k] + 1]):
            columns[listed], bench.vectors[SOLUTION, listed] = column + 1, 0.0
            listed += 1
    cross, stride, scores = start_of(bench.overlaps), bench.overlaps.shape[1], row_of(bench.vectors, SOLUTION)
    inside, outside = (start_of(fit.columns), count), (columns, listed)
    clear(cross, stride, count + 3, listed + 3)
    for first in range(0, data.height, CHUNK):
        x, rows = from_row(data.x, 0, first), min(CHUNK, data.height - first)
        add_products(cross, stride, x, pitch, inside, outside, from_row(fit.by_row, VARIANCE, first), rows, False)
        for j in range(listed):
            scores[j] += dot(shift(x, columns[j] * pitch), from_row(fit.by_row, RESIDUAL, first), rows)
        if halted(scratch):
            break
    for i in range(count):
        mix(row_of(bench.directions, i), row_of(fit.root, i), 1, bench.overlaps, i + 1, listed)
        add_scaled(scores, -fit.vectors[WHITENED, i], row_of(bench.directions, i), listed)

    block, place = start_of(bench.spare), 0
    for k in range(terms):
        width = width_of(space, bench.lists[TERMS, k])
        own, step, longest = (shift(columns, place), width), padded(width), 0.0
        clear(block, step, width + 3, step)
        if not halted(scratch):
            x, variances = start_of(data.x), row_of(fit.by_row, VARIANCE)
            add_products(block, step, x, pitch, own, own, variances, data.height, True)
        for i in range(width):
            longest = max(longest, block[i * step + i])
            for j in range(i + 1):
                for row in range(count):
                    block[i * step + j] -= bench.directions[row, place + i] * bench.directions[row, place + j]
        gain, rank = solve_block(block, shift(scores, place), width, SMALLEST_TOLERANCE * longest)
        bench.vectors[GAINS, k], bench.lists[RANKS, k], place = gain, rank, place + width
    spend(scratch, data.height * listed * (count + 16) // 25)
