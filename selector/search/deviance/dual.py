"""Lower bounds on the deviance of models that were never fitted.

Take a fit with coefficients β and means μ, move the means to μ + Vt, and let u = X'w(y − μ − Vt). By Fenchel's
inequality, every model on whose columns u is zero has a deviance of at least

    deviance(β) + 2u'β − 2 Σ w KL(μ + Vt, μ),

provided that the moved means are possible ones. A Newton step to any neighbouring model gives such a t = Xd.
Twice the divergence is κ V t², where κ is 1 for a small move and never more than 2.
"""

import numpy as np

from selector.search.deviance.arrays import CHUNK, HEADROOM, VARIANCE, Bench, Data, Fit
from selector.search.deviance.products import add_products, clear, combine, combine_many, from_row
from selector.search.kernel.arrays import LANES, Scratch
from selector.search.kernel.compiling import compiled, inlined
from selector.search.kernel.lanes import (
    Lanes,
    Pointer,
    greater,
    greatest,
    lesser,
    load,
    repeat,
    row_of,
    start_of,
    store,
    total,
    where_below,
)
from selector.search.kernel.turns import halted, spend

NEGLIGIBLE = 1e-12  # A mean may overstep its range by this much, as those of separated rows do, and is charged for it.
OVERSTEP_CHARGE = 100.0
SAFETY = 1 + 1e-5  # Covers the rounding of the solves that the directions come from.


@inlined
def stretch(change: Lanes) -> Lanes:
    """At least 2((1 + a) ln(1 + a) − a) / a², for a probability or rate that grows by the share a ≥ −1."""
    change = lesser(greater(change, -1.0), 1.0)
    return 1.0 + change * (change * (1 / 6 - 0.5 * lesser(change, 0.0)) - 1 / 3)


@inlined
def curvature(headroom: Lanes, move: Lanes) -> Lanes:
    """At least κ. It is convex in the move, so over a range it is greatest at an end."""
    return headroom * stretch(headroom * move) + (1.0 - headroom) * stretch((headroom - 1.0) * move)


@inlined
def strain(headroom: Lanes, lowest: Lanes, highest: Lanes) -> Lanes:
    """The part of the way to the edge of its range that a mean goes."""
    return greater(0.0 - headroom * lowest, (1.0 - headroom) * highest)


@compiled
def move_means(
    data: Data, scratch: Scratch, bench: Bench, fit: Fit, direction: Pointer, extras: int
) -> tuple[float, float, float]:
    """Move the means along a direction, plus any selection from the first `extras` rows of `bench.directions`.

    Returns Σ κVt² for the direction alone (infinite if that is impossible), its largest |t|, and the share of the
    extras that is possible. `bench.overlaps` gets the lower triangle of Σ κV t t' for the extras and the direction.
    """
    count, pitch, own = fit.facts[0].count, data.x.shape[1], row_of(bench.chunk, extras)
    weights, overlaps, every = row_of(bench.chunk, extras + 1), start_of(bench.overlaps), start_of(bench.counting)
    divergence = reach = own_strain = full_strain = repeat(0.0)
    if extras:
        clear(overlaps, bench.overlaps.shape[1], extras + 4, extras + 4)
    for first in range(0, data.height, CHUNK):
        rows, x = min(CHUNK, data.height - first), from_row(data.x, 0, first)
        variances, headrooms = from_row(fit.by_row, VARIANCE, first), from_row(fit.by_row, HEADROOM, first)
        combine_many(bench.chunk, x, pitch, start_of(fit.columns), bench.directions, (extras, count), rows)
        combine(own, x, pitch, start_of(fit.columns), direction, count, rows)
        for row in range(0, rows, LANES):
            lowest = highest = move = load(own, row)
            for k in range(extras):
                extra = load(row_of(bench.chunk, k), row)
                lowest, highest = lowest + lesser(extra, 0.0), highest + greater(extra, 0.0)
            variance, headroom = load(variances, row), load(headrooms, row)
            weight = curvature(headroom, lowest)
            if extras:
                weight = greater(weight, curvature(headroom, highest))
            store(weights, row, weight * variance)
            size = greater(0.0 - lowest, highest)
            shifted, reach = variance * size, greater(size, reach)
            overstep = where_below(shifted, NEGLIGIBLE, OVERSTEP_CHARGE * shifted, 0.0)
            divergence = divergence + weight * variance * move * move + overstep
            own_strain = greater(where_below(shifted, NEGLIGIBLE, 0.0, strain(headroom, move, move)), own_strain)
            full_strain = greater(where_below(shifted, NEGLIGIBLE, 0.0, strain(headroom, lowest, highest)), full_strain)
        if extras:
            vectors, moves = start_of(bench.chunk), (every, extras + 1)
            stride, wide = bench.overlaps.shape[1], bench.chunk.shape[1]
            add_products(overlaps, stride, vectors, wide, moves, moves, weights, rows, True)
        if halted(scratch):
            break
    spend(scratch, data.height * (20 + (extras + 1) * (2 * count + extras)) // 24)
    alone, together = greatest(own_strain), greatest(full_strain)
    share = 1.0 if together <= 1 else (1 - alone) / (together - alone)
    return SAFETY * total(divergence) if alone <= 1 else np.inf, greatest(reach), share
