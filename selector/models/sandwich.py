"""Errors and tests for rows that are not independent: what those for groups and those for a series share.

All is worked in the coordinates in which the weighted design is orthonormal, where no scale or correlation of the
columns costs digits. A contrast is a row of such coordinates: a coefficient, a prediction, or a part of a term.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import linalg, sparse, special

from selector.models.definitions import Definition
from selector.models.least_squares import Solution
from selector.terms.reduction import one_blas_thread

UNSEEN = 1e-6  # Of a variance, a share this small is rounding.
BATCH_CELLS = 2_000_000

WALD = Definition(
    "Wald", "Tests the extra terms, allowing for rows that are not independent.", "bᵀV⁻¹b, referred to Hotelling's T²"
)
ERROR_DF = Definition(
    "df", "How much independent evidence the standard error rests on.", "Satterthwaite's degrees of freedom"
)


@dataclass(frozen=True, eq=False)
class Dependence:
    """Rows in groups, or in an order in time."""

    in_time: bool
    column: str | None  # None for the rows' own order, or for labels given one by one.
    numbers: np.ndarray  # Each row's group, or its place among the distinct times, from 0.
    fault: str | None = None  # Why there are no such numbers, and so no errors.

    @property
    def is_row_order(self) -> bool:
        return self.in_time and self.column is None and np.array_equal(self.numbers, np.arange(len(self.numbers)))

    @cached_property
    def count(self) -> int:
        return int(self.numbers.max()) + 1

    @cached_property
    def sorting(self) -> np.ndarray | None:
        """The rows in the order of their numbers, unless they are so already."""
        return np.argsort(self.numbers, kind="stable") if (np.diff(self.numbers) < 0).any() else None

    @cached_property
    def label(self) -> str:
        if self.in_time:
            along = f"`{self.column}`" if self.column else "the rows" if self.is_row_order else "the given order"
            return f"Newey-West, along {along}"
        return f"clustered by {f'`{self.column}`' if self.column else 'the given groups'}"

    def on_rows(self, positions: np.ndarray) -> Dependence:
        return replace(self, numbers=np.unique(self.numbers[positions], return_inverse=True)[1])


class Wald(NamedTuple):
    f: float
    error_df: float
    p_value: float


NO_TEST = Wald(np.nan, np.nan, np.nan)


class Runs:
    """The rows of a matrix, in consecutive runs of these sizes."""

    def __init__(self, rows: np.ndarray, sizes: np.ndarray) -> None:
        self.rows, self.sizes, self._bounds = rows, sizes, np.r_[0, np.cumsum(sizes)]

    @classmethod
    def of(cls, blocks: list[np.ndarray]) -> Runs:
        return cls(np.vstack(blocks), np.array([len(block) for block in blocks]))

    def __getitem__(self, run: int) -> np.ndarray:
        return self.rows[self._bounds[run] : self._bounds[run + 1]]

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Over each run, along the last axis."""
        return np.add.reduceat(values, self._bounds[:-1], axis=-1)

    def sums(self, weights: np.ndarray) -> np.ndarray:
        """Each run's weighted sum of its rows, for each set of weights along the last axis."""
        n, sets = len(self.rows), weights.size // len(self.rows)
        starts = np.r_[(self._bounds[:-1] + n * np.arange(sets)[:, None]).ravel(), weights.size]
        adding = sparse.csr_array((weights.ravel(), np.tile(np.arange(n), sets), starts), (len(starts) - 1, n))
        return (adding @ self.rows).reshape(*weights.shape[:-1], len(self.sizes), -1)

    def axes(self, run: int) -> np.ndarray:
        """Orthogonal rows with the same cross-products as the run's, and no more of them than there are columns."""
        rows = self[run]
        if len(rows) <= rows.shape[1]:
            return rows if len(rows) == 1 else np.linalg.eigh(rows @ rows.T)[1].T @ rows
        values, vectors = np.linalg.eigh(rows.T @ rows)
        return (vectors * np.sqrt(values.clip(0))).T


class Sandwich(ABC):
    written: ClassVar[str]  # The standard error's formula.
    unit: ClassVar[str]
    _axes: Runs

    @one_blas_thread()
    def __init__(self, solution: Solution, residuals: np.ndarray, dependence: Dependence) -> None:
        self._solution, self._mean_square = solution, float(residuals @ residuals) / len(residuals)
        self._is_known = dependence.fault is None and dependence.count > 1 and self._mean_square > 0
        if not self._is_known:
            return
        q = solution.contrasts(solution.results.model.exog[:, 1:] - solution.means)
        q *= np.sqrt(solution.weights)[:, None]
        if (order := dependence.sorting) is not None:
            q, residuals = q.take(order, axis=0), residuals[order]
        self._learn(Runs(q, np.bincount(self._units(dependence))), residuals)

    def _units(self, dependence: Dependence) -> np.ndarray:
        return dependence.numbers

    @abstractmethod
    def _learn(self, q: Runs, residuals: np.ndarray) -> None: ...

    @abstractmethod
    def _singly(self, contrasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For contrasts of unit length: each one's variance, or NaN, and its degrees of freedom."""

    @abstractmethod
    def _jointly(self, contrasts: np.ndarray) -> tuple[np.ndarray, float]:
        """For orthonormal contrasts: their covariance, or NaN, and its degrees of freedom as a Wishart matrix."""

    @one_blas_thread()
    def errors(self, contrasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Standard errors and their degrees of freedom. Both are NaN where the residuals cannot tell."""
        lengths, found = np.linalg.norm(contrasts, axis=1), np.full((2, len(contrasts)), np.nan)
        if self._is_known:
            usable = np.flatnonzero(np.isfinite(lengths) & (lengths > 0))
            step = max(1, BATCH_CELLS // (len(self._axes.sizes) * contrasts.shape[1]))
            for some in (usable[start : start + step] for start in range(0, len(usable), step)):
                found[:, some] = self._singly(contrasts[some] / lengths[some, None])
        variances, df = np.where(found[0] > UNSEEN**2 * self._mean_square, found, np.nan)
        return lengths * np.sqrt(variances), df

    @one_blas_thread()
    def test(self, combinations: np.ndarray) -> Wald:
        """That these combinations of the slopes are all 0, by Hotelling's T² (Pustejovsky and Tipton, 2018)."""
        if not (self._is_known and (count := len(combinations))):
            return NO_TEST
        basis, triangle = np.linalg.qr((combinations @ self._solution.whitener).T)
        covariance, df = self._jointly(np.column_stack([np.zeros(count), basis.T]))
        error_df = df - count + 1
        if not (error_df > 1 - UNSEEN and np.isfinite(covariance).all() and np.diag(triangle).all()):
            return NO_TEST
        variances, directions = np.linalg.eigh(covariance)
        if variances[0] <= UNSEEN**2 * max(self._mean_square, variances[-1]):
            return NO_TEST
        estimates = combinations @ np.asarray(self._solution.results.params)[1:]
        along = linalg.solve_triangular(triangle, estimates, trans="T") @ directions
        f = float(np.sum(along**2 / variances)) * error_df / (df * count)
        return Wald(f, error_df, float(special.fdtrc(count, error_df, f)))
