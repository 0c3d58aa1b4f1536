"""A first look at a table: each column's distribution, and how the columns go together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from selector.errors import InputError
from selector.tables.cells import stray_text
from selector.terms.columns import Factor, column_values, is_missing
from selector.terms.problem import Problem

BINS = 20
MOST_CORRELATED = 30
MOST_CLOSEST = 4


@dataclass(frozen=True)
class Profile:
    kind: str  # "number", "date", "category", or "mixed" for numbers with stray words.
    missing: int
    counts: np.ndarray
    edges: np.ndarray  # Of a histogram's bins.
    levels: tuple[str, ...]
    strays: pd.Series


def correlations(problem: Problem) -> pd.DataFrame:
    """Of the response and the one-column terms most correlated with it, on the rows that the models use."""
    r = problem.reduction.r
    places = {term: columns[0] for term in problem.terms if len(columns := problem.columns_of([term])) == 1}
    varying = [term for term, place in places.items() if problem.reduction.lengths[place] > 0]
    if not varying:
        raise InputError("Correlations need a numeric candidate. Include one in the list of predictors.")
    closest = sorted(varying, key=lambda term: -abs(r[:, places[term]] @ r[:, -1]))[: MOST_CORRELATED - 1]
    unit = r[:, [-1, *(places[term] for term in closest)]]
    names = [problem.response, *closest]
    return pd.DataFrame((unit.T @ unit).clip(-1, 1), names, names)


def closest_columns(problem: Problem) -> pd.DataFrame:
    """The response, and the few terms most correlated with it."""
    terms = correlations(problem).columns[1 : 1 + MOST_CLOSEST]
    return pd.DataFrame({problem.response: problem.y} | {term: problem.design([term])[:, 0] for term in terms})


def profile_of(column: pd.Series) -> Profile:
    values = column_values(column)
    missing = int(is_missing(values).sum())
    if isinstance(values, Factor):
        strays = column.iloc[:0] if isinstance(column.dtype, pd.CategoricalDtype) else stray_text(column)
        seen = values.observed()
        return Profile(
            "mixed" if len(strays) else "category", missing, np.bincount(seen.codes), np.zeros(0), seen.levels, strays
        )
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 0)
    whole = high - low < BINS and abs(high) < 1e15 and not np.any(finite % 1)
    edges = np.arange(low - 0.5, high + 1) if whole else np.linspace(low, high, BINS + 1)
    bins = np.minimum((finite - edges[0]) * ((len(edges) - 1) / (edges[-1] - edges[0] or 1)), len(edges) - 2)
    counts = np.bincount(bins.astype(int), minlength=len(edges) - 1)
    return Profile("date" if column.dtype.kind == "M" else "number", missing, counts, edges, (), column.iloc[:0])
