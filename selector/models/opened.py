"""One opened model, as plain tables: its criteria, its coefficients, its analysis of variance and its rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import linalg, special

from selector.errors import counted, listing, quoted
from selector.models.clustered import Clustered
from selector.models.criteria import CRITERIA, criteria_of, model_table
from selector.models.definitions import Definition
from selector.models.least_squares import INTERCEPT, Solution, least_squares
from selector.models.moves import P_VALUE, Neighbourhood, nested_test
from selector.models.newey_west import NeweyWest
from selector.models.prediction import predict
from selector.models.press import press_from, spare_leverage
from selector.models.printing import formula
from selector.models.report import Printout, Report
from selector.models.row_statistics import cooks_d, standardized, studentized
from selector.models.sandwich import ERROR_DF, NO_TEST, Dependence, Sandwich, Wald
from selector.terms.columns import rows_named
from selector.terms.problem import Problem
from selector.terms.separation import Separation

AFTER_SELECTION = "After selection, p-values and intervals are too optimistic."
FEW_DF = 4  # Below this, Satterthwaite's approximation is not to be trusted (Tipton, 2015).

SEQUENTIAL = Definition("Type I", "What a term adds to those above it.", "the fall in RSS or deviance as it enters")
PARTIAL = Definition(
    "Type II", "What a term adds to all others that do not contain it.", "the rise in RSS or deviance as it leaves"
)
_INTERVAL = Definition(
    "95% interval", "The values of the coefficient that fit these rows.", "estimate ± t quantile × std. error"
)


class Model(Report):
    """A least-squares model. `GeneralizedModel` replaces what a likelihood changes."""

    caveat = AFTER_SELECTION
    _about_classical: ClassVar = {
        "estimate": Definition("Estimate", "The change per unit, with the other terms held fixed.", "(XᵀWX)⁻¹XᵀWy"),
        "std_error": Definition("Std. error", "How much the estimate would vary between samples.", "s·√diag (XᵀWX)⁻¹"),
        "lower": _INTERVAL,
        "upper": _INTERVAL,
        "t": Definition(
            "t", "The estimate in standard errors; beyond ±2 is unlikely by chance.", "estimate/std. error"
        ),
        "p_value": P_VALUE,
        "standardized": Definition("Standardized", "The estimate in standard deviations.", "estimate × sd(x)/sd(y)"),
        "vif": Definition(
            "VIF", "How many times the other columns inflate its variance.", "1/(1 − R² of it on the others)"
        ),
    }
    separation: Separation | None = None
    separated: tuple[str, ...] = ()  # The terms that predict some rows perfectly.

    def __init__(self, problem: Problem, terms: tuple[str, ...], dependence: Dependence | None = None) -> None:
        self.problem, self.terms, self.dependence = problem, terms, dependence
        named = problem.named_columns(terms)
        self._owners, self._names = [term for term, _ in named], [name for _, name in named]
        self._neighbours = Neighbourhood(problem, terms)
        self.solution = self._solve()
        self.results = self.solution.results
        self.p = len(self.solution.kept) + 1
        self.is_perfect = self._neighbours.rss <= problem.perfect_rss

    def _solve(self) -> Solution:
        return least_squares(self.problem, self.terms, self._names)

    @cached_property
    def sandwich(self) -> Sandwich | None:
        """The errors that allow for groups or an order in time, if there are any."""
        if self.dependence is None:
            return None
        kind = NeweyWest if self.dependence.in_time else Clustered
        return kind(self.solution, self.working_residuals * (not self.is_perfect), self.dependence)

    @property
    def errors(self) -> str:
        """Which standard errors the model has, in a few words."""
        return self.dependence.label if self.dependence else "classical"

    @property
    def about_coefficients(self) -> dict[str, Definition]:
        about = dict(self._about_classical)
        if self.sandwich is None:
            return about
        for name in about.keys() & {"ratio_lower", "ratio_upper"}:
            about[name] = replace(about[name], written=f"exp({_INTERVAL.written})")
        about["std_error"] = replace(about["std_error"], written=self.sandwich.written)
        about["t"], items = replace(about["t"], label="t"), list(about)
        items.insert(items.index("p_value"), "df")
        return {name: about.get(name, ERROR_DF) for name in items}

    @cached_property
    def criteria(self) -> pd.Series:
        """The model's row of a search table, with PRESS."""
        row = model_table(self.problem, [self.terms], [self._neighbours.rss], [self.p]).iloc[0].to_dict()
        return pd.Series(row | self._row_by_row_scores())

    def _row_by_row_scores(self) -> dict[str, float]:
        press = press_from(self.weighted_residuals, self.solution.leverage)
        by_press = (criterion for criterion in CRITERIA.values() if criterion.source == "press")
        return {criterion.name: float(criterion.value(self.problem, press, self.p)) for criterion in by_press}

    @cached_property
    def weighted_residuals(self) -> np.ndarray:
        return np.asarray(self.results.wresid)

    @property
    def working_residuals(self) -> np.ndarray:
        """Weighted, and on the scale of the linear predictor."""
        return self.weighted_residuals

    def positions_of(self, term: str) -> np.ndarray:
        """Where a term's columns stand in `results.params`."""
        return 1 + np.flatnonzero([self._owners[column] == term for column in self.solution.kept])

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """One row per design column, with 95% intervals. A column that the earlier ones determine is blank."""
        results, solution = self.results, self.solution
        lengths = self.problem.reduction.lengths
        response_unit = lengths[-1] if self.problem.law.is_least_squares else np.sqrt(self.problem.row_weights.sum())
        spreads = lengths[solution.columns[solution.kept]] / response_unit
        with np.errstate(divide="ignore", invalid="ignore"):
            interval = np.asarray(results.conf_int())
            found = {
                "estimate": results.params,
                "std_error": results.bse,
                "t": results.tvalues,
                "p_value": results.pvalues,
                "lower": interval[:, 0],
                "upper": interval[:, 1],
                "standardized": np.r_[np.nan, np.asarray(results.params)[1:] * spreads],
                "vif": np.r_[np.nan, np.sum(solution.whitener**2, axis=1) * solution.lengths**2],
            }
            if self.sandwich:
                found |= _t_tests(np.asarray(results.params), *self.sandwich.errors(solution.coefficient_contrasts))
        values = np.full((len(self._names) + 1, len(found)), np.nan)
        values[np.r_[0, solution.kept + 1]] = np.column_stack(list(found.values()))
        table = pd.DataFrame(values, [INTERCEPT, *self._names], list(found))
        if self.is_perfect:
            table[["t", "p_value"]] = np.nan
        table.insert(0, "term", ["", *self._owners])
        return table

    @cached_property
    def observations(self) -> pd.DataFrame:
        """One row per row used. `standardized` and `studentized` are the internal and external residuals."""
        leverage, spare_df = self.solution.leverage, self.problem.n - self.p
        spare = spare_leverage(leverage)
        fitted = np.asarray(self.results.fittedvalues)
        with np.errstate(divide="ignore", invalid="ignore"):
            internal = standardized(self.weighted_residuals, spare, np.nan if self.is_perfect else self.results.scale)
            external = studentized(internal, spare_df)
        columns = {
            "observed": self.problem.y,
            "fitted": fitted,
            "residual": self.problem.y - fitted,
            "standardized": internal,
            "studentized": external,
            "leverage": leverage,
            "cooks_d": cooks_d(internal, leverage, spare, self.p),
        }
        return pd.DataFrame(columns, self.problem.index, copy=False)

    @cached_property
    def anova(self) -> pd.DataFrame:
        """Sequential (type I) and partial (type II) sums of squares. Type II omits terms that need the one tested.

        With groups or an order, the partial tests are Wald's, and the sequential ones are blank.
        """
        problem, law = self.problem, self.problem.law
        places = [self.positions_of(term) - 1 for term in self.terms]
        removals = []
        for term in self.terms:
            others = [other for other in self.terms if term not in problem.needs[other]]
            model = self._neighbours if len(others) == len(self.terms) else Neighbourhood(problem, others)
            removals += model.removals([term])
        kinds = {
            "sequential": (np.array([len(place) for place in places]), self._sequential_gains(places)),
            "partial": (np.array([move.df for move in removals]), np.array([move.squares for move in removals])),
        }
        rss, error_df, table = self._neighbours.rss, problem.n - self.p, {}
        for kind, (df, squares) in kinds.items():
            statistic, log_p = nested_test(problem, squares, df, np.nan if self.is_perfect else rss, error_df)
            table[f"{kind}_df"] = np.r_[df, error_df].astype(int)
            table[f"{kind}_{'ss' if law.is_least_squares else 'deviance'}"] = np.r_[squares, rss]
            table[f"{kind}_{law.statistic}"], table[f"{kind}_p"] = (
                np.r_[statistic, np.nan],
                np.r_[np.exp(log_p), np.nan],
            )
        if self.dependence:
            f, wald_df, p = np.array([*map(self._partial_test, self.terms), NO_TEST]).T
            table[f"sequential_{law.statistic}"] = table["sequential_p"] = np.full(len(f), np.nan)
            table[f"partial_{law.statistic}"] = wald_statistic(problem, f, table["partial_df"])
            table |= {"partial_p": p, "partial_error_df": wald_df}
        return pd.DataFrame(table, [*self.terms, "Residuals"])

    def _partial_test(self, term: str) -> Wald:
        others = tuple(other for other in self.terms if term not in self.problem.needs[other])
        model = self if others == self.terms else type(self)(self.problem, others, self.dependence)
        return model.wald_test([other for other in others if other != term])

    def wald_test(self, smaller: Sequence[str]) -> Wald:
        """Of what this model adds to one with fewer terms, given its groups or order."""
        assert self.sandwich
        reduction, columns = self.problem.reduction, self.problem.columns_of(smaller)
        kept, within = self.solution.columns[self.solution.kept], columns[reduction.basis(columns).kept]
        if np.isin(within, kept).all():
            combinations = np.eye(len(kept))[~np.isin(kept, within)]
        else:  # A column that is aliased here counts in the smaller model.
            shares = np.linalg.lstsq(reduction.r[:, kept], reduction.r[:, within])[0]
            combinations = linalg.qr(shares)[0].T[len(within) :]
        if self.separation and (np.abs(combinations[:, self.separation.unbounded[1:]]) > 1e-9).any():
            return NO_TEST
        return self.sandwich.test(combinations * reduction.lengths[kept])

    def _sequential_gains(self, places: list[np.ndarray]) -> np.ndarray:
        reduction = self.problem.reduction
        along = reduction.basis(self.solution.columns).q.T @ reduction.response
        return np.array([np.sum(along[place] ** 2) * self.problem.tss for place in places])

    @cached_property
    def notes(self) -> list[str]:
        """Why some figures are blank, and the unit of a date."""
        pinned = self.problem.index[np.isnan(spare_leverage(self.solution.leverage))]
        aliased = [self._names[column] for column in np.setdiff1d(np.arange(len(self._names)), self.solution.kept)]
        blank = "PRESS is blank, as is" if self.problem.law.is_least_squares else "There is no value for"
        dates = [term for term in self.terms if self.problem.is_date(term)]
        notes = {
            self._caution(): self.is_perfect or self.separated,
            f"{blank} the studentized residual of {rows_named(pinned)}: with leverage 1, "
            "such a row has a parameter to itself.": len(pinned) and not self.separated,
            f"No coefficient for {quoted(aliased, 3)}, which the other columns determine.": aliased,
            f"The effect of {quoted(dates)} is per day.": dates,
        }
        return [note for note, applies in notes.items() if applies] + self.notes_on_errors

    @property
    def notes_on_errors(self) -> list[str]:
        if not (self.sandwich and self.dependence) or self.is_perfect:
            return []
        if self.dependence.fault:
            return [f"There are no standard errors. {self.dependence.fault}"]
        table, unit = self.coefficients.dropna(subset="estimate"), self.sandwich.unit
        blank = table.index[table["std_error"].isna()]
        thin = table["term"][(table["df"] < FEW_DF) & (table["term"] != "")].unique()
        notes = {
            f"No standard error for {quoted(blank, 3)}: that needs several {unit} to compare, and the model fits "
            "the deciding ones exactly.": len(blank),
            f"Few independent {'stretches of time' if self.dependence.in_time else unit} inform {quoted(thin, 3)} "
            f"(under {FEW_DF} df), so tests are rough.": len(thin),
        }
        return [note for note, applies in notes.items() if applies]

    def _caution(self) -> str:
        return "This model fits perfectly, which is likely a leak. Tests and some criteria are blank."

    def predict(self, new_rows: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
        """Predictions with intervals, on the response's original scale; see `prediction.predict` for the columns."""
        return predict(self.problem, self.terms, self.solution, new_rows, level, self.separation, self.sandwich)

    def printout(self) -> Printout:
        errors = [f"Errors are {self.errors}."] if self.dependence else []
        return Printout([self._title()], self._digest(), [*errors, *self.notes, self.caveat], None)

    def _digest(self) -> pd.DataFrame:
        return self.coefficients[["estimate", "std_error", "lower", "upper", "p_value", "vif"]]

    def _title(self) -> str:
        own = criteria_of(self.problem)
        scores = listing(
            f"{own[name].label} {self.criteria[name]:.4f}" for name in ("r2", "adj_r2", "aic") if name in own
        )
        return f"{self.problem.response} ~ {formula(self.terms)} ({counted(self.problem.n, 'row')}): {scores}"


def wald_statistic(problem: Problem, f: np.ndarray, df: np.ndarray) -> np.ndarray:
    """On the scale of the family's own statistic: F, or χ²."""
    return f if problem.law.is_least_squares else f * df


def _t_tests(estimates: np.ndarray, errors: np.ndarray, df: np.ndarray) -> dict[str, np.ndarray]:
    t, reach = estimates / errors, special.stdtrit(df, 0.975) * errors
    tests = {"std_error": errors, "t": t, "p_value": 2 * special.stdtr(df, -np.abs(t)), "df": df}
    return tests | {"lower": estimates - reach, "upper": estimates + reach}
