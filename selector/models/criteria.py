"""Every criterion, defined once. Searches, tables, plots and stepwise all read these definitions."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.internals import create_dataframe_from_blocks
from scipy.special import gammaln

from selector.errors import InputError, one_of, quoted
from selector.models.definitions import Definition
from selector.models.press import press
from selector.terms.families import FAMILIES
from selector.terms.problem import Problem, require_problem

NEAR_BEST = 2.0
PARAMETERS = Definition("p", "The number of parameters, with the intercept.", "the rank of the design")
DEVIANCE = Definition("Deviance", "The lack of fit; less is better.", "2(ln L of a perfect fit − ln L)")

Formula = Callable[[Problem, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Criterion:
    name: str
    label: str
    meaning: str
    written: str  # The formula as a reader would want it.
    formula: Formula  # Of the problem, the RSS or deviance, and p; once signed, it rises with RSS.
    larger_is_better: bool = False
    is_information: bool = False  # On the −2 log-likelihood scale, where a difference of 2 is small.
    needs_s2: bool = False
    source: str = "rss"  # The sum of squares that the formula takes: "rss" or "press".
    families: tuple[str, ...] = ("gaussian",)

    def loss(self, problem: Problem, squares: ArrayLike, p: ArrayLike) -> np.ndarray:
        """The value signed so that less is better, for ranking: finite for a perfect fit, +∞ where undefined."""
        value = self._evaluate(problem, squares, p)
        return np.fmin(-value if self.larger_is_better else value, np.inf)  # Which turns NaN to +∞.

    def value(self, problem: Problem, squares: ArrayLike, p: ArrayLike) -> np.ndarray:
        """The value to show: NaN where it is undefined, as a likelihood is for a perfect fit."""
        value = self._evaluate(problem, squares, p)
        unbounded = self.is_information and problem.law.is_least_squares
        return np.where(np.asarray(squares) > problem.perfect_rss, value, np.nan) if unbounded else value

    def losses(self, problem: Problem, table: pd.DataFrame) -> np.ndarray:
        return self.loss(problem, table[self.column(problem)], table["p"])

    def column(self, problem: Problem) -> str:
        """The column of a table of models that the criterion is computed from."""
        return problem.law.fit_column if self.source == "rss" else self.source

    def exists(self, problem: Problem) -> bool:
        return problem.family in self.families and (problem.s2 is not None or not self.needs_s2)

    @np.errstate(divide="ignore", invalid="ignore")
    def _evaluate(self, problem: Problem, squares: ArrayLike, p: ArrayLike) -> np.ndarray:
        return self.formula(problem, np.maximum(np.asarray(squares), problem.perfect_rss), np.asarray(p, dtype=float))


def _log_error(problem: Problem, rss: np.ndarray) -> np.ndarray:
    return problem.n * np.log(rss / problem.n)


def _penalised(problem: Problem, rss: np.ndarray, p: np.ndarray, price: float) -> np.ndarray:
    """Conventions differ in whether they keep the likelihood's constant, and count the variance as a parameter."""
    if not problem.law.is_least_squares:  # Here all programs agree.
        return rss - 2 * problem.saturated_log_likelihood + price * p
    constant = problem.n * (1 + math.log(2 * math.pi)) - problem.log_weight_sum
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
    k = p + problem.law.is_least_squares
    return _aic(problem, rss, p) + 2 * k * (k + 1) / np.where(problem.n > k + 1, problem.n - k - 1, np.nan)


def _bic(problem: Problem, rss: np.ndarray, p: np.ndarray) -> np.ndarray:
    return _penalised(problem, rss, p, math.log(problem.n))


def _sawa_bic(problem: Problem, rss: np.ndarray, p: np.ndarray) -> np.ndarray:
    q = problem.n * _s2(problem) / rss
    return _log_error(problem, rss) + 2 * (p + 2) * q - 2 * q**2


def _search_charge(problem: Problem, p: np.ndarray) -> np.ndarray:
    m, size = problem.candidate_columns, p - 1
    return 2 * (gammaln(m + 1) - gammaln(size + 1) - gammaln(m - size + 1))


