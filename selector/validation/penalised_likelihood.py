"""The lasso and ridge for logistic and Poisson models: deviance / (2 Σ w) plus the penalty, by Newton's method."""

import warnings
from collections.abc import Callable
from functools import cached_property

import numpy as np

from selector.importing import late
from selector.terms.problem import Problem
from selector.validation.lars import Corners
from selector.validation.penalty_design import NOTHING_LEFT, PenaltyDesign
from selector.validation.samples import NO_EVENT

MOST_STEPS, MOST_HALVINGS, MOST_GUESSES = 100, 30, 6
SETTLED = 1e-7  # Of the null deviance. Newton's method squares its error, so a step that gains less ends the work.
SATURATED = 1e-3  # With this share of the deviance left, less penalty would only inflate the coefficients.

# From the Hessian, the gradient of the log-likelihood and the present coefficients, the next ones.
Aim = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


class LikelihoodDesign(PenaltyDesign):
    """Slopes are per standard deviation of each column. The fit at the means follows them, as one more."""

    def __init__(self, problem: Problem, rows: np.ndarray) -> None:
        super().__init__(problem, rows)
        weights, lengths = problem.row_weights[rows], self.reduction.lengths[:-1]
        self._weights, self._scales = (
            weights / weights.sum(),
            np.sqrt(weights.sum()) / np.where(lengths, lengths, np.inf),
        )
        self._law, self._y, self._offset = problem.law, problem.y[rows], problem.offset[rows]
        self._places, self._unpenalised = np.r_[len(self.names), self._forced, self.free], 1 + len(self._forced)
        standardised = (self._matrix(rows) - self.reduction.means[:-1]) * self._scales
        self._columns = np.vstack([standardised.T, np.ones(len(rows))])[self._places]
        with np.errstate(divide="ignore"):
            level = self._law.null_eta(self._y, weights, self._offset)[0] - self._offset[0]
        self._start = np.r_[np.nan_to_num(level, posinf=NO_EVENT, neginf=-NO_EVENT), np.zeros(len(self._places) - 1)]
        self._null = self._loss(self._start @ self._columns + self._offset)
        if np.isfinite(level):
            held = slice(self._unpenalised)
            self._start[held] = self._descend(self._columns[held], self._start[held], _ridge_aim(0), lambda _: 0)[0]

    @cached_property
    def largest_penalty(self) -> float:
        pull = np.abs(self._gradient(self._start)[self._unpenalised :]).max(initial=0)
        return float(pull) if pull > NOTHING_LEFT * max(self.response_sd, 1) else 0.0

    def corners(self, method: str, penalties: np.ndarray) -> Corners:
        """Each fit starts from the one before, and works on the columns that are in it or pull hard enough to enter."""
        is_free = np.arange(len(self._start)) >= self._unpenalised
        found, fit, loss = [], self._start.copy(), self._null
        pull = np.abs(self._gradient(fit))
        for penalty in penalties:
            working = ~is_free | (fit != 0)
            unsolved = penalty < self.largest_penalty and loss > SATURATED * self._null
            while unsolved:
                working |= pull > penalty
                prices = penalty * is_free[working]
                cost = lambda slopes, prices=prices: prices @ np.abs(slopes)  # noqa: E731
                fit[working], loss = self._descend(self._columns[working], fit[working], _lasso_aim(prices), cost)
                pull = np.abs(self._gradient(fit))
                unsolved = (pull[~working] > penalty).any()
            found.append(fit.copy())
        return Corners(penalties, self._in_order(np.array(found)))

    def ridge_slopes(self, penalties: np.ndarray) -> np.ndarray:
        """With more columns than rows, the fit lies in the span of the rows."""
        held, free = self._columns[: self._unpenalised], self._columns[self._unpenalised :]
        turn = np.linalg.qr(free)[0] if len(free) > free.shape[1] else np.eye(len(free))
        columns, is_free = np.vstack([held, turn.T @ free]), np.r_[np.zeros(len(held)), np.ones(turn.shape[1])]
        found, fit, loss = [], self._start[: len(columns)], self._null
        for penalty in penalties:
            if self.largest_penalty and loss > SATURATED * self._null:
                prices = penalty * is_free
                cost = lambda slopes, prices=prices: prices @ slopes**2 / 2  # noqa: E731
                fit, loss = self._descend(columns, fit, _ridge_aim(prices), cost)
            found.append(np.r_[fit[: len(held)], turn @ fit[len(held) :]])
        return self._in_order(np.array(found))

    def _descend(
        self, columns: np.ndarray, fit: np.ndarray, aim: Aim, cost: Callable[[np.ndarray], float]
    ) -> tuple[np.ndarray, float]:
        """The coefficients of least loss plus cost, and that loss. No step may raise the sum."""
        eta = fit @ columns + self._offset
        loss = self._loss(eta)
        for _ in range(MOST_STEPS):
            rooted = columns * np.sqrt(self._weights * self._law.variance(eta))
            hessian = rooted @ rooted.T
            hessian.flat[:: len(hessian) + 1] += 1e-14 * hessian.trace() + 1e-300  # Separation flattens directions.
            step = aim(hessian, columns @ (self._weights * (self._y - self._law.mean(eta))), fit) - fit
            before, change = loss + cost(fit), step @ columns
            for _ in range(MOST_HALVINGS):
                if (after := (tried := self._loss(eta + change)) + cost(fit + step)) <= before + 1e-14 * self._null:
                    break
                step, change = step / 2, change / 2
            else:
                break
            fit, eta, loss = fit + step, eta + change, tried
            if before - after <= SETTLED * self._null:
                break
        return fit, loss

    def _loss(self, eta: np.ndarray) -> float:
        return float(self._weights @ self._law.deviances(self._y, eta)) / 2

    def _gradient(self, fit: np.ndarray) -> np.ndarray:
        return self._columns @ (self._weights * (self._y - self._law.mean(fit @ self._columns + self._offset)))

    def _in_order(self, fits: np.ndarray) -> np.ndarray:
        slopes = np.zeros((len(fits), len(self.names) + 1))
        slopes[:, self._places] = fits
        return slopes

    def _about_means(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return slopes[:, -1], slopes[:, :-1] * self._scales


def _ridge_aim(prices: np.ndarray | float) -> Aim:
    def aim(hessian: np.ndarray, gradient: np.ndarray, fit: np.ndarray) -> np.ndarray:
        return fit + np.linalg.solve(hessian + prices * np.eye(len(fit)), gradient - prices * fit)

    return aim


def _lasso_aim(prices: np.ndarray) -> Aim:
    """Along a path the signs seldom change, and given them the answer is one solve. Else coordinate descent is used."""

    def aim(hessian: np.ndarray, gradient: np.ndarray, fit: np.ndarray) -> np.ndarray:
        pull, left, guess, is_free = gradient + hessian @ fit, gradient, fit, prices > 0
        signs = np.sign(fit)
        for _ in range(MOST_GUESSES):
            signs = np.where(signs, signs * (guess * signs > 0), np.sign(left) * (np.abs(left) > prices * (1 + 1e-9)))
            inside, guess = np.flatnonzero(~is_free | (signs != 0)), np.zeros(len(fit))
            guess[inside] = np.linalg.solve(hessian[inside][:, inside], (pull - prices * signs)[inside])
            left = pull - hessian @ guess
            if np.where(signs, guess * signs > 0, np.abs(left) <= prices * (1 + 1e-9))[is_free].all():
                return guess
        return _coordinate_descent(hessian, pull, prices, fit)

    return aim


def _coordinate_descent(hessian: np.ndarray, pull: np.ndarray, prices: np.ndarray, start: np.ndarray) -> np.ndarray:
    """scikit-learn's, on a least-squares problem with this Hessian. The unpenalised columns come first."""
    lasso_path = late("sklearn.linear_model").lasso_path  # A mere search should not pay for importing scikit-learn.
    held, root = int(np.sum(prices == 0)), np.linalg.cholesky(hessian)
    target = np.linalg.solve(root, pull)
    x, y = root.T[held:, held:], target[held:]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", late("sklearn.exceptions").ConvergenceWarning)
        free = lasso_path(x, y, alphas=[prices[-1] / len(y)], coef_init=start[held:].copy(), tol=1e-9)[1][:, 0]
    return np.r_[np.linalg.solve(root.T[:held, :held], target[:held] - root.T[:held, held:] @ free), free]
