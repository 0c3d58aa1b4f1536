"""The statsmodels fit of one model, kept accurate on badly scaled columns.

Given raw columns, statsmodels drops directions whose scale is small beside the largest, and reports wrong
coefficients for columns in very different units. So it is handed the problem's R factor, whose centred unit
columns have the same solution in a few rows, and its answer is then restated on the original rows and units.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from selector.importing import late
from selector.terms.problem import Problem
from selector.terms.reduction import BLOCK_CELLS

INTERCEPT = "Intercept"


@dataclass(frozen=True)
class Solution:
    """Under a likelihood, weights are those of its last weighted least-squares step."""

    results: Any  # statsmodels' results, on the columns that are not aliased.
    columns: np.ndarray  # The problem's design columns that the terms span.
    kept: np.ndarray  # Positions within `columns`.
    whitener: np.ndarray  # Turns the centred kept columns into orthonormal ones.
    leverage: np.ndarray
    weights: np.ndarray
    means: np.ndarray  # Of the kept columns, weighted.
    lengths: np.ndarray  # Of the same, centred.
    centre: float  # The linear predictor at those means, without any offset.

    def contrasts(self, centred: np.ndarray) -> np.ndarray:
        """Rows of the centred kept columns, with the intercept, where the weighted design is orthonormal."""
        whitened = centred @ np.pad(self.whitener, ((0, 0), (1, 0)))
        whitened[:, 0] = self.weights.sum() ** -0.5
        return whitened

    @property
    def coefficient_contrasts(self) -> np.ndarray:
        return np.vstack([self.contrasts(-self.means[None]), np.pad(self.whitener, ((0, 0), (1, 0)))])


def least_squares(problem: Problem, terms: tuple[str, ...], names: list[str]) -> Solution:
    regressions = late("selector.models.regressions")  # A mere search should not pay for importing statsmodels.
    reduction, columns = problem.reduction, problem.columns_of(terms)
    basis = reduction.basis(columns)
    kept = columns[basis.kept]
    means, lengths = reduction.means[kept], reduction.lengths[kept]
    slopes = np.zeros(0)
    if len(kept):
        slopes = regressions.solve(reduction.response, reduction.r[:, kept]) * reduction.lengths[-1] / lengths

    x = problem.design(terms, intercept=True)
    if len(kept) < len(columns):
        x = x.T[np.r_[0, basis.kept + 1]].T
    root = np.sqrt(problem.row_weights)
    centre = np.r_[0, means]
    triangle = linalg.block_diag(np.linalg.norm(root), basis.triangle * lengths)
    to_raw = linalg.lapack.dtrtri(triangle)[0]
    to_raw[0, 1:] = -means @ to_raw[1:, 1:]

    # A block at a time stays in cache. One step of refinement regains the digits that compressing the rows lost.
    leverage, correction, step = np.empty(problem.n), np.zeros(len(centre)), max(BLOCK_CELLS // len(centre), 256)
    for rows in (slice(start, start + step) for start in range(0, problem.n, step)):
        centred = x[rows] - centre
        residuals = (problem.y[rows] - reduction.means[-1] - centred[:, 1:] @ slopes) * root[rows]
        q = _orthonormal(centred, root[rows], triangle)
        leverage[rows] = np.einsum("ij,ij->i", q, q)
        correction += residuals @ q

    results = regressions.results_for(
        pd.Series(problem.y, problem.index, name=problem.response, copy=False),
        pd.DataFrame(x, problem.index, [INTERCEPT, *(names[position] for position in basis.kept)], copy=False),
        problem.weights,
        np.r_[reduction.means[-1] - means @ slopes, slopes] + to_raw @ correction,
        to_raw @ to_raw.T,
        partial(_pseudo_inverse, centre, root, triangle, to_raw),
    )
    return Solution(
        results, columns, basis.kept, to_raw[1:, 1:], leverage, problem.row_weights, means, lengths, reduction.means[-1]
    )


def _orthonormal(centred: np.ndarray, root: np.ndarray, triangle: np.ndarray) -> np.ndarray:
    centred *= root[:, None]
    return linalg.blas.dtrsm(1.0, triangle, centred, side=1, overwrite_b=True)


def _pseudo_inverse(
    centre: np.ndarray, root: np.ndarray, triangle: np.ndarray, to_raw: np.ndarray, x: np.ndarray
) -> np.ndarray:
    return to_raw @ _orthonormal(x - centre, root, triangle).T
