"""Held-out errors, pooled into figures with standard errors."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from selector.errors import counted
from selector.models.definitions import Definition
from selector.terms.problem import Problem
from selector.validation.folds import Folds
from selector.validation.misses import deviances, null_deviances, tempered

STANDARD_ERROR = Definition(
    "Standard error",
    "How much the figure would vary with other rows to score.",
    "√(m/(m − 1) · Σ (a − R·b)²)/Σ b, for a ratio R = Σ a/Σ b over m rows, groups or periods",
)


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


class Ledger:
    """Each row's weighted deviance under several predictors, summed over the repeats that have held it out.

    A row is one unit however often it is held out, so repeats steady a figure without shrinking its standard error.
    """

    def __init__(self, problem: Problem, tested: np.ndarray, groups: np.ndarray | None) -> None:
        self._problem, self._weights, self._groups = problem, problem.row_weights, groups
        self._null, self._turns = np.zeros(problem.n), np.zeros(problem.n)
        self._null[tested] = null_deviances(problem, tested)
        self._sums: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.zeros(problem.n))
        self.entries, self.tempered = 0, Counter[str]()

    @classmethod
    def over(cls, problem: Problem, folds: Folds) -> Ledger:
        groups = folds.labels[0] if folds.in_time_order and len(folds) > 1 else folds.groups
        return cls(problem, np.flatnonzero(folds.labels[0] >= folds.in_time_order), groups)

    def enter(self, train: np.ndarray | None, rows: np.ndarray, predicted: dict[str, np.ndarray]) -> None:
        """`train` is None where the rows are those fitted."""
        problem, y, weights = self._problem, self._problem.y[rows], self._weights[rows]
        self._turns[rows] += 1
        self.entries += 1
        for name, values in predicted.items():
            charged = values if train is None else tempered(problem, train, rows, values)
            self.tempered[name] += int(np.sum(charged != values))
            self._sums[name, "deviance"][rows] += weights * deviances(problem, rows, charged)
            if problem.family == "binomial":
                right, pairs = _concordance(y, values, weights)
                for kind, more in {"brier": weights * (y - values) ** 2, "right": right, "pairs": pairs}.items():
                    self._sums[name, kind][rows] += more
                self._sums[name, "predicted"][rows] += values

    def units_in(self, rows: np.ndarray) -> int:
        """How many independent units these rows give to a standard error."""
        return len(rows if self._groups is None else np.unique(self._groups[rows]))

    def r2(self, name: str) -> Estimate:
        unexplained, std_error = self._pooled(self._sums[name, "deviance"], self._null)
        return Estimate(1 - unexplained, std_error)

    def mean_deviance(self, name: str) -> Estimate:
        return self._pooled(self._sums[name, "deviance"], self._weights)

    def gain(self, name: str, over: str) -> Estimate:
        """The difference in R², paired row by row."""
        return self._pooled(self._sums[over, "deviance"] - self._sums[name, "deviance"], self._null)

    def auc(self, name: str) -> Estimate:
        """Over pairs within a fold, which one fit ranked; the standard error is DeLong's.

        Across folds, holding out an event lowers its own prediction, and so biases the AUC down. But where most rows
        of each outcome have no pair in their fold, as in leave-one-out, there is no other way.
        """
        held = self._turns > 0
        y, right, pairs = self._problem.y[held], self._sums[name, "right"][held], self._sums[name, "pairs"][held]
        if all(2 * np.count_nonzero(pairs[y == outcome]) <= np.sum(y == outcome) for outcome in (0, 1)):
            predicted = self._sums[name, "predicted"][held] / self._turns[held]
            right, pairs = _concordance(y, predicted, self._weights[held])
        share, std_error = ratio_of_sums(right, pairs, None if self._groups is None else self._groups[held])
        return Estimate(share, 2 * std_error)  # Every pair is counted at both its rows.

    def measures(self, name: str) -> dict[str, float]:
        """R², and the other figures of the problem's family."""
        found = dict(zip(("r2", "std_error"), self.r2(name), strict=True))
        if not self._problem.law.is_least_squares:
            found["mean_deviance"], found["mean_deviance_error"] = self.mean_deviance(name)
        if self._problem.family == "binomial":
            found["auc"], found["auc_error"] = self.auc(name)
            found["brier"], found["brier_error"] = self._pooled(self._sums[name, "brier"], self._weights)
        return found

    def _pooled(self, errors: np.ndarray, scale: np.ndarray) -> Estimate:
        held = self._turns > 0
        groups = None if self._groups is None else self._groups[held]
        return ratio_of_sums(errors[held], (scale * self._turns)[held], groups)


def measures_of(
    problem: Problem,
    train: np.ndarray | None,
    rows: np.ndarray,
    predicted: np.ndarray,
    groups: np.ndarray | None = None,
) -> dict[str, float]:
    """Of one set of predictions."""
    ledger = Ledger(problem, rows, groups)
    ledger.enter(train, rows, {"": predicted})
    return ledger.measures("")


def _concordance(y: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By row: the weight of its pairs with the other outcome that are in order, a tie as half; and of all of them."""
    # Separated rows tie at 0 or 1, whatever order the fit's last step left them in.
    places = np.unique(probabilities.clip(1e-8, 1 - 1e-8).round(12), return_inverse=True)[1]
    events, others = np.bincount(places, weights * y), np.bincount(places, weights * (1 - y))
    below, above = others.cumsum() - others / 2, events[::-1].cumsum()[::-1] - events / 2
    return weights * np.where(y, below[places], above[places]), weights * np.where(y, others.sum(), events.sum())


def stopped_folds(done: int, folds: Folds) -> list[str]:
    return [f"Stopped after {done:,} of {counted(len(folds), 'fold')}; the figures cover those."] * (done < len(folds))


def unseen_notes(count: int) -> list[str]:
    words = f"In {counted(count, 'prediction')}, a category that the training rows lacked was given the average effect."
    return [words] if count else []
