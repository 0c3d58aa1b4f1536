"""Least squares on many small studies at once. Their columns are always independent and alike in scale."""

import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy import special

from selector.models.criteria import Criterion
from selector.models.moves import f_test
from selector.simulation.scenario import RESPONSE, Scenario
from selector.terms.problem import Problem

LEVEL = 0.05  # Of every test and interval.


class Batch:
    """`cells` are by study, row and column, with the response last."""

    def __init__(self, cells: np.ndarray) -> None:
        self.studies, self.rows, self.candidates = len(cells), cells.shape[1], cells.shape[2] - 1
        self.means = cells.mean(axis=1)
        self.centred = cells - self.means[:, None]
        self.products = self.centred.mT @ self.centred
        self.tss = self.products[:, -1, -1]

    def fit(self, members: np.ndarray) -> Fits:
        """One model for each study, given as booleans by study and candidate."""
        both = members[:, :, None] & members[:, None]
        inverse = np.linalg.inv(np.where(both, self.products[:, :-1, :-1], np.eye(self.candidates))) * both
        slopes = np.matvec(inverse, self.products[:, :-1, -1])
        return Fits(self, members, inverse, slopes, self.tss - np.vecdot(slopes, self.products[:, :-1, -1]))

    @cached_property
    def full(self) -> Fits:
        return self.fit(np.ones((self.studies, self.candidates), bool))

    def losses(self, criterion: Criterion, rss: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """By study and model."""
        return criterion.loss(self._as_problem, rss, sizes + 1)

    @cached_property
    def _as_problem(self) -> Problem:
        """Criteria take a problem. This one has a column of the studies' values for each that a study learns."""
        problem: Any = copy.copy(problem_of_shape(self.rows, self.candidates))
        problem.tss, problem.s2 = self.tss[:, None], self.full.mse[:, None]
        return problem


@lru_cache(maxsize=32)
def problem_of_shape(rows: int, candidates: int) -> Problem:
    scenario = Scenario(rows, candidates)
    return Problem(scenario.table(1), RESPONSE, scenario.terms)


@dataclass(frozen=True, eq=False)
class Fits:
    batch: Batch
    members: np.ndarray
    inverse: np.ndarray  # Of the members' cross-products. Like the slopes, it is 0 outside the model.
    slopes: np.ndarray
    rss: np.ndarray

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.members.sum(axis=1)

    @property
    def error_df(self) -> np.ndarray:
        return self.batch.rows - self.sizes - 1

    @property
    def mse(self) -> np.ndarray:
        return self.rss / self.error_df

    @property
    def intercepts(self) -> np.ndarray:
        return self.batch.means[:, -1] - np.vecdot(self.batch.means[:, :-1], self.slopes)

    @property
    def p_values(self) -> np.ndarray:
        """Of each model's overall F test; NaN for a model with no terms."""
        return np.exp(f_test(self.batch.tss - self.rss, self.sizes, self.rss, self.error_df)[1])

    @property
    def margins(self) -> np.ndarray:
        """Half the width of each slope's usual interval."""
        spread = special.stdtrit(self.error_df, 1 - LEVEL / 2) * np.sqrt(self.mse)
        return spread[:, None] * np.sqrt(self.inverse.diagonal(axis1=1, axis2=2))

    def explained_by_each(self) -> np.ndarray:
        """The sum of squares that a member would lose by leaving, or another candidate gain by entering."""
        xx, xy = self.batch.products[:, :-1, :-1], self.batch.products[:, :-1, -1]
        unexplained = xx.diagonal(axis1=1, axis2=2) - np.sum(xx * (self.inverse @ xx), axis=1)
        above = np.where(self.members, self.slopes, xy - np.matvec(xx, self.slopes))
        return above**2 / np.where(self.members, self.inverse.diagonal(axis1=1, axis2=2), unexplained)
