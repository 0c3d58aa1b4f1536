"""Held-out errors, pooled into figures with standard errors."""

from typing import NamedTuple

import numpy as np

from selector.errors import counted
from selector.validation.folds import Fold, Folds
from selector.validation.samples import Sampler


class Estimate(NamedTuple):
    value: float
    std_error: float


def ratio_of_sums(above: np.ndarray, below: np.ndarray, groups: np.ndarray | None = None) -> Estimate:
    """Σ above / Σ below. The standard error is the delta method's, with rows, or else groups, as independent units."""
    if groups is not None:
        units = np.unique(groups, return_inverse=True)[1]
        above, below = np.bincount(units, above), np.bincount(units, below)
    count, total = len(above), below.sum()
    if not total:
        return Estimate(np.nan, np.nan)
    ratio = above.sum() / total
    spread = np.sum((above - ratio * below) ** 2) * count / (count - 1) if count > 1 else np.nan
    return Estimate(float(ratio), float(np.sqrt(spread) / total))


def r2_of(errors: np.ndarray, squares: np.ndarray, groups: np.ndarray | None = None) -> Estimate:
    unexplained, std_error = ratio_of_sums(errors, squares, groups)
    return Estimate(1 - unexplained, std_error)


def squares_about_mean(y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights * (y - np.average(y, weights=weights)) ** 2


class Ledger:
    """Each row's weighted squared error under several predictors, summed over the repeats that have held it out.

    A row is one unit however often it is held out, so repeats steady a figure without shrinking its standard error.
    """

    def __init__(self, sampler: Sampler, folds: Folds) -> None:
        self._y, self._weights = sampler.y, sampler.weights
        self._groups = folds.labels[0] if folds.in_time_order and len(folds) > 1 else folds.groups
        tested = folds.labels[0] >= folds.in_time_order
        self._squares, self._turns = np.zeros(len(self._y)), np.zeros(len(self._y))
        self._squares[tested] = squares_about_mean(self._y[tested], self._weights[tested])
        self._errors: dict[str, np.ndarray] = {}
        self.folds_done, self.folds_planned = 0, len(folds)

    def enter(self, fold: Fold, predicted: dict[str, np.ndarray]) -> None:
        rows = fold.test
        self._turns[rows] += 1
        self.folds_done += 1
        for name, values in predicted.items():
            if name not in self._errors:
                self._errors[name] = np.zeros(len(self._y))
            self._errors[name][rows] += self._weights[rows] * (self._y[rows] - values) ** 2

    def r2(self, name: str) -> Estimate:
        unexplained, std_error = self._pooled(self._errors[name], self._squares)
        return Estimate(1 - unexplained, std_error)

    def mse(self, name: str) -> Estimate:
        return self._pooled(self._errors[name], self._weights)

    def gain(self, name: str, over: str) -> Estimate:
        """The difference in R², paired row by row."""
        return self._pooled(self._errors[over] - self._errors[name], self._squares)

    @property
    def notes(self) -> list[str]:
        stopped = (
            f"Stopped after {self.folds_done:,} of {counted(self.folds_planned, 'fold')}; the figures cover those."
        )
        return [stopped] if self.folds_done < self.folds_planned else []

    def _pooled(self, errors: np.ndarray, scale: np.ndarray) -> Estimate:
        held = self._turns > 0
        groups = None if self._groups is None else self._groups[held]
        return ratio_of_sums(errors[held], (scale * self._turns)[held], groups)


def unseen_notes(count: int) -> list[str]:
    words = f"In {counted(count, 'prediction')}, a category that the training rows lacked was given the average effect."
    return [words] if count else []
