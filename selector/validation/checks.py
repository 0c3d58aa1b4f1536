"""Arguments that several kinds of validation take."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import InputError, counted, whole_number
from selector.terms.columns import rows_named
from selector.terms.problem import Problem


def seeded(seed: int) -> np.random.Generator:
    return np.random.default_rng(whole_number("seed", seed, 0))


def group_numbers(problem: Problem, groups: str | ArrayLike | None) -> np.ndarray:
    """Each row's group, numbered from 0. Without groups, each row is its own."""
    if groups is None:
        return np.arange(problem.n)
    numbers = pd.factorize(per_row(problem, groups, "groups"), sort=True)[0]
    if not numbers.any():
        raise InputError("Every row is in the same group. Choose another column for the groups, or none.")
    return numbers


def time_numbers(problem: Problem, order: str | ArrayLike, groups: object = None) -> np.ndarray:
    """Each row's place among the distinct times, from 0. An `order` of True is that of the rows."""
    if groups is not None:
        raise InputError("The rows can follow groups or time order, but not both. Choose one.")
    if order is True:
        return np.arange(problem.n)
    given, named = per_row(problem, order, "time order"), f" in `{order}`" if isinstance(order, str) else ""
    if given.dtype.kind not in "fiuMm" and not getattr(given.dtype, "ordered", False):
        raise InputError(f"The time order{named} is text. Use dates (see `pd.to_datetime`) or numbers.")
    if not (times := pd.factorize(given, sort=True)[0]).any():
        raise InputError(f"Every row has the same value{named}, so it gives no time order. Choose another.")
    return times


def units_to_draw(problem: Problem, groups: str | ArrayLike | None, order: str | ArrayLike | None) -> np.ndarray:
    """What a resample takes or leaves whole: rows, groups, or √T blocks of T consecutive times (Carlstein, 1986)."""
    if order is None:
        return group_numbers(problem, groups)
    times = time_numbers(problem, order, groups)
    count = int(times.max()) + 1
    return times * math.ceil(math.sqrt(count)) // count


def per_row(problem: Problem, given: str | ArrayLike, what: str) -> pd.Series:
    """A label for each row used, from a column's name, or from one label per row of the table or per row used."""
    data = problem.data
    if isinstance(given, str):
        if given not in data.columns:
            raise InputError(f"There is no column `{given}` to give the {what}. Choose a column of the table.")
        labels = data[given]
    elif isinstance(given, pd.Series) and given.index.is_unique and problem.index.isin(given.index).all():
        labels = given.reindex(problem.index)
    elif np.ndim(given) == 1:
        labels = pd.Series(given)
    else:
        raise InputError(f"The {what} must be a column's name or one label per row, not {given!r}.")
    if len(labels) == len(data):
        labels = labels.iloc[problem.rows.used]
    elif len(labels) != problem.n:
        raise InputError(f"There are {counted(len(labels), 'label')} for {len(data):,} rows. Give one per row.")
    if (gaps := labels.isna().to_numpy()).any():
        source = f"`{given}`" if isinstance(given, str) else "The label"
        raise InputError(
            f"{source} is missing in {rows_named(problem.index[gaps])}, so it cannot give the {what}. "
            "Fill it in, or leave those rows out."
        )
    return labels.set_axis(problem.index)
