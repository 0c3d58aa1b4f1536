"""Ways to hold rows out. Rows are positions among those that the problem uses."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Number

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import InputError, counted, whole_number
from selector.terms.columns import level_name
from selector.terms.problem import FEWEST_ROWS, Problem
from selector.validation.checks import per_row, seeded, time_numbers
from selector.validation.strata import outcome_counts, require_events, stratified_deal

LEAVE_ONE_OUT = "loo"
MOST_REPEATS = 1000


@dataclass(frozen=True, eq=False)
class Fold:
    repeat: int
    number: int
    labels: np.ndarray  # Every row's fold number in this repeat.
    in_time_order: bool

    @cached_property
    def test(self) -> np.ndarray:
        return np.flatnonzero(self.labels == self.number)

    @property
    def train(self) -> np.ndarray:
        return np.flatnonzero(self.labels < self.number if self.in_time_order else self.labels != self.number)


@dataclass(frozen=True, eq=False)
class Folds:
    """Iterating gives each `Fold`. In time order, a block is predicted from those before it, so block 0 only trains."""

    labels: np.ndarray  # Fold numbers from 0, by repeat and row.
    names: list[str]  # By fold number.
    description: str
    in_time_order: bool = False
    groups: np.ndarray | None = None  # Numbers that mark the rows which are not independent of one another.
    times: np.ndarray | None = None  # In time order: each row's place among the distinct times.

    def __iter__(self) -> Iterator[Fold]:
        for repeat, labels in enumerate(self.labels):
            for number in range(self.in_time_order, len(self.names)):
                yield Fold(repeat, number, labels, self.in_time_order)

    def __len__(self) -> int:
        return len(self.labels) * (len(self.names) - self.in_time_order)


def make_folds(
    problem: Problem,
    folds: int | str | ArrayLike | Folds = 10,
    repeats: int = 1,
    groups: str | ArrayLike | None = None,
    order: str | ArrayLike | None = None,
    seed: int = 0,
) -> Folds:
    """`folds` is a count, "loo" for leave-one-out, or one label per row (which a column's name may give).

    `groups` keeps rows with the same value together. `order` puts the rows in time order, and predicts each block
    from earlier ones. A count is lowered to the number of rows, groups or times that there are. A yes/no
    response's events are spread evenly over random folds, as far as groups allow.
    """
    if isinstance(folds, Folds):
        return folds
    repeats, random = whole_number("repeats", repeats, 1, MOST_REPEATS), seeded(seed)
    each = isinstance(folds, str) and folds == LEAVE_ONE_OUT
    if groups is not None and order is not None:
        raise InputError("Folds can follow groups or time order, but not both. Choose one.")
    if not (each or isinstance(folds, Number)):
        if groups is not None or order is not None or repeats > 1:
            raise InputError("Given folds cannot be repeated, grouped or ordered. Give a count of folds instead.")
        codes, names = _numbered(problem, folds, "folds")
        made = Folds(codes[None], names, f"{len(names):,} given folds")
    else:
        count = problem.n if each else whole_number("folds", folds, 2)
        made = _dealt(problem, count, repeats, groups, random) if order is None else _in_order(problem, count, order)
        if order is not None and repeats > 1:
            raise InputError("Folds in time order are the same every time, so they cannot be repeated. Use one repeat.")
    sizes = np.array([np.bincount(labels) for labels in made.labels])
    if (fewest := sizes[0, 0] if made.in_time_order else problem.n - sizes.max()) < FEWEST_ROWS:
        raise InputError(
            f"One fold would leave {counted(int(fewest), 'row')} to train on, and a search needs {FEWEST_ROWS}. "
            "Use other folds, or add rows."
        )
    for labels in () if problem.law.is_least_squares else made.labels:
        held = outcome_counts(problem, labels)
        training = held[0] if made.in_time_order else held.sum(axis=0) - held
        require_events(problem, training, "One fold's training rows would have")
        require_events(problem, held[int(made.in_time_order) :].sum(axis=0), "The rows to be predicted have")
    return made


def is_left_to_chance(folds: object, repeats: object) -> bool:
    """Whether only a count of folds was asked for, which folds in time order can meet too."""
    return isinstance(folds, Number) and repeats in (None, 1)


def _numbered(problem: Problem, given: str | ArrayLike, what: str) -> tuple[np.ndarray, list[str]]:
    codes, values = pd.factorize(per_row(problem, given, what), sort=True)
    if len(values) < 2:
        raise InputError(f"Every row has the same value{_of(given, ' of ')}, so it gives no {what}. Choose another.")
    return codes, [level_name(value) for value in values]


def _of(given: object, lead: str) -> str:
    return f"{lead}`{given}`" if isinstance(given, str) else ""


def _dealt(
    problem: Problem, count: int, repeats: int, groups: str | ArrayLike | None, random: np.random.Generator
) -> Folds:
    units, names = (np.arange(problem.n), None) if groups is None else _numbered(problem, groups, "groups")
    sizes = np.bincount(units)
    marks = None if groups is None else units
    if count >= len(sizes):
        words = "leave-one-out" if groups is None else f"{len(sizes):,} folds, one for each group{_of(groups, ' of ')}"
        return Folds(units[None], names or _counting(len(sizes)), words, groups=marks)
    outcomes = outcome_counts(problem, units) if problem.family == "binomial" else None
    deals = (
        _deal(sizes, count, random) if outcomes is None else stratified_deal(outcomes, count, random)
        for _ in range(repeats)
    )
    labels = np.array([deal[units] for deal in deals])
    words = f"{count:,} {'stratified ' * (outcomes is not None)}folds" + (
        "" if groups is None else f", grouped{_of(groups, ' by ')}"
    )
    return Folds(labels, _counting(count), words + f", repeated {repeats:,} times" * (repeats > 1), groups=marks)


def _deal(sizes: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """In random order, each unit joins the fold with the fewest rows."""
    if sizes.max() == 1:
        return random.permutation(len(sizes)) % count
    labels, filled = np.empty(len(sizes), np.intp), np.zeros(count, np.intp)
    for unit in random.permutation(len(sizes)):
        labels[unit] = fold = filled.argmin()
        filled[fold] += sizes[unit]
    return labels


def _in_order(problem: Problem, count: int, order: str | ArrayLike) -> Folds:
    """The earlier half only trains, since a search on a handful of rows says little about one on all of them."""
    times = time_numbers(problem, order)
    sizes = np.bincount(times)
    before = np.cumsum(sizes) - sizes  # Rows at the same time share a block.
    start = before[min(int(np.searchsorted(before, problem.n / 2)), len(before) - 1)]
    blocks = np.where(before < start, -1, (before - start) * count // (problem.n - start))
    blocks = np.unique(blocks, return_inverse=True)[1]
    count = int(blocks.max())
    words = f"{counted(count, 'fold')} in {'row' if order is True else 'time'} order{_of(order, ' of ')}"
    return Folds(blocks[times][None], ["0", *_counting(count)], words, in_time_order=True, times=times)


def _counting(count: int) -> list[str]:
    return [str(number + 1) for number in range(count)]