def _extended_bic(problem: Problem, rss: np.ndarray, p: np.ndarray) -> np.ndarray:
    return _bic(problem, rss, p) + _search_charge(problem, p)


def _quasi(problem: Problem, deviance: np.ndarray, p: np.ndarray, price: float) -> np.ndarray:
    """Burnham and Anderson (2002), section 2.5: the dispersion is at least 1, and counts as a parameter."""
    return _penalised(problem, deviance, p, 0) / max(problem.pearson_dispersion or 1, 1) + price * (p + 1)


def _qaic(problem: Problem, deviance: np.ndarray, p: np.ndarray) -> np.ndarray:
    return _quasi(problem, deviance, p, 2)


def _qbic(problem: Problem, deviance: np.ndarray, p: np.ndarray) -> np.ndarray:
    return _quasi(problem, deviance, p, math.log(problem.n))


def _extended_qbic(problem: Problem, deviance: np.ndarray, p: np.ndarray) -> np.ndarray:
    return _qbic(problem, deviance, p) + _search_charge(problem, p)


def _information(
    name: str, label: str, meaning: str, written: str, formula: Formula, families: Iterable[str] = FAMILIES
) -> Criterion:
    return Criterion(name, label, meaning, written, formula, is_information=True, families=tuple(families))


CRITERIA = {
    criterion.name: criterion
    for criterion in (
        Criterion(
            "r2",
            "R²",
            "Share of variance explained; never falls when a term is added.",
            "1 − RSS/TSS",
            _r2,
            True,
            families=tuple(FAMILIES),
        ),
        Criterion(
            "adj_r2",
            "Adjusted R²",
            "R² with a mild charge for each parameter.",
            "1 − (1 − R²)(n − 1)/(n − p)",
            _adjusted_r2,
            True,
        ),
        Criterion("mse", "MSE", "Residual mean square; ranks models as adjusted R² does.", "RSS/(n − p)", _mse),
        Criterion(
            "cp",
            "Cp",
            "Mallows' Cp; near p or below when little is left out.",
            "RSS/s² − (n − 2p), with s² the MSE of the model with every candidate",
            _cp,
            needs_s2=True,
        ),
        _information(
            "aic",
            "AIC",
            "Akaike's criterion; aims at good prediction.",
            "−2 ln L + 2p; R counts a least-squares variance as one parameter more",
            _aic,
        ),
        _information(
            "aicc",
            "AICc",
            "AIC corrected for few rows.",
            "AIC + 2k(k + 1)/(n − k − 1), with k = p + 1 in least squares and otherwise p",
            _aicc,
        ),
        _information(
            "bic",
            "BIC",
            "Schwarz's criterion (SBC in SAS); favours smaller models.",
            "−2 ln L + p ln n; R counts a least-squares variance as one parameter more",
            _bic,
        ),
        Criterion(
            "sawa_bic",
            "Sawa's BIC",
            "What SAS PROC REG calls BIC.",
            "n ln(RSS/n) + 2(p + 2)q − 2q², with q = n s²/RSS",
            _sawa_bic,
            is_information=True,
            needs_s2=True,
        ),
        _information(
            "ebic",
            "Extended BIC",
            "BIC for many candidates and few rows.",
            "BIC + 2 ln (m choose p − 1), for m candidate columns",
            _extended_bic,
        ),
        _information(
            "qaic",
            "QAIC",
            "AIC for counts that vary more than Poisson counts do.",
            "−2 ln L/ĉ + 2(p + 1), with ĉ the dispersion of the model with every candidate",
            _qaic,
            ["poisson"],
        ),
        _information(
            "qbic",
            "QBIC",
            "BIC for counts that vary more than Poisson counts do.",
            "−2 ln L/ĉ + (p + 1) ln n",
            _qbic,
            ["poisson"],
        ),
        _information(
            "qebic",
            "Extended QBIC",
            "QBIC for many candidates and few rows.",
            "QBIC + 2 ln (m choose p − 1)",
            _extended_qbic,
            ["poisson"],
        ),
        Criterion(
            "press",
            "PRESS",
            "Leave-one-out squared error.",
            "Σ (residual/(1 − leverage))²",
            lambda _, squares, p: squares,
            source="press",
        ),
        Criterion("pred_r2", "Predicted R²", "PRESS on the scale of R².", "1 − PRESS/TSS", _r2, True, source="press"),
    )
}
DEVIANCE_R2 = replace(
    CRITERIA["r2"],
    label="Deviance R²",
    meaning="Share of the deviance explained; McFadden's R² for a yes/no response.",
    written="1 − deviance/deviance of the intercept alone",
)
QUASI = {"aic": "qaic", "aicc": "qaic", "bic": "qbic", "ebic": "qebic"}


