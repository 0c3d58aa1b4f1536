import subprocess
import sys

import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import selector
from selector.validation.estimator import SubsetRegressor
from tests.samples import mixed_table


@pytest.mark.parametrize("method", ["best_subsets", "stepwise"])
def test_it_passes_scikit_learns_checks(method):
    results = check_estimator(SubsetRegressor(method), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_it_finds_the_published_model_of_hitters():
    data = selector.example("hitters").dropna(subset="Salary")
    x, y = data.drop(columns=["Name", "Salary"]), data["Salary"]
    found = SubsetRegressor(criterion="bic").fit(x, y)
    assert found.terms_ == ("AtBat", "Hits", "Walks", "CRBI", "Division", "PutOuts") == tuple(x.columns[found.support_])
    expected = smf.ols("Salary ~ " + " + ".join(found.terms_), data).fit()
    assert_allclose(found.predict(x), expected.fittedvalues)
    assert dict(zip(found.design_columns_, found.coef_, strict=True))["Hits"] == pytest.approx(expected.params["Hits"])


def test_cross_validating_it_repeats_the_search():
    data, terms = mixed_table(3), [*"abcdgh"]
    found = cross_val_predict(SubsetRegressor(criterion="aic", force_in=["d"]), data[terms], data["y"], cv=4)
    for train, test in KFold(4).split(data):
        problem = selector.Problem(data.iloc[train], "y", terms, force_in="d")
        model = selector.fit(problem, selector.best_models(problem, "aic").table["terms"][0])
        assert_allclose(found[test], model.predict(data.iloc[test])["predicted"])


def test_it_can_be_tuned_in_a_pipeline():
    x = np.random.default_rng(0).normal(size=(80, 6))
    pipeline = make_pipeline(StandardScaler(), SubsetRegressor())
    search = GridSearchCV(pipeline, {"subsetregressor__max_size": [0, 1, 2]}).fit(x[:, :5], x @ [0, 2, 0, 1, 0, 0.1])
    assert search.best_estimator_[-1].terms_ == ("x1", "x3")


def test_a_fold_with_one_class_has_one_column_of_probabilities():
    x = np.random.default_rng(0).normal(size=(10, 2))
    assert_allclose(selector.SubsetClassifier().fit(x, ["no"] * 10).predict_proba(x), np.ones((10, 1)), atol=1e-6)


def test_scikit_learn_is_imported_only_when_the_estimator_is_asked_for():
    script = "import selector, sys; print('sklearn' in sys.modules, selector.SubsetRegressor.__name__)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "SubsetRegressor"]
