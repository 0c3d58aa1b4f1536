"""The statsmodels fit of one logistic or Poisson model, kept accurate as in `least_squares.py`.

Its GLM starts from the optimum that the search found, on uncorrelated columns, and is restated in the original units.
"""

import numpy as np
import pandas as pd

from selector.importing import late
from selector.models.least_squares import INTERCEPT, Solution
from selector.terms.likelihood import Optimum
from selector.terms.problem import Problem
from selector.terms.reduction import EPSILON, reduce_design


def maximum_likelihood(problem: Problem, terms: tuple[str, ...], names: list[str], optimum: Optimum) -> Solution:
    glms = late("selector.models.glms")  # A mere search should not pay for importing statsmodels.
    likelihood, columns = problem.likelihood, problem.columns_of(terms)
    kept = np.flatnonzero(np.isin(columns, optimum.columns))
    (basis,), (back,) = likelihood.orthonormal(optimum.columns[None])
    rows = {"var_weights": problem.weights, "offset": problem.offset if problem.exposure else None}
    params, covariance = glms.solve(
        problem.family, problem.y, basis.T, np.linalg.solve(back, optimum.coefficients), rows
    )

    x, to_raw = (
        problem.design(terms, intercept=True)[:, np.r_[0, kept + 1]],
        likelihood.in_raw_units(optimum.columns, back),
    )
    results = glms.results_for(
        problem.family,
        pd.Series(problem.y, problem.index, name=problem.response, copy=False),
        pd.DataFrame(x, problem.index, [INTERCEPT, *(names[position] for position in kept)], copy=False),
        rows,
        to_raw @ params,
        to_raw @ covariance @ to_raw.T,
        problem.dispersion,
    )
    weights = problem.row_weights * problem.law.variance(optimum.eta)
    weights = np.maximum(weights, EPSILON * weights.max() + 1e-200)
    # From a QR of the weighted rows, since under separation the covariance spans too many orders of magnitude.
    weighted = reduce_design(np.column_stack([x[:, 1:], problem.y]), weights)
    means, lengths = weighted.means[:-1], weighted.lengths[:-1]
    whitener = np.linalg.pinv(weighted.r[: len(kept), :-1], rtol=1e-15) / np.maximum(lengths, 1e-100)[:, None]
    whitened = (x[:, 1:] - means) @ whitener
    leverage = (weights * (1 / weights.sum() + np.einsum("ij,ij->i", whitened, whitened))).clip(0, 1)
    centre = float(np.average(params @ basis, weights=weights))
    return Solution(results, columns, kept, whitener, leverage, weights, means, lengths, centre)
