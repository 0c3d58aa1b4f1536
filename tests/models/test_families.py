"""Logistic and Poisson models, against R, statsmodels, published values and a linear programme."""

import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn import metrics

import selector
from selector import InputError, Problem, plots
from selector.terms.defaults import guess_response
from tests.samples import mixed_table, outcome_table

pytestmark = pytest.mark.filterwarnings("error")
R = json.loads(Path(__file__).with_name("families_reference.json").read_text())
TERMS = ["a", "b", "c", "g", "a:g"]


def example_problem(name, **options):
    if name == "ships":
        return Problem(selector.example("ships"), "incidents", exposure="service", **options)
    pima = selector.example("pima")
    if name == "pima":
        return Problem(pima, "diabetes")
    return Problem(pima, "diabetes", ["glu", "bp", "bmi"], weights=pima["npreg"] + 1)


def seeded_problem(seed, family, **options):
    data = outcome_table(seed, family)
    exposure = "t" if family == "poisson" else None
    return Problem(data, "y", TERMS, weights="w", family=family, exposure=exposure, scale_errors=False, **options)


def glm(problem, terms):
    data, family = problem.data, {"binomial": sm.families.Binomial, "poisson": sm.families.Poisson}[problem.family]
    exposure = data["t"] if problem.exposure else None
    formula = f"y ~ {' + '.join(terms) or '1'}"
    return smf.glm(formula, data, family=family(), var_weights=data["w"], exposure=exposure).fit(tol=1e-12)


@pytest.mark.parametrize("name", ["pima", "weighted_pima", "ships"])
def test_a_model_equals_rs_glm(name):
    problem, r = example_problem(name, scale_errors=False), R[name]
    model = selector.fit(problem, problem.terms)
    assert_allclose(model.coefficients[["estimate", "std_error", "t", "p_value"]], r["coefficients"], rtol=1e-5)
    assert_allclose(model.coefficients[["ratio_lower", "ratio_upper"]], np.exp(r["intervals"]), rtol=1e-6)
    assert_allclose(model.criteria[["deviance", "aic", "bic"]].tolist(), [r["deviance"], r["aic"], r["bic"]])
    assert model.criteria["r2"] == pytest.approx(1 - r["deviance"] / r["null_deviance"])
    for kind in ("sequential", "partial"):
        assert_allclose(model.anova[[f"{kind}_df", f"{kind}_deviance", f"{kind}_p"]][:-1], r[kind], rtol=1e-6)
    by_row = ["fitted", "deviance_residual", "standardized", "studentized", "leverage", "cooks_d"]
    assert_allclose(model.observations[by_row].head(10), r["rows"], rtol=1e-5)
    predicted = model.predict(problem.data.head(3))
    assert_allclose(predicted[["predicted", "fit_lower", "fit_upper"]], r["confidence"], rtol=1e-6)
    assert selector.stepwise(problem, "backward", "aic").selected == tuple(r["stepped"])
    assert isinstance(model.results.model, sm.GLM)
    assert "Generalized Linear Model" in str(model.results.summary())


def test_overdispersed_counts_rank_by_qaic_and_scale_their_errors_but_not_aic():
    problem, r = example_problem("ships"), R["quasi_ships"]
    model = selector.fit(problem, problem.terms)
    assert problem.dispersion == pytest.approx(r["dispersion"])
    assert_allclose(model.coefficients["std_error"], r["std_errors"], rtol=1e-6)
    assert_allclose(model.anova["partial_p"][:-1], r["p_values"], rtol=1e-5)
    assert_allclose([model.criteria["aic"], model.results.aic], R["ships"]["aic"])
    assert model.criteria["qaic"] == pytest.approx((R["ships"]["aic"] - 2 * 9) / r["dispersion"] + 2 * 10)
    assert selector.best_models(problem).criterion.name == "qaic"
    assert "overdispersed" in " ".join(problem.notes)
    assert selector.best_models(example_problem("ships", scale_errors=False)).criterion.name == "aicc"


