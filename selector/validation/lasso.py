"""The lasso or least angle path of a problem, with the penalty chosen by cross-validation."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import linalg

from selector.errors import InputError, counted, one_of
from selector.models.definitions import Definition
from selector.models.least_squares import INTERCEPT
from selector.models.printing import formula
from selector.models.report import Printout, Report
from selector.terms.problem import Problem
from selector.terms.reduction import one_blas_thread
from selector.terms.separation import separation_of
from selector.validation.arrangement import arranged
from selector.validation.folds import Folds, is_left_to_chance, make_folds
from selector.validation.linear import coefficient_rows, new_design, on_original_scale
from selector.validation.penalised import held_out_error, path_solver, penalty_design, penalty_grid
from selector.validation.penalty_design import PenaltyDesign
from selector.validation.progress import Progress
from selector.validation.strata import scarcity_notes

METHODS = {"lasso": "Lasso", "lar": "Least angle regression"}
ROUNDING = 1e-10
FACTORS = (
    "Each category of a factor has its own penalised column, so no reference level matters; "
    "the factor is selected whole once any of them enters."
)
PENALTY = Definition(
    "Penalty",
    "The price of large coefficients; the higher it is, the fewer terms stay.",
    "λ in (RSS or deviance)/2n + λ Σ |coefficient per standard deviation|",
)
ABOUT_COEFFICIENTS = {
    "shrunken": Definition(
        "Shrunken", "The coefficient that the penalty has pulled towards 0.", "the path's solution at this penalty"
    ),
    "refitted": Definition(
        "Refitted", "The coefficient of the same terms, fitted with no penalty.", "the least RSS or deviance"
    ),
}


@one_blas_thread()
def lasso(
    problem: Problem,
    method: str = "lasso",
    folds: int | str | ArrayLike | Folds = 10,
    repeats: int = 1,
    groups: str | ArrayLike | None = None,
    order: str | ArrayLike | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> LassoPath:
    """The path of the lasso, or with `method="lar"` of least angle regression. Folds are as in `cross_validate`.

    Columns are standardised, afresh in each fold, and forced terms are not penalised. Penalties are on glmnet's scale.
    """
    problem, groups, order, settled = arranged(problem, groups, order, folds, is_left_to_chance(folds, repeats))
    method = one_of("method", method, METHODS)
    if method == "lar" and not problem.law.is_least_squares:
        raise InputError("Least angle regression is for least squares only. Use the lasso.")
    made = make_folds(problem, folds, repeats, groups, order, seed)
    design = penalty_design(problem, np.arange(problem.n))
    penalties = penalty_grid(design)
    if not penalties[0]:
        raise InputError(
            "No term is left to penalise: each is forced, or has no bearing on what the forced terms leave. "
            "Release a forced term, or add a candidate."
        )
    solve, tracked = path_solver(method), (progress or Progress()).track(made, at_least=2)
    scored = (held_out_error(problem, solve, penalties, fold.train, fold.test) for fold in tracked)
    errors, weights = zip(*scored, strict=True)
    return LassoPath(design, method, penalties, np.array(errors), np.array(weights), made, settled)


@dataclass(frozen=True, eq=False, repr=False)
class PathPoint(Report):
    """The fit at one penalty. `coefficients` has the `shrunken` ones beside those `refitted` on the same
    terms, both with factors as differences from the reference level."""

    problem: Problem
    penalty: float
    terms: tuple[str, ...]
    coefficients: pd.DataFrame

    def predict(self, new_rows: pd.DataFrame) -> pd.Series:
        """From the shrunken coefficients, on the response's original scale."""
        design, offset = new_design(self.problem, self.terms, new_rows)
        fitted = self.problem.law.mean(design @ self.coefficients["shrunken"].fillna(0).to_numpy() + offset)
        return pd.Series(on_original_scale(self.problem, fitted), new_rows.index, name="predicted")

    def printout(self) -> Printout:
        finding = f"At penalty {self.penalty:.4g}: {formula(self.terms)}"
        return Printout([finding], self.coefficients[["shrunken", "refitted"]], [], None)


