"""Train, validate, test: fit a path of models, choose on the validation rows, and test the choice once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, groupby
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import InputError, counted, one_of
from selector.models.definitions import Definition
from selector.models.model import Model, checked_terms, fit
from selector.models.printing import formula
from selector.models.report import Printout, Report
from selector.models.sandwich import Dependence
from selector.terms.problem import Problem
from selector.terms.question import Names
from selector.terms.reduction import one_blas_thread
from selector.validation.arrangement import arranged, still_candidates
from selector.validation.checks import group_numbers
from selector.validation.inference import dependence_of
from selector.validation.misses import mean_deviance, tempered, tempered_notes
from selector.validation.penalised import penalty_design, penalty_grid
from selector.validation.procedure import Procedure, Tally, procedure_for
from selector.validation.progress import Progress
from selector.validation.samples import Fit, Sample, Sampler, predictions
from selector.validation.scores import measures_of, unseen_notes
from selector.validation.split import Split, is_fractions, make_split
from selector.validation.strata import scarcity_notes
from selector.validation.wording import wording_of

FEWEST_FOR_AN_ERROR = 10

PATHS = ("best_subsets", "stepwise", "lasso")
SQUARED_CORRELATION = Definition(
    "Squared correlation", "What textbooks report; it forgives a wrong level or scale.", "corr(observed, predicted)²"
)


@dataclass(frozen=True, eq=False, repr=False)
class HeldOutScore:
    """The chosen model, as fitted to the training rows, on rows that were held out. Another family's figure is NaN."""

    r2: float  # 1 − SSE/SST, or the same in deviances, which is what predictions earn.
    std_error: float
    unseen: int
    notes: list[str]
    squared_correlation: float = np.nan  # Forgives a wrong level or scale, and so is never lower.
    ase: float = np.nan
    sse: float = np.nan
    mean_deviance: float = np.nan
    mean_deviance_error: float = np.nan
    auc: float = np.nan
    auc_error: float = np.nan
    brier: float = np.nan
    brier_error: float = np.nan

    def __repr__(self) -> str:
        figures = [f"{name}={value:.6g}" for name, value in vars(self).items() if name != "notes" and value == value]
        return "\n".join([f"HeldOutScore({', '.join(figures)})", *self.notes])


@dataclass(frozen=True, eq=False, repr=False)
class Holdout(Report):
    """Nothing of the test rows is computed or printed until `test`, `test_path` or `refit` is called.

    For logistic and Poisson models, the path has mean deviances: `train_deviance` and so on.
    """

    problem: Problem
    split: Split
    path: pd.DataFrame  # By step: `terms`, `size`, and the average squared errors `train_ase` and `validate_ase`.
    step: int
    chosen_by: str
    notes: list[str]
    _fits: list[Fit]
    _groups: np.ndarray
    dependence: Dependence | None  # What the errors of `refit` allow for.

    @property
    def terms(self) -> tuple[str, ...]:
        return self._fits[self.step].terms

    @property
    def train_r2(self) -> float:
        return self._fits[self.step].r2

    def validation(self) -> HeldOutScore:
        """Optimistic, since these rows made the choice."""
        return self._score(self._rows("validate"), "validation row")

    def test(self) -> HeldOutScore:
        return self._score(self._rows("test"), "test row")

    def test_path(self) -> pd.DataFrame:
        return self.path.assign(
            **{f"test_{wording_of(self.problem).path_error}": _errors(self._fits, self._rows("test"))}
        )

    def refit(self) -> Model:
        """The chosen terms fitted to the test rows alone, so that selection has not spoiled their intervals."""
        rows, problem = self._rows("test"), self.problem
        if len(rows) < (needed := max(self._fits[self.step].size + 2, 4)):
            raise InputError(
                f"Refitting this model needs {needed} test rows, and there are {len(rows)}. Test on a larger share."
            )
        tested = (problem.narrowed(self.terms, ()) if self.terms else problem).on_rows(rows)
        model = fit(tested, self.terms, self.dependence and self.dependence.on_rows(rows))
        model.caveat = "These rows took no part in the choice, so selection has not spoiled p-values and intervals."
        return model

    def _rows(self, role: str) -> np.ndarray:
        if not len(rows := getattr(self.split, role)):
            raise InputError(f"This split has no rows to {role} on. Set some aside.")
        return rows

    def _score(self, rows: np.ndarray, noun: str) -> HeldOutScore:
        problem, chosen, train = self.problem, self._fits[self.step], self.split.train
        predicted, unseen = chosen.predict(rows), int(chosen.sample.unseen(rows, chosen.terms).sum())
        figures = measures_of(problem, train, rows, predicted, self._groups)
        if problem.law.is_least_squares:
            figures |= _textbook_figures(problem.y[rows], predicted, problem.row_weights[rows])
        notes = [*scarcity_notes(problem, rows, noun), *unseen_notes(unseen)]
        notes += tempered_notes(int(np.sum(tempered(problem, train, rows, predicted) != predicted)))
        if len(rows) < FEWEST_FOR_AN_ERROR:
            figures |= {name: np.nan for name in figures if name.endswith("_error")}
            notes.append(f"With {counted(len(rows), noun)}, the figure is too rough even for a standard error.")
        return HeldOutScore(unseen=unseen, notes=notes, **figures)

    def printout(self) -> Printout:
        sizes = "/".join(f"{len(rows):,}" for rows in self.split)
        finding = f"On a {sizes} split, {self.chosen_by} chooses step {self.step}: {formula(self.terms)}."
        hidden = [f"`test()` scores it on the {counted(len(self.split.test), 'test row')}."] * bool(
            len(self.split.test)
        )
        return Printout([finding], self.path.drop(columns="terms"), [*self.notes, *hidden])


