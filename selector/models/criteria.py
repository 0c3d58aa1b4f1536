"""Every criterion, defined once. Searches, tables, plots and stepwise all read these definitions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import gammaln

from selector.errors import InputError
from selector.models.press import press
from selector.terms.problem import Problem, one_of, require_problem

NEAR_BEST = 2.0

Formula = Callable[[Problem, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Criterion:
    name: str
    label: str
    meaning: str
    formula: Formula  # Of the problem, a sum of squares and the parameter count; rises with RSS once signed.
    larger_is_better: bool = False
    is_information: bool = False  # On the −2 log-likelihood scale, where a difference of 2 is small.
    needs_s2: bool = False
    source: str = "rss"  # The sum of squares that the formula takes: "rss" or "press".

    def loss(self, problem: Problem, squares: ArrayLike, p: ArrayLike) -> np.ndarray:
        """The value signed so that less is better, for ranking: finite for a perfect fit, +∞ where undefined."""
        value = self._evaluate(problem, squares, p)
        return np.where(np.isnan(value), np.inf, -value if self.larger_is_better else value)

    def value(self, problem: Problem, squares: ArrayLike, p: ArrayLike) -> np.ndarray:
        """The value to show: NaN where it is undefined, as a likelihood is for a perfect fit."""
        value = self._evaluate(problem, squares, p)
        return np.where(np.asarray(squares) > problem.perfect_rss, value, np.nan) if self.is_information else value

    def losses(self, problem: Problem, table: pd.DataFrame) -> np.ndarray:
        return self.loss(problem, table[self.source], table["p"])

    def exists(self, problem: Problem) -> bool:
        return problem.s2 is not None or not self.needs_s2

    def _evaluate(self, problem: Problem, squares: ArrayLike, p: ArrayLike) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.formula(problem, np.maximum(np.asarray(squares), problem.perfect_rss), np.asarray(p))


def _log_error(problem: Problem, rss: np.ndarray) -> np.ndarray:
    return problem.n * np.log(rss / problem.n)


def _penalised(problem: Problem, rss: np.ndarray, p: np.ndarray, price: float) -> np.ndarray:
    """Conventions differ in whether they keep the likelihood's constant, and count the variance as a parameter."""
    constant = problem.n * (1 + np.log(2 * np.pi)) - problem.log_weight_sum
    offset = {"r": constant + price, "statsmodels": constant, "sas": 0}[problem.convention]
    return _log_error(problem, rss) + price * p + offset


def _r2(problem: Problem, rss: np.ndarray, p: np.ndarray) -> np.ndarray:
    return 1 - rss / problem.tss


def _mse(problem: Problem, rss: np.ndarray, p: np.ndarray) -> np.ndarray:
    return rss / np.where(p < problem.n, problem.n - p, np.nan)


def _adjusted_r2(problem: Problem, rss: np.ndarray, p: np.ndarray) -> np.ndarray:
    return 1 - _mse(problem, rss, p) * (problem.n - 1) / problem.tss


def _s2(problem: Problem) -> float:
    return np.nan if problem.s2 is None else problem.s2


def _cp(problem: Problem, rss: np.ndarray, p: np.ndarray) -> np.ndarray:
    return rss / _s2(problem) - (problem.n - 2 * p)


def _aic(problem: Problem, rss: np.ndarray, p: np.ndarray) -> np.ndarray:
    return _penalised(problem, rss, p, 2)


def _aicc(problem: Problem, rss: np.ndarray, p: np.ndarray) -> np.ndarray:
    k = p + 1
    return _aic(problem, rss, p) + 2 * k * (k + 1) / np.where(problem.n > k + 1, problem.n - k - 1, np.nan)


def _bic(problem: Problem, rss: np.ndarray, p: np.ndarray) -> np.ndarray:
    return _penalised(problem, rss, p, np.log(problem.n))


def _sawa_bic(problem: Problem, rss: np.ndarray, p: np.ndarray) -> np.ndarray:
    q = problem.n * _s2(problem) / rss
    return _log_error(problem, rss) + 2 * (p + 2) * q - 2 * q**2


def _extended_bic(problem: Problem, rss: np.ndarray, p: np.ndarray) -> np.ndarray:
    m, size = problem.candidate_columns, p - 1
    return _bic(problem, rss, p) + 2 * (gammaln(m + 1) - gammaln(size + 1) - gammaln(m - size + 1))


CRITERIA = {
    criterion.name: criterion
    for criterion in (
        Criterion("r2", "R²", "Share of variance explained; never falls when a term is added.", _r2, True),
        Criterion("adj_r2", "Adjusted R²", "R² with a mild charge for each parameter.", _adjusted_r2, True),
        Criterion("mse", "MSE", "Residual mean square; ranks models as adjusted R² does.", _mse),
        Criterion("cp", "Cp", "Mallows' Cp; near p or below when little is left out.", _cp, needs_s2=True),
        Criterion("aic", "AIC", "Akaike's criterion; aims at good prediction.", _aic, is_information=True),
        Criterion("aicc", "AICc", "AIC corrected for few rows.", _aicc, is_information=True),
        Criterion("bic", "BIC", "Schwarz's criterion (SBC in SAS); favours smaller models.", _bic, is_information=True),
        Criterion(
            "sawa_bic", "Sawa's BIC", "What SAS PROC REG calls BIC.", _sawa_bic, is_information=True, needs_s2=True
        ),
        Criterion("ebic", "Extended BIC", "BIC for many candidates and few rows.", _extended_bic, is_information=True),
        Criterion("press", "PRESS", "Leave-one-out squared error.", lambda _, squares, p: squares, source="press"),
        Criterion("pred_r2", "Predicted R²", "PRESS on the scale of R².", _r2, True, source="press"),
    )
}


def default_criterion(problem: Problem) -> Criterion:
    return CRITERIA["ebic" if problem.p_full > problem.n / 2 else "aicc"]


def criterion_named(problem: Problem, name: str | None) -> Criterion:
    """The criterion of this name, or the problem's default; refuses one that the problem leaves blank."""
    require_problem(problem)
    criterion = default_criterion(problem) if name is None else CRITERIA[one_of("criterion", name, CRITERIA)]
    if not criterion.exists(problem):
        raise InputError(
            f"{criterion.label} needs the error of the model with every candidate, and that model fits perfectly. "
            "Choose another criterion, or fewer candidates."
        )
    return criterion


def model_table(
    problem: Problem,
    models: Sequence[tuple[str, ...]],
    rss: ArrayLike,
    p: ArrayLike,
    with_press: bool = False,
    **more: object,
) -> pd.DataFrame:
    """One row per model, with every criterion; PRESS only on request, since it reads every row."""
    counts = np.asarray(p, dtype=np.int64)
    squares = {"rss": np.asarray(rss, dtype=float)}
    if with_press:
        squares["press"] = press(problem, models)
    values = {
        name: criterion.value(problem, squares[criterion.source], counts)
        for name, criterion in CRITERIA.items()
        if criterion.source in squares
    }
    terms = np.fromiter(models, dtype=object, count=len(models))
    return pd.DataFrame(
        {"terms": terms, "size": counts - 1, "p": counts, "rss": squares["rss"], **values, **more}, copy=False
    )


def score_models(problem: Problem, models: Sequence[tuple[str, ...]], with_press: bool = False) -> pd.DataFrame:
    """The table for models that no search has solved yet."""
    solved = [problem.reduction.solve(problem.columns_of(terms)) for terms in models]
    return model_table(problem, models, [rss for rss, _ in solved], [rank + 1 for _, rank in solved], with_press)
