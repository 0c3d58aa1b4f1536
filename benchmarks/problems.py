"""Seeded regression problems; `y` is the response."""

import numpy as np
import pandas as pd

KINDS = ("independent", "correlated", "noise")


def make(kind: str, predictors: int, seed: int) -> pd.DataFrame:
    """Independent: 1,000 rows, half of the predictors matter. Correlated: 200 rows, AR(1) at 0.8, ten matter.

    Noise: 100 rows, every pair correlates at 0.5, none matters.
    """
    random, effects = np.random.default_rng(seed), np.zeros(predictors)
    if kind == "independent":
        x, error = random.normal(size=(1000, predictors)), 1.0
        effects[random.choice(predictors, predictors // 2, replace=False)] = 1
    elif kind == "correlated":
        lags = np.abs(np.subtract.outer(np.arange(predictors), np.arange(predictors)))
        x, error = random.normal(size=(200, predictors)) @ np.linalg.cholesky(0.8**lags).T, 3.0
        effects[random.choice(predictors, 10, replace=False)] = 1
    elif kind == "noise":
        x, error = (random.normal(size=(100, predictors)) + random.normal(size=(100, 1))) / np.sqrt(2), 1.0
    else:
        raise ValueError(f"kind must be one of {KINDS}")
    table = pd.DataFrame(x, columns=[f"x{j + 1}" for j in range(predictors)])
    return table.assign(y=x @ effects + error * random.normal(size=len(x)))