@one_blas_thread()
def train_validate_test(
    problem: Problem,
    split: Sequence[float] | str | ArrayLike = (0.5, 0.3, 0.2),
    path: str | Procedure | Sequence[Names] = "best_subsets",
    criterion: str | None = None,
    seed: int = 0,
    *,
    groups: str | ArrayLike | None = None,
    order: str | ArrayLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Holdout:
    """`split` is three fractions, or a column that says train, validate or test. With an `order` in time, the
    earliest fraction trains and the latest tests.

    `path` is "best_subsets", "stepwise" or "lasso", run on the training rows, or a list of models. The least
    validation error chooses along it; with no validation rows, the procedure's own rule does.
    """
    given = groups, order
    problem, groups, order, settled = arranged(problem, groups, order, split, is_fractions(split))
    parts, sampler, tally = make_split(problem, split, groups, seed, order), Sampler(problem), Tally()
    sample = sampler.sample(parts.train)
    if not isinstance(path, str | Procedure):
        models = [checked_terms(problem, still_candidates(problem, terms)) for terms in path]
        if not models:
            raise InputError("The path has no models. List at least one, or name a method.")
        own_choice, rule = models[-1], "the end of the path"
    elif isinstance(path, str) and one_of("path", path, PATHS) == "lasso":
        if not len(parts.validate):
            raise InputError("The lasso's path needs validation rows to choose along it. Set some aside.")
        models = _lasso_models(sample)
        own_choice, rule = models[-1], "the end of the path"
    else:
        procedure = procedure_for(problem, path, criterion, **options)
        choice = procedure.apply(sample, every_size=True, progress=progress)
        tally.count(replace(choice, cut_short=choice.cut_short or choice.path_cut_short))
        models, own_choice, rule = choice.path, choice.terms, procedure.describe(sample)
        if procedure.method == "best_subsets":
            models = [fit.terms for fit in choice.leaders()]
        if own_choice not in models:
            models = sorted([*models, own_choice], key=lambda terms: len(problem.columns_of(terms)))

    fits = [sample.fit(terms) for terms in (progress or Progress()).track(models, at_least=len(models))]
    table = pd.DataFrame({"terms": [fit.terms for fit in fits], "size": [fit.size for fit in fits]}).rename_axis("step")
    wording = wording_of(problem)
    table[f"train_{wording.path_error}"] = [fit.rss / sampler.weights[parts.train].sum() for fit in fits]
    step = len(models) - 1 - models[::-1].index(own_choice)
    if len(parts.validate):
        table[f"validate_{wording.path_error}"] = errors = _errors(fits, parts.validate)
        step, rule = int(errors.argmin()), "validation error"
    notes = [*tally.notes, *unseen_notes(int(sample.unseen(parts.validate, fits[step].terms).sum())), *settled]
    if isinstance(path, str) and path.lower() == "lasso":
        notes.append(
            f"The lasso only orders the terms here: each set is refitted by {wording.fitted_by}, without shrinking."
        )
    return Holdout(
        problem, parts, table, step, rule, notes, fits, group_numbers(problem, groups), dependence_of(problem, *given)
    )


def _lasso_models(sample: Sample) -> list[tuple[str, ...]]:
    """Each set of terms on the path that can be fitted without the penalty."""
    if sample.is_flat:
        return [sample.forced]
    design = penalty_design(sample.sampler.problem, sample.positions)
    slopes = design.corners("lasso", penalty_grid(design)).slopes
    active = [slopes[0] != 0, *((slopes[:-1] != 0) | (slopes[1:] != 0))]
    models = (sample.with_needs([*sample.forced, *compress(design.owners, columns)]) for columns in active)
    return [terms for terms, _ in groupby(models) if sample.fit(terms).size <= sample.largest_size]


def _errors(fits: list[Fit], rows: np.ndarray) -> np.ndarray:
    sample = fits[0].sample
    return mean_deviance(sample.sampler.problem, sample.positions, rows, predictions(fits, rows))


def _textbook_figures(y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    sse, correlation = float(weights @ (y - predicted) ** 2), np.nan
    if np.ptp(y) and np.ptp(predicted):
        (of_y, shared), (_, of_predicted) = np.cov(y, predicted, aweights=weights, bias=True)
        correlation = shared**2 / (of_y * of_predicted)
    return {"squared_correlation": float(correlation), "ase": sse / float(weights.sum()), "sse": sse}
