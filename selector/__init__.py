"""Choose a regression model: search the subsets of your predictors, then open and check the ones that matter."""

from selector.errors import InputError
from selector.models.comparison import additions, compare, wrong_signs
from selector.models.model import fit
from selector.search.fragility import fragile_rows
from selector.search.stepwise import stepwise
from selector.search.subsets import best_models, best_subsets
from selector.search.tiers import tiered_subsets
from selector.tables.examples import example
from selector.tables.reading import read_table
from selector.terms.problem import Problem

__all__ = [
    "InputError",
    "Problem",
    "additions",
    "best_models",
    "best_subsets",
    "compare",
    "example",
    "fit",
    "fragile_rows",
    "read_table",
    "stepwise",
    "tiered_subsets",
    "wrong_signs",
]
