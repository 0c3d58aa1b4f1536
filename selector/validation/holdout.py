"""Train, validate, test: fit a path of models, choose on the validation rows, and test the choice once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, groupby
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import InputError, counted
from selector.models.model import Model, checked_terms, fit
from selector.models.printing import formula
from selector.terms.problem import Names, Problem, one_of, require_problem
from selector.terms.reduction import one_blas_thread
from selector.validation.checks import group_numbers
from selector.validation.penalised import path_corners, penalty_grid
from selector.validation.penalty_design import PenaltyDesign
from selector.validation.procedure import Procedure, Tally, procedure_for
from selector.validation.progress import Progress
from selector.validation.report import Report
from selector.validation.samples import Fit, Sample, Sampler, predictions
from selector.validation.scores import r2_of, squares_about_mean, unseen_notes
from selector.validation.split import Split, make_split

PATHS = ("best_subsets", "stepwise", "lasso")


@dataclass(frozen=True, eq=False)
class HeldOutScore:
    """The chosen model, as fitted to the training rows, on rows that were held out."""

    r2: float  # 1 − SSE/SST, which is what predictions earn.
    std_error: float
    squared_correlation: float  # Forgives a wrong level or scale, and so is never lower.
    ase: float
    sse: float
    unseen: int


@dataclass(frozen=True, eq=False, repr=False)
class Holdout(Report):
    """Nothing of the test rows is computed or printed until `test`, `test_path` or `refit` is called."""

    problem: Problem
    split: Split
    path: pd.DataFrame  # By step: `terms`, `size`, and the average squared errors `train_ase` and `validate_ase`.
    step: int
    chosen_by: str
    notes: list[str]
    _fits: list[Fit]
    _groups: np.ndarray

    @property
    def terms(self) -> tuple[str, ...]:
        return self._fits[self.step].terms

    @property
    def train_r2(self) -> float:
        return self._fits[self.step].r2

    def validation(self) -> HeldOutScore:
        """Optimistic, since these rows made the choice."""
        return self._score(self._rows("validate"))

    def test(self) -> HeldOutScore:
        return self._score(self._rows("test"))

    def test_path(self) -> pd.DataFrame:
        return self.path.assign(test_ase=_average_squared_errors(self._fits, self._rows("test")))

    def refit(self) -> Model:
        """The chosen terms fitted to the test rows alone, so that selection has not spoiled their intervals."""
        rows, problem = self._rows("test"), self.problem
        if len(rows) < (needed := max(self._fits[self.step].size + 2, 4)):
            raise InputError(
                f"Refitting this model needs {needed} test rows, and there are {len(rows)}. Test on a larger share."
            )
        model = fit((problem.narrowed(self.terms, ()) if self.terms else problem).on_rows(rows), self.terms)
        model.caveat = "These rows took no part in the choice, so selection has not spoiled p-values and intervals."
        return model

    def _rows(self, role: str) -> np.ndarray:
        if not len(rows := getattr(self.split, role)):
            raise InputError(f"This split has no rows to {role} on. Set some aside.")
        return rows

    def _score(self, rows: np.ndarray) -> HeldOutScore:
        chosen = self._fits[self.step]
        y, weights = chosen.sample.sampler.y[rows], chosen.sample.sampler.weights[rows]
        predicted = chosen.predict(rows)
        errors, groups = weights * (y - predicted) ** 2, self._groups[rows]
        correlation = np.nan
        if np.ptp(y) and np.ptp(predicted):
            (of_y, shared), (_, of_predicted) = np.cov(y, predicted, aweights=weights, bias=True)
            correlation = shared**2 / (of_y * of_predicted)
        return HeldOutScore(
            *r2_of(errors, squares_about_mean(y, weights), groups),
            float(correlation),
            float(errors.sum() / weights.sum()),
            float(errors.sum()),
            int(chosen.sample.unseen(rows, chosen.terms).sum()),
        )

    def _summary(self) -> tuple[list[str], pd.DataFrame]:
        sizes = "/".join(f"{len(rows):,}" for rows in self.split)
        finding = f"On a {sizes} split, {self.chosen_by} chooses step {self.step}: {formula(self.terms)}."
        hidden = [f"`test()` scores it on the {counted(len(self.split.test), 'test row')}."] * bool(
            len(self.split.test)
        )
        return [finding, *self.notes, *hidden], self.path.drop(columns="terms")


@one_blas_thread()
def train_validate_test(
    problem: Problem,
    split: Sequence[float] | str | ArrayLike = (0.5, 0.3, 0.2),
    path: str | Procedure | Sequence[Names] = "best_subsets",
    criterion: str | None = None,
    seed: int = 0,
    *,
    groups: str | ArrayLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Holdout:
    """`split` is three fractions, or a column that says train, validate or test.

    `path` is "best_subsets", "stepwise" or "lasso", run on the training rows, or a list of models. The least
    validation error chooses along it; with no validation rows, the procedure's own rule does.
    """
    require_problem(problem)
    parts, sampler, tally = make_split(problem, split, groups, seed), Sampler(problem), Tally()
    sample = sampler.sample(parts.train)
    if not isinstance(path, str | Procedure):
        models = [checked_terms(problem, terms) for terms in path]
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
        choice = procedure.apply(sample, every_size=True)
        tally.count(replace(choice, cut_short=choice.cut_short or choice.path_cut_short))
        models, own_choice, rule = choice.path, choice.terms, procedure.describe(sample)
        if procedure.method == "best_subsets":
            models = [fit.terms for fit in choice.leaders()]
        if own_choice not in models:
            models = sorted([*models, own_choice], key=lambda terms: len(problem.columns_of(terms)))

    fits = [sample.fit(terms) for terms in (progress or Progress()).track(models, at_least=len(models))]
    table = pd.DataFrame({"terms": [fit.terms for fit in fits], "size": [fit.size for fit in fits]}).rename_axis("step")
    table["train_ase"] = [fit.rss / sampler.weights[parts.train].sum() for fit in fits]
    step = len(models) - 1 - models[::-1].index(own_choice)
    if len(parts.validate):
        table["validate_ase"] = _average_squared_errors(fits, parts.validate)
        step, rule = int(table["validate_ase"].argmin()), "validation error"
    notes = [*tally.notes, *unseen_notes(int(sample.unseen(parts.validate, fits[step].terms).sum()))]
    if isinstance(path, str) and path.lower() == "lasso":
        notes.append("The lasso only orders the terms here: each set is refitted by least squares, without shrinking.")
    return Holdout(problem, parts, table, step, rule, notes, fits, group_numbers(problem, groups))


def _lasso_models(sample: Sample) -> list[tuple[str, ...]]:
    """Each set of terms on the path that least squares can fit."""
    if sample.is_flat:
        return [sample.forced]
    design = PenaltyDesign(sample.sampler.problem, sample.positions)
    slopes = path_corners("lasso", design, penalty_grid(design)[-1]).slopes
    active = [slopes[0] != 0, *((slopes[:-1] != 0) | (slopes[1:] != 0))]
    models = (sample.with_needs([*sample.forced, *compress(design.owners, columns)]) for columns in active)
    return [terms for terms, _ in groupby(models) if sample.fit(terms).size <= sample.largest_size]


def _average_squared_errors(fits: list[Fit], rows: np.ndarray) -> np.ndarray:
    sampler = fits[0].sample.sampler
    return np.average((sampler.y[rows, None] - predictions(fits, rows)) ** 2, axis=0, weights=sampler.weights[rows])
