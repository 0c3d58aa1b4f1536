"""Applies a user's choices about the data to the table as it was read."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from selector.analysis.spec import DataChoices, Filter
from selector.errors import InputError, quoted
from selector.tables.cells import as_numbers, with_missing_codes
from selector.terms.columns import MISSING_LEVEL, Factor, as_factor, column_values


def typed(table: pd.DataFrame, choices: DataChoices) -> pd.DataFrame:
    """Every row, numbered from 1, with the missing codes and column types applied."""
    require_columns(table, choices.types)
    data = with_missing_codes(table, choices.missing_codes) if choices.missing_codes else table
    data = data.set_axis(pd.RangeIndex(1, len(data) + 1))
    data.attrs = {}  # pandas copies these with every column that is read.
    for name, kind in choices.types.items():
        if kind == "category":
            factor = as_factor(data[name])
            data[name] = pd.Categorical.from_codes(factor.codes, factor.levels)
        elif data[name].dtype.kind == "b":
            data[name] = data[name].astype(float)
        elif isinstance(column_values(data[name]), Factor):
            data[name] = as_numbers(data[name].astype("str"))
            if data[name].isna().all():
                raise InputError(f"`{name}` holds no numbers, so it has to stay a category.")
    return data


def filtered(data: pd.DataFrame, filters: Mapping[str, Filter]) -> pd.DataFrame:
    require_columns(data, filters)
    passes = [passing(data[name], rule) for name, rule in filters.items()]
    if not passes:
        return data
    if not (kept := np.logical_and.reduce(passes)).any():
        raise InputError(f"That filter on {quoted(filters)} would leave no rows. Widen it.")
    return data[kept]


def passing(column: pd.Series, rule: Filter) -> np.ndarray:
    if rule.levels is not None:
        factor, wanted = as_factor(column), set(rule.levels)
        return np.array([level in wanted for level in (*factor.levels, MISSING_LEVEL)])[factor.codes]
    if isinstance(values := column_values(column), Factor):
        raise InputError(f"`{column.name}` holds categories, so it cannot be filtered by a range. Clear its filter.")
    least, most = -np.inf if rule.least is None else rule.least, np.inf if rule.most is None else rule.most
    return (least <= values) & (values <= most)


def require_columns(data: pd.DataFrame, names: Iterable[str | None]) -> None:
    if lacking := [name for name in names if name is not None and name not in data.columns]:
        raise InputError(f"The table has no column {quoted(lacking)}. Choose one that it has.")
