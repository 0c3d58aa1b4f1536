"""Fitting one model by Newton's method, for no longer than it takes to learn what the search asks."""

import numpy as np

from selector.search.deviance.arrays import COEFFICIENTS, GRADIENT, STEP, TARGET, Bench, Data, Fit
from selector.search.deviance.dual import move_means
from selector.search.deviance.quadratic import evaluate, factor_by_cholesky, factor_by_qr, solve
from selector.search.deviance.small import add_scaled, sum_of_products
from selector.search.kernel.arrays import Scratch
from selector.search.kernel.compiling import compiled, merged
from selector.search.kernel.lanes import row_of
from selector.search.kernel.records import tie_width
from selector.search.kernel.turns import halted

MOST_STEPS = 240
VANISHED = 1e-15  # Separated rows are gone once they promise less than this.
NOTHING = 1e-12  # A smaller deviance counts as zero.
GRAM_INFLATION = 1e8  # Past this sum of variance inflation factors, the Hessian is factored by QR.
QR_INFLATION = 1e20  # Past this, not even a QR gives directions that a bound can trust.
NO_RETREAT = -1.0  # In place of the share that `retreat` keeps.
ROUGH, ROUGH_REACH = 0.5, 0.5  # A rough fit is within this part of one row's deviance, and this of every η.


@merged
def retreat(data: Data, scratch: Scratch, bench: Bench, fit: Fit, share: float) -> float:
    """Keep a share of the way from the null model, and less while rows far on the wrong side rule the deviance.

    There the deviance is all corners, and Newton's method crawls. Returns the deviance.
    """
    facts, coefficients = fit.facts[0], row_of(fit.vectors, COEFFICIENTS)
    while True:
        for k in range(facts.count):
            null = 0.0 if k else data.intercept
            coefficients[k] = null + share * (coefficients[k] - null) if share else null
        deviance = evaluate(data, scratch, bench, fit)
        gradient = row_of(fit.vectors, GRADIENT)
        outward = 2 * (data.intercept * gradient[0] - sum_of_products(gradient, coefficients, facts.count))
        if not share or (deviance < 1.5 and outward < 0.5 * deviance + 1e-6) or halted(scratch):
            return deviance
        share = 0.5 if deviance < 1.5 else 0.0


@merged
def search_line(
    data: Data, scratch: Scratch, bench: Bench, fit: Fit, promise: float, reach: float
) -> tuple[float, float]:
    """Go along Newton's step: less far if the deviance rises, and further while it falls as under separation.

    Returns the deviance and the multiple of the step.
    """
    facts, coefficients, step = fit.facts[0], row_of(fit.vectors, COEFFICIENTS), row_of(fit.vectors, STEP)
    longest = (30 + 2 * facts.extent) / reach
    length, wanted, best, may_grow = 0.0, min(1.0, longest), facts.deviance, True
    while True:
        add_scaled(coefficients, wanted - length, step, facts.count)
        length, deviance = wanted, evaluate(data, scratch, bench, fit)
        slope = sum_of_products(row_of(fit.vectors, GRADIENT), step, facts.count)
        if halted(scratch) or not length * reach > 1e-3:
            return deviance, length
        if not deviance <= best + facts.margin:
            fall = promise * length
            wanted = length * (0.5 if length > 1 else max(0.1, fall / (deviance - best + 2 * fall)))
            best, may_grow = facts.deviance, False
        elif may_grow and slope > (0.01 * VANISHED if length > 1 else 0.25 * promise) and 1 <= length <= longest / 2:
            wanted, best = 2 * length, deviance
        else:
            return deviance, length


@compiled
def fit_model(data: Data, scratch: Scratch, bench: Bench, fit: Fit, bar: float, exact_below: float) -> None:
    """Fit the listed columns from `bench.start`, until the deviance is known to be at least `bar`, or is known roughly,
    or if it may be below `exact_below`, exactly. The facts then hold a bound, `least`, and an `estimate`.

    Under separation the steps go on until the rows that they separate weigh nothing, which gives the infimum.
    """
    facts, coefficients, step = fit.facts[0], row_of(fit.vectors, COEFFICIENTS), row_of(fit.vectors, STEP)
    count, promise, share, deviance = facts.count, np.inf, 1.0, np.inf
    for k in range(count):
        coefficients[k] = bench.start[fit.columns[k]]
    facts.least, facts.inverted, retreats = 0.0, 0, 0
    for steps in range(MOST_STEPS):
        if share != NO_RETREAT:
            deviance, promise = retreat(data, scratch, bench, fit, share), np.inf
        if halted(scratch):
            return
        factor_by_cholesky(data, scratch, bench, fit)
        promised, promise = promise, solve(bench, fit)
        if not facts.inflation < GRAM_INFLATION:
            factor_by_qr(data, scratch, bench, fit)
            promise = solve(bench, fit)
        gap, reach, _ = move_means(data, scratch, bench, fit, step, 0)
        magnitude = 0.0
        for k in range(count):
            fit.vectors[TARGET, k], magnitude = coefficients[k] + step[k], magnitude + abs(coefficients[k])
        noise = 1e-15 * magnitude * (fit.hessian[0, 0] * abs(deviance) / data.height) ** 0.5  # From rounding η.
        stalled = 0.9 * promised < promise < 1e-9 and deviance >= facts.deviance
        facts.deviance, facts.margin = deviance, 1e-11 * deviance + 1e-13 + 100 * noise
        facts.estimate = max(deviance - promise, 0.0)
        if deviance < NOTHING or facts.separated:
            facts.least = facts.estimate = 0.0
            return
        # While rows are being separated, their curvature may hide a gain from the others, so they must vanish first.
        if stalled or (promise * reach < 0.05 * tie_width(deviance) + noise if reach < 0.5 else promise < VANISHED):
            facts.least = facts.estimate - facts.margin - (promise if stalled else 0.0)
            return
        facts.least = max(facts.least, deviance - gap - facts.margin)
        rough = promise * data.height < ROUGH * deviance and reach < ROUGH_REACH
        if facts.least >= bar or (rough and facts.least >= exact_below):
            return
        deviance, length = search_line(data, scratch, bench, fit, promise, reach)
        share = NO_RETREAT
        # Short steps early on mean a bad start, and a fit that drags on begins again from the null model.
        if length < 0.2 and retreats < 3 and steps < 8:
            share, retreats = 0.25, retreats + 1
        elif steps == MOST_STEPS // 4:
            share = 0.0
    facts.estimate, facts.inflation = facts.deviance, np.inf


@merged
def fit_roughly(data: Data, scratch: Scratch, bench: Bench, fit: Fit, bar: float) -> None:
    fit_model(data, scratch, bench, fit, bar, -np.inf)
