"""The deviance at a fit's coefficients, and the quadratic that touches it there."""

from selector.search.deviance.arrays import (
    CHUNK,
    COEFFICIENTS,
    GRADIENT,
    HEADROOM,
    LOG_RESPONSE,
    OFFSET,
    RESIDUAL,
    RESPONSE,
    STEP,
    VARIANCE,
    WEIGHT,
    WHITENED,
    Bench,
    Data,
    Fit,
)
from selector.search.deviance.elementary import exp, exp_remainder, log1p
from selector.search.deviance.products import add_products, clear, combine, dot, from_row
from selector.search.deviance.small import add_scaled, mix, sum_of_products
from selector.search.kernel.arrays import LANES, Scratch
from selector.search.kernel.compiling import compiled
from selector.search.kernel.lanes import greater, greatest, load, repeat, row_of, start_of, store, total, where_below
from selector.search.kernel.turns import halted, spend


@compiled
def evaluate(data: Data, scratch: Scratch, bench: Bench, fit: Fit) -> float:
    """The deviance at the fit's coefficients. Fills its rows and its gradient."""
    count, linear, gradient = fit.facts[0].count, start_of(bench.chunk), row_of(fit.vectors, GRADIENT)
    coefficients, deviance, extent = row_of(fit.vectors, COEFFICIENTS), 0.0, repeat(0.0)
    worst = repeat(-1.0)  # How far any row lies on the wrong side.
    for k in range(count):
        gradient[k] = 0.0
    for first in range(0, data.height, CHUNK):
        rows, losses = min(CHUNK, data.height - first), repeat(0.0)
        combine(linear, from_row(data.x, 0, first), data.x.shape[1], start_of(fit.columns), coefficients, count, rows)
        for row in range(first, first + rows, LANES):
            eta = load(linear, row - first) + load(row_of(data.given, OFFSET), row)
            y, weight = load(row_of(data.given, RESPONSE), row), load(row_of(data.given, WEIGHT), row)
            size = greater(eta, 0.0 - eta)
            if data.binomial:
                odds, against = exp(0.0 - size), (1.0 - 2.0 * y) * load(linear, row - first)
                worst = greater(where_below(0.0, weight, against, -1.0), worst)
                likely = 1.0 / (1.0 + odds)
                mean = where_below(eta, 0.0, odds * likely, likely)
                headroom = where_below(eta, 0.0, likely, odds * likely)
                loss, residual = log1p(odds) + greater((1.0 - 2.0 * y) * eta, 0.0), y * headroom - (1.0 - y) * mean
            else:
                mean, headroom = exp(eta), repeat(1.0)
                excess, residual = eta - load(row_of(data.given, LOG_RESPONSE), row), y - mean
                near = where_below(0.5, y, excess * excess, 1.0)  # There a large count would cancel its loss away.
                loss = where_below(near, 0.01, y * exp_remainder(excess), mean - y - y * excess)
            losses, extent = losses + weight * loss, greater(size, extent)
            store(row_of(fit.by_row, VARIANCE), row, weight * greater(mean * headroom, data.least_variance))
            store(row_of(fit.by_row, RESIDUAL), row, weight * residual)
            store(row_of(fit.by_row, HEADROOM), row, headroom)
        deviance += 2 * total(losses)
        for k in range(count):
            gradient[k] += dot(from_row(data.x, fit.columns[k], first), from_row(fit.by_row, RESIDUAL, first), rows)
        if halted(scratch):
            break
    spend(scratch, 200 + data.height * (10 + count) // 8)
    fit.facts[0].extent = greatest(extent)
    fit.facts[0].separated = data.binomial and greatest(worst) < -0.01
    return deviance


@compiled
def factor_by_cholesky(data: Data, scratch: Scratch, bench: Bench, fit: Fit) -> None:
    """Fill the Hessian, and put its upper triangular factor in `bench.spare`."""
    count, hessian, stride = fit.facts[0].count, start_of(fit.hessian), fit.hessian.shape[1]
    columns = (start_of(fit.columns), count)
    clear(hessian, stride, count + 3, count + 3)
    for first in range(0, data.height, CHUNK):
        x, weights = from_row(data.x, 0, first), from_row(fit.by_row, VARIANCE, first)
        rows = min(CHUNK, data.height - first)
        add_products(hessian, stride, x, data.x.shape[1], columns, columns, weights, rows, True)
        if halted(scratch):
            break
    for i in range(count):
        for j in range(i):
            fit.hessian[j, i] = fit.hessian[i, j]
    for i in range(count):
        row = row_of(bench.spare, i)
        mix(row, from_row(bench.spare, 0, i), bench.spare.shape[1], bench.spare, i, count)
        pivot = max(fit.hessian[i, i] - row[i], 1e-20 * fit.hessian[i, i]) ** -0.5
        for j in range(count):
            row[j] = (fit.hessian[i, j] - row[j]) * pivot if j > i else 0.0
        row[i] = 1 / pivot
    spend(scratch, 300 + (data.height + 4 * count) * (count + 3) ** 2 // 50)


@compiled
def factor_by_qr(data: Data, scratch: Scratch, bench: Bench, fit: Fit) -> None:
    """The same factor without squaring the condition number: each chunk of rows is reflected into it."""
    count, triangle = fit.facts[0].count, bench.spare
    clear(start_of(triangle), triangle.shape[1], count, count)
    for first in range(0, data.height, CHUNK):
        rows, roots = min(CHUNK, data.height - first), row_of(bench.chunk, count)
        for row in range(rows):
            roots[row] = fit.by_row[VARIANCE, first + row] ** 0.5
        for k in range(count):
            column = from_row(data.x, fit.columns[k], first)
            for row in range(0, rows, LANES):
                store(row_of(bench.chunk, k), row, load(column, row) * load(roots, row))
        for k in range(count):
            column = row_of(bench.chunk, k)
            length = (triangle[k, k] ** 2 + dot(column, column, rows) + 1e-34 * fit.hessian[k, k]) ** 0.5
            head, triangle[k, k] = triangle[k, k] + length, length
            for j in range(k + 1, count):
                along = (head * triangle[k, j] + dot(column, row_of(bench.chunk, j), rows)) / (head * length)
                triangle[k, j] = along * head - triangle[k, j]
                add_scaled(row_of(bench.chunk, j), -along, column, rows)
        if halted(scratch):
            break
    spend(scratch, data.height * (count + 3) ** 2 // 8)


@compiled
def solve(bench: Bench, fit: Fit) -> float:
    """From the factor to the root of the inverse and Newton's step; returns the fall that the step promises."""
    count, whitened, inflation = fit.facts[0].count, row_of(fit.vectors, WHITENED), 0.0
    for i in range(count):
        row, scale = row_of(fit.root, i), 1 / bench.spare[i, i]
        mix(row, from_row(bench.spare, 0, i), bench.spare.shape[1], fit.root, i, count)
        row[i] = -1.0
        for j in range(i + 1):
            row[j] *= -scale
            inflation += row[j] * row[j] * fit.hessian[j, j]
        whitened[i] = sum_of_products(row, row_of(fit.vectors, GRADIENT), i + 1)
    mix(row_of(fit.vectors, STEP), whitened, 1, fit.root, count, count)
    fit.facts[0].inflation = inflation
    return sum_of_products(whitened, whitened, count)
