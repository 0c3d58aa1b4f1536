"""How far a model's R² should shrink on new rows: by formula, by leaving rows out, and by the bootstrap."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import InputError, counted, whole_number
from selector.models.classification import auc, brier
from selector.models.criteria import CRITERIA, DEVIANCE_R2
from selector.models.definitions import Definition, Statistic
from selector.models.press import press_from, residuals_and_leverage, spare_leverage
from selector.models.printing import formula
from selector.models.report import Printout, Report
from selector.terms.likelihood import Likelihood
from selector.terms.problem import Problem
from selector.terms.reduction import one_blas_thread, reduce_design
from selector.terms.separation import separation_of
from selector.validation.arrangement import arranged
from selector.validation.checks import seeded, units_to_draw
from selector.validation.misses import mean_deviance, null_deviances
from selector.validation.procedure import Choice, Procedure, Tally, procedure_for
from selector.validation.progress import Progress
from selector.validation.samples import Fit, Sampler, linear_predictors
from selector.validation.scores import Estimate
from selector.validation.strata import require_some_events, scarcity_notes, telling_rows
from selector.validation.wording import wording_of

EXACT_FIT = 1 - 1e-9
WILD_SPREAD = 2  # Of the resamples' optimism, in R².
BOOTSTRAP = Definition(
    "Bootstrap, search repeated",
    "New rows, after allowing for the choice of terms",
    "R² − the mean of (a resample's R² on itself − its R² on the original rows)",
)
OUT_OF_BAG = replace(
    BOOTSTRAP, written="the mean R² of a resample's model on the groups that it left out, or on later periods"
)
SHRINKAGE = Definition(
    "Shrinkage", "How much of the apparent fit an estimate takes away.", "apparent R² − the estimate"
)
CORRECTED = Definition(
    "Corrected", "What to expect on new rows.", "apparent − the mean excess of resamples over the table"
)
BY_SQUARES = {
    "apparent": Definition("Apparent", "The fit to the rows at hand", CRITERIA["r2"].written),
    "adjusted": Definition(
        "Adjusted (Wherry)", "The true equation for these terms, in the population", CRITERIA["adj_r2"].written
    ),
    "jackknife": Definition(
        "Jackknife",
        "The same, with the bias found by leaving each row out",
        "n R² − (n − 1) × the mean R² without each row",
    ),
    "herzberg_fixed": Definition(
        "Herzberg, fixed X",
        "This equation, on new responses at the same predictor values",
        "1 − (n − 1)/(n − k − 1) · (n + k + 1)/n · (1 − R²)",
    ),
    "herzberg_random": Definition(
        "Herzberg, random X",
        "This equation, on new rows from a normal population",
        "1 − (n − 1)/(n − k − 1) · (n − 2)/(n − k − 2) · (n + 1)/n · (1 − R²)",
    ),
    "press": Definition("Predicted R² (PRESS)", "Each row, predicted from the others", CRITERIA["pred_r2"].written),
    "bootstrap": BOOTSTRAP,
}
BY_DEVIANCE = {
    "apparent": replace(BY_SQUARES["apparent"], written=DEVIANCE_R2.written),
    "adjusted": replace(
        BY_SQUARES["adjusted"], label="Adjusted", written="1 − (deviance + k × dispersion)/null deviance"
    ),
    "akaike": Definition(
        "Akaike's charge", "This equation, on new rows", "1 − (deviance + 2k × dispersion)/null deviance"
    ),
    "bootstrap": BOOTSTRAP,
}
MEASURES: dict[str, Definition | Statistic] = {
    "auc": auc,
    "brier": brier,
    "slope": Definition(
        "Calibration slope",
        "What to multiply the coefficients by; below 1, predictions are too extreme.",
        "the mean coefficient that the original rows give to a resample's linear predictor",
    ),
    "heuristic": Definition(
        "Van Houwelingen's slope",
        "The same by formula, as if the terms had been chosen beforehand.",
        "(χ² − k)/χ², with χ² the model's likelihood ratio",
    ),
}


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
    press: float  # For least squares only.
    optimism: Estimate  # Its standard error is that of the resampling, and falls with more resamples.
    resamples: pd.DataFrame  # Each one's `terms`, and their R² on the `resample` and on the `original` rows.
    notes: list[str]
    # Empty for least squares. `apparent` and `corrected`: "auc" and "brier" for yes/no, and the calibration "slope" by
    # the bootstrap and by van Houwelingen and le Cessie's (1990) "heuristic".
    measures: pd.DataFrame
    out_of_bag: bool  # With groups or a time order, `original` is of the rows that the resample left out.

    @property
    def corrected_r2(self) -> float:
        return float(self.table.loc["bootstrap", "r2"])

    @property
    def estimates(self) -> dict[str, Definition]:
        """What each row of `table` is."""
        usual = BY_SQUARES if self.problem.law.is_least_squares else BY_DEVIANCE
        return usual | {"bootstrap": OUT_OF_BAG} if self.out_of_bag else usual

    def printout(self) -> Printout:
        finding = f"{formula(self.terms)} has {wording_of(self.problem).r2} {self.table.loc['apparent', 'r2']:.4f}."
        if np.isfinite(self.corrected_r2):
            drawn = counted(len(self.resamples), "resample")
            finding += f" With the search repeated on {drawn}, that shrinks to {self.corrected_r2:.4f}."
        lines = [
            f"{MEASURES[name].label} goes from {apparent:.4f} to {corrected:.4f}."
            for name, apparent, corrected in self.measures.dropna().itertuples()
        ]
        return Printout([finding], self.table, [*lines, *self.notes])


@one_blas_thread()
def shrinkage(
    problem: Problem,
    method: str | Procedure = "best_subsets",
    criterion: str | None = None,
    resamples: int = 200,
    seed: int = 0,
    *,
    groups: str | ArrayLike | None = None,
    order: str | ArrayLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Shrinkage:
    """Estimates of the R² that the procedure's model would have on new rows.

    The bootstrap draws whole `groups`, or with an `order` in time, whole blocks of consecutive times. A model learns
    much of the groups or periods that it has seen, so it is then scored only on other groups, or on later periods.
    """
    problem, groups, order, settled = arranged(problem, groups, order)
    procedure, random = procedure_for(problem, method, criterion, **options), seeded(seed)
    resamples, units = whole_number("resamples", resamples, 2), units_to_draw(problem, groups, order)
    require_some_events(problem)
    sampler, tally, everything = Sampler(problem), Tally(), np.arange(problem.n)
    winner, squares = tally.count(procedure.apply(sampler.sample(), progress=progress)), problem.law.is_least_squares

    records, excesses, count = [], [], units.max() + 1
    apparent = _yes_no_scores(problem, everything, winner.predict(everything))
    out_of_bag = groups is not None or order is not None
    for _ in (progress or Progress()).track(range(resamples), at_least=2):
        copies, judges = _drawn(count, random, groups is not None, order is not None)
        rows, scored = np.repeat(everything, copies[units]), everything[judges[units]]
        choice = tally.count(procedure.apply(sampler.sample(rows), progress=progress))
        predicted = choice.predict(everything)
        error = mean_deviance(problem, rows, scored, predicted[scored]) * sampler.weights.sum()
        records.append((choice.terms, choice.r2, 1 - error / problem.tss))
        if not squares:
            own = apparent if out_of_bag else _yes_no_scores(problem, rows, predicted)
            excess = {name: own[name] - score for name, score in _yes_no_scores(problem, scored, predicted).items()}
            excesses.append(excess | {"slope": 1 - _calibration_slope(choice, scored)})
    drawn = pd.DataFrame(records, columns=["terms", "resample", "original"])
    gaps = (winner.r2 if out_of_bag else drawn["resample"]) - drawn["original"]
    # Repeated rows let a search thread a model through every distinct one, which it could not do on the table itself.
    threaded = 0 if problem.leak else int((drawn["resample"] > EXACT_FIT).sum())
    wild = not threaded and gaps.std() > WILD_SPREAD  # Nearly so: a few resamples would decide the mean.
    blank = (threaded or wild) and squares  # A deviance is bounded by `tempered`, and a squared error is not.
    optimism = Estimate(np.nan, np.nan) if blank else Estimate(float(gaps.mean()), float(gaps.sem()))

    by_formula, press = _by_squares(sampler, winner) if squares else (_by_deviance(problem, winner), np.nan)
    table = pd.DataFrame({"r2": {"apparent": winner.r2, **by_formula, "bootstrap": winner.r2 - optimism.value}})
    measures = pd.DataFrame(columns=["apparent", "corrected"], dtype=float)
    if not squares:
        measures["apparent"] = pd.Series(apparent | {"slope": 1.0})
        measures["corrected"] = measures["apparent"] - pd.DataFrame(excesses).mean()
        measures.loc["heuristic"] = 1.0, _heuristic_slope(problem, winner)
    notes = {
        f"Stopped after {len(drawn):,} of {resamples:,} resamples.": len(drawn) < resamples,
        f"The bootstrap draws {count:,} groups whole, and scores each resample's model on those left out.": (
            groups is not None
        ),
        f"The bootstrap draws {count:,} blocks of time whole, from before a random cut in the later half, and scores "
        "each resample's model on the next two.": order is not None,
        "The bootstrap is blank: some resamples' models miss so wildly that their mean says nothing. "
        "Use cross-validation.": blank and wild,
        "PRESS is blank, because a row has leverage 1 and nothing can predict it from the others.": squares
        and np.isnan(press),
        "With so many candidates for the rows, the bootstrap is unreliable. Trust cross-validation more.": (
            problem.p_full > telling_rows(problem) / 5 and not (threaded or blank)
        ),
        f"The bootstrap is {'blank' if blank else 'unreliable'}: in {counted(threaded, 'resample')}, "
        "so few rows were distinct that the search fitted them exactly. Use cross-validation.": threaded,
    }
    said = [*(note for note, applies in notes.items() if applies), *tally.notes, *scarcity_notes(problem), *settled]
    return Shrinkage(problem, procedure, winner.terms, table, press, optimism, drawn, said, measures, out_of_bag)


def _drawn(count: int, random: np.random.Generator, grouped: bool, in_order: bool) -> tuple[np.ndarray, np.ndarray]:
    """By unit: how often a resample holds it, and whether that resample's model is scored on it."""
    if in_order:  # A block left out between two that were drawn would be too like them.
        cut = random.integers((count + 1) // 2, count)
        return np.bincount(random.integers(cut, size=count), minlength=count), np.isin(range(count), (cut, cut + 1))
    while True:
        copies = np.bincount(random.integers(count, size=count), minlength=count)
        if not (grouped and copies.all()):
            return copies, (copies == 0) | (not grouped)


def _by_squares(sampler: Sampler, model: Choice) -> tuple[dict[str, float], float]:
    """The estimates that take the terms as given, and PRESS."""
    problem = sampler.problem
    residuals, leverage = next(residuals_and_leverage(problem, [model.terms]))
    press, by_formula = press_from(residuals, leverage), herzberg(max(model.r2, 0), problem.n, model.size)
    figures = {
        "adjusted": float(CRITERIA["adj_r2"].value(problem, model.rss, model.size + 1)),
        "jackknife": _jackknife(sampler, model, residuals, leverage),
        "herzberg_fixed": by_formula.fixed,
        "herzberg_random": by_formula.random,
        "press": 1 - press / problem.tss,
    }
    return figures, press


def _by_deviance(problem: Problem, model: Fit) -> dict[str, float]:
    """Each coefficient lowers the deviance by about one dispersion on the rows fitted, and raises it so on new ones."""
    charge = model.size * problem.dispersion / problem.tss
    return {"adjusted": model.r2 - charge, "akaike": model.r2 - 2 * charge}


def _heuristic_slope(problem: Problem, model: Fit) -> float:
    chi2 = (problem.tss - model.rss) / problem.dispersion
    return 1 - model.size / chi2 if model.size and chi2 > 0 else np.nan


def _yes_no_scores(problem: Problem, rows: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    if problem.family != "binomial":
        return {}
    scored = problem.y[rows], predicted[rows], problem.row_weights[rows]
    return {"auc": auc(*scored) if np.ptp(scored[0]) else np.nan, "brier": brier(*scored)}


def _calibration_slope(model: Fit, rows: np.ndarray) -> float:
    """The coefficient that these rows give to this model's linear predictor; NaN if they separate along it."""
    problem = model.sample.sampler.problem
    eta, y, weights = linear_predictors([model], rows), problem.y[rows], problem.row_weights[rows]
    if not np.ptp(y):
        return np.nan
    reduction = reduce_design(np.column_stack([eta, y]), weights)
    likelihood = Likelihood(problem.law, eta, y, weights, problem.offset[rows], reduction)
    optimum = likelihood.fit(np.arange(min(model.size, 1)))
    unbounded = not len(optimum.columns) or separation_of(likelihood, optimum)
    return np.nan if unbounded else float(likelihood.raw_coefficients(optimum)[1])


def _jackknife(sampler: Sampler, model: Choice, residuals: np.ndarray, leverage: np.ndarray) -> float:
    """n R² − (n − 1) × the mean R² without each row, which the leverages give without refitting."""
    weights, whole = sampler.weights, sampler.problem
    rss = model.rss - np.nan_to_num(residuals**2 / spare_leverage(leverage))
    tss = whole.tss - null_deviances(whole, np.arange(whole.n)) / (1 - weights / weights.sum())
    if tss.min() <= 1e-12 * whole.tss:  # Without one row, the response is constant.
        return np.nan
    return float(whole.n * model.r2 - (whole.n - 1) * np.mean(1 - rss / tss))
