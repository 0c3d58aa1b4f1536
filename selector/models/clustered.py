"""Cluster-robust errors that hold with few or unequal groups: CR2, with Satterthwaite's degrees of freedom.

Bell and McCaffrey (2002) multiply each group's residuals by (I − H)^−½, for its block H of the hat matrix, which undoes
the pull of the fit towards that group. Equations are those of Pustejovsky and Tipton (2018).
"""

import numpy as np

from selector.models.sandwich import UNSEEN, Runs, Sandwich

MOST_EXACT = 500  # Groups with less leverage than this many others are pooled, for the degrees of freedom alone.
LIGHT = 0.002  # Among more groups than that, so are those with no more leverage than this.
PRECISION = 1e-8


class Clustered(Sandwich):
    written, unit = "√diag (XᵀWX)⁻¹(Σ uuᵀ)(XᵀWX)⁻¹, for each group's adjusted score u (CR2)", "groups"

    def _learn(self, q: Runs, residuals: np.ndarray) -> None:
        leverages, p = q.totals(np.einsum("ij,ij->i", q.rows, q.rows)), q.rows.shape[1]
        is_light = np.zeros(len(leverages), bool)
        if len(leverages) > (most := max(MOST_EXACT, 4 * p)):
            is_light = leverages < max(LIGHT, np.partition(leverages, -most)[-most])
            is_light[leverages.argmax()] = False
        heavy, light = np.flatnonzero(~is_light), leverages[is_light]

        axes = Runs.of([q.axes(group) for group in heavy.tolist()])
        own = np.einsum("ij,ij->i", axes.rows, axes.rows)
        # Along these axes the fit passes through one group, whose residuals then say nothing.
        is_fitted = own > 1 - UNSEEN
        self._unseen = axes.rows[is_fitted]
        self._pooled = np.eye(p) - axes.rows.T @ axes.rows
        self._pooled_share = float(light @ light / light.sum() ** 2) if light.sum() else 0.0

        scores, root = q.sums(residuals), np.sqrt(np.where(is_fitted, 1, 1 - own))
        if len(light):
            scores[is_light] += _series(q, scores, is_light, light.max())
        axes.rows[is_fitted] = 0
        along = np.einsum("ij,ij->i", axes.rows, scores[heavy].repeat(axes.sizes, axis=0))
        scores[heavy] += axes.sums(along / (root * (1 + root)))
        self._axes, self._root, self._meat = axes, root, scores.T @ scores

    def _singly(self, contrasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        seen, found = self._is_seen(contrasts), np.full((2, len(contrasts)), np.nan)
        if len(kept := contrasts[seen]):
            found[:, seen] = np.sum(kept @ self._meat * kept, axis=1), self._df(kept[:, None])
        return found[0], found[1]

    def _jointly(self, contrasts: np.ndarray) -> tuple[np.ndarray, float]:
        df = float(self._df(contrasts[None])[0]) if self._is_seen(contrasts).all() else np.nan
        return contrasts @ self._meat @ contrasts.T, df

    def _is_seen(self, contrasts: np.ndarray) -> np.ndarray:
        return np.sum((contrasts @ self._unseen.T) ** 2, axis=1) < UNSEEN

    def _df(self, sets: np.ndarray) -> np.ndarray:
        """For each set of contrasts, by the total variance of its estimated covariance were the rows independent."""
        count, axes = sets.shape[1], self._axes
        along = (sets.reshape(-1, sets.shape[2]) @ axes.rows.T).reshape(len(sets), count, -1)
        shared = axes.sums(along / self._root)  # Through these, the fit ties one group's residuals to another's.
        pooled = sets @ self._pooled @ sets.mT
        total = self._pooled_share * (np.sum(pooled**2, axis=(1, 2)) + np.trace(pooled, axis1=1, axis2=2) ** 2)
        total += np.sum(axes.totals(np.sum(along**2, axis=1)) ** 2 - np.sum(shared**2, axis=(1, 3)) ** 2, axis=1)
        for one in range(count):
            within = axes.totals(along[:, [one]] * along) ** 2 - np.einsum("kgp,ktgp->ktg", shared[:, one], shared) ** 2
            between = shared[:, one : one + 1].mT @ shared
            total += within.sum(axis=(1, 2)) + np.sum(between * (between + between.mT), axis=(1, 2, 3))
        return count * (count + 1) / total


def _series(q: Runs, scores: np.ndarray, is_light: np.ndarray, leverage: float) -> np.ndarray:
    """What (I − H)^−½ adds to the scores of groups with little leverage, as H/2 + 3H²/8 + …, for all at once."""
    term, added, power = scores * is_light[:, None], np.zeros_like(scores), 1
    while leverage**power > PRECISION:
        term = (1 - 0.5 / power) * q.sums(np.einsum("ij,ij->i", q.rows, term.repeat(q.sizes, axis=0)))
        added, power = added + term, power + 1
    return added[is_light]
