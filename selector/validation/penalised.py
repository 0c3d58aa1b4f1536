"""The lasso and ridge regression as learners, tuned by cross-validation inside the rows that they are given.

    tuned_lasso(sample, groups=folds.groups, seed=seed).predict(fold.test)
    tuned_ridge(sample, groups=folds.groups, seed=seed).predict(fold.test)

`groups` has a number for each of the whole problem's rows, and keeps a group together in the inner folds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from selector.terms.problem import Problem
from selector.validation.checks import seeded
from selector.validation.lars import Corners, lasso_corners, least_angle_corners
from selector.validation.penalty_design import PenaltyDesign
from selector.validation.samples import Sample

PATHS = {"lasso": lasso_corners, "lar": least_angle_corners}
GRID_POINTS = 100
INNER_FOLDS = 5
RIDGE_PENALTIES = np.geomspace(1e4, 1e-6, GRID_POINTS)  # Beside columns of unit length.
NOTHING_LEFT = 1e-10  # A correlation with the response that is mere rounding error.

Solver = Callable[[PenaltyDesign], np.ndarray]  # Standardised slopes, by penalty and column.


@dataclass(frozen=True, eq=False)
class Tuned:
    design: PenaltyDesign
    penalty: float
    slopes: np.ndarray

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.design.predict(self.slopes[None], rows)[:, 0]


def tuned_lasso(sample: Sample, groups: np.ndarray | None = None, seed: int = 0) -> Tuned:
    design = PenaltyDesign(sample.sampler.problem, sample.positions)
    penalties = penalty_grid(design)
    return _tuned(design, sample.positions, penalties, partial(path_slopes, "lasso", penalties), groups, seed)


def tuned_ridge(sample: Sample, groups: np.ndarray | None = None, seed: int = 0) -> Tuned:
    design = PenaltyDesign(sample.sampler.problem, sample.positions)
    return _tuned(design, sample.positions, RIDGE_PENALTIES, partial(ridge_slopes, RIDGE_PENALTIES), groups, seed)


def largest_penalty(design: PenaltyDesign) -> float:
    """The least that keeps every penalised column out, on glmnet's scale; 0 if none could ever enter."""
    correlation = np.abs(design.x.T @ design.y).max(initial=0)
    return float(correlation * design.response_sd) if correlation > NOTHING_LEFT else 0.0


def penalty_grid(design: PenaltyDesign) -> np.ndarray:
    """As in glmnet, it stops short where the columns could fit every row."""
    return largest_penalty(design) * np.geomspace(1, 1e-2 if design.is_wide else 1e-4, GRID_POINTS)


def path_corners(method: str, design: PenaltyDesign, lowest: float) -> Corners:
    """The standardised slopes of every column, from the largest penalty down to `lowest`."""
    largest = largest_penalty(design)
    if largest <= lowest:
        return Corners(np.array([largest]), design.with_forced(np.zeros((1, len(design.free)))))
    found = PATHS[method](design.x, design.y, lowest / largest)
    return Corners(found.penalties / found.penalties[0] * largest, design.with_forced(found.slopes))


def path_slopes(method: str, penalties: np.ndarray, design: PenaltyDesign) -> np.ndarray:
    return path_corners(method, design, penalties.min()).at(penalties)


def ridge_slopes(penalties: np.ndarray, design: PenaltyDesign) -> np.ndarray:
    left, strengths, right = np.linalg.svd(design.x, full_matrices=False)
    return design.with_forced(strengths * (design.y @ left) / (strengths**2 + penalties[:, None]) @ right)


def held_out_error(problem: Problem, solve: Solver, train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, float]:
    """The mean squared error at each penalty, and the weight of the rows that it averages."""
    design = PenaltyDesign(problem, train)
    weights = np.ones(len(test)) if problem.weights is None else problem.weights[test]
    errors = problem.y[test, None] - design.predict(solve(design), test)
    return weights @ errors**2 / weights.sum(), float(weights.sum())


def _tuned(
    design: PenaltyDesign, rows: np.ndarray, penalties: np.ndarray, solve: Solver, groups: np.ndarray | None, seed: int
) -> Tuned:
    apart = groups is not None and np.ptp(groups[rows]) > 0
    units = np.unique(groups[rows] if groups is not None and apart else rows, return_inverse=True)[1]
    labels = (seeded(seed).permutation(units.max() + 1) % INNER_FOLDS)[units]
    scored = [held_out_error(design.problem, solve, rows[labels != k], rows[labels == k]) for k in np.unique(labels)]
    best = int(np.argmin(sum(error * weight for error, weight in scored)))
    return Tuned(design, float(penalties[best]), solve(design)[best])
