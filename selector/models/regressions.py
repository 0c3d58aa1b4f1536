"""statsmodels' least-squares models, taking their solution from outside. Importing this takes most of a second."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.regression import linear_model


class _InverseOnDemand:
    """Only robust errors and statsmodels' own influence measures need the pseudo-inverse, which is as large as X."""

    invert: Callable[[np.ndarray], np.ndarray]
    exog: np.ndarray
    _inverse: np.ndarray | None

    @property
    def pinv_wexog(self) -> np.ndarray:
        if self._inverse is None:
            self._inverse = self.invert(self.exog)
        return self._inverse

    @pinv_wexog.setter
    def pinv_wexog(self, inverse: np.ndarray | None) -> None:
        self._inverse = inverse


class OLS(_InverseOnDemand, linear_model.OLS):
    pass


class WLS(_InverseOnDemand, linear_model.WLS):
    pass


def solve(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    return linear_model.OLS(y, x, hasconst=False).fit().params


def results_for(
    y: pd.Series,
    x: pd.DataFrame,
    weights: np.ndarray | None,
    params: np.ndarray,
    covariance: np.ndarray,
    invert: Callable[[np.ndarray], np.ndarray],
) -> Any:
    """The results that `fit()` would give, were it exact. `x` has full rank, and `covariance` is (XᵀWX)⁻¹."""
    model = OLS(y, x, hasconst=True) if weights is None else WLS(y, x, weights, hasconst=True)
    model.rank, model.normalized_cov_params, model.invert = len(params), covariance, invert
    kind = linear_model.OLSResults if weights is None else linear_model.RegressionResults
    return linear_model.RegressionResultsWrapper(kind(model, params, covariance))
