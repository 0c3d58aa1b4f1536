"""Lasso and least angle paths on bare arrays: the corners of ½‖y − Xb‖² + penalty·‖b‖₁, as the penalty falls."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import linalg

from selector.importing import late

SLACK = 1e-6  # Of the largest penalty: how far a corner may be from the lasso's optimality conditions.
DEPENDENT = 1e-10  # A unit column with less than this of its squared length left is explained by the others.
# The path is interpolated between these. A wide design has fewer, since each costs far more.
DESCENT_POINTS, WIDE_DESCENT_POINTS, WIDE = 400, 60, 50


class Corners(NamedTuple):
    penalties: np.ndarray  # Falling.
    slopes: np.ndarray  # By penalty and column. Between corners they change linearly.

    def at(self, penalties: np.ndarray) -> np.ndarray:
        last = len(self.penalties) - 1
        place = np.interp(-penalties, -self.penalties, np.arange(last + 1))
        before = place.astype(int)
        share = (place - before)[:, None]
        return (1 - share) * self.slopes[before] + share * self.slopes[np.minimum(before + 1, last)]


def lasso_corners(x: np.ndarray, y: np.ndarray, floor: float) -> Corners:
    """scikit-learn's exact path, down to `floor` times the largest penalty.

    That algorithm can go astray among exactly dependent columns, as a factor's indicators are. So each corner is
    checked, and coordinate descent takes over from the last sound one.
    """
    solvers = late("sklearn.linear_model")  # A mere search should not pay for importing scikit-learn.
    gram, pull = x.T @ x, x.T @ y
    largest = np.abs(pull).max()
    lowest = floor * largest
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", late("sklearn.exceptions").ConvergenceWarning)
        penalties, _, slopes = solvers.lars_path_gram(
            pull / largest, gram, n_samples=1, method="lasso", alpha_min=floor, max_iter=8 * len(gram)
        )
        penalties, slopes = penalties * largest, np.where(np.abs(slopes.T) > 1e-12, slopes.T * largest, 0)
        left = pull - slopes @ gram
        misses = np.where(slopes, np.abs(left - penalties[:, None] * np.sign(slopes)), abs(left) - penalties[:, None])
        sound = np.logical_and.accumulate(misses.max(axis=1) <= SLACK * largest)
        penalties, slopes = penalties[sound], slopes[sound]
        if penalties[-1] > lowest + SLACK * largest:
            points = WIDE_DESCENT_POINTS if len(gram) > WIDE else DESCENT_POINTS
            rest = np.geomspace(penalties[-1], max(lowest, SLACK * largest), points)[1:]
            start = slopes[-1].copy()
            _, found, _ = solvers.lasso_path(
                x, y, alphas=rest / len(x), precompute=gram, Xy=pull, coef_init=start, tol=1e-7
            )
            penalties, slopes = np.r_[penalties, rest], np.vstack([slopes, found.T])
    return Corners(penalties, slopes)


def least_angle_corners(x: np.ndarray, y: np.ndarray, floor: float) -> Corners:
    """Efron, Hastie, Johnstone and Tibshirani's (2004) steps; the penalty is the active columns' common correlation.

    scikit-learn's `method="lar"` reverses a column's direction when its coefficient crosses zero, after which the
    correlations are no longer equal. Until then the two agree.
    """
    gram, pull = x.T @ x, x.T @ y
    penalties, slopes = [np.abs(pull).max()], [np.zeros(len(pull))]
    lowest, waiting, active = floor * penalties[0], np.ones(len(pull), bool), list[int]()
    cholesky, entering = np.zeros_like(gram), int(np.abs(pull).argmax())
    while penalties[-1] > lowest:
        size, waiting[entering] = len(active), False
        shared = linalg.solve_triangular(cholesky[:size, :size], gram[active, entering], lower=True)
        if (own := gram[entering, entering] - shared @ shared) > DEPENDENT:
            cholesky[size, :size], cholesky[size, size] = shared, np.sqrt(own)
            active.append(entering)
        left, penalty, size = pull - gram @ slopes[-1], penalties[-1], len(active)
        direction = np.zeros(len(pull))
        direction[active] = linalg.cho_solve((cholesky[:size, :size], True), np.sign(left[active]))
        along = gram @ direction
        gaps, closing = penalty - np.array([left, -left]), 1 - np.array([along, -along])
        meets = waiting & (closing > DEPENDENT)
        reach = np.divide(gaps.clip(0), closing, out=np.full(gaps.shape, np.inf), where=meets).min(axis=0)
        entering = int(reach.argmin())
        step = min(reach[entering], penalty - lowest)
        penalties.append(penalty - step if step < penalty - lowest else lowest)
        slopes.append(slopes[-1] + step * direction)
    return Corners(np.array(penalties), np.array(slopes))