@pytest.mark.parametrize(
    ("name", "response", "family", "by", "terms", "deviance", "aic"),
    [
        ("saheart", "chd", "binomial", "bic", ("tobacco", "ldl", "famhist", "typea", "age"), 475.6856, 487.6856),
        ("biochemists", "art", "poisson", "aic", ("fem", "mar", "kid5", "ment"), 1634.607, 3312.349),
    ],
)
def test_published_selections_come_out(shared_table, name, response, family, by, terms, deviance, aic):
    problem = Problem(shared_table(f"{name}.csv"), response, family=family)
    best = selector.best_models(problem, by).table.iloc[0]
    assert selector.stepwise(problem, "backward", by).selected == best["terms"] == terms
    assert_allclose([best["deviance"], best["aic"]], [deviance, aic], atol=5e-4)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
@pytest.mark.parametrize("seed", range(3))
def test_searches_equal_brute_force_over_statsmodels(seed, family):
    problem = seeded_problem(seed, family, force_in=["c"])
    subsets = (terms for size in range(6) for terms in itertools.combinations(TERMS, size))
    fits = {t: glm(problem, t) for t in subsets if "c" in t and ("a:g" not in t or {"a", "g"} <= set(t))}
    listed = selector.best_subsets(problem, n_best=None).table.set_index("terms")
    assert set(listed.index) == set(fits)
    assert_allclose(listed[["deviance", "aic"]], [[fits[t].deviance, fits[t].aic] for t in listed.index], rtol=1e-8)
    by_aic = sorted(fits, key=lambda terms: fits[terms].aic)
    assert selector.best_models(problem, "aic", n_best=4).table["terms"].tolist() == by_aic[:4]


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_steps_and_comparisons_are_likelihood_ratio_tests(family):
    problem = seeded_problem(4, family)
    path = selector.stepwise(problem, "forward", enter=0.9)
    assert len(path.steps) >= 3
    for before, step in zip(path.models["terms"], path.steps.itertuples(), strict=False):
        small, large = glm(problem, before), glm(problem, step.terms)
        gain, df = small.deviance - large.deviance, large.df_model - small.df_model
        assert_allclose([step.chi2, step.df, step.p_value], [gain, df, stats.chi2.sf(gain, df)], rtol=1e-6)
    added = selector.additions(problem, ["a"]).set_index("term")
    assert added.loc["b", "estimate"] == pytest.approx(glm(problem, ["a", "b"]).params["b"])
    assert selector.wrong_signs(problem, [("a", "b")], {"b": -int(np.sign(added.loc["b", "estimate"]))}) == [("b",)]


def test_auc_and_brier_equal_scikit_learns():
    problem = seeded_problem(1, "binomial")
    model, weights = selector.fit(problem, ["g", "c"]), {"sample_weight": problem.weights}
    fitted = model.observations["fitted"]
    assert model.criteria["auc"] == pytest.approx(metrics.roc_auc_score(problem.y, fitted, **weights))
    assert model.criteria["brier"] == pytest.approx(metrics.brier_score_loss(problem.y, fitted, **weights))


@pytest.mark.parametrize("dispersion", [1, 4])
def test_a_true_count_model_has_normal_quantile_residuals_and_covering_intervals(dispersion):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=6000)})
    mean = np.exp(3 + 0.4 * data["x"])
    data["y"] = rng.poisson(mean) if dispersion == 1 else rng.negative_binomial(mean / 3, 1 / 4)
    model = selector.fit(Problem(data[:3000], "y", family="poisson"), ["x"])
    assert stats.kstest(model.observations["quantile_residual"], "norm").pvalue > 0.05
    bounds = model.predict(data[3000:])
    assert 0.94 < data["y"][3000:].between(bounds["lower"], bounds["upper"]).mean() < 0.975


def separable_rows(x, y, family):
    """How many rows some direction pushes towards certainty while it harms none."""
    signed, n = x * np.where(y > 0, 1, -1)[:, None], len(y)
    most = np.where((y > 0) & (family == "poisson"), 0, 1)
    fixed = {"A_eq": np.c_[x, np.zeros((n, n))][most == 0], "b_eq": np.zeros((most == 0).sum())}
    bounds = [(None, None)] * x.shape[1] + [(0, limit) for limit in most]
    cost = np.r_[np.zeros(x.shape[1]), -np.ones(n)]
    return round(-optimize.linprog(cost, np.c_[-signed, np.eye(n)], np.zeros(n), bounds=bounds, **fixed).fun)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_separation_is_found_exactly_when_a_linear_programme_finds_it(family):
    seen = set()
    for seed in range(40):
        data = outcome_table(seed, family, n=22)
        data["y"] *= (family == "binomial") | (data["b"] > 0.3)
        problem = Problem(data, "y", ["a", "g", "h"], family=family)
        model = selector.fit(problem, problem.terms)
        rows = separable_rows(problem.design(problem.terms, intercept=True), problem.y, family)
        assert (model.separation.rows.sum() if model.separated else 0) == rows
        assert not (model.coefficients["std_error"] > 1000).any()
        seen.add(bool(rows))
    assert seen == {True, False}


