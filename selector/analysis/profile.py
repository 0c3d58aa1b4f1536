"""A first look at a table: each column's distribution, how the columns go together, and where rows were lost."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from selector.analysis.analysis import Analysis
from selector.analysis.preparation import passing
from selector.errors import InputError
from selector.tables.cells import stray_text
from selector.terms.columns import Factor, column_values, is_missing

BINS = 20
MOST_CORRELATED = 30


@dataclass(frozen=True)
class Profile:
    kind: str  # "number", "date", "category", or "mixed" for numbers with stray words.
    missing: int
    counts: np.ndarray
    edges: np.ndarray  # Of a histogram's bins.
    levels: tuple[str, ...]
    strays: pd.Series


def profiles(analysis: Analysis) -> dict[str, Profile]:
    """Of all the file's rows, so that a filter can be widened again."""
    return analysis.kept(
        ("profiles", analysis.typed_key), lambda: {name: _profile(column) for name, column in analysis.typed.items()}
    )


def rows_lost(analysis: Analysis) -> list[tuple[str, str, int]]:
    """Each cause, its column and its count. One row can have several causes."""
    choices, typed = analysis.spec.data, analysis.typed
    filters = [("filter", name, int((~passing(typed[name], rule)).sum())) for name, rule in choices.filters.items()]
    excluded = len(analysis.rows) - analysis.problem.rows.total
    gaps = [("missing", name, count) for name, count in analysis.problem.rows.lost_to.items()]
    return [*filters, *[("excluded", "", excluded)] * bool(excluded), *sorted(gaps, key=lambda gap: -gap[2])]


def correlations(analysis: Analysis) -> pd.DataFrame:
    """Of the response and the one-column terms most correlated with it, on the rows that the models use."""
    problem, r = analysis.problem, analysis.problem.reduction.r
    places = {term: columns[0] for term in problem.terms if len(columns := problem.columns_of([term])) == 1}
    varying = [term for term, place in places.items() if problem.reduction.lengths[place] > 0]
    if not varying:
        raise InputError("Correlations need a numeric candidate. Include one in the list of predictors.")
    closest = sorted(varying, key=lambda term: -abs(r[:, places[term]] @ r[:, -1]))[: MOST_CORRELATED - 1]
    unit = r[:, [-1, *(places[term] for term in closest)]]
    names = [problem.response, *closest]
    return pd.DataFrame((unit.T @ unit).clip(-1, 1), names, names)


def _profile(column: pd.Series) -> Profile:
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
