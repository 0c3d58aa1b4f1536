"""Errors for a series: Newey and West's (1987), corrected for what they would miss in a series of this length.

As usually computed they are far too small, since the fit absorbs the slow swings of the errors, and lags beyond the
last are ignored. So each is scaled to be unbiased if the errors are autoregressive, much as CR2 is for groups.
"""

import math

import numpy as np
from scipy import linalg

from selector.models.sandwich import UNSEEN, Dependence, Runs, Sandwich

MOST_PERIODS = 500  # More times than this are pooled into as many periods.
MOST_CORRELATION = 0.98


def periods_and_lags(dependence: Dependence) -> tuple[int, int]:
    """The bandwidth, which is one more than the lags, is that of Lazarus, Lewis, Stock and Watson (2018)."""
    periods = min(dependence.count, MOST_PERIODS)
    return periods, math.ceil(1.3 * math.sqrt(periods)) - 1


class NeweyWest(Sandwich):
    written, unit = "Newey-West's, scaled to be unbiased if the errors are autoregressive", "periods"
    correlation = 0.0  # Of the errors in one period with those in the next.

    def _units(self, dependence: Dependence) -> np.ndarray:
        periods, self._lags = periods_and_lags(dependence)
        return dependence.numbers * periods // dependence.count

    def _learn(self, q: Runs, residuals: np.ndarray) -> None:
        steps, identity = np.arange(len(q.sizes)), np.eye(q.rows.shape[1])
        kernel, scores = linalg.toeplitz((1 - steps / (self._lags + 1)).clip(0)), q.sums(residuals)
        self._meat, self._squared_kernel = scores.T @ kernel @ scores, kernel**2
        self._axes = axes = Runs.of([q.axes(period) for period in steps.tolist()])

        # The working model: a share of each error is common to its period, and carries over to the next.
        shocks = q.totals(residuals) / np.sqrt(q.sizes)
        common = float(shocks @ shocks / (residuals @ residuals))
        found = max(float(shocks[1:] @ shocks[:-1] / (shocks @ shocks)), 0) if common > UNSEEN**2 else 0
        # Residuals understate it: by Kendall's (1 + 3r)/T about a mean, and by about twice that about a regression.
        self.correlation = min(found + 2 * (1 + 3 * found) / len(steps), MOST_CORRELATION)
        carried, sums = common * linalg.toeplitz(self.correlation**steps), q.sums(np.ones(len(residuals)))
        spread = carried @ sums
        self._true = (1 - common) * identity + sums.T @ spread
        expected = (1 - common) * identity + sums.T @ (kernel * carried) @ sums
        for axis, true in enumerate(self._true):
            own, weighted = axes.sums(np.array([axes.rows[:, axis], axes.rows @ true]))
            expected += (kernel @ own).T @ (weighted - 2 * (1 - common) * own - 2 * sums * spread[:, [axis]])
        self._expected = (expected + expected.T) / 2

    def scales(self, contrasts: np.ndarray) -> np.ndarray:
        """What each contrast's plain Newey-West variance is multiplied by."""
        expected, true = (np.sum(contrasts @ one * contrasts, axis=1) for one in (self._expected, self._true))
        return true / np.where(expected > UNSEEN * true, expected, np.nan)

    def _singly(self, contrasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The degrees of freedom count the stretches of time that inform a contrast, less the share that is missed."""
        scales, shares = self.scales(contrasts), self._axes.totals((contrasts @ self._axes.rows.T) ** 2)
        df = 1 / (np.sum(shares @ self._squared_kernel * shares, axis=1) * np.maximum(scales, 1))
        return scales * np.sum(contrasts @ self._meat * contrasts, axis=1), np.maximum(df, 1)

    def _jointly(self, contrasts: np.ndarray) -> tuple[np.ndarray, float]:
        """Scaled along the directions in which the biases are unrelated, which no coding of a factor changes."""
        expected, true = (contrasts @ one @ contrasts.T for one in (self._expected, self._true))
        if np.linalg.eigvalsh(true)[0] < UNSEEN**2:
            return true, np.nan
        turn = linalg.eigh(expected, true)[1]
        turn /= np.linalg.norm(turn, axis=0)
        turned = turn.T @ contrasts
        back = np.linalg.inv(turn.T) * np.sqrt(self.scales(turned))
        return back @ turned @ self._meat @ turned.T @ back.T, float(1 / np.mean(1 / self._singly(turned)[1]))
