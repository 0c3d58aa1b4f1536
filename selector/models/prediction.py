"""Predictions for new rows, with intervals, on the response's original scale."""

import numpy as np
import pandas as pd
from scipy import special

from selector.errors import InputError, quoted
from selector.importing import late
from selector.models.definitions import Definition
from selector.models.least_squares import Solution
from selector.models.sandwich import Sandwich
from selector.terms.columns import MISSING_LEVEL, Factor, Values, as_factor, read_numbers, with_text_names
from selector.terms.problem import Problem
from selector.terms.separation import Separation
from selector.terms.term import Part

ABOUT_PREDICTIONS = {
    "predicted": Definition("Prediction", "The model's value for this row.", "xᵀb, through any link or transform"),
    "smeared_mean": Definition("Smeared mean", "The mean, after a fit to the log.", "exp(xᵀb) × mean exp(residual)"),
    "lower": Definition(
        "Prediction interval",
        "Where one new value should fall.",
        "xᵀb ± t·s·√(1 + xᵀ(XᵀX)⁻¹x); for counts, quantiles of a negative binomial",
    ),
    "fit_lower": Definition(
        "Confidence interval", "Where the true mean of such rows should lie.", "xᵀb ± quantile × std. error of xᵀb"
    ),
}


def predict(
    problem: Problem,
    terms: tuple[str, ...],
    solution: Solution,
    new_rows: pd.DataFrame,
    level: float,
    separation: Separation | None = None,
    sandwich: Sandwich | None = None,
) -> pd.DataFrame:
    """One row per new row.

    `predicted` is the fit, which is a median once a transformed response is turned back; after a log, `smeared_mean`
    is Duan's (1983) estimate of the mean. `lower` and `upper` bound a new observation, `fit_lower` and `fit_upper`
    the fit itself. `unseen` names columns whose category the fit never saw, which get the average effect.
    `extrapolation` marks a row outside a predictor's range, or further from the centre than any fitted row.
    A row that lacks a number is blank. A logistic model predicts the event's probability, and bounds no new value.
    Where a coefficient with no finite estimate decides a row, it is marked `separated` and has the limit of the fit.
    Where a `sandwich` has no error for a fit, its interval is blank, and a new value's is the classical one.
    """
    check_level(level)
    new_rows, response = with_text_names(new_rows), problem.response_term.parts[0]
    values = new_values(problem, input_columns(problem, terms), new_rows)
    x = problem.coding.matrix([problem.definitions[term] for term in terms], values, new_rows.index)
    centred = x[:, solution.kept] - solution.means
    distance = 1 / solution.weights.sum() + np.sum((centred @ solution.whitener) ** 2, axis=1)
    fit = solution.centre + centred @ np.asarray(solution.results.params)[1:]
    margin = None
    if sandwich:
        error, df = sandwich.errors(solution.contrasts(centred))
        margin = special.stdtrit(df, (1 + level) / 2) * error
    if problem.law.is_least_squares:
        table = _least_squares_table(problem, solution, new_rows, fit, distance, level, margin)
    else:
        table = _likelihood_table(problem, fit + new_offset(problem, values, new_rows.index), distance, level, margin)
        design = np.column_stack([np.ones(len(x)), x[:, solution.kept]])
        table = _at_the_limit(problem, table, separation.runaway(design) if separation else np.zeros(len(x)))

    outside = distance > np.max(solution.leverage / solution.weights) * (1 + 1e-6)
    # No root or power of the response can be negative, so such a fit has left the model's range.
    outside |= (fit < 0) & (
        response.function == "sqrt" or response.power % 2 != 1 or (response.power < 0 < problem.y.min())
    )
    outside |= _breaks_a_dependence(problem, solution, x - problem.reduction.means[solution.columns])
    unseen = np.full(len(new_rows), "", dtype=object)
    predictors = {name for term in terms for name in problem.definitions[term].columns}
    for name, column in values.items():
        if isinstance(column, Factor):
            unseen[column.codes < 0] += f", {name}"
        elif isinstance(fitted := problem.values[name], np.ndarray) and name in predictors:
            outside |= (column < fitted.min()) | (column > fitted.max())
    flags = {"extrapolation": outside, "unseen": [names.removeprefix(", ") for names in unseen]}
    return pd.DataFrame(table | flags, new_rows.index)


