"""The kinds of response, each with its canonical link. All that differs between them by formula is here."""

from typing import NamedTuple

import numpy as np
from scipy import special


class NullFit(NamedTuple):
    """The fit of the intercept alone."""

    eta: np.ndarray
    deviance: float


class Family:
    """Functions take the linear predictor, `eta`, since a mean loses its digits near 0 and 1. This one is Gaussian."""

    name, label = "gaussian", "Least squares"
    is_least_squares = True
    fit_column = "rss"  # The column of a table of models that holds the lack of fit.
    statistic = "f"  # The column that holds a test of nested models.
    ratio = ""  # What the exponential of a coefficient is called.

    def mean(self, eta: np.ndarray) -> np.ndarray:
        return eta

    def link(self, mean: np.ndarray) -> np.ndarray:
        return mean

    def variance(self, eta: np.ndarray) -> np.ndarray:
        return np.ones_like(eta)

    def deviances(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """Each row's unweighted share of the deviance."""
        return (y - eta) ** 2

    def null_eta(self, y: np.ndarray, weights: np.ndarray, offset: np.ndarray) -> np.ndarray:
        return np.full(len(y), self.link(weights @ y / weights.sum()))

    def null_fit(self, y: np.ndarray, weights: np.ndarray, offset: np.ndarray) -> NullFit:
        eta = self.null_eta(y, weights, offset)
        return NullFit(eta, float(weights @ self.deviances(y, eta)))

    def saturated_log_likelihoods(self, y: np.ndarray) -> np.ndarray:
        return np.zeros(len(y))

    def cdf(self, y: np.ndarray, eta: np.ndarray, dispersion: float) -> np.ndarray:
        return special.ndtr((y - eta) / np.sqrt(dispersion))

    def draw(self, eta: np.ndarray, dispersion: float, random: np.random.Generator) -> np.ndarray:
        return random.normal(eta, np.sqrt(dispersion))

    def __repr__(self) -> str:
        return self.name


class Binomial(Family):
    name, label, ratio = "binomial", "Logistic", "Odds ratio"
    is_least_squares, fit_column, statistic = False, "deviance", "chi2"

    def mean(self, eta: np.ndarray) -> np.ndarray:
        return special.expit(eta)

    def link(self, mean: np.ndarray) -> np.ndarray:
        return special.logit(mean)

    def variance(self, eta: np.ndarray) -> np.ndarray:
        odds = np.exp(-np.abs(eta))
        return odds / (1 + odds) ** 2

    def deviances(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        against = (1 - 2 * y) * eta
        return 2 * (np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against))))

    def cdf(self, y: np.ndarray, eta: np.ndarray, dispersion: float) -> np.ndarray:
        return np.where(y < 0, 0, np.where(y < 1, special.expit(-eta), 1))

    def draw(self, eta: np.ndarray, dispersion: float, random: np.random.Generator) -> np.ndarray:
        return (random.random(len(eta)) < self.mean(eta)).astype(float)


class Poisson(Family):
    """With a dispersion above 1, counts follow the negative binomial whose variance is that many times its mean."""

    name, label, ratio = "poisson", "Poisson", "Rate ratio"
    is_least_squares, fit_column, statistic = False, "deviance", "chi2"

    def mean(self, eta: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(eta, 300))

    def link(self, mean: np.ndarray) -> np.ndarray:
        return np.log(mean)

    def variance(self, eta: np.ndarray) -> np.ndarray:
        return self.mean(eta)

    def deviances(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        excess = np.minimum(eta - np.log(np.maximum(y, 1)), 300)
        return 2 * np.where(y > 0, y * (np.expm1(excess) - excess), self.mean(eta))

    def null_eta(self, y: np.ndarray, weights: np.ndarray, offset: np.ndarray) -> np.ndarray:
        return offset + self.link(weights @ y / (weights @ np.exp(offset)))

    def saturated_log_likelihoods(self, y: np.ndarray) -> np.ndarray:
        return special.xlogy(y, y) - y - special.gammaln(y + 1)

    def cdf(self, y: np.ndarray, eta: np.ndarray, dispersion: float) -> np.ndarray:
        count, mean = np.maximum(y, 0) + 1, np.maximum(self.mean(eta), 1e-300)
        if dispersion > 1:
            return np.where(y < 0, 0, special.betainc(mean / (dispersion - 1), count, 1 / dispersion))
        return np.where(y < 0, 0, special.gammaincc(count, mean))

    def draw(self, eta: np.ndarray, dispersion: float, random: np.random.Generator) -> np.ndarray:
        mean = self.mean(eta)
        rate = random.gamma(mean / (dispersion - 1), dispersion - 1) if dispersion > 1 else mean
        return random.poisson(rate).astype(float)


FAMILIES = {family.name: family for family in (Family(), Binomial(), Poisson())}
