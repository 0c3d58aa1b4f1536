"""Whether the rows are a series. Held out at random, each would be predicted from its neighbours, which flatters."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from scipy import linalg

from selector.terms.problem import Problem

FEWEST_TIMES, FEWEST_PERIODS = 30, 8
MOST_ROWS_READ = 5000
MOST_CLOCKS = 5
CLEAR_ALONG_TIME, CLEAR_ALONG_ROWS, CLEAR_Z = 0.3, 0.5, 3
SORTED = 0.8  # With this share of its steps in one direction, a column is sorted, at least within groups.

_TIME_NAME = re.compile(r"t|(.*[^a-z])?(year|yr|quarter|month|week|day|date|hour|time|timestamp|period)s?", re.I)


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
    return along_rows and not _looks_sorted(problem)


def serial_note(order: object) -> str:
    along = f"`{order}`" if isinstance(order, str) else "the rows"
    return f"Residuals follow one another along {along}, so that order is kept: rows drawn at random would flatter."


def _clocks(problem: Problem) -> Iterator[tuple[str, np.ndarray]]:
    """Dates; and numbers named as times, if the table is in their order, since a `time` may be a duration."""
    for name, dtype in problem.data.dtypes.items():
        is_date = dtype.kind == "M"
        if name in problem.response_term.columns or not (
            is_date or (dtype.kind in "fiu" and _TIME_NAME.fullmatch(name))
        ):
            continue
        column = problem.data[name].iloc[problem.rows.used]
        if not column.hasnans and (is_date or column.is_monotonic_increasing or column.is_monotonic_decreasing):
            yield name, pd.factorize(column, sort=True)[0]


def _follow_on(problem: Problem, times: np.ndarray, least: float) -> bool:
    """By the correlation of each residual with the mean of those one time earlier."""
    rows = np.argsort(times, kind="stable")[-MOST_ROWS_READ:]
    times = times[rows] - times[rows[0]]
    if (count := times[-1] + 1) < FEWEST_TIMES:
        return False
    residuals = _residuals(problem, rows)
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


def _looks_sorted(problem: Problem) -> bool:
    """Sorting by the response, or by a column whose effect is curved, makes neighbours alike too."""
    if problem.family == "binomial":  # Its runs of one outcome could be either.
        return True
    for _, column in problem.data.iloc[problem.rows.used].tail(MOST_ROWS_READ).select_dtypes("number").items():
        steps = np.diff(column.dropna().to_numpy(float))
        ups, downs = np.sum(steps > 0), np.sum(steps < 0)
        counts_rows = column.name not in problem.response_term.columns and np.all(steps == 1)
        if not counts_rows and ups + downs > 1 and max(ups, downs) >= SORTED * (ups + downs):
            return True
    return False