class LassoPath(Report):
    """`errors` has the cross-validated mean squared `error`, or mean deviance, and its `std_error` at each `penalty`.

    `minimum` is the point of least error, and `one_se` the most penalised point within one standard error of that.
    """

    def __init__(
        self,
        design: PenaltyDesign,
        method: str,
        penalties: np.ndarray,
        fold_errors: np.ndarray,
        fold_weights: np.ndarray,
        folds: Folds,
        settled: list[str],
    ) -> None:
        self.problem, self.method, self.folds, self._design = design.problem, method, folds, design
        self.folds_done, self._last, self._settled = len(fold_errors), penalties[-1], settled
        self._reaches_zero = self.problem.law.is_least_squares and not design.is_wide
        self._corners = design.corners(method, np.zeros(1) if self._reaches_zero else penalties)
        error = np.average(fold_errors, axis=0, weights=fold_weights)
        # Repeats reuse the rows, so they do not count as further folds.
        independent = min(self.folds_done, len(folds) // len(folds.labels))
        spread = np.average((fold_errors - error) ** 2, axis=0, weights=fold_weights)
        std_error = np.sqrt(spread / max(independent - 1, 1))
        self.errors = pd.DataFrame({"penalty": penalties, "error": error, "std_error": std_error})
        best = error.argmin()
        self.minimum = self.at(penalties[best])
        self.one_se = self.at(penalties[np.argmax(error <= error[best] + std_error[best])])

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """The shrunken coefficients at each corner of the path, by penalty. Between corners they change linearly.

        A logistic or Poisson path is curved, so it is solved at every penalty of `errors`.
        """
        index = pd.Index(self._corners.penalties, name="penalty")
        return pd.DataFrame(self._design.in_own_units(self._corners.slopes), index, [INTERCEPT, *self._design.names])

    def standardized(self, penalties: ArrayLike) -> pd.DataFrame:
        """The shrunken coefficients at these penalties, per standard deviation of each column, and for least
        squares in those of the response."""
        index = pd.Index(np.atleast_1d(np.asarray(penalties, dtype=float)), name="penalty")
        return pd.DataFrame(self._corners.at(index.to_numpy())[:, : len(self._design.names)], index, self._design.names)

    @cached_property
    def models(self) -> pd.DataFrame:
        """Each set of `terms` on the path, with the `upper` and `lower` penalties between which it holds."""
        ends = np.r_[np.inf, self._corners.penalties]
        middles = self._corners.at((ends[:-1] + ends[1:]) / 2)
        table = pd.DataFrame({"terms": list(map(self._terms_of, middles)), "upper": ends[:-1], "lower": ends[1:]})
        table = table[table["upper"] - table["lower"] > ROUNDING * ends[1]]  # Tied columns enter at one corner.
        runs = table.groupby((table["terms"] != table["terms"].shift()).cumsum().to_numpy())
        return runs.agg({"terms": "first", "upper": "first", "lower": "last"}).reset_index(drop=True)

    @property
    def choices(self) -> pd.DataFrame:
        """The coefficients at `minimum` and at `one_se`, side by side."""
        points = {"minimum": self.minimum, "one_se": self.one_se}
        return pd.concat({name: point.coefficients.drop(columns="term") for name, point in points.items()}, axis=1)

    def penalty_of(self, terms: tuple[str, ...]) -> float | None:
        """A penalty at which the path has these terms, if it ever does: a chosen one, or else mid-stretch."""
        for point in (self.one_se, self.minimum):
            if point.terms == terms:
                return point.penalty
        for held, upper, lower in self.models.itertuples(index=False):
            if held == terms:
                return lower if upper == np.inf else float(np.sqrt(upper * max(lower, min(upper / 2, self._last))))
        return None

    def at(self, penalty: float) -> PathPoint:
        lowest = 0 if self._reaches_zero else self._corners.penalties[-1]
        if not isinstance(penalty, Real) or not float(penalty) >= lowest * (1 - 1e-3):
            raise InputError(f"The penalty must be a number of at least {lowest:.4g}, not {penalty!r}.")
        slopes = self._corners.at(np.array([penalty], dtype=float))
        terms = self._terms_of(slopes[0])
        fitted = self._design.linear_predictors(slopes, np.arange(self.problem.n))[:, 0]
        return PathPoint(self.problem, float(penalty), terms, _shrunken_and_refitted(self.problem, terms, fitted))

    @cached_property
    def notes(self) -> list[str]:
        problem, stopped = self.problem, self.folds_done < len(self.folds)
        notes = {
            f"Stopped after {self.folds_done:,} of {counted(len(self.folds), 'fold')}.": stopped,
            FACTORS: problem.coding.levels,
            "Forced terms are not penalised.": problem.forced,
            "The penalty ignores hierarchy; a selected term brings those that it needs.": any(problem.needs.values()),
        }
        return [note for note, applies in notes.items() if applies] + scarcity_notes(problem) + self._settled

    def printout(self) -> Printout:
        choices = {"Least error": self.minimum, "One standard error": self.one_se}
        findings = [
            f"{METHODS[self.method]} for {self.problem.response}, tuned by {self.folds.description}.",
            *(f"{name}, at penalty {point.penalty:.4g}: {formula(point.terms)}." for name, point in choices.items()),
        ]
        return Printout(findings, self.choices, self.notes, None)

    def _terms_of(self, slopes: np.ndarray) -> tuple[str, ...]:
        entered = compress(self._design.owners, np.abs(slopes) > ROUNDING)
        return self.problem.with_needs([*self.problem.forced, *entered])


def _shrunken_and_refitted(problem: Problem, terms: tuple[str, ...], fitted: np.ndarray) -> pd.DataFrame:
    """The shrunken fit lies in the span of its terms, so regressing it on them restates it in their coding."""
    reduction, columns = problem.reduction, problem.columns_of(terms)
    basis = reduction.basis(columns)
    means, lengths = reduction.means[columns[basis.kept]], reduction.lengths[columns[basis.kept]]
    x = (problem.design(terms)[:, basis.kept] - means) / lengths
    level = np.average(fitted, weights=problem.weights)
    centred = (fitted - level) * problem.row_weights
    shrunken = linalg.solve_triangular(basis.triangle, centred @ x, trans="T")
    along = np.column_stack([shrunken, basis.q.T @ reduction.response * reduction.lengths[-1]])
    slopes = linalg.solve_triangular(basis.triangle, along)
    # A term that is only here because another needs it may have no effect of its own.
    slopes = np.where(np.abs(slopes) > ROUNDING * reduction.lengths[-1], slopes, 0) / lengths[:, None]
    values = np.full((len(columns) + 1, 2), np.nan)
    values[0], values[basis.kept + 1] = level - means @ slopes, slopes
    if not problem.law.is_least_squares:
        optimum = problem.likelihood.fit(columns)
        separation, refitted = separation_of(problem.likelihood, optimum), problem.likelihood.raw_coefficients(optimum)
        values[np.r_[0, basis.kept + 1], 1] = (
            np.where(separation.unbounded, np.nan, refitted) if separation else refitted
        )
    return coefficient_rows(problem, terms).assign(shrunken=values[:, 0], refitted=values[:, 1])