def criteria_of(problem: Problem) -> dict[str, Criterion]:
    """Those of the problem's family, under the labels that they have there."""
    own = {name: criterion for name, criterion in CRITERIA.items() if problem.family in criterion.families}
    return own if problem.law.is_least_squares else own | {"r2": DEVIANCE_R2}


def counterpart(problem: Problem, name: str) -> Criterion:
    """The criterion that serves this one's purpose in the problem's family, overdispersion allowed for."""
    name = name if problem.family in CRITERIA[name].families else "aic"
    return criteria_of(problem)[QUASI.get(name, name) if problem.dispersion > 1 else name]


def default_criterion(problem: Problem) -> Criterion:
    return counterpart(problem, "ebic" if problem.p_full > problem.n / 2 else "aicc")


def criterion_named(problem: Problem, name: str | None) -> Criterion:
    """The criterion of this name, or the problem's default; refuses one that the problem leaves blank."""
    require_problem(problem)
    if name is None:
        return default_criterion(problem)
    own, name = criteria_of(problem), one_of("criterion", name, CRITERIA)
    if name not in own:
        raise InputError(
            f"{CRITERIA[name].label} does not apply to the {problem.family} family. Choose from {quoted(own, 9)}."
        )
    if not own[name].exists(problem):
        raise InputError(
            f"{own[name].label} needs the error of the model with every candidate, and that model fits perfectly. "
            "Choose another criterion, or fewer candidates."
        )
    return own[name]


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
        criterion_named(problem, "press")
        squares["press"] = press(problem, models)
    values, blank = {problem.law.fit_column: squares["rss"]}, np.full(len(counts), np.nan)
    for name, criterion in CRITERIA.items():
        if problem.family in criterion.families and criterion.source in squares:
            values[name] = criterion.value(problem, squares[criterion.source], counts)
        elif criterion.source in squares and "gaussian" in criterion.families:
            values[name] = blank
    blocks = [
        np.fromiter(models, dtype=object, count=len(models))[None],
        np.array([counts - 1, counts]),
        np.array(list(values.values()), dtype=float),
        *(np.full((1, len(counts)), column) for column in more.values()),
    ]
    return _table_of_blocks(blocks, ("terms", "size", "p", *values, *more))


def _table_of_blocks(blocks: list[np.ndarray], names: tuple[str, ...]) -> pd.DataFrame:
    """Each row of a block is a column. The usual constructor would take a fifth of a small search's time."""
    ends = accumulate(map(len, blocks))
    placed = [(block, np.arange(end - len(block), end)) for block, end in zip(blocks, ends, strict=True)]
    rows = pd.RangeIndex.from_range(range(blocks[0].shape[1]))
    return create_dataframe_from_blocks(placed, rows, _column_index(names).view())


@cache
def _column_index(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)


def lack_of_fit(table: pd.DataFrame) -> pd.Series:
    """The RSS or the deviance, whichever a table of models holds."""
    return table["rss" if "rss" in table else "deviance"]


def score_models(problem: Problem, models: Sequence[tuple[str, ...]], with_press: bool = False) -> pd.DataFrame:
    """The table for models that no search has solved yet."""
    solved = [problem.solve(terms) for terms in models]
    return model_table(problem, models, [rss for rss, _ in solved], [rank + 1 for _, rank in solved], with_press)