def test_a_separating_term_is_named_and_the_others_keep_their_estimates():
    data = outcome_table(0, "binomial")
    data.loc[data["g"] == "y", "y"] = 0
    problem = Problem(data.assign(w=1), "y", ["a", "b", "g"])
    model = selector.fit(problem, problem.terms)
    assert model.separated == ("g",)
    assert all("`g`" in notes[-1] and "Separation" in notes[-1] for notes in (model.notes, problem.notes))
    assert model.coefficients.loc["g[y]", ["estimate", "ratio", "p_value"]].isna().all()
    rest = glm(Problem(problem.data[data["g"] != "y"], "y", ["a"]), problem.terms)
    assert_allclose(
        model.coefficients.loc["a", ["estimate", "std_error"]].tolist(), [rest.params["a"], rest.bse["a"]], 1e-5
    )
    assert model.criteria["deviance"] == pytest.approx(rest.deviance)
    predicted = model.predict(data)
    assert predicted["separated"].tolist() == (data["g"] == "y").tolist()
    assert_allclose(predicted["predicted"], rest.fittedvalues.reindex(data.index, fill_value=0), rtol=1e-6)


def test_inflation_and_intervals_survive_a_separated_row_far_out():
    data = outcome_table(1, "binomial", n=400).assign(w=1, rare=0.0)
    data.loc[data.index[data["y"] == 1][:3], "rare"] = [1, 8, 300]
    model = selector.fit(Problem(data, "y", ["a", "b", "rare"]), ["a", "b", "rare"])
    rest = glm(Problem(data[data["rare"] == 0], "y", ["a"]), ["a", "b"])
    covariance = rest.cov_params().loc[["a", "b"], ["a", "b"]]
    assert model.coefficients.loc["a", "vif"] == pytest.approx(
        covariance.iloc[0, 0] * np.linalg.inv(covariance)[0, 0], 1e-5
    )
    new = pd.DataFrame({"a": [1, 1], "b": [0, 0], "rare": [0, 0.01]})
    predicted = model.predict(new)
    assert_allclose(predicted.loc[0, ["fit_lower", "fit_upper"]].tolist(), rest.get_prediction(new).conf_int()[0], 1e-5)
    assert predicted.loc[1, ["predicted", "separated"]].tolist() == [1, True]


def test_a_new_row_without_a_usable_exposure_spoils_no_other():
    model = selector.fit(example_problem("ships"), ["type"])
    predicted = model.predict(pd.DataFrame({"type": "A", "service": [100, 200, 0, -3]}))["predicted"]
    assert_allclose(predicted, [predicted[0], 2 * predicted[0], 0, np.nan])


def test_quantile_residuals_owe_nothing_to_the_jitter_of_a_plot():
    model = selector.fit(Problem(outcome_table(0, "binomial", n=900), "y", ["h"]), ["h"])
    dots = plots.diagnostic_plot(model, "against_term", "h").data[0]
    assert abs(np.corrcoef(np.array(dots.x) - np.round(dots.x), dots.y)[0, 1]) < 0.1


def test_complete_separation_names_only_the_terms_that_it_takes():
    data = mixed_table(0).assign(y=lambda d: d["a"] > d["b"])
    problem = Problem(data, "y", list("abcdg"))
    assert selector.fit(problem, problem.terms).separated == ("a", "b")
    assert selector.best_models(problem).table["terms"][0] == ("a", "b")


def test_badly_scaled_and_dependent_columns_change_no_fit():
    data = outcome_table(2, "binomial").assign(w=1)
    plain = glm(Problem(data, "y", ["a"]), ["a", "I(a**2)", "b"])
    data = data.assign(year=2000 + data["a"], tiny=1e-12 * data["b"], again=data["b"] + 1)
    model = selector.fit(Problem(data, "y", ["year", "year^2", "tiny", "again"]), ["year", "year^2", "tiny", "again"])
    assert (model.p, model.separated) == (4, ())
    assert model.criteria["deviance"] == pytest.approx(plain.deviance)
    assert model.coefficients.loc["year^2", "t"] == pytest.approx(plain.tvalues["I(a ** 2)"], rel=1e-5)
    assert_allclose(model.predict(data)["predicted"], plain.fittedvalues, rtol=1e-5)


