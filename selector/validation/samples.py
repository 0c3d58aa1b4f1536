"""A problem asked afresh of some of its rows, or of another response, without going back to the DataFrame.

    sampler = Sampler(problem)
    sample = sampler.sample(rows)           # or sampler.sample(y=shuffled), or sampler.training(folds)
    choice = procedure.apply(sample)        # or sample.fit(terms)
    choice.terms, choice.coefficients, choice.predict(other_rows)

Rows are positions among those that the problem uses, and may repeat.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from selector.errors import InputError, counted
from selector.terms.columns import Factor, Values
from selector.terms.design import Coding
from selector.terms.problem import FEWEST_ROWS, Problem
from selector.terms.reduction import Reduction, reduce_design
from selector.validation.blocks import all_before_each, all_but_each, block_of
from selector.validation.folds import Fold, Folds

NO_EVENT = 30.0  # A linear predictor this far from 0 stands for an infinite one.


class Sampler:
    """Holds the design once. `x` has the columns that `problem.columns_of` numbers; `weights` are ones by default."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.matrix = np.column_stack([problem.design(sorted(problem.terms)), problem.y])
        self.x, self.y = self.matrix[:, :-1], self.matrix[:, -1]
        self.weights = problem.row_weights
        self.factors = {name: column for name, column in problem.values.items() if isinstance(column, Factor)}

    def sample(self, rows: np.ndarray | None = None, y: np.ndarray | None = None) -> Sample:
        """These rows, or all. `y` replaces the response, and has a value for each of the problem's rows."""
        if rows is None and y is None:
            return Sample(self, np.arange(self.problem.n), self.problem.reduction, self.y)
        rows = np.arange(self.problem.n) if rows is None else np.asarray(rows)
        if len(rows) < FEWEST_ROWS:
            raise _too_small(len(rows))
        matrix = self.matrix[rows]
        if y is not None:
            matrix[:, -1] = y[rows]
        reduction = reduce_design(matrix, None if self.problem.weights is None else self.weights[rows])
        return Sample(self, rows, reduction, self.y if y is None else y)

    def training(self, folds: Folds) -> Iterator[tuple[Fold, Sample]]:
        """Each fold with its training sample."""
        for fold, reduction in zip(folds, self._reductions(folds), strict=True):
            rows = fold.train
            # With so few rows the factor is not square, and merging would give it rows of mere rounding error.
            few = len(rows) <= self.matrix.shape[1] + 1
            yield fold, self.sample(rows) if few else Sample(self, rows, reduction, self.y)

    def _reductions(self, folds: Folds) -> Iterator[Reduction]:
        for labels in folds.labels:
            members = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
            blocks = [block_of(self.matrix[rows], self.weights[rows]) for rows in members]
            for block in all_before_each(blocks) if folds.in_time_order else all_but_each(blocks):
                yield block.reduction


