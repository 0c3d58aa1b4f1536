"""Some training rows, prepared for a penalty: standardised on those rows alone, with the forced terms taken out."""

import numpy as np
from scipy import linalg

from selector.terms.columns import Factor, Values
from selector.terms.design import Coding
from selector.terms.problem import Problem
from selector.terms.reduction import reduce_design
from selector.terms.term import Part, Term
from selector.validation.lars import DEPENDENT


class EveryLevel(Coding):
    """An indicator for each category, since a penalty on differences from a reference would depend on that choice."""

    def _coded_levels(self, term: Term, part: Part) -> range:
        count = len(self.levels[part.column])
        # On its own, a factor of two categories has indicators that mirror each other.
        return range(1 if count == 2 and len(term.parts) == 1 else 0, count)


class PenaltyDesign:
    """`x` and `y` stand for the rows in a few of their own: penalised columns, and the response, each of unit length
    before the forced terms were taken out. `rows` are positions among the problem's rows."""

    def __init__(self, problem: Problem, rows: np.ndarray) -> None:
        self.problem = problem
        weights = None if problem.weights is None else problem.weights[rows]
        self._levels = {
            name: sorted(np.unique(values.codes[rows]).tolist(), key=values.levels.__getitem__)
            for name, values in problem.values.items()
            if isinstance(values, Factor)
        }
        self._terms = [problem.definitions[name] for name in sorted(problem.terms)]
        self._coding = EveryLevel(self._terms, self._values(rows), weights, problem.hierarchy)
        named = [(term.name, name) for term in self._terms for name in self._coding.column_names(term)]
        self.owners, self.names = [owner for owner, _ in named], [name for _, name in named]

        self.reduction = reduction = reduce_design(np.column_stack([self._matrix(rows), problem.y[rows]]), weights)
        self.response_sd = reduction.lengths[-1] / np.sqrt(len(rows) if weights is None else weights.sum())
        is_forced = np.isin(self.owners, problem.forced)
        self._basis = basis = reduction.basis(np.flatnonzero(is_forced))
        self._forced = np.flatnonzero(is_forced)[basis.kept]
        rest = reduction.r - basis.q @ (basis.q.T @ reduction.r)
        self.free = np.flatnonzero(~is_forced & (np.sum(rest[:, :-1] ** 2, axis=0) > DEPENDENT))
        self.x, self.y = rest[:, self.free], rest[:, -1]
        self.is_wide = len(self.free) + len(self._forced) + 1 >= len(rows)

    def with_forced(self, free_slopes: np.ndarray) -> np.ndarray:
        """Standardised slopes of every column, given those of `x`; both have a row for each fit."""
        slopes, reduction, basis = np.zeros((len(free_slopes), len(self.names))), self.reduction, self._basis
        slopes[:, self.free] = free_slopes
        left = reduction.response[:, None] - reduction.r[:, :-1] @ slopes.T
        slopes[:, self._forced] = linalg.solve_triangular(basis.triangle, basis.q.T @ left).T
        return slopes

    def in_own_units(self, slopes: np.ndarray) -> np.ndarray:
        """Standardised slopes as an intercept and then each column's coefficient."""
        means, lengths = self.reduction.means, self.reduction.lengths
        raw = slopes * lengths[-1] / np.where(lengths[:-1] > 0, lengths[:-1], np.inf)
        return np.column_stack([means[-1] - raw @ means[:-1], raw])

    def predict(self, slopes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """By row and fit, from standardised slopes. A category unseen in training gets the average effect."""
        means = self.reduction.means
        return means[-1] + (self._matrix(rows) - means[:-1]) @ self.in_own_units(slopes)[:, 1:].T

    def _matrix(self, rows: np.ndarray) -> np.ndarray:
        return self._coding.matrix(self._terms, self._values(rows), self.problem.index[rows])

    def _values(self, rows: np.ndarray) -> dict[str, Values]:
        """Factors have the training rows' categories, by name, so that no tie falls to the reference level."""
        found: dict[str, Values] = {}
        for name, values in self.problem.values.items():
            if isinstance(values, Factor):
                seen, places = self._levels[name], np.full(len(values.levels), -1)
                places[seen] = np.arange(len(seen))
                found[name] = Factor(places[values.codes[rows]], tuple(values.levels[code] for code in seen))
            else:
                found[name] = values[rows]
        return found
