"""Edits of the table: which one, how its columns are read, and which rows count."""

import re
from typing import Any, Literal

import pandas as pd

from selector.analysis.analysis import Analysis
from selector.analysis.edits.variables import include, with_new_defaults
from selector.analysis.opening import opening_spec
from selector.analysis.preparation import require_columns
from selector.analysis.spec import Filter, Spec
from selector.errors import InputError
from selector.tables.cells import stray_text
from selector.terms.columns import as_factor, read_numbers

__all__ = [
    "clear_filter",
    "drop_missing_categories",
    "exclude_row",
    "filter_level",
    "filter_only",
    "filter_range",
    "read_again",
    "restore_rows",
    "set_missing_codes",
    "set_reference",
    "set_type",
    "set_weights",
]


def read_again(analysis: Analysis, option: Literal["sheet", "encoding"], value: str) -> Spec:
    return opening_spec(analysis.spec.source.reading(option, value.strip()), analysis.host)


def set_type(analysis: Analysis, column: str, kind: Literal["number", "category"]) -> Spec:
    """As a number, a column's words count as missing. Choosing for a column with stray words also brings it in."""
    require_columns(analysis.table, [column])
    choices = analysis.spec.data
    filters = {name: rule for name, rule in choices.filters.items() if name != column}
    spec = _with_choices(analysis, types=choices.types | {column: kind}, filters=filters)
    if column != spec.response and len(stray_text(analysis.typed[column])):
        return include(analysis.of(spec), column, True)
    return spec


def set_missing_codes(analysis: Analysis, text: str) -> Spec:
    return _with_choices(
        analysis, missing_codes=[code.strip() for code in re.split(r";|,(?!\d)", text) if code.strip()]
    )


def drop_missing_categories(analysis: Analysis, on: bool) -> Spec:
    return _with_choices(analysis, missing_as_category=not on)


def set_weights(analysis: Analysis, column: str | None) -> Spec:
    return _with_choices(analysis, weights=column)


def set_reference(analysis: Analysis, column: str, level: str) -> Spec:
    choices = analysis.spec.data
    return analysis.spec.but(data=choices.but(reference=choices.reference | {column: level}))


def filter_level(analysis: Analysis, column: str, level: str, kept: bool) -> Spec:
    require_columns(analysis.table, [column])
    every = as_factor(analysis.typed[column]).observed().levels
    rule = analysis.spec.data.filters.get(column)
    before = every if rule is None or rule.levels is None else rule.levels
    levels = tuple(other for other in every if (kept if other == level else other in before))
    return _with_filter(analysis, column, Filter(levels=None if levels == every else levels))


def filter_only(analysis: Analysis, column: str, level: str) -> Spec:
    return _with_filter(analysis, column, Filter(levels=(level,)))


def filter_range(analysis: Analysis, column: str, end: Literal["least", "most"], value: str) -> Spec:
    require_columns(analysis.table, [column])
    rule, is_date = analysis.spec.data.filters.get(column, Filter()), analysis.typed[column].dtype.kind == "M"
    bound = float(read_numbers(column, pd.Series([value]), is_date)[0]) if value.strip() else None
    return _with_filter(analysis, column, rule.but(levels=None, **{end: bound}))


def clear_filter(analysis: Analysis, column: str) -> Spec:
    return _with_filter(analysis, column, Filter())


def exclude_row(analysis: Analysis, row: int) -> Spec:
    if row not in analysis.typed.index:
        raise InputError(f"The table has no row {row}.")
    choices = analysis.spec.data
    return analysis.spec.but(data=choices.but(excluded_rows=sorted({*choices.excluded_rows, row})))


def restore_rows(analysis: Analysis, row: int | None) -> Spec:
    """One row, or with None all of them."""
    choices = analysis.spec.data
    return analysis.spec.but(data=choices.but(excluded_rows=[r for r in choices.excluded_rows if row not in (r, None)]))


def _with_filter(analysis: Analysis, column: str, rule: Filter) -> Spec:
    filters = analysis.spec.data.filters | {column: rule}
    return _with_choices(analysis, filters={name: rule for name, rule in filters.items() if rule != Filter()})


def _with_choices(analysis: Analysis, **changes: Any) -> Spec:
    return with_new_defaults(analysis, analysis.spec.but(data=analysis.spec.data.but(**changes)))
