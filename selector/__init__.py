"""Choose a regression model: search the subsets of your predictors, then open and check the ones that matter."""

from typing import Any

from selector.errors import InputError
from selector.importing import late
from selector.models.comparison import compare, wrong_signs
from selector.search.fragility import fragile_rows
from selector.search.stepwise import stepwise
from selector.search.subsets import best_models, best_subsets
from selector.search.tiers import tiered_subsets
from selector.simulation.noise import simulate_noise
from selector.simulation.recovery import simulate_recovery
from selector.simulation.scenario import Scenario
from selector.simulation.studies import simulate
from selector.tables.examples import example
from selector.tables.noise import add_noise
from selector.tables.reading import read_table
from selector.terms.problem import Problem
from selector.validation.averaging import average_by_resampling, average_models
from selector.validation.contest import contest
from selector.validation.cross import cross_validate
from selector.validation.holdout import train_validate_test
from selector.validation.inference import additions, fit
from selector.validation.lasso import lasso
from selector.validation.luck import luck_test
from selector.validation.procedure import Procedure
from selector.validation.progress import Progress
from selector.validation.shrinkage import herzberg, shrinkage
from selector.validation.stability import stability

__all__ = [
    "Export",
    "InputError",
    "Problem",
    "Procedure",
    "Progress",
    "Scenario",
    "SubsetClassifier",
    "SubsetRegressor",
    "add_noise",
    "additions",
    "average_by_resampling",
    "average_models",
    "best_models",
    "best_subsets",
    "compare",
    "contest",
    "cross_validate",
    "example",
    "fit",
    "fragile_rows",
    "herzberg",
    "lasso",
    "luck_test",
    "read_table",
    "shrinkage",
    "simulate",
    "simulate_noise",
    "simulate_recovery",
    "stability",
    "stepwise",
    "tiered_subsets",
    "train_validate_test",
    "wrong_signs",
]
_ON_DEMAND = {
    "Export": "selector.exports.export",
    "SubsetClassifier": "selector.validation.estimator",
    "SubsetRegressor": "selector.validation.estimator",
}


def __getattr__(name: str) -> Any:
    """These come on demand, because importing scikit-learn and plotly is slow."""
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'selector' has no attribute {name!r}")
    return getattr(late(_ON_DEMAND[name]), name)
