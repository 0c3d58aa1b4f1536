"""Maximum likelihood for logistic and Poisson models: what the QR of `reduction.py` is to least squares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from selector.terms.batches import batches_by_size
from selector.terms.families import Family, NullFit
from selector.terms.reduction import EPSILON, Reduction

MOST_STEPS, MOST_HALVINGS = 200, 40


class Optimum(NamedTuple):
    """A fit. Where terms separate the rows there is no maximum, and this is a point whose deviance is the limit's."""

    columns: np.ndarray
    coefficients: np.ndarray  # The intercept, then one for each of these columns of `Likelihood.x`.
    eta: np.ndarray  # With the offset.
    deviance: float


class Likelihood:
    """The rows, with `x` centred and scaled to unit variance."""

    def __init__(
        self,
        law: Family,
        x: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray,
        offset: np.ndarray,
        reduction: Reduction,
        null: NullFit | None = None,
    ) -> None:
        """Takes over `x`, which has the reduction's columns."""
        self.law, self.family, self.reduction = law, law.name, reduction
        self.y, self.weights, self.offset = y, weights, offset
        lengths = reduction.lengths[:-1]
        self.scales = np.sqrt(weights.sum()) / np.where(lengths > 0, lengths, np.inf)
        self.x = np.asfortranarray(x)
        self.x -= reduction.means[:-1]
        self.x *= self.scales
        self.null_eta, self.null_deviance = null or law.null_fit(y, weights, offset)

    def fit(self, columns: np.ndarray, near: np.ndarray | None = None) -> Optimum:
        """One model. A column that the earlier ones determine is left out. `near` is a similar model's `eta`."""
        kept = columns[self.reduction.basis(columns).kept] if len(columns) else columns
        coefficients, eta, deviance = self._newton(kept[None], near)
        return Optimum(kept, coefficients[0], eta[0], float(deviance[0]))

    def deviances(self, models: Sequence[np.ndarray], near: np.ndarray | None = None) -> np.ndarray:
        """Of many models, each given as independent columns."""
        found = np.empty(len(models))
        for places in batches_by_size(np.array([len(columns) for columns in models], dtype=int), len(self.y)):
            found[places] = self._newton(np.array([models[place] for place in places]), near)[2]
        return found

    def raw_coefficients(self, optimum: Optimum) -> np.ndarray:
        """The intercept and the slopes, in the design's own units."""
        return self.in_raw_units(optimum.columns, optimum.coefficients[:, None])[:, 0]

    def in_raw_units(self, columns: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        """The same for a matrix, in which each column is a set of coefficients."""
        slopes = coefficients[1:] * self.scales[columns, None]
        return np.vstack([coefficients[0] - self.reduction.means[columns] @ slopes, slopes])

    def pearson(self, eta: np.ndarray) -> np.ndarray:
        """The weighted Pearson residuals."""
        variance = np.maximum(self.law.variance(eta), 1e-300)
        return (self.y - self.law.mean(eta)) * np.sqrt(self.weights / variance)

    def orthonormal(self, models: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By model: its intercept and columns made uncorrelated, as rows, and the map back to coefficients of `x`.

        Newton's method squares the condition number, so it must not see the columns as they are.
        """
        count, size = models.shape
        back, basis = np.zeros((count, size + 1, size + 1)), np.empty((count, size + 1, len(self.y)))
        back[:, 0, 0] = basis[:, 0] = 1
        if size:
            back[:, 1:, 1:] = np.linalg.inv(np.linalg.qr(self.reduction.r.T[models].mT, mode="r"))
            np.matmul(back[:, 1:, 1:].mT, self.x.T[models], out=basis[:, 1:])
        return basis, back

    def tolerance(self, back: np.ndarray) -> np.ndarray:
        """The fall in deviance at which each model's steps end. Nearly dependent columns leave rounding error in the
        basis, which the steps would go on to fit along a separating direction."""
        unit = self.weights.mean()
        rounding = 100 * EPSILON * np.linalg.norm(back, axis=(-2, -1)) * np.sqrt(len(self.y)) * unit
        return np.maximum(min(1e-12 * self.null_deviance, 1e-8 * unit), np.minimum(rounding, 1e-4 * unit))

    def _newton(self, models: np.ndarray, near: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Damped steps from the null model. The first aims at `near`, and none may raise the deviance."""
        basis, back = self.orthonormal(models)
        count, tolerance = len(models), self.tolerance(back)
        position = np.zeros(basis.shape[:2])
        position[:, 0] = self.null_eta[0] - self.offset[0]
        eta, deviance = np.tile(self.null_eta, (count, 1)), np.full(count, self.null_deviance)
        live, about = np.arange(count), eta if near is None else near[None]
        for turn in range(MOST_STEPS):
            curvature = self.weights * self.law.variance(about)
            slope = self.weights * (self.y - self.law.mean(about))
            if aiming := near is not None and turn == 0:
                slope = slope + curvature * (about - self.null_eta)
            step, gain = _newton_steps(basis, curvature, slope)
            change, length = (step[:, None] @ basis)[:, 0], np.ones(len(live))
            tried = eta[live] + change
            found = self.law.deviances(self.y, tried) @ self.weights
            for _ in range(MOST_HALVINGS):
                if not (worse := ~(found <= deviance[live] + 1e-12 * self.null_deviance)).any():
                    break
                length[worse] = 0 if aiming else length[worse] / 2
                tried[worse] = eta[live[worse]] + length[worse, None] * change[worse]
                found[worse] = self.law.deviances(self.y, tried[worse]) @ self.weights
            position[live] += length[:, None] * step
            eta[live], deviance[live] = tried, found
            if not aiming and not (going := (gain > tolerance[live]) & ~worse).all():
                if not going.any():
                    break
                live, basis, tried = live[going], basis[going], tried[going]
            about = tried
        return (back @ position[..., None])[..., 0], eta, deviance


def _newton_steps(basis: np.ndarray, curvature: np.ndarray, slope: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each model's step, and the fall in deviance that it promises."""
    rooted = basis * np.sqrt(curvature)[:, None]
    hessian, gradient = rooted @ rooted.mT, basis @ slope[..., None]
    diagonal = np.einsum("kii->ki", hessian)
    diagonal += 4e-16 * diagonal.sum(axis=1, keepdims=True) + 1e-300  # Separation flattens some directions.
    step = np.linalg.solve(hessian, gradient)
    return step[..., 0], (step * gradient).sum(axis=(1, 2))
