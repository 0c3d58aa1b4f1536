"""Rival ways of predicting, on the same folds, each tuned inside the training rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import InputError, one_of
from selector.models.definitions import Definition
from selector.models.report import Printout, Report
from selector.terms.problem import Problem
from selector.terms.reduction import one_blas_thread
from selector.validation.arrangement import arranged
from selector.validation.averaging import averaged_fit
from selector.validation.folds import Folds, is_left_to_chance, make_folds
from selector.validation.misses import tempered_notes
from selector.validation.neighbours import Neighbours
from selector.validation.penalised import tuned_lasso, tuned_ridge
from selector.validation.procedure import Procedure, Tally, procedure_for
from selector.validation.progress import Progress
from selector.validation.samples import Fit, Sample, Sampler
from selector.validation.scores import Ledger, stopped_folds, unseen_notes
from selector.validation.strata import scarcity_notes
from selector.validation.wording import wording_of

ENTRANTS = {
    "mean": "Mean only",
    "full": "Full model",
    "best_subsets": "Best subsets",
    "stepwise": "Stepwise",
    "lasso": "Lasso",
    "ridge": "Ridge",
    "average": "Model average",
    "neighbours": "Nearest neighbours",
}
CLEAR_GAP = 2  # Standard errors.
ROOT_MSE = Definition("Root MSE", "The typical error of a held-out row.", "√(Σ w (y − predicted)²/Σ w)")
DIFFERENCE = Definition("From the leader", "How far behind a method is, on the same rows.", "its R² − the leader's R²")
PAIRED_ERROR = Definition(
    "Paired SE",
    f"How much that gap would vary; more than {CLEAR_GAP} of these is clearly behind.",
    "the standard error of Σ (the leader's error − its error)/Σ (the mean's error), row by row",
)


class Predictor(Protocol):
    def predict(self, rows: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True, eq=False, repr=False)
class Contest(Report):
    """`table` is best first. `difference` is in R², from the leader and paired row by row; `behind` marks one that is
    more than two of its standard errors. Logistic and Poisson models have their own measures in place of `rmse`."""

    problem: Problem
    scheme: str
    table: pd.DataFrame
    withdrawn: dict[str, str]  # Entrants that could not run on some fold, and why.
    complete: bool
    notes: list[str]

    @property
    def leader(self) -> str:
        return self.table.index[0]

    def printout(self) -> Printout:
        r2 = f"{wording_of(self.problem).r2} {self.table['r2'].iloc[0]:.4f}"
        finding = f"{ENTRANTS[self.leader]} leads, with {r2} ({self.scheme})."
        return Printout([finding], self.table, self.notes)


@one_blas_thread()
def contest(
    problem: Problem,
    criterion: str | None = None,
    folds: int | str | ArrayLike | Folds = 10,
    seed: int = 0,
    *,
    entrants: Iterable[str] = tuple(ENTRANTS),
    stepwise: Procedure | None = None,
    repeats: int = 1,
    groups: str | ArrayLike | None = None,
    order: str | ArrayLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Contest:
    """`criterion` and `options` describe best subsets. Stepwise goes by p-values unless `stepwise` says otherwise."""
    problem, groups, order, settled = arranged(problem, groups, order, folds, is_left_to_chance(folds, repeats))
    search = procedure_for(problem, options.pop("method", "best_subsets"), criterion, **options)
    walk = replace(stepwise or Procedure(), method="stepwise").checked(problem)
    plan, sampler, tally = make_folds(problem, folds, repeats, groups, order, seed), Sampler(problem), Tally()
    times = plan.times
    known: dict[str, Callable[[Sample], Predictor]] = {
        "mean": lambda sample: sample.fit(()),
        "full": _full_model,
        "best_subsets": lambda sample: tally.count(search.apply(sample, progress=progress)),
        "stepwise": walk.apply,
        "lasso": lambda sample: tuned_lasso(sample, plan.groups, seed, times),
        "ridge": lambda sample: tuned_ridge(sample, plan.groups, seed, times),
        "average": lambda sample: averaged_fit(sample, search.criterion, search.max_size, search.time_limit, progress),
        "neighbours": lambda sample: Neighbours(sample, plan.groups, times),
    }
    names = [one_of("entrant", name, ENTRANTS) for name in ([entrants] if isinstance(entrants, str) else entrants)]
    learners = {name: known[name] for name in names}
    ledger, withdrawn, unseen = Ledger.over(problem, plan), dict[str, str](), 0
    progress = progress or Progress()
    # A standard error needs two independent units, which one fold of rows has.
    needed = 1 if ledger.units_in(next(iter(plan)).test) > 1 else 2
    for fold, sample in progress.track(sampler.training(plan), len(plan), needed):
        predicted = {}
        for name, learn in list(learners.items()):
            if progress.stopped and ledger.entries >= needed:
                break
            try:
                predicted[name] = learn(sample).predict(fold.test)
            except InputError as error:
                withdrawn[name] = str(error)
                del learners[name]
        if len(predicted) < len(learners):  # A fold counts only if every entrant has finished it.
            break
        ledger.enter(sample.positions, fold.test, predicted)
        unseen += int(sample.unseen(fold.test).sum())
    if not learners:
        raise InputError(next(iter(withdrawn.values()), f"There are no entrants. Name some of {list(ENTRANTS)}."))

    # Rounding decides nothing: entrants that predict alike keep the order in which they were listed.
    ranked = sorted(learners, key=lambda name: -round(ledger.r2(name).value, 12))
    table = pd.DataFrame([ledger.measures(name) for name in ranked], ranked)
    if problem.law.is_least_squares:
        table["rmse"] = [ledger.mean_deviance(name).value ** 0.5 for name in ranked]
    table[["difference", "difference_error"]] = [ledger.gain(name, ranked[0]) for name in ranked]
    table["behind"] = table["difference"] < -np.maximum(CLEAR_GAP * table["difference_error"], 1e-12)
    absent = [f"{ENTRANTS[name]} is left out. {reason}" for name, reason in withdrawn.items()]
    notes = [
        *stopped_folds(ledger.entries, plan),
        *absent,
        *tally.notes,
        *scarcity_notes(problem),
        *unseen_notes(unseen),
        *settled,
    ]
    notes += tempered_notes(sum(ledger.tempered[name] for name in ranked), ", over all entrants")
    return Contest(problem, plan.description, table, withdrawn, ledger.entries == len(plan), notes)


def _full_model(sample: Sample) -> Fit:
    if not sample.is_flat and sample.saturated:
        raise InputError(f"It has more parameters than {sample.n:,} training rows can fix.")
    return sample.fit(sample.terms)
