"""Subset selection as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from selector.errors import InputError
from selector.models.model import fit
from selector.models.prediction import input_columns
from selector.terms.families import FAMILIES
from selector.terms.problem import FEWEST_ROWS, Problem
from selector.validation.linear import new_design
from selector.validation.procedure import Procedure
from selector.validation.samples import NO_EVENT, Sampler


class _SubsetModel(BaseEstimator):
    """A model on the terms that a search chooses, so that cross-validating it repeats the search.

    A DataFrame's text and categorical columns are factors; an array's columns are named x0, x1 and so on. `terms`
    lists the candidates, by default every column. The other parameters are those of `Problem` and `Procedure`.

    After `fit`: `terms_`; `support_`, which marks the input columns in use; `intercept_` and `coef_`, which has a value
    for each of `design_columns_`, 0 outside the model; `proven_`, false if time ran out; and `model_`, the full result
    of `selector.fit`, or None if the response or every column was constant.
    """

    def __init__(
        self,
        method: str = "best_subsets",
        criterion: str | None = None,
        *,
        terms: Sequence[str] | None = None,
        force_in: Sequence[str] | None = None,
        max_size: int | None = None,
        direction: str = "both",
        enter: float = 0.15,
        stay: float = 0.15,
        hierarchy: bool = True,
        time_limit: float | None = 60,
    ) -> None:
        self.method, self.criterion, self.terms, self.force_in = method, criterion, terms, force_in
        self.max_size, self.direction, self.enter, self.stay = max_size, direction, enter, stay
        self.hierarchy, self.time_limit = hierarchy, time_limit

    def _fit(self, X: Any, y: Any, family: str) -> Self:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        table, y = self._table(X, reset=True), self._response(y)
        check_consistent_length(table, y)
        names, response = table.columns.tolist(), "y"
        if np.ptp(y) == 0 or (table.nunique(dropna=False) == 1).all():
            level = float(np.nan_to_num(FAMILIES[family].link(y.mean()), posinf=NO_EVENT, neginf=-NO_EVENT))
            self.model_, self.terms_, self.proven_, self.intercept_ = None, tuple[str, ...](), True, level
            self.design_columns_, self.coef_, self.support_ = names, np.zeros(len(names)), np.zeros(len(names), bool)
            return self
        while response in names:
            response += "_"
        candidates = names if self.terms is None else self.terms
        problem = Problem(
            table.assign(**{response: y}), response, candidates, self.force_in, None, family, hierarchy=self.hierarchy
        )
        procedure = Procedure(
            self.method,
            self.criterion,
            self.direction,
            self.enter,
            self.stay,
            max_size=self.max_size,
            time_limit=self.time_limit,
        )
        choice = procedure.checked(problem).apply(Sampler(problem).sample())
        self.model_, self.terms_, self.proven_ = fit(problem, choice.terms), choice.terms, not choice.cut_short
        self.design_columns_ = [name for _, name in problem.named_columns(problem.terms)]
        self.intercept_, self.coef_ = choice.intercept, choice.coefficients[problem.columns_of(problem.terms)]
        self.support_ = np.isin(names, input_columns(problem, choice.terms))
        self._in_use = np.isin(problem.columns_of(problem.terms), problem.columns_of(choice.terms))
        return self

    def _response(self, y: Any) -> np.ndarray:
        return column_or_1d(check_array(y, ensure_2d=False, dtype=float, input_name="y"), warn=True)

    def _linear_predictor(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        table = self._table(X, reset=False)
        if self.model_ is None:
            return np.full(len(table), self.intercept_)
        design, _ = new_design(self.model_.problem, self.terms_, table)
        return design @ np.r_[self.intercept_, self.coef_[self._in_use]]

    def _table(self, X: Any, reset: bool) -> pd.DataFrame:
        fewest = FEWEST_ROWS if reset else 1
        if isinstance(X, pd.DataFrame) and any(dtype.kind not in "fiub" for dtype in X.dtypes):
            validate_data(self, X, reset=reset, skip_check_array=True)
            if len((numbers := X.select_dtypes("number")).columns):
                check_array(numbers, ensure_min_samples=fewest, estimator=self, input_name="X")
            table = X.reset_index(drop=True)
        else:
            table = pd.DataFrame(validate_data(self, X, reset=reset, dtype=float, ensure_min_samples=fewest))
        names = getattr(self, "feature_names_in_", [f"x{place}" for place in range(self.n_features_in_)])
        return table.set_axis(list(names), axis="columns")


class SubsetRegressor(RegressorMixin, _SubsetModel):
    __doc__ = f"Least squares. {_SubsetModel.__doc__}"

    def fit(self, X: Any, y: Any) -> Self:
        return self._fit(X, y, "gaussian")

    def predict(self, X: Any) -> np.ndarray:
        return self._linear_predictor(X)


class SubsetClassifier(ClassifierMixin, _SubsetModel):
    __doc__ = f"Logistic regression for two `classes_`, of which the second is the event. {_SubsetModel.__doc__}"

    def fit(self, X: Any, y: Any) -> Self:
        return self._fit(X, y, "binomial")

    def decision_function(self, X: Any) -> np.ndarray:
        """The log odds. Where terms separate the rows, only its sign means anything."""
        return self._linear_predictor(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        return FAMILIES["binomial"].mean(np.outer(self.decision_function(X), [-1, 1]))[:, : len(self.classes_)]

    def predict(self, X: Any) -> np.ndarray:
        is_event = self.decision_function(X) > 0
        return self.classes_[is_event.astype(int)]

    def _response(self, y: Any) -> np.ndarray:
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) > 2:
            raise InputError(
                f"Only binary classification is supported, and y has {len(self.classes_)} classes. "
                "Model one against the rest."
            )
        return codes.astype(float)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
