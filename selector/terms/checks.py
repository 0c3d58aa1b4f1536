"""Whether a table's columns can play the parts that a problem gives them."""

from collections.abc import Iterable, Mapping

import pandas as pd

from selector.errors import InputError, listing, quoted
from selector.tables.cells import stray_text
from selector.tables.limits import Limits
from selector.terms.columns import MISSING_LEVEL, Columns, Factor, StrayText, Values
from selector.terms.families import Family
from selector.terms.response import event_indicator, outcomes, require_counts, usable_exposure
from selector.terms.rows import CommonRows
from selector.terms.term import Part, Term


def check_response(term: Term, data: pd.DataFrame, columns: Columns) -> None:
    if len(term.parts) > 1:
        raise InputError(f"The response must be one column, and `{term.name}` is a product. Choose one.")
    if isinstance(columns[term.columns[0]], Factor):
        _refuse_stray_text(data, term.columns[0], is_response=True)


def usual_family(response: Part, values: Values, event: object, exposure: str | None) -> str:
    yes_or_no = response.is_plain and (event is not None or isinstance(values, Factor) or outcomes(values))
    return "poisson" if exposure is not None else "binomial" if yes_or_no else "gaussian"


def read_response(
    law: Family, response: Part, event: object, exposure: str | None, data: pd.DataFrame, columns: Columns
) -> str | None:
    """Puts the response and the exposure into `columns` as the family reads them. Returns a yes/no response's event."""
    name, values = response.column, columns[response.column]
    for option, given, owner in (("An event", event, "binomial"), ("An exposure", exposure, "poisson")):
        if given is not None and law.name != owner:
            raise InputError(f"{option} belongs to the {owner} family. Choose that family, or leave it out.")
    if not (law.is_least_squares or response.is_plain):
        raise InputError(f"{law.label} regression has its own link. Use `{name}` as it is, not `{response.name}`.")
    if law.name == "binomial":
        chosen, columns[name] = event_indicator(name, values, event)
        return chosen
    if isinstance(values, Factor):
        held = f"holds text or categories ({quoted(values.levels, 3)})" if values.levels else "is empty"
        raise InputError(f"`{name}` {held}. Choose a numeric response, or the binomial family.")
    if law.name == "poisson":
        require_counts(name, values, data.index)
    if exposure:
        if exposure == name or exposure not in data.columns:
            raise InputError(f"The exposure must be another column as it is, and `{exposure}` is not.")
        columns[exposure] = usable_exposure(exposure, columns[exposure], values, data.index)
    return None


def candidates_among(listed: list[Term], forced: list[Term], excluded: list[Term]) -> list[Term]:
    left_out = set(excluded)
    if both := [term.name for term in dict.fromkeys(forced) if term in left_out]:
        raise InputError(f"{quoted(both)} cannot be both forced in and excluded. Choose one.")
    return [term for term in dict.fromkeys([*listed, *forced]) if term not in left_out]


def check_candidates(
    candidates: list[Term], response: Term, omitted: Mapping[str, str], data: pd.DataFrame, columns: Columns
) -> None:
    if not candidates:
        reasons = listing(f"`{name}` ({reason})" for name, reason in omitted.items())
        why = f" Left out: {reasons}." if reasons else ""
        raise InputError(f"There are no predictors for `{response.name}`.{why} Include at least one other column.")
    for term in candidates:
        for part in term.parts:
            if part.column == response.columns[0]:
                raise InputError(f"`{term.name}` cannot predict `{response.name}`: it is made from the response.")
            if isinstance(columns[part.column], Factor):
                _refuse_stray_text(data, part.column)
                if not part.is_plain:
                    raise InputError(f"`{part.name}` needs numbers, and `{part.column}` holds categories.")


def values_on(
    rows: CommonRows, names: Iterable[str], reference: Mapping[str, str], data: pd.DataFrame, columns: Columns
) -> dict[str, Values]:
    """These columns on the rows used, each factor with its reference level first."""
    values: dict[str, Values] = {}
    for name in names:
        column = columns[name][rows.used]
        values[name] = column.observed(reference.get(name)) if isinstance(column, Factor) else column
    for name, level in reference.items():
        factor = columns[name] if name in data.columns else None
        if not isinstance(factor, Factor) or level not in (*factor.levels, MISSING_LEVEL):
            raise InputError(f"`{level}` is not a category of `{name}`. Choose another reference level.")
    return values


def check_size(rows: int, widths: Mapping[str, int]) -> None:
    """`widths` are each term's count of design columns."""
    limits, width = Limits.from_environment(), sum(widths.values())
    most, widest = max((count, name) for name, count in widths.items())
    hint = f"`{widest}` alone needs {most:,}. " if most > 20 else ""
    if width > limits.design_columns:
        raise InputError(
            f"These terms need {width:,} design columns, and the limit is {limits.design_columns:,}. "
            f"{hint}Leave some terms out."
        )
    if rows * width > limits.design_cells:
        raise InputError(
            f"{rows:,} rows by {width:,} design columns is more than the limit of "
            f"{limits.design_cells:,} cells. {hint}Leave some terms or rows out."
        )


def _refuse_stray_text(data: pd.DataFrame, name: str, is_response: bool = False) -> None:
    column = data[name]
    if not isinstance(column.dtype, pd.CategoricalDtype) and len(strays := stray_text(column)):
        raise StrayText(name, strays, is_response)
