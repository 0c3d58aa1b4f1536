"""What a table of models says: which wins, which come close, and which of those is simplest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from selector.errors import InputError
from selector.models.criteria import NEAR_BEST, Criterion, criteria_of, default_criterion, model_table
from selector.terms.problem import Problem


@dataclass(frozen=True)
class Ranking:
    criterion: Criterion
    yardstick: Criterion  # The information criterion on which nearness is judged.
    table: pd.DataFrame  # Best first, with `near_best` and `leader` (the best fit of its size).
    all_near_listed: bool
    criteria: dict[str, Criterion]  # Of the problem's family.

    @cached_property
    def winner(self) -> tuple[str, ...]:
        return self.table["terms"].iloc[0]

    @cached_property
    def rivals(self) -> list[tuple[str, ...]]:
        return self.table["terms"][self.table["near_best"]].tolist()[1:]

    @cached_property
    def simplest(self) -> tuple[str, ...]:
        return self.table["terms"].iloc[np.where(self.table["near_best"], self.table["size"], np.inf).argmin()]


def with_criterion(problem: Problem, models: pd.DataFrame, criterion: Criterion) -> pd.DataFrame:
    """The table, with PRESS added if the criterion needs it."""
    if criterion.column(problem) in models:
        return models
    scored = model_table(problem, models["terms"].tolist(), models["rss"], models["p"], with_press=True)
    return models.assign(**{name: scored[name].to_numpy() for name in scored if name not in models})


def rank(problem: Problem, models: pd.DataFrame, criterion: Criterion, n_best: int | None) -> Ranking:
    """`models` holds the `n_best` best of each size, or every subset if that is None."""
    models = with_criterion(problem, models, criterion)
    losses = criterion.losses(problem, models)
    if np.isinf(losses.min()):
        raise InputError(f"{criterion.label} has no value for any of these models. Choose another criterion.")
    by_fit = models.assign(leader=~models["size"].duplicated())
    table = by_fit.iloc[np.argsort(losses, kind="stable")].reset_index(drop=True)
    yardstick = criterion if criterion.is_information else default_criterion(problem)
    distance = yardstick.losses(problem, table)
    table["near_best"] = near = distance <= distance[0] + NEAR_BEST
    # A size whose every listed model is near may hide more.
    crowded = n_best is not None and np.bincount(table["size"][near]).max() >= n_best
    return Ranking(criterion, yardstick, table, bool(table["proven"].all()) and not crowded, criteria_of(problem))
