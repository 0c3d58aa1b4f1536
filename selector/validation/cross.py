"""Cross-validation of a selection procedure, with the whole search repeated inside every fold."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.models.criteria import CRITERIA
from selector.models.definitions import Definition
from selector.models.printing import formula
from selector.models.report import Printout, Report
from selector.terms.problem import Problem
from selector.terms.reduction import one_blas_thread
from selector.validation.arrangement import arranged
from selector.validation.folds import Folds, is_left_to_chance, make_folds
from selector.validation.misses import mean_deviance, tempered_notes
from selector.validation.procedure import Procedure, Tally, procedure_for
from selector.validation.progress import Progress
from selector.validation.samples import Fit, Sampler, predictions
from selector.validation.scores import Ledger, measures_of, stopped_folds, unseen_notes
from selector.validation.strata import scarcity_notes
from selector.validation.wording import wording_of

STEADY_ROWS, MOST_USUAL_REPEATS = 1000, 10
# By row of a result's table: its name, the rows that it scores, and what predicts them.
ESTIMATES = {
    "honest": ("Honest {r2}", "held-out rows, search repeated", "the model chosen and fitted without that row's fold"),
    "fixed": (
        "Model fixed",
        "held-out rows, but they helped choose",
        "the one model, refitted without that row's fold",
    ),
    "apparent": ("Apparent {r2}", "the rows that chose and fitted it", "the model chosen and fitted on all the rows"),
}
SIZE = Definition("Size", "The number of coefficients, without the intercept.", "p − 1")
ONE_STANDARD_ERROR = Definition(
    "One standard error",
    "Errors this close to the least are as good as tied, so the simplest of them is chosen.",
    "SE = sd of the folds' errors/√folds",
)


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Report):
    """For logistic and Poisson models an R² is the deviance R², and `mse` columns are called `mean_deviance`.

    Their `table` also has `mean_deviance`, and for yes/no `auc` and `brier`, each with its `_error`.
    """

    problem: Problem
    procedure: Procedure
    scheme: str
    terms: tuple[str, ...]  # What the procedure chooses on all the rows.
    table: pd.DataFrame  # `r2` and `std_error`, for "honest", "fixed" and "apparent".
    folds: pd.DataFrame  # What each fold chose, and its error.
    predictions: pd.DataFrame  # Of the first repeat, on the data's index.
    by_size: pd.DataFrame
    unseen: int  # Predictions in which a category had the average effect.
    cut_short: int
    complete: bool
    notes: list[str]

    @property
    def apparent_r2(self) -> float:
        return float(self.table.loc["apparent", "r2"])

    @property
    def fixed_r2(self) -> float:
        return float(self.table.loc["fixed", "r2"])

    @property
    def honest_r2(self) -> float:
        return float(self.table.loc["honest", "r2"])

    @property
    def estimates(self) -> dict[str, Definition]:
        """What each row of `table` is."""
        wording = wording_of(self.problem)
        return {
            name: Definition(
                label.format(r2=wording.r2),
                f"{wording.r2_title} on {rows}.",
                f"{wording.held_out}, each row predicted by {source}",
            )
            for name, (label, rows, source) in ESTIMATES.items()
        }

    @property
    def error_column(self) -> str:
        return wording_of(self.problem).error

    @property
    def least_error(self) -> pd.Series:
        """The row of `by_size` with the least error."""
        return self.by_size.iloc[self.by_size[self.error_column].argmin()]

    @property
    def one_standard_error(self) -> pd.Series:
        """The row of the smallest size whose error is within one standard error of the least."""
        reach = self.least_error[self.error_column] + np.nan_to_num(self.least_error["std_error"])
        return self.by_size[self.by_size[self.error_column] <= reach].iloc[0]

    def printout(self) -> Printout:
        finding = (
            f"On new rows, expect {wording_of(self.problem).r2} {self.honest_r2:.4f} from "
            f"{self.procedure.describe(self.problem)} ({self.scheme}). "
            f"On all the rows it chooses {formula(self.terms)}."
        )
        return Printout([finding], self.table, self.notes)


@one_blas_thread()
def cross_validate(
    problem: Problem,
    method: str | Procedure = "best_subsets",
    criterion: str | None = None,
    folds: int | str | ArrayLike | Folds = 10,
    seed: int = 0,
    *,
    repeats: int | None = None,
    groups: str | ArrayLike | None = None,
    order: str | ArrayLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> CrossValidation:
    """Three R²s: on the rows fitted; on held-out rows with the model fixed; and with the search repeated.

    Only the last is honest. `folds`, `repeats`, `groups` and `order` are as in `make_folds`, and `options` are the
    fields of a `Procedure`. An R² is 1 − (pooled squared error) / TSS, or the same in deviances.

    By default a small table's folds are dealt up to 10 times, and rows that are clearly a series keep their order,
    which `order=False` prevents.
    """
    problem, groups, order, settled = arranged(problem, groups, order, folds, is_left_to_chance(folds, repeats))
    procedure = procedure_for(problem, method, criterion, **options)
    if repeats is None:
        repeats = usual_repeats(problem, procedure, int(folds)) if isinstance(folds, Integral) and order is None else 1
    plan, sampler, tally = make_folds(problem, folds, repeats, groups, order, seed), Sampler(problem), Tally()
    winner = tally.count(procedure.apply(sampler.sample(), every_size=True, progress=progress))
    leaders = winner.leaders()
    sizes, ledger = np.array([fit.size for fit in leaders]), Ledger.over(problem, plan)
    first_repeat = np.full((problem.n, 3), np.nan)
    records, errors_by_size, rough_sizes = [], [], winner.path_cut_short

    for fold, sample in (progress or Progress()).track(sampler.training(plan), len(plan), at_least=2):
        choice, rows = tally.count(procedure.apply(sample, every_size=True, progress=progress)), fold.test
        fits = choice.leaders()
        # A factor can skip a size, and a stepwise path can end early, so a size means "at most".
        at_most = (np.searchsorted([fit.size for fit in fits], sizes, side="right") - 1).clip(0)
        predicted = predictions([choice, sample.fit(winner.terms), *fits], rows)
        ledger.enter(sample.positions, rows, {"honest": predicted[:, 0], "fixed": predicted[:, 1]})
        weight = sampler.weights[rows].sum()
        errors = mean_deviance(problem, sample.positions, rows, predicted)
        errors_by_size.append(errors[2:][at_most])
        rough_sizes |= choice.path_cut_short
        if not fold.repeat:
            first_repeat[rows, 0], first_repeat[rows, 1:] = fold.number, predicted[:, :2]
        unseen = int(sample.unseen(rows, choice.terms).sum())
        name = plan.names[fold.number]
        records.append((fold.repeat + 1, name, len(rows), weight, choice.terms, choice.size, errors[0], unseen))

    error, everything = wording_of(problem).error, np.arange(problem.n)
    by_fold = pd.DataFrame(records, columns=["repeat", "fold", "rows", "weight", "terms", "size", error, "unseen"])
    figures = {
        "honest": ledger.measures("honest"),
        "fixed": ledger.measures("fixed"),
        "apparent": measures_of(problem, None, everything, winner.predict(everything), plan.groups),
    }
    unseen = int(by_fold["unseen"].sum())
    notes = [*stopped_folds(len(by_fold), plan), *tally.notes, *scarcity_notes(problem), *unseen_notes(unseen)]
    notes += [*tempered_notes(ledger.tempered["honest"]), *settled]
    if rough_sizes and not tally.cut_short:
        notes.append("Every winner is proven, but some other sizes use the best model found in the time.")
    if plan.in_time_order:
        notes.append("The earlier half of the rows only trains, and R² is measured on the later half.")
    return CrossValidation(
        problem,
        procedure,
        plan.description,
        winner.terms,
        pd.DataFrame(list(figures.values()), list(figures)),
        by_fold,
        _held_out(sampler, plan, first_repeat),
        _by_size(leaders, np.array(errors_by_size), by_fold, sampler.weights.sum(), error),
        unseen,
        tally.cut_short,
        len(by_fold) == len(plan),
        notes,
    )


def usual_repeats(problem: Problem, procedure: Procedure, folds: int) -> int:
    """Enough deals to hold out 1,000 rows, so that the seed matters little, as far as a second's searches allow."""
    if not problem.law.is_least_squares:
        searches = 50 if problem.width <= 10 else 20 if problem.width <= 20 else 0
    elif procedure.criterion in CRITERIA and CRITERIA[procedure.criterion].source == "press":
        searches = 20 if problem.width <= 20 else 0
    else:
        searches = 100 if problem.width <= 30 else 30 if problem.width <= min(45, problem.n / 2) else 0
    return max(1, min(math.ceil(STEADY_ROWS / problem.n), searches // max(folds, 1), MOST_USUAL_REPEATS))


def _held_out(sampler: Sampler, plan: Folds, first_repeat: np.ndarray) -> pd.DataFrame:
    held = ~np.isnan(first_repeat[:, 0])
    numbers, honest, fixed = first_repeat[held].T
    names = pd.Categorical.from_codes(numbers.astype(int), plan.names)
    columns = {"fold": names, "observed": sampler.y[held], "honest": honest, "fixed": fixed}
    columns |= {} if sampler.problem.law.is_least_squares else {"weight": sampler.weights[held]}
    return pd.DataFrame(columns, sampler.problem.index[held])


def _by_size(
    leaders: list[Fit], errors: np.ndarray, by_fold: pd.DataFrame, total_weight: float, name: str
) -> pd.DataFrame:
    """The standard error is from the spread between folds, as the one-standard-error rule has it."""
    weights, count = by_fold["weight"].to_numpy(), int((by_fold["repeat"] == 1).sum())
    mse = np.average(errors, axis=0, weights=weights)
    variance = np.average((errors - mse) ** 2, axis=0, weights=weights) / (count - 1 or np.nan)
    return pd.DataFrame(
        {
            "size": [fit.size for fit in leaders],
            name: mse,
            "std_error": np.sqrt(variance),
            f"apparent_{name}": [fit.rss / total_weight for fit in leaders],
            "terms": [fit.terms for fit in leaders],
        }
    )
