"""What every validation settles first: the groups or order to keep, and the columns that only divide the rows."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from selector.errors import quoted
from selector.terms.defaults import FEWEST_SUBJECTS, guess_groups
from selector.terms.problem import Problem, require_problem
from selector.terms.question import Names
from selector.validation.serial import serial_note, serial_order

DIVIDES = "divides the rows"
_RECOGNISED: WeakKeyDictionary[Problem, tuple[str | None, str | bool]] = WeakKeyDictionary()  # Every fit asks.


class Settled(str):
    """The name of a column that divides the rows, whose place among the candidates the user has settled already."""


class Unmarked(Problem):
    """A problem asked again without the terms of some columns."""

    def __init__(self, whole: Problem, terms: list[str]) -> None:
        weights: str | np.ndarray | None = whole.weights_column
        if weights is None and whole.weights is not None:
            weights = np.zeros(whole.rows.total)
            weights[whole.rows.used] = whole.weights
        reference = {name: levels[0] for name, levels in whole.coding.levels.items()}
        super().__init__(whole.data, whole.response, terms, weights=weights, reference=reference, **whole.options)
        self.whole = whole
        self.omitted = whole.omitted | {term: DIVIDES for term in whole.terms if term not in terms}


class Arrangement(NamedTuple):
    problem: Problem
    groups: str | ArrayLike | None
    order: str | ArrayLike | None
    notes: list[str]


def arranged(
    problem: Problem,
    groups: str | ArrayLike | None,
    order: str | ArrayLike | None,
    division: object = None,
    at_random: bool = True,
) -> Arrangement:
    """`division` is the folds or the split, and `at_random` says that the caller has left those to chance.

    A column named for the groups or the division stops being a candidate, unless it is forced: it says nothing of
    rows that are held out by it. A column of times stays one, since a trend may carry on.
    """
    require_problem(problem)
    names = {given for given in (groups, division) if isinstance(given, str) and not isinstance(given, Settled)}
    names -= {column for term in problem.forced for column in problem.definitions[term].columns}
    terms = [term for term in problem.terms if names.isdisjoint(problem.definitions[term].columns)]
    notes = []
    if 0 < len(terms) < len(problem.terms):
        left_out = [term for term in problem.terms if term not in terms]
        notes.append(f"Left out of the candidates, for dividing the rows: {quoted(left_out)}.")
        problem = Unmarked(problem, terms)
    if at_random and groups is None and order is None:
        groups, order = recognised(problem)
        if groups:
            notes.append(f"Rows that share a `{groups}` are kept together. `groups=False` draws them singly.")
        elif order:
            notes.append(f"{serial_note(order)} `order=False` draws them so.")
    return Arrangement(problem, None if groups is False else groups, None if order is False else order, notes)


def recognised(problem: Problem) -> tuple[str | None, str | bool]:
    """The groups, or else the order, that hold when the user has named neither."""
    if problem not in _RECOGNISED:
        groups = subjects_of(problem)
        _RECOGNISED[problem] = groups, not groups and serial_order(problem)
    return _RECOGNISED[problem]


def subjects_of(problem: Problem) -> str | None:
    """The column that names subjects with several rows each, unless the user has made a predictor of it."""
    name = guess_groups(problem.data, problem.response_term.columns[0])
    if name is None or name in problem.values:
        return None
    return name if problem.data[name].iloc[problem.rows.used].nunique() >= FEWEST_SUBJECTS else None


def still_candidates(problem: Problem, terms: Names) -> Names:
    """A user's list of terms, less those that `arranged` took out."""
    return problem.ordered(problem.whole.named(terms)) if isinstance(problem, Unmarked) else terms
