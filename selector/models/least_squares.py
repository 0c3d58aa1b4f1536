"""The statsmodels fit of one model, kept accurate on badly scaled columns.

Given raw columns, statsmodels drops directions whose scale is small beside the largest, and reports wrong
coefficients for columns in very different units. So it is handed the problem's R factor, whose centred unit
columns have the same solution in a few rows, and its answer is then restated on the original rows and units.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from selector.terms.problem import Problem

INTERCEPT = "Intercept"


@dataclass(frozen=True)
class LeastSquares:
    results: Any  # statsmodels' RegressionResults, on the columns that are not aliased.
    columns: np.ndarray  # The problem's design columns that the terms span.
    kept: np.ndarray  # Positions within `columns`.
    whitener: np.ndarray  # Turns the centred kept columns into orthonormal ones.
    leverage: np.ndarray


def least_squares(problem: Problem, terms: tuple[str, ...], names: list[str]) -> LeastSquares:
    # statsmodels takes most of a second to import, which a mere search should not pay.
    from statsmodels.regression import linear_model

    reduction, columns = problem.reduction, problem.columns_of(terms)
    basis = reduction.basis(columns)
    kept = columns[basis.kept]
    means, lengths = reduction.means[kept], reduction.lengths[kept]
    slopes, whitener = np.zeros(0), np.zeros((0, 0))
    if len(kept):
        compressed = linear_model.OLS(reduction.response, reduction.r[:, kept], hasconst=False)
        slopes = compressed.fit().params * reduction.lengths[-1] / lengths
        whitener = linalg.lapack.dtrtri(basis.triangle)[0] / lengths[:, None]

    x = problem.design(terms, intercept=True)
    if len(kept) < len(columns):
        x = np.asfortranarray(x[:, np.r_[0, basis.kept + 1]])
    total = problem.n if problem.weights is None else problem.weights.sum()
    q = x - np.r_[0, means]
    residuals = problem.y - reduction.means[-1] - q[:, 1:] @ slopes
    q = linalg.blas.dtrsm(1.0, linalg.block_diag(np.sqrt(total), basis.triangle * lengths), q, side=1, overwrite_b=True)
    if problem.weights is not None:
        q *= np.sqrt(problem.weights)[:, None]
    leverage = np.einsum("ij,ij->i", q, q)
    to_raw = linalg.block_diag(1 / np.sqrt(total), whitener)
    to_raw[0, 1:] = -means @ whitener

    y = pd.Series(problem.y, problem.index, name=problem.response)
    design = pd.DataFrame(x, problem.index, [INTERCEPT, *(names[position] for position in basis.kept)], copy=False)
    if problem.weights is None:
        model, results_type = linear_model.OLS(y, design, hasconst=True), linear_model.OLSResults
    else:
        model, results_type = (
            linear_model.WLS(y, design, problem.weights, hasconst=True),
            linear_model.RegressionResults,
        )
    model.rank, model.normalized_cov_params = len(kept) + 1, to_raw @ to_raw.T
    model.pinv_wexog = linalg.blas.dtrmm(1.0, to_raw, q, side=1, trans_a=True, overwrite_b=True).T
    params = np.r_[reduction.means[-1] - means @ slopes, slopes]
    params += model.pinv_wexog @ model.whiten(residuals)  # Regains the digits that compressing the rows lost.
    results = linear_model.RegressionResultsWrapper(results_type(model, params, model.normalized_cov_params))
    return LeastSquares(results, columns, basis.kept, whitener, leverage)
