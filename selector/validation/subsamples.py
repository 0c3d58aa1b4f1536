"""Subsamples, drawn without replacement: the bootstrap's repeated rows make noise look like signal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import InputError
from selector.models.criteria import default_criterion
from selector.terms.problem import Problem
from selector.validation.checks import per_row
from selector.validation.procedure import Procedure, Terms

FRACTION = 0.63  # About the share of distinct rows in a bootstrap sample.
MOST_SAMPLES = 1_000_000


def settled_procedure(problem: Problem, method: str | Procedure, criterion: str | None, **options: Any) -> Procedure:
    """With the whole problem's default criterion, which a smaller sample might otherwise swap for another."""
    procedure = (method if isinstance(method, Procedure) else Procedure(method, criterion, **options)).checked(problem)
    if procedure.method == "best_subsets" and procedure.criterion is None:
        return replace(procedure, criterion=default_criterion(problem).name)
    return procedure


def group_numbers(problem: Problem, groups: str | ArrayLike | None) -> np.ndarray:
    """Each row's group, numbered from 0. Without groups, each row is its own."""
    if groups is None:
        return np.arange(problem.n)
    numbers = pd.factorize(per_row(problem, groups, "groups"), sort=True)[0]
    if not numbers.any():
        raise InputError("Every row is in the same group. Choose another column for the groups, or none.")
    return numbers


def subsamples(units: np.ndarray, fraction: float, count: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """The rows of each subsample, which takes this fraction of the groups, each one whole."""
    if not isinstance(fraction, Real) or not 0 < float(fraction) < 1:
        raise InputError(f"The fraction must lie between 0 and 1, as {FRACTION} does; it is {fraction!r}.")
    total = int(units.max()) + 1
    taken = min(max(round(fraction * total), 1), total - 1)
    return (np.flatnonzero(random.permutation(total)[units] < taken) for _ in range(count))


def model_shares(chosen: Sequence[Terms]) -> pd.DataFrame:
    """Each model's `terms` and the `share` of samples that chose it, commonest first."""
    counts = sorted(Counter(chosen).items(), key=lambda item: (-item[1], len(item[0]), sorted(item[0])))
    return pd.DataFrame({"terms": [terms for terms, _ in counts], "share": [n / len(chosen) for _, n in counts]})


def membership(problem: Problem, models: Sequence[Terms]) -> np.ndarray:
    """Booleans by model and term."""
    return np.array([[term in model for term in problem.terms] for model in map(set, models)])


def stopped_note(done: int, asked: int, noun: str) -> list[str]:
    return [f"Stopped after {done:,} of {asked:,} {noun}."] if done < asked else []
