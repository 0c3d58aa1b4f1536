"""statsmodels' logistic and Poisson models, on columns known to have full rank. Importing this is slow."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.genmod import families, generalized_linear_model


class Poisson(families.Poisson):
    def weights(self, mu: np.ndarray) -> np.ndarray:
        """The inherited formula clips in one place only, and gives a vanishing mean a huge weight."""
        return mu + 1e-100

    def fitted(self, lin_pred: np.ndarray) -> np.ndarray:
        """Under separation a mean can underflow, and the deviance divides by it."""
        return np.maximum(super().fitted(lin_pred), 1e-300)


class GLM(generalized_linear_model.GLM):
    def initialize(self) -> None:
        """The inherited one finds the rank by an SVD, which is slow, and wrong for badly scaled columns."""
        self.wnobs, p = self.exog.shape
        self.df_model, self.df_resid = p - 1, self.wnobs - p


class GLMResults(generalized_linear_model.GLMResults):
    @cached_property
    def llf(self) -> float:
        """Scaling the errors leaves the likelihood, and so AIC, as it is."""
        return self.llf_scaled(1)


FAMILIES = {"binomial": families.Binomial, "poisson": Poisson}


def solve(family: str, y: np.ndarray, x: np.ndarray, start: np.ndarray, rows: dict) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients and their unscaled covariance."""
    model = GLM(y, x, FAMILIES[family](), hasconst=True, **rows)
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        if np.allclose(mean := model.predict(start), y, rtol=0, atol=1e-6):  # Nothing is left to fit; `fit` would warn.
            inverse = np.linalg.pinv(x * np.sqrt(model.iweights * model.family.weights(mean))[:, None])
            return start, inverse @ inverse.T
        results = model.fit(start, maxiter=1, wls_method="qr")
    return results.params, results.normalized_cov_params


def results_for(
    family: str, y: pd.Series, x: pd.DataFrame, rows: dict, params: np.ndarray, covariance: np.ndarray, scale: float
) -> Any:
    model = GLM(y, x, FAMILIES[family](), hasconst=True, **rows)
    model.scale = model.scaletype = float(scale)
    results = GLMResults(model, params, covariance, scale)
    results.method, results.converged, results.fit_history = "IRLS", True, {"iteration": 1}
    return generalized_linear_model.GLMResultsWrapper(results)
