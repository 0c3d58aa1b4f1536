"""One division of the rows into training, validation and test rows."""

import re
from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple, TypeGuard

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import InputError, counted, quoted
from selector.terms.columns import level_name
from selector.terms.problem import FEWEST_ROWS, Problem
from selector.validation.checks import group_numbers, per_row, seeded, time_numbers
from selector.validation.strata import outcome_counts, require_events, strata_of

FEWEST_HELD = 2
_WORDS = (r"train(ing)?|learn(ing)?", r"val(id(ate|ation)?)?", r"test(ing)?|hold.?out")


class Split(NamedTuple):
    """Positions among the problem's rows. One of the last two may be empty."""

    train: np.ndarray
    validate: np.ndarray
    test: np.ndarray


def make_split(
    problem: Problem,
    split: Sequence[float] | str | ArrayLike,
    groups: str | ArrayLike | None = None,
    seed: int = 0,
    order: str | ArrayLike | None = None,
) -> Split:
    """By three fractions, which keep `groups` together and stratify yes/no; or by a column or one label per row.

    With an `order`, the fractions are of time: the earliest rows train and the latest test.
    """
    if is_fractions(split):
        ends = _ends(split)
        if order is None:
            roles = _at_random(problem, ends, groups, seeded(seed))
        else:
            roles = _in_turn(np.bincount(times := time_numbers(problem, order, groups)), ends)[times]
    elif order is not None:
        raise InputError("A given split cannot be put in time order. Give three fractions instead.")
    else:
        roles = _as_labelled(per_row(problem, split, "split"), split if isinstance(split, str) else "")
    made = Split(*(np.flatnonzero(roles == role) for role in range(3)))
    held = [len(rows) for rows in made[1:] if len(rows)]
    if len(made.train) < FEWEST_ROWS or min(held, default=0) < FEWEST_HELD:
        raise InputError(
            f"This split has {counted(len(made.train), 'row')} to train on, {len(made.validate):,} to validate and "
            f"{len(made.test):,} to test. It needs {FEWEST_ROWS} to train, and {FEWEST_HELD} in a part that is held "
            "out. Split otherwise, or add rows."
        )
    for role, rows, counts in zip(
        ("training", "validation", "test"), made, outcome_counts(problem, roles, 3), strict=True
    ):
        if len(rows):
            require_events(problem, counts, f"The {role} rows would have")
    return made


def is_fractions(split: object) -> TypeGuard[Sequence]:
    return isinstance(split, tuple | list) and len(split) < FEWEST_ROWS


def _ends(fractions: Sequence) -> np.ndarray:
    shares = len(fractions) == 3 and all(isinstance(share, Real) and float(share) >= 0 for share in fractions)
    if not shares or abs(sum(fractions) - 1) > 1e-6:
        raise InputError(
            f"The split needs fractions to train, validate and test that add up to 1, such as (0.5, 0.3, 0.2), and "
            f"not {tuple(fractions)}."
        )
    return np.cumsum(fractions[:2])


def _in_turn(sizes: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Each unit takes the role in which its middle falls."""
    return np.searchsorted(ends * sizes.sum(), np.cumsum(sizes) - sizes / 2)


def _at_random(
    problem: Problem, ends: np.ndarray, groups: str | ArrayLike | None, random: np.random.Generator
) -> np.ndarray:
    units = group_numbers(problem, groups)
    sizes = np.bincount(units)
    roles = np.empty(len(sizes), np.intp)
    for stratum in strata_of(problem, units):
        order = stratum[random.permutation(len(stratum))]
        roles[order] = _in_turn(sizes[order], ends)
    return roles[units]


def _as_labelled(labels: pd.Series, name: str) -> np.ndarray:
    codes, values = pd.factorize(labels)
    words = [level_name(value).strip().lower() for value in values]
    if set(words) == {"0", "1", "2"}:
        return np.array([int(word) for word in words])[codes]
    if set(words) in ({"0", "1"}, {"false", "true"}):
        # A flag marks the training rows, unless its name says that it marks others.
        marked = 2 if re.search("test|hold", name, re.I) else 1 if re.search("valid", name, re.I) else 0
        return np.array([marked if word in ("1", "true") else 0 if marked else 2 for word in words])[codes]
    roles = [next((role for role, form in enumerate(_WORDS) if re.fullmatch(form, word)), None) for word in words]
    if strangers := [level_name(value) for value, role in zip(values, roles, strict=True) if role is None]:
        raise InputError(
            f"{f'`{name}`' if name else 'The split'} holds {quoted(strangers, 3)}. A split needs `train`, `validate` "
            "and `test`; or 0, 1 and 2 for those; or true and false."
        )
    return np.array(roles)[codes]
