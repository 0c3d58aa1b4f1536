"""Opens one model of a problem, in the problem's family."""

from selector.errors import InputError, quoted
from selector.models.generalized import GeneralizedModel
from selector.models.opened import AFTER_SELECTION, Model
from selector.models.sandwich import Dependence
from selector.terms.problem import Problem, require_problem
from selector.terms.question import Names
from selector.terms.reduction import one_blas_thread

__all__ = ["AFTER_SELECTION", "Model", "checked_terms", "fit"]


@one_blas_thread()
def fit(problem: Problem, terms: Names, dependence: Dependence | None = None) -> Model:
    """Fit the model with these of the problem's terms, on the problem's common rows."""
    checked = checked_terms(problem, terms)
    return (Model if problem.law.is_least_squares else GeneralizedModel)(problem, checked, dependence)


def checked_terms(problem: Problem, terms: Names) -> tuple[str, ...]:
    """The terms of a model that can be fitted, with each after the terms that it needs."""
    require_problem(problem)
    names = tuple(dict.fromkeys(problem.named(terms)))
    for name in names:
        if lacking := problem.ordered(problem.needs[name].difference(names)):
            raise InputError(f"`{name}` needs {quoted(lacking)} in the model. Add them, or turn hierarchy off.")
    columns = problem.columns_of(names)
    if len(columns) + 1 >= problem.n and problem.reduction.solve(columns)[1] + 1 >= problem.n:
        raise InputError(f"This model has a parameter for each of the {problem.n:,} rows. Use fewer terms.")
    return tuple(sorted(names, key=lambda name: len(problem.needs[name])))
