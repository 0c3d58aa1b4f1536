"""Choose a regression model: search the subsets of your predictors, then open and check the ones that matter."""

from selector.errors import InputError
from selector.models.comparison import additions, compare, wrong_signs
from selector.models.model import fit
from selector.search.stepwise import stepwise
from selector.tables.examples import example
from selector.tables.reading import read_table
from selector.terms.problem import Problem

__all__ = ["InputError", "Problem", "additions", "compare", "example", "fit", "read_table", "stepwise", "wrong_signs"]