class Sample(Problem):
    """A `Problem` to searches, criteria and stepwise, whose means, s², ranks and categories come from its rows alone.

    It keeps the whole problem's columns, so coefficients line up across samples. The column of a category that it
    lacks is constant, and adds nothing to any rank. `is_flat` says that there is nothing to explain, or no way to.
    """

    def __init__(self, sampler: Sampler, positions: np.ndarray, reduction: Reduction, y: np.ndarray) -> None:
        whole = sampler.problem
        self._ask_as(whole)
        self.sampler, self.positions, self.n, self._all_y = sampler, positions, len(positions), y
        self.weights = None if whole.weights is None else whole.weights[positions]
        counts = {name: np.bincount(f.codes[positions], minlength=len(f.levels)) for name, f in sampler.factors.items()}
        self._lacks = {name: count == 0 for name, count in counts.items() if not count.all()}
        if self._lacks:
            seen = Coding(self.definitions.values(), self._factors(observed=True), None, self.hierarchy)
            self.candidate_columns = sum(seen.width(term) for term in self.definitions.values())
        self.reduction, self.tss = reduction, reduction.tss
        self.is_flat = not (self.tss and reduction.lengths[:-1].any())
        if not self.law.is_least_squares:
            with np.errstate(divide="ignore", invalid="ignore"):
                self.tss = self.null_fit.deviance
            self.is_flat |= self.tss < 1e-20 * (self.row_weights @ self.y)
        if not self.is_flat:
            self._adopt(reduction)

    @cached_property
    def y(self) -> np.ndarray:
        return self._all_y[self.positions]

    @cached_property
    def offset(self) -> np.ndarray:
        return self.sampler.problem.offset[self.positions]

    @property
    def x(self) -> np.ndarray:
        return self.sampler.x[self.positions]

    def design(self, terms: Iterable[str], intercept: bool = False) -> np.ndarray:
        x = self.sampler.x[np.ix_(self.positions, self.sampler.problem.columns_of(terms))]
        return np.asfortranarray(np.column_stack([np.ones(self.n), x]) if intercept else x)

    def design_for(self, rows: np.ndarray) -> np.ndarray:
        """Every design column for other rows, in which a category that this sample lacks has the average effect."""
        x, whole = self.sampler.x[rows], self.sampler.problem
        if (strange := self.unseen(rows)).any():
            values = {name: column[rows[strange]] for name, column in whole.values.items()}
            for name, lacking in self._lacks.items():
                factor = self.sampler.factors[name][rows[strange]]
                values[name] = Factor(np.where(lacking[factor.codes], -1, factor.codes), factor.levels)
            terms = [self.definitions[name] for name in sorted(whole.terms)]
            x[strange] = self._coding.matrix(terms, values, whole.index[rows[strange]])
        return x

    def unseen(self, rows: np.ndarray, terms: Iterable[str] | None = None) -> np.ndarray:
        """Which of these rows have a category that this sample lacks, in these terms or in any."""
        used = self._lacks if terms is None else {name for term in terms for name in self.definitions[term].columns}
        strange = np.zeros(len(rows), bool)
        for name, lacking in self._lacks.items():
            if name in used:
                strange |= lacking[self.sampler.factors[name].codes[rows]]
        return strange

    def fit(self, terms: Iterable[str]) -> Fit:
        """One model, on this sample. A column that the others determine gets 0."""
        reduction, terms = self.reduction, self.ordered(terms)
        columns = self.columns_to_fit(terms)
        coefficients, rss = np.zeros(self.width), self.tss
        if not self.law.is_least_squares:
            return self._likeliest(terms, columns)
        if len(columns) and (self.is_flat or self.p_full <= self.width):
            columns = columns[reduction.basis(columns).kept]
        if size := len(columns):
            # Straight to LAPACK, since a validation fits thousands of these.
            r = linalg.lapack.dgeqrf(reduction.r[:, np.append(columns, -1)])[0]
            slopes = linalg.lapack.dtrtrs(r[:size, :size], r[:size, size])[0]
            coefficients[columns] = slopes * reduction.lengths[-1] / reduction.lengths[columns]
            rss = float(r[size, size] ** 2) * self.tss if size < len(r) else 0.0
        return Fit(self, terms, float(reduction.means[-1]), coefficients, rss, size)

    def _likeliest(self, terms: tuple[str, ...], columns: np.ndarray) -> Fit:
        coefficients = np.zeros(self.width)
        if not self.y.any() or (self.family == "binomial" and self.y.all()):
            return Fit(self, terms, NO_EVENT if self.y[0] else -NO_EVENT, coefficients, 0.0, 0)
        optimum = self.likelihood.fit(columns)
        coefficients[optimum.columns] = self.likelihood.raw_coefficients(optimum)[1:]
        return Fit(self, terms, float(optimum.coefficients[0]), coefficients, optimum.deviance, len(optimum.columns))

    def __repr__(self) -> str:
        return f"Sample of {counted(self.n, 'row')} for {self.response}"

    @cached_property
    def _coding(self) -> Coding:
        return Coding(self.definitions.values(), self._factors(observed=False), self.weights, self.hierarchy)

    def _factors(self, observed: bool) -> dict[str, Values]:
        factors = {name: factor[self.positions] for name, factor in self.sampler.factors.items()}
        return {name: factor.observed() if observed else factor for name, factor in factors.items()}

    def _too_few_rows(self, needed: int) -> InputError:
        return _too_small(self.n)


@dataclass(frozen=True, eq=False)
class Fit:
    """A linear predictor, stated about the means of the sample that it was fitted to."""

    sample: Sample
    terms: tuple[str, ...]
    level: float  # At those means, without the offset.
    coefficients: np.ndarray  # For every design column of the problem; 0 outside the model.
    rss: float  # The deviance, in a family that has no RSS.
    size: int

    @property
    def intercept(self) -> float:
        return float(self.level - self.sample.reduction.means[:-1] @ self.coefficients)

    @property
    def r2(self) -> float:
        return 1 - self.rss / self.sample.tss if self.sample.tss else 0.0

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return predictions([self], rows)[:, 0]


def linear_predictors(fits: list[Fit], rows: np.ndarray) -> np.ndarray:
    """By row and fit, for fits to one sample. The offset is not in them."""
    sample = fits[0].sample
    slopes = np.column_stack([fit.coefficients for fit in fits])
    return np.array([fit.level for fit in fits]) + (sample.design_for(rows) - sample.reduction.means[:-1]) @ slopes


def predictions(fits: list[Fit], rows: np.ndarray) -> np.ndarray:
    """The same on the scale of the response: probabilities, or expected counts."""
    whole = fits[0].sample.sampler.problem
    return whole.law.mean(linear_predictors(fits, rows) + whole.offset[rows, None])


def _too_small(n: int) -> InputError:
    return InputError(
        f"A training sample of {counted(n, 'row')} is too small for a search with these terms. "
        "Hold fewer rows out, force fewer terms, or add rows."
    )
