"""How far a model's R² should shrink on new rows: by formula, by leaving rows out, and by the bootstrap."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import InputError, counted
from selector.models.criteria import CRITERIA
from selector.models.press import press_from, residuals_and_leverage, spare_leverage
from selector.models.printing import formula
from selector.terms.problem import Problem
from selector.terms.reduction import one_blas_thread
from selector.validation.checks import group_numbers, seeded, whole_number
from selector.validation.procedure import Choice, Procedure, Tally, procedure_for
from selector.validation.progress import Progress
from selector.validation.report import Report
from selector.validation.samples import Sampler
from selector.validation.scores import Estimate, squares_about_mean

EXACT_FIT = 1 - 1e-9


class Herzberg(NamedTuple):
    fixed: float  # New responses at the same predictor values.
    random: float  # New rows altogether.


def herzberg(r2: float, n: int, k: int) -> Herzberg:
    """Herzberg's (1969) estimates of the R² on new data, for `k` predictors chosen beforehand and `n` rows."""
    n, k = whole_number("n", n, 2), whole_number("k", k, 0)
    if not 0 <= r2 <= 1:
        raise InputError(f"`r2` must lie between 0 and 1, and {r2!r} does not.")
    unexplained = (1 - r2) * (n - 1) / (n - k - 1) if n > k + 1 else np.nan
    random = unexplained * (n - 2) / (n - k - 2) * (n + 1) / n if n > k + 2 else np.nan
    return Herzberg(1 - unexplained * (n + k + 1) / n, 1 - random)


@dataclass(frozen=True, eq=False, repr=False)
class Shrinkage(Report):
    problem: Problem
    procedure: Procedure
    terms: tuple[str, ...]
    table: pd.DataFrame  # `r2` by method. Only "bootstrap" repeats the search.
    press: float
    optimism: Estimate  # Its standard error is that of the resampling, and falls with more resamples.
    resamples: pd.DataFrame  # Each one's `terms`, and their R² on the `resample` and on the `original` rows.
    notes: list[str]

    @property
    def corrected_r2(self) -> float:
        return float(self.table.loc["bootstrap", "r2"])

    def _summary(self) -> tuple[list[str], pd.DataFrame]:
        finding = f"{formula(self.terms)} has R² {self.table.loc['apparent', 'r2']:.4f}."
        if np.isfinite(self.corrected_r2):
            drawn = counted(len(self.resamples), "resample")
            finding += f" With the search repeated on {drawn}, that shrinks to {self.corrected_r2:.4f}."
        return [finding, *self.notes], self.table


@one_blas_thread()
def shrinkage(
    problem: Problem,
    method: str | Procedure = "best_subsets",
    criterion: str | None = None,
    resamples: int = 200,
    seed: int = 0,
    *,
    groups: str | ArrayLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Shrinkage:
    """Estimates of the R² that the procedure's model would have on new rows. The bootstrap draws whole `groups`."""
    procedure, random = procedure_for(problem, method, criterion, **options), seeded(seed)
    resamples, units = whole_number("resamples", resamples, 2), group_numbers(problem, groups)
    sampler, tally, everything = Sampler(problem), Tally(), np.arange(problem.n)
    winner = tally.count(procedure.apply(sampler.sample()))

    records, count = [], units.max() + 1
    for _ in (progress or Progress()).track(range(resamples), at_least=2):
        copies = np.bincount(random.integers(count, size=count), minlength=count)[units]
        choice = tally.count(procedure.apply(sampler.sample(np.repeat(everything, copies))))
        error = sampler.weights @ (sampler.y - choice.predict(everything)) ** 2
        records.append((choice.terms, choice.r2, 1 - error / problem.tss))
    drawn = pd.DataFrame(records, columns=["terms", "resample", "original"])
    gaps = drawn["resample"] - drawn["original"]
    # Repeated rows let a search thread a model through every distinct one, which it could not do on the table itself.
    threaded = 0 if problem.leak else int((drawn["resample"] > EXACT_FIT).sum())
    optimism = Estimate(np.nan, np.nan) if threaded else Estimate(float(gaps.mean()), float(gaps.sem()))

    residuals, leverage = next(residuals_and_leverage(problem, [winner.terms]))
    press, by_formula = press_from(residuals, leverage), herzberg(max(winner.r2, 0), problem.n, winner.size)
    figures = {
        "apparent": winner.r2,
        "adjusted": float(CRITERIA["adj_r2"].value(problem, winner.rss, winner.size + 1)),
        "jackknife": _jackknife(sampler, winner, residuals, leverage),
        "herzberg_fixed": by_formula.fixed,
        "herzberg_random": by_formula.random,
        "press": 1 - press / problem.tss,
        "bootstrap": winner.r2 - optimism.value,
    }
    notes = {
        f"Stopped after {len(drawn):,} of {resamples:,} resamples.": len(drawn) < resamples,
        "PRESS is blank, because a row has leverage 1 and nothing can predict it from the others.": np.isnan(press),
        "With so many candidates for the rows, the bootstrap is unreliable. Trust cross-validation more.": (
            problem.p_full > problem.n / 5 and not threaded
        ),
        f"The bootstrap is blank: in {counted(threaded, 'resample')}, so few rows were distinct that the search fitted "
        "them exactly. Use cross-validation.": threaded,
    }
    said = [*(note for note, applies in notes.items() if applies), *tally.notes]
    return Shrinkage(problem, procedure, winner.terms, pd.DataFrame({"r2": figures}), press, optimism, drawn, said)


def _jackknife(sampler: Sampler, model: Choice, residuals: np.ndarray, leverage: np.ndarray) -> float:
    """n R² − (n − 1) × the mean R² without each row, which the leverages give without refitting."""
    weights, whole = sampler.weights, sampler.problem
    rss = model.rss - np.nan_to_num(residuals**2 / spare_leverage(leverage))
    tss = whole.tss - squares_about_mean(sampler.y, weights) / (1 - weights / weights.sum())
    if tss.min() <= 1e-12 * whole.tss:  # Without one row, the response is constant.
        return np.nan
    return float(whole.n * model.r2 - (whole.n - 1) * np.mean(1 - rss / tss))
