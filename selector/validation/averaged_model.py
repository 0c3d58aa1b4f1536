"""Weighted models as one: the importance of terms, averaged coefficients, and predictions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from selector.errors import quoted
from selector.models.definitions import Definition
from selector.models.prediction import check_level
from selector.models.report import Printout, Report
from selector.terms.batches import batches_by_size
from selector.terms.problem import Problem
from selector.terms.reduction import one_blas_thread
from selector.validation.averaged_likelihoods import LikelihoodMixture
from selector.validation.linear import coefficient_rows, new_design, on_original_scale
from selector.validation.subsamples import membership

IMPORTANCE = Definition("Importance", "How much of the evidence favours a term.", "Σ weight of the models that have it")
ABOUT_AVERAGES = {
    "estimate": Definition(
        "Average", "The coefficient over all the models; one without the term gives 0.", "Σ weight × estimate"
    ),
    "std_error": Definition(
        "Unconditional SE",
        "A standard error that includes the models' disagreement.",
        "√Σ weight × (variance + (estimate − average)²)",
    ),
}
AVERAGE_PREDICTION = Definition("Average", "The prediction of all the models together.", "Σ weight × prediction")
AVERAGE_INTERVAL = Definition(
    "Interval for the fit",
    "Where the mean response of such rows lies; single rows scatter more.",
    "average ± normal quantile × unconditional SE, on the modelled scale",
)


class AveragedModel(Report):
    """`models` has each model's `terms` and `weight`, and `covers` says which models those are.

    `importance` is the total weight of the models that hold each term. In `coefficients`, a model without a term
    counts as an estimate of 0, and `std_error` is unconditional: √Σ w (variance + (estimate − average)²).
    """

    @one_blas_thread()
    def __init__(self, problem: Problem, models: pd.DataFrame, covers: str, notes: list[str]) -> None:
        self.problem, self.models, self.covers, self.notes = problem, models, covers, notes
        weights = models["weight"].to_numpy()
        importance = (weights @ membership(problem, models["terms"])).clip(max=1)
        by_term = pd.Series(importance, pd.Index(problem.terms, name="term"), name="importance")
        self.importance = by_term.sort_index().sort_values(ascending=False, kind="stable")
        self.terms = problem.ordered(term for terms in models["terms"] for term in terms)

        mixture = SquaresMixture if problem.law.is_least_squares else LikelihoodMixture
        self._mixture = mixture(problem, self.terms, models["terms"].tolist(), weights)
        estimates, errors = self._mixture.coefficients()
        self.coefficients = table = coefficient_rows(problem, self.terms).assign(
            estimate=estimates, std_error=errors, importance=lambda table: table["term"].map(by_term).fillna(1.0)
        )
        if np.isnan(estimates).any():
            blank = quoted(table.index[np.isnan(estimates)], 3)
            self.notes = [*notes, f"Separation leaves no finite average for {blank}. Predictions are still averaged."]

    def predict(self, new_rows: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
        """`predicted`, on the response's original scale, with `fit_lower` and `fit_upper`: a normal interval for the
        fit, from its unconditional `std_error`, which is on the modelled scale.

        Probabilities and counts are averaged as they are, so they differ a little from what `coefficients` would give.
        """
        check_level(level)
        fit, error = self._mixture.fit(*new_design(self.problem, self.terms, new_rows))
        reach = special.ndtri((1 + level) / 2) * error
        means = (self.problem.law.mean(eta) for eta in (fit, fit - reach, fit + reach))
        predicted, *ends = (on_original_scale(self.problem, mean) for mean in means)
        bounds = {"fit_lower": np.minimum(*ends), "fit_upper": np.maximum(*ends)}
        return pd.DataFrame({"predicted": predicted, "std_error": error, **bounds}, new_rows.index)

    def printout(self) -> Printout:
        finding = f"{self.problem.response}, averaged with {self.covers}."
        return Printout([finding], self.coefficients.drop(columns="term"), self.notes, None)


class SquaresMixture:
    """A linear predictor's average is the average's linear predictor, so the models need not be kept."""

    def __init__(
        self, problem: Problem, terms: tuple[str, ...], models: list[tuple[str, ...]], weights: np.ndarray
    ) -> None:
        places = np.r_[0, problem.columns_of(terms) + 1]
        estimates, covariance = (part[..., places] for part in _mixture(problem, models, weights))
        # About the means, where the level is uncorrelated with the slopes and no digits are lost.
        self._centre = np.r_[0, problem.reduction.means[places[1:] - 1]]
        self._estimates, self._covariance = estimates, covariance[places]

    def coefficients(self) -> tuple[np.ndarray, np.ndarray]:
        intercept, error = self.fit(np.eye(1, len(self._centre)), np.zeros(1))
        return np.r_[intercept, self._estimates[1:]], np.r_[error, np.sqrt(np.diag(self._covariance)[1:])]

    def fit(self, design: np.ndarray, offset: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x = design - self._centre
        return x @ self._estimates + offset, np.sqrt(np.sum(x @ self._covariance * x, axis=1).clip(0))


def _mixture(problem: Problem, models: list[tuple[str, ...]], weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance, within and between models, of the fit at the means and then every column's slope."""
    reduction, total = problem.reduction, problem.n if problem.weights is None else problem.weights.sum()
    estimates, within = np.zeros((len(models), problem.width + 1)), np.zeros((problem.width + 1,) * 2)
    for places, kept in _alike(problem, models):
        size, response = kept.shape[1], np.full((len(places), 1), -1)
        r = np.asarray(np.linalg.qr(reduction.r.T[np.hstack([kept, response])].mT, mode="r"))
        unexplained = np.sum(r[:, size:, size] ** 2, axis=1)
        variances = weights[places] * unexplained * problem.tss / max(problem.n - size - 1, 1)
        whiteners = np.linalg.inv(r[:, :size, :size]) / reduction.lengths[kept, None]
        estimates[places[:, None], kept + 1] = np.matvec(whiteners, r[:, :size, size]) * reduction.lengths[-1]
        within[0, 0] += variances.sum() / total
        cells = kept[:, :, None] + 1, kept[:, None, :] + 1
        np.add.at(within, cells, variances[:, None, None] * whiteners @ whiteners.mT)
    average = weights @ estimates
    apart = estimates - average
    return np.r_[reduction.means[-1], average[1:]], within + apart.T * weights @ apart


def _alike(problem: Problem, models: list[tuple[str, ...]]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of models of one size: their places, and the independent columns of each."""
    kept = [problem.columns_to_fit(terms) for terms in models]
    if problem.p_full <= problem.width:
        kept = [columns[problem.reduction.basis(columns).kept] for columns in kept]
    for places in batches_by_size(np.array(list(map(len, kept))), len(problem.reduction.r)):
        yield places, np.array([kept[place] for place in places])