def _least_squares_table(
    problem: Problem,
    solution: Solution,
    new_rows: pd.DataFrame,
    fit: np.ndarray,
    distance: np.ndarray,
    level: float,
    margin: np.ndarray | None,
) -> dict[str, np.ndarray]:
    results, response, average = solution.results, problem.response_term.parts[0], solution.weights.mean()
    reach = special.stdtrit(results.df_resid, (1 + level) / 2) * np.sqrt(results.scale)
    table = {"predicted": turned_back(response, fit)}
    if response.function == "log" and response.power == 1:
        table["smeared_mean"] = table["predicted"] * np.mean(np.exp(np.asarray(results.wresid) / np.sqrt(average)))
    classical = reach * np.sqrt(distance)
    margin = classical if margin is None else margin
    scatter = reach / np.sqrt(_new_weights(problem, new_rows, average))
    for prefix, half in (("", np.hypot(scatter, np.where(np.isnan(margin), classical, margin))), ("fit_", margin)):
        ends = [turned_back(response, fit + sign * half) for sign in (-1, 1)]
        table[f"{prefix}lower"], table[f"{prefix}upper"] = np.minimum(*ends), np.maximum(*ends)
    return table


def _likelihood_table(
    problem: Problem, eta: np.ndarray, distance: np.ndarray, level: float, margin: np.ndarray | None
) -> dict[str, np.ndarray]:
    """A new count is bounded by the negative binomial whose variance is the count's own plus that of its mean."""
    law, variance, tails = problem.law, problem.dispersion * distance, np.array([[1 - level], [1 + level]]) / 2
    normal = special.ndtri((1 + level) / 2)
    margin = normal * np.sqrt(variance) if margin is None else margin
    variance = np.where(np.isnan(margin), variance, (margin / normal) ** 2)
    mean, bounds = law.mean(eta), np.full((2, len(eta)), np.nan)
    if problem.family == "poisson":
        excess = problem.dispersion - 1 + mean * variance
        usable = (mean > 1e-9) & (mean < 1e12) & (excess < 1e12)
        bounds[:, usable] = late("scipy.stats").nbinom.ppf(tails, (mean / excess)[usable], 1 / (1 + excess[usable]))
    low, high = law.mean(eta + np.array([-margin, margin]))
    high[high > 1e100] = np.inf
    return {"predicted": mean, "lower": bounds[0], "upper": bounds[1], "fit_lower": low, "fit_upper": high}


def _at_the_limit(problem: Problem, table: dict[str, np.ndarray], runaway: np.ndarray) -> dict[str, np.ndarray]:
    most, separated = 1 if problem.family == "binomial" else np.inf, runaway != 0
    limits: dict[str, np.ndarray | float] = {
        "predicted": np.where(runaway > 0, most, 0),
        "lower": np.nan,
        "upper": np.nan,
        "fit_lower": 0,
        "fit_upper": most,
    }
    return {name: np.where(separated, limits[name], column) for name, column in table.items()} | {
        "separated": separated
    }


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise InputError(f"The level must lie between 0 and 1, as 0.95 does; it is {level}.")


def input_columns(problem: Problem, terms: tuple[str, ...]) -> list[str]:
    columns = [column for term in terms for column in problem.definitions[term].columns]
    return list(dict.fromkeys([*columns, *filter(None, [problem.exposure])]))


def new_offset(problem: Problem, values: dict[str, Values], row_names: pd.Index) -> np.ndarray:
    if problem.exposure is None:
        return np.zeros(len(row_names))
    with np.errstate(divide="ignore", invalid="ignore"):  # No exposure gives no events, and a negative one is blank.
        return np.log(np.asarray(values[problem.exposure]))


def new_values(problem: Problem, names: list[str], new_rows: pd.DataFrame) -> dict[str, Values]:
    spellings = {name.strip().casefold(): name for name in new_rows.columns}
    found = {name: name if name in new_rows.columns else spellings.get(name.casefold()) for name in names}
    if lacking := [name for name, spelling in found.items() if spelling is None]:
        exposure = ", and for the exposure" * (problem.exposure in lacking)
        raise InputError(
            f"The new rows lack {quoted(lacking)}. Give a column for each predictor in the model{exposure}."
        )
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


def _breaks_a_dependence(problem: Problem, solution: Solution, x: np.ndarray) -> np.ndarray:
    """Rows in which an aliased column is not what the others imply, as in a pairing of categories never seen."""
    reduction, aliased = problem.reduction, np.setdiff1d(np.arange(x.shape[1]), solution.kept)
    columns, kept, basis = solution.columns[aliased], solution.columns[solution.kept], reduction.basis(solution.columns)
    shares = np.linalg.solve(basis.triangle, basis.q.T @ reduction.r[:, columns]) * reduction.lengths[columns]
    implied = (x[:, solution.kept] / reduction.lengths[kept]) @ shares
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