@pytest.mark.parametrize(
    ("values", "event"),
    [((0, 1), "1"), ((2, 1), "2"), (("No", "Yes"), "Yes"), ((False, True), "True"), (("control", "case"), "case")],
)
def test_a_response_of_two_values_is_logistic_and_names_its_event(values, event):
    data = outcome_table(0, "binomial")
    problem = Problem(data.assign(y=data["y"].map(dict(enumerate(values)))), "y", ["a"])
    assert (problem.family, problem.event) == ("binomial", event)
    assert f"`y` = `{event}`" in problem.notes[0]
    assert problem.y.tolist() == (problem.data["y"].astype(str) == event).tolist()


def test_one_value_can_be_set_against_the_rest_and_least_squares_can_be_asked_for():
    data = outcome_table(0, "binomial")
    data.loc[:4, "g"] = None
    problem = Problem(data, "g", ["a"], event="Z")
    assert (problem.n, problem.y.sum()) == (75, (data["g"] == "z").sum())
    assert "rss" in selector.best_subsets(Problem(data, "y", ["a"], family="gaussian")).table


@pytest.mark.parametrize(
    ("response", "options", "cause"),
    [
        ("g", {}, "event="),
        ("g", {"event": "q"}, "no value `q`"),
        ("a", {"family": "binomial"}, "80 different values"),
        ("a", {"family": "poisson"}, "needs counts"),
        ("h", {"family": "poisson"}, "holds text"),
        ("sqrt(y)", {"family": "poisson"}, "its own link"),
        ("y", {"exposure": "a"}, "must be positive"),
        ("y", {"exposure": "g"}, "holds text"),
        ("y", {"exposure": "y"}, "another column"),
        ("y", {"exposure": "t", "family": "gaussian"}, "poisson family"),
    ],
)
def test_a_response_that_does_not_suit_its_family_is_refused(response, options, cause):
    with pytest.raises(InputError, match=cause):
        Problem(outcome_table(0, "poisson"), response, ["b"], **options)


def test_least_squares_figures_are_refused_or_blank():
    problem = example_problem("pima")
    with pytest.raises(InputError, match="Cp does not apply"):
        selector.best_models(problem, "cp")
    with pytest.raises(InputError, match="PRESS does not apply"):
        selector.best_subsets(problem, press=True)
    with pytest.raises(InputError, match="no plot"):
        plots.diagnostic_plot(selector.fit(example_problem("ships"), ["type"]), "roc")
    assert selector.best_subsets(problem).table[["adj_r2", "mse", "cp", "sawa_bic"]].isna().all(axis=None)


def test_the_rows_that_a_logistic_winner_hangs_on_equal_a_search_without_each():
    data = outcome_table(5, "binomial", n=40)
    found = selector.fragile_rows(Problem(data, "y", list("abc")))
    winners = {
        row: selector.best_models(Problem(data.drop(row), "y", list("abc"))).table["terms"][0] for row in data.index
    }
    assert found.changes.to_dict() == {row: terms for row, terms in winners.items() if terms != found.winner} != {}


def test_a_last_column_of_yes_and_no_is_guessed_to_be_the_response():
    assert guess_response(selector.example("pima")) == "diabetes"
    assert guess_response(selector.example("hitters")) == "Salary"
    assert guess_response(mixed_table(0)[["a", "b"]].assign(d1=[0, 1] * 30, d2=[0, 0, 1] * 20)) == "b"


def test_a_count_model_opens_when_separation_drives_a_mean_below_the_smallest_float():
    data = pd.DataFrame({"x": [0, 0, 0, 0, 0.01, 0.02, 50], "y": [2, 3, 1, 4, 0, 0, 0], "z": [1, 2, 4, 3, 1, 2, 3]})
    model = selector.fit(Problem(data, "y", ["x", "z"], family="poisson"), ["x", "z"])
    assert model.separated == ("x",) and np.isfinite(model.coefficients["std_error"]["z"])
