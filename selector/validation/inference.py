"""Opens a model with errors that allow for the same groups, or order in time, that validation would keep."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.models import comparison, model
from selector.models.sandwich import Dependence
from selector.terms.problem import Problem, require_problem
from selector.terms.question import Names
from selector.terms.reduction import one_blas_thread
from selector.validation.arrangement import recognised
from selector.validation.checks import group_numbers, time_numbers

Labels = str | bool | ArrayLike | None


def fit(problem: Problem, terms: Names, *, groups: Labels = None, order: Labels = None) -> model.Model:
    """Fit the model with these of the problem's terms, on the problem's common rows.

    Errors are clustered by `groups`, or Newey-West's along an `order`. Each is a column's name or a label for each row.
    Unless one is given, subjects and series are recognised; `groups=False` takes the rows as independent.
    """
    return model.fit(problem, terms, dependence_of(problem, groups, order))


def additions(problem: Problem, terms: Names, *, groups: Labels = None, order: Labels = None) -> pd.DataFrame:
    """What each omitted term would do if it alone were added. `groups` and `order` are those of `fit`."""
    dependence, table = dependence_of(problem, groups, order), comparison.additions(problem, terms)
    return table if dependence is None else comparison.retested(problem, table, dependence)


@one_blas_thread()
def dependence_of(problem: Problem, groups: Labels, order: Labels) -> Dependence | None:
    require_problem(problem)
    if groups is None and order is None:
        groups, order = recognised(problem)
    groups, order = (None if given is False else given for given in (groups, order))
    if (given := groups if order is None else order) is None:
        return None
    numbers = group_numbers(problem, groups) if order is None else time_numbers(problem, order, groups)
    return Dependence(order is not None, str(given) if isinstance(given, str) else None, np.asarray(numbers))
