import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import selector
from selector import Problem
from selector.models.comparison import nested_tests
from tests.samples import mixed_table

DATA = mixed_table(5)


def ols(terms):
    return smf.ols(f"y ~ {' + '.join(terms)}", DATA).fit()


def test_differences_weights_and_nested_f_tests_equal_statsmodels():
    problem, models = Problem(DATA, "y"), [["a"], ["a", "g"], ["b"]]
    table = selector.compare(problem, models, "aic")
    delta = np.array([ols(terms).aic for terms in models])
    delta -= delta.min()
    assert_allclose(table["delta"], delta, atol=1e-9)
    assert_allclose(table["weight"], np.exp(-delta / 2) / np.exp(-delta / 2).sum())
    (test,) = nested_tests(problem, table).itertuples()
    assert (test.smaller, test.larger) == (0, 1)
    assert_allclose([test.f, test.p_value, test.df], ols(["a", "g"]).compare_f_test(ols(["a"])))


def test_each_omitted_terms_effect_equals_a_refit():
    table = selector.additions(Problem(DATA, "y", ["a", "b", "g", "b:g"]), ["a"]).set_index("term")
    assert set(table.index) == {"b", "g"}
    assert table.loc["b", "estimate"] == pytest.approx(ols(["a", "b"]).params["b"])
    assert table.loc["g", "p_value"] == pytest.approx(ols(["a", "g"]).compare_f_test(ols(["a"]))[1])


def test_a_sign_is_judged_within_each_model():
    problem = Problem(selector.example("fitness"), "oxy")
    models = [("maxpulse",), ("runpulse", "maxpulse"), ("age",)]
    assert selector.wrong_signs(problem, models, {"maxpulse": -1}) == [(), ("maxpulse",), ()]
