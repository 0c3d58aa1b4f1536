"""Whether the rows are a series. Held out at random, each would be predicted from its neighbours, which flatters."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from numpy.polynomial.legendre import legvander
from scipy import linalg

from selector.terms.columns import Factor
from selector.terms.defaults import TIME_NAME
from selector.terms.problem import Problem

FEWEST_TIMES, FEWEST_PERIODS = 30, 8
MOST_ROWS_READ = 5000
MOST_CLOCKS = 5
CLEAR_ALONG_TIME, CLEAR_ALONG_ROWS, CLEAR_Z = 0.3, 0.5, 3
RESTART = 5  # A column that is sorted within groups turns back by this many of its usual steps.
MISPLACED = 0.03  # The share of rows that may be out of place in a sorted column.
MOST_SORTED, CURVE_DEGREE = 2, 6


def serial_order(problem: Problem) -> str | bool:
    """The column of times along which residuals clearly follow one another; True for the rows' own order; or False."""
    if problem.n < FEWEST_TIMES or problem.leak:
        return False
    along_rows = _follow_on(problem, np.arange(problem.n), CLEAR_ALONG_ROWS)
    for name, times in islice(_clocks(problem), MOST_CLOCKS):
        steps = np.diff(times)
        # A year beside quarterly rows is too coarse to show the likeness, but keeps their order all the same.
        orders_rows = times.max() + 1 >= FEWEST_PERIODS and steps.min() * steps.max() >= 0
        if (along_rows and orders_rows) or _follow_on(problem, times, CLEAR_ALONG_TIME):
            return name
    return along_rows and not _is_laid_out_in_blocks(problem) and _outlasts_sorting(problem)


def serial_note(order: object) -> str:
    along = f"`{order}`" if isinstance(order, str) else "the rows"
    return f"Residuals follow one another along {along}, so that order is kept: rows drawn at random would flatter."


def _clocks(problem: Problem) -> Iterator[tuple[str, np.ndarray]]:
    """Dates; and numbers named as times, if the table is in their order, since a `time` may be a duration."""
    for name, dtype in problem.data.dtypes.items():
        is_date = dtype.kind == "M"
        if name in problem.response_term.columns or not (
            is_date or (dtype.kind in "fiu" and TIME_NAME.fullmatch(name))
        ):
            continue
        column = problem.data[name].iloc[problem.rows.used]
        if not column.hasnans and (is_date or column.is_monotonic_increasing or column.is_monotonic_decreasing):
            yield name, pd.factorize(column, sort=True)[0]


def _follow_on(problem: Problem, times: np.ndarray, least: float, curves: np.ndarray | None = None) -> bool:
    """By the correlation of each residual with the mean of those one time earlier, apart from any `curves`."""
    rows = np.argsort(times, kind="stable")[-MOST_ROWS_READ:]
    times = times[rows] - times[rows[0]]
    if (count := times[-1] + 1) < FEWEST_TIMES:
        return False
    residuals = _residuals(problem, rows)
    if curves is not None:
        residuals -= curves @ np.linalg.lstsq(curves, residuals)[0]
    earlier = np.r_[0, np.bincount(times, residuals) / np.bincount(times)][times]
    return bool(residuals @ earlier > max(least, CLEAR_Z / np.sqrt(count)) * (residuals @ residuals))


def _residuals(problem: Problem, rows: np.ndarray) -> np.ndarray:
    """Of least squares on every candidate, in any family. Where those would fit too closely, of the mean."""
    reduction, left = problem.reduction, problem.y[rows]
    if problem.p_full <= problem.n / 2:
        basis = reduction.basis(np.arange(problem.width))
        slopes = linalg.solve_triangular(basis.triangle, basis.q.T @ reduction.response)
        terms = [problem.definitions[name] for name in sorted(problem.terms)]
        values = {name: column[rows] for name, column in problem.values.items()}
        x = problem.coding.matrix(terms, values, problem.index[rows])[:, basis.kept]
        left = left - x @ (slopes * reduction.lengths[-1] / reduction.lengths[basis.kept])
    weights = problem.row_weights[rows]
    return (left - np.average(left, weights=weights)) * np.sqrt(weights)


def _is_laid_out_in_blocks(problem: Problem) -> bool:
    """As an experiment is, by treatment. Its earlier half would know nothing of most of the later one."""
    for values in problem.values.values():
        codes = values.codes if isinstance(values, Factor) else values
        earlier, later = np.array_split(codes[:: 1 + problem.n // MOST_ROWS_READ], 2)
        if len(np.unique(later)) <= len(later) / 3 and np.isin(later, earlier).mean() < 0.5:
            return True
    return False


def _outlasts_sorting(problem: Problem) -> bool:
    """Sorting by the response makes neighbours alike too, as does sorting by a column whose effect is curved."""
    rows = problem.data.iloc[problem.rows.used].tail(MOST_ROWS_READ).select_dtypes("number")
    in_order = [name for name, column in rows.items() if _is_sorted(column.dropna().to_numpy(float))]
    # Runs of one outcome could be a sorted table's or a series'.
    if problem.family == "binomial" or problem.response_term.columns[0] in in_order:
        return False
    if not (sorters := [name for name in in_order if not (rows[name].diff()[1:] == 1).all()]):
        return True
    ranks = rows[sorters[:MOST_SORTED]].rank(pct=True).fillna(0.5).to_numpy()
    curves = legvander(2 * ranks - 1, min(CURVE_DEGREE, len(rows) // 10)).reshape(len(rows), -1)
    return _follow_on(problem, np.arange(problem.n), CLEAR_ALONG_ROWS, curves)


def _is_sorted(values: np.ndarray) -> bool:
    """At least within groups. A mere trend also turns back, but by small steps."""
    steps = np.diff(values)
    against, along = sorted((steps[steps > 0], -steps[steps < 0]), key=len)
    restarts = len(along) >= 4 * len(against) > 0 and np.median(against) > RESTART * np.median(along)
    return len(along) > 1 and (len(against) <= MISPLACED * len(along) or bool(restarts))
