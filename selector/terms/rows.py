"""The one set of rows that every model of a problem shares."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import InputError, counted, listing
from selector.terms.columns import Columns, Factor, is_missing, rows_named
from selector.terms.term import parse_term


@dataclass(frozen=True)
class CommonRows:
    used: np.ndarray | slice
    total: int
    n: int
    lost_to: dict[str, int]  # Rows that each column lacks; a row may lack several.
    weights: np.ndarray | None

    @property
    def loss(self) -> str:
        worst_first = sorted(self.lost_to.items(), key=lambda item: (-item[1], item[0]))
        causes = listing(f"`{name}`" + f" ({count:,})" * (len(worst_first) > 1) for name, count in worst_first)
        lost = self.total - self.n
        return f"{lost:,} of {counted(self.total, 'row')} {'is' if lost == 1 else 'are'} left out for lack of {causes}."


def common_rows(
    columns: Columns, names: Collection[str], weights: str | ArrayLike | None, missing_as_category: bool
) -> CommonRows:
    needed = (name for name in names if not (missing_as_category and isinstance(columns[name], Factor)))
    gaps = {name: gap for name in needed if np.count_nonzero(gap := is_missing(columns[name]))}
    precision = None if weights is None else _weights(columns, weights)
    if precision is not None:
        gaps[weights if isinstance(weights, str) else "weights"] = ~(precision > 0)
    lost_to = {name: count for name, gap in gaps.items() if (count := int(np.count_nonzero(gap)))}
    total = len(columns.data)
    if not lost_to:
        return CommonRows(slice(None), total, total, {}, precision)
    used = np.flatnonzero(~np.logical_or.reduce([gaps[name] for name in lost_to]))
    return CommonRows(used, total, len(used), lost_to, None if precision is None else precision[used])


def _weights(columns: Columns, weights: str | ArrayLike) -> np.ndarray:
    data = columns.data
    if isinstance(weights, str):
        if weights not in data.columns:
            parse_term(weights, data.columns)
            raise InputError(f"Weights must be a column, and `{weights}` is not one. Add it to the table first.")
        values = columns[weights]
        if isinstance(values, Factor):
            raise InputError(f"`{weights}` holds text, so it cannot give weights. Choose a numeric column.")
    else:
        if isinstance(weights, pd.Series) and weights.index.is_unique and data.index.isin(weights.index).all():
            weights = weights.reindex(data.index)
        values = np.asarray(pd.to_numeric(np.ravel(weights), errors="coerce"), dtype=float)
        if len(values) != len(data):
            raise InputError(f"There are {counted(len(values), 'weight')} for {len(data):,} rows. Give one per row.")
    if (bad := (values < 0) | np.isinf(values)).any():
        raise InputError(
            f"The weight is negative or infinite in {rows_named(data.index[bad])}. "
            "Leave those rows out, or choose other weights."
        )
    return values
