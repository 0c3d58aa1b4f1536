"""Predictions for new rows, with intervals, on the response's original scale."""

import numpy as np
import pandas as pd
from scipy import special

from selector.errors import InputError, quoted
from selector.models.least_squares import LeastSquares
from selector.terms.columns import MISSING_LEVEL, Factor, Values, as_factor, read_numbers, with_text_names
from selector.terms.problem import Problem
from selector.terms.term import Part


def predict(
    problem: Problem, terms: tuple[str, ...], solution: LeastSquares, new_rows: pd.DataFrame, level: float
) -> pd.DataFrame:
    """One row per new row.

    `predicted` is the fit, which is a median once a transformed response is turned back; after a log, `smeared_mean`
    is Duan's (1983) estimate of the mean. `lower` and `upper` bound a new observation, `fit_lower` and `fit_upper`
    the fit itself. `unseen` names columns whose category the fit never saw, which get the average effect.
    `extrapolation` marks a row outside a predictor's range, or further from the centre than any fitted row.
    A row that lacks a number is blank.
    """
    if not 0 < level < 1:
        raise InputError(f"The level must lie between 0 and 1, as 0.95 does; it is {level}.")
    new_rows, results, reduction = with_text_names(new_rows), solution.results, problem.reduction
    values = new_values(problem, input_columns(problem, terms), new_rows)
    x = problem.coding.matrix([problem.definitions[term] for term in terms], values, new_rows.index)
    x -= reduction.means[solution.columns]
    whitened = x[:, solution.kept] @ solution.whitener
    weights = np.ones(problem.n) if problem.weights is None else problem.weights
    distance = 1 / weights.sum() + np.sum(whitened**2, axis=1)
    fit = reduction.means[-1] + x[:, solution.kept] @ np.asarray(results.params)[1:]
    new_weights = _new_weights(problem, new_rows, weights.mean())

    reach = special.stdtrit(results.df_resid, (1 + level) / 2) * np.sqrt(results.scale)
    response = problem.response_term.parts[0]
    table = {"predicted": turned_back(response, fit)}
    if response.function == "log" and response.power == 1:
        errors = np.asarray(results.wresid) / np.sqrt(weights.mean())
        table["smeared_mean"] = table["predicted"] * np.mean(np.exp(errors))
    for prefix, variance in (("", distance + 1 / new_weights), ("fit_", distance)):
        ends = [turned_back(response, fit + sign * reach * np.sqrt(variance)) for sign in (-1, 1)]
        table[f"{prefix}lower"], table[f"{prefix}upper"] = np.minimum(*ends), np.maximum(*ends)

    outside = distance > np.max(solution.leverage / weights) * (1 + 1e-6)
    # No root or power of the response can be negative, so such a fit has left the model's range.
    outside |= (fit < 0) & (
        response.function == "sqrt" or response.power % 2 != 1 or (response.power < 0 < problem.y.min())
    )
    outside |= _breaks_a_dependence(problem, solution, x, whitened)
    unseen = np.full(len(new_rows), "", dtype=object)
    for name, column in values.items():
        if isinstance(column, Factor):
            unseen[column.codes < 0] += f", {name}"
        elif isinstance(fitted := problem.values[name], np.ndarray):
            outside |= (column < fitted.min()) | (column > fitted.max())
    flags = {"extrapolation": outside, "unseen": [names.removeprefix(", ") for names in unseen]}
    return pd.DataFrame(table | flags, new_rows.index)


def input_columns(problem: Problem, terms: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(column for term in terms for column in problem.definitions[term].columns))


def new_values(problem: Problem, names: list[str], new_rows: pd.DataFrame) -> dict[str, Values]:
    spellings = {name.strip().casefold(): name for name in new_rows.columns}
    found = {name: name if name in new_rows.columns else spellings.get(name.casefold()) for name in names}
    if lacking := [name for name, spelling in found.items() if spelling is None]:
        raise InputError(f"The new rows lack {quoted(lacking)}. Give a column for each predictor in the model.")
    values: dict[str, Values] = {}
    for name, spelling in found.items():
        column = new_rows[spelling]
        if levels := problem.coding.levels.get(name):
            factor = as_factor(column)
            codes = {level.casefold(): code for code, level in enumerate(levels)}
            codes |= {level: code for code, level in enumerate(levels)}
            known = [codes.get(level, codes.get(level.casefold(), -1)) for level in (*factor.levels, MISSING_LEVEL)]
            values[name] = Factor(np.array(known)[factor.codes], levels)
        else:
            values[name] = read_numbers(name, column, problem.is_date(name))
    return values


def _new_weights(problem: Problem, new_rows: pd.DataFrame, average: float) -> np.ndarray:
    """A new row is as precise as its weight says or, without one, as the average fitted row."""
    if problem.weights_column is None or problem.weights_column not in new_rows.columns:
        return np.full(len(new_rows), average)
    given = read_numbers(problem.weights_column, new_rows[problem.weights_column])
    return np.where(given > 0, given, average)


def _breaks_a_dependence(problem: Problem, solution: LeastSquares, x: np.ndarray, whitened: np.ndarray) -> np.ndarray:
    """Rows in which an aliased column is not what the others imply, as in a pairing of categories never seen."""
    reduction, aliased = problem.reduction, np.setdiff1d(np.arange(x.shape[1]), solution.kept)
    columns = solution.columns[aliased]
    implied = whitened @ (reduction.basis(solution.columns).q.T @ reduction.r[:, columns]) * reduction.lengths[columns]
    return np.any(np.abs(x[:, aliased] - implied) > 1e-6 * reduction.lengths[columns], axis=1)


def turned_back(response: Part, values: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", over="ignore"):
        if response.power != 1:
            odd = response.power > 0 and response.power % 2 == 1
            values = (np.sign(values) if odd else 1) * (np.abs(values) if odd else values.clip(0)) ** (
                1 / response.power
            )
        if response.function:
            return np.exp(values) if response.function == "log" else values.clip(0) ** 2
    return values
