"""The lasso, stability, the luck test, averaging and the estimator, for logistic and Poisson models."""

import json
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import special
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.utils.estimator_checks import check_estimator

import selector
from selector import InputError, Problem
from selector.validation.averaging import averaged_fit
from selector.validation.estimator import SubsetClassifier
from selector.validation.null_responses import group_shuffler, null_responses, null_samples
from selector.validation.penalised import penalty_design, penalty_grid, tuned_ridge
from selector.validation.samples import Sampler
from selector.validation.strata import strata_of
from selector.validation.subsamples import subsamples
from tests.validation.plain_glm import CASES, Case

GLMNET = json.loads(Path(__file__).with_name("glm_lasso_reference.json").read_text())
both_families = pytest.mark.parametrize("family", ["binomial", "poisson"])


def as_glmnet_had_it(family, forced_and_weighted=False):
    data, answers = selector.example("pima" if family == "binomial" else "biochemists"), GLMNET[family]
    fold = np.arange(len(data)) % 10 + 1
    options = {"force_in": answers["forced"], "weights": 1 + fold % 3} if forced_and_weighted else {}
    if family == "binomial":
        return Problem(data, "diabetes", answers["columns"], **options), fold
    return Problem(data.assign(t=1 + fold % 4 / 2), "art", answers["columns"], exposure="t", **options), fold


@both_families
@pytest.mark.parametrize("case", ["plain", "forced_and_weighted"])
def test_the_path_is_glmnets(family, case):
    path, expected = selector.lasso(as_glmnet_had_it(family, case != "plain")[0], folds=2), GLMNET[family][case]
    found = path.coefficients[["Intercept", *GLMNET[family]["columns"]]].iloc[::9]
    assert_allclose(found.index, np.array(expected["penalties"]), rtol=1e-5)
    assert_allclose(found, expected["coefficients"], atol=1e-5)


@both_families
def test_the_error_curve_and_both_choices_are_glmnets(family):
    (problem, fold), expected = as_glmnet_had_it(family), GLMNET[family]
    path = selector.lasso(problem, folds=fold)
    for column, name in {"penalty": "grid", "error": "error", "std_error": "std_error"}.items():
        assert_allclose(path.errors[column], expected[name], rtol=1e-5)
    assert (path.minimum.penalty, path.one_se.penalty) == approx((expected["minimum"], expected["one_se"]))
    point, rows = path.minimum, problem.data.head()
    slopes = path.coefficients.loc[point.penalty]
    eta = slopes.iloc[0] + rows[slopes.index[1:]] @ slopes.iloc[1:]
    assert_allclose(point.predict(rows), special.expit(eta) if family == "binomial" else rows.t * np.exp(eta))
    assert_allclose(point.coefficients["refitted"], selector.fit(problem, point.terms).results.params)


@both_families
@pytest.mark.parametrize("seed", range(3))
def test_a_wide_path_among_dependent_columns_meets_the_optimality_conditions(family, seed):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.normal(size=(30, 30))).add_prefix("x").assign(g=random.choice(list("abcd"), 30))
    data = data.assign(copy=data.x0, y=random.poisson(np.exp(data.x0 + (data.g == "a") - 0.5)))
    data["y"] = data.y.clip(upper=1 if family == "binomial" else None)
    design = penalty_design(Problem(data, "y", data.columns[:-1].tolist(), family=family), np.arange(30))
    penalties, slopes = design.corners("lasso", penalty_grid(design))
    x = pd.get_dummies(data, prefix_sep="[", dtype=float).rename(columns=lambda name: name + "]" * ("[" in name))
    x = x[design.names].to_numpy()
    pull = (data.y.to_numpy()[:, None] - design.predict(slopes, np.arange(30))).T @ ((x - x.mean(0)) / x.std(0)) / 30
    shares, signs = pull / penalties[:, None], np.sign(slopes[:, :-1].round(9))
    assert np.abs(shares).max() < 1.001 and np.abs(shares - signs)[signs != 0].max() < 0.001


@both_families
def test_ridge_is_scikit_learns_at_its_penalty(family):
    data = Case(family).data
    tuned = tuned_ridge(Sampler(Problem(data, "y", ["a", "b"], family=family)).sample(np.arange(80)))
    x = (data[["a", "b"]] - data[["a", "b"]][:80].mean()) / data[["a", "b"]][:80].std(ddof=0)
    if family == "binomial":
        expected = (
            LogisticRegression(alpha=80 * tuned.penalty, tol=1e-10).fit(x[:80], data.y[:80]).predict_proba(x)[:, 1]
        )
    else:
        expected = PoissonRegressor(alpha=tuned.penalty, tol=1e-10).fit(x[:80], data.y[:80]).predict(x)
    assert_allclose(tuned.predict(np.arange(120)), expected, rtol=1e-5)


def test_least_angle_regression_is_refused():
    with pytest.raises(InputError, match="for least squares only"):
        selector.lasso(Case("binomial").problem(), "lar")


@pytest.mark.parametrize("case", [Case(name) for name in CASES], ids=CASES)
def test_the_average_is_the_mixture_of_statsmodels_fits(case):
    problem, rows = case.problem(), case.data.head()
    average = selector.average_models(problem, None if problem.is_overdispersed else "aic")
    fits, losses, dispersion = case.scored(case.data)
    weights = special.softmax(-losses / 2)
    assert ("QAIC" in average.covers) == (dispersion > 1)

    def mixed(estimates, variances):
        mean = weights @ estimates
        return mean, np.sqrt(weights @ (dispersion * np.array(variances) + (np.array(estimates) - mean) ** 2))

    of_a = [(fit.results.params[1], fit.results.bse[1] ** 2) if "a" in fit.terms else (0, 0) for fit in fits]
    assert average.coefficients.loc["a", ["estimate", "std_error"]].tolist() == approx(mixed(*zip(*of_a, strict=True)))
    each = [fit.results.get_prediction(fit.design(rows), offset=np.log(rows.t.to_numpy())) for fit in fits]
    mean, error = mixed([one.predicted_mean for one in each], [one.var_pred_mean for one in each])
    found = average.predict(rows)
    assert_allclose(found["predicted"], mean, rtol=1e-6)
    assert_allclose(found["std_error"], error / (mean * (1 - mean) if case.family == "binomial" else mean), rtol=1e-5)
    assert_allclose(averaged_fit(Sampler(problem).sample(), case.criterion).predict(np.arange(5)), mean, rtol=1e-6)


def test_a_separated_coefficient_has_no_average_and_no_refit():
    case = Case("binomial")
    case.data.loc[case.data.g == "R", "y"] = 0
    average, point = selector.average_models(case.problem()), selector.lasso(case.problem(), folds=3).minimum
    assert average.coefficients["estimate"].isna().tolist() == [False, False, False, False, True]
    assert "no finite average for `g[R]`" in average.notes[-1]
    assert np.isnan(point.coefficients.loc["g[R]", "refitted"]) and point.coefficients.loc["g[R]", "shrunken"] < 0


@pytest.mark.parametrize("name", ["binomial", "poisson"])
def test_resampling_repeats_the_search_on_subsamples_that_keep_the_share_of_events(name):
    case, units = Case(name), np.arange(120)
    found = selector.average_by_resampling(case.problem(), criterion="aic", samples=5, seed=3)
    drawn = list(subsamples(units, 0.63, 5, np.random.default_rng(3), strata_of(case.problem(), units)))
    chosen = [
        min((fit for fit in case.scored(case.data.iloc[rows])[0]), key=lambda fit: fit.results.aic).terms
        for rows in drawn
    ]
    assert dict(found.models.itertuples(index=False)) == {terms: chosen.count(terms) / 5 for terms in chosen}
    if name == "binomial":
        assert {case.data.y[rows].sum() for rows in drawn} == {round(0.63 * case.data.y.sum())}
    stable = selector.stability(case.problem(), samples=20)
    assert stable.terms.loc["a", "share"] > 0.5 > stable.noise_share


@pytest.mark.parametrize("name", ["binomial", "overdispersed poisson"])
def test_simulated_responses_have_the_forced_models_mean_and_dispersion(name):
    case = Case(name)
    base, plain = Sampler(case.problem(forced="a")).sample().fit("a"), case.fit(case.data, "a").results
    drawn = np.array(list(islice(null_responses(base, np.random.default_rng(0)), 2000)))
    dispersion = plain.pearson_chi2 / plain.df_resid if case.family == "poisson" else 1
    variance = dispersion * plain.family.variance(plain.mu)
    assert np.abs((drawn.mean(0) - plain.mu) / np.sqrt(variance / 2000)).max() < 4.5
    assert np.mean(drawn.var(0) / variance) == approx(1, abs=0.03)


@pytest.mark.parametrize("name", ["binomial", "overdispersed poisson"])
def test_with_groups_the_response_stays_and_whole_groups_of_a_candidates_residuals_change_places(name):
    case, random = Case(name), np.random.default_rng(0)
    base = Sampler(case.problem(["a", "b"], "a")).sample().fit("a")
    sample = next(null_samples(base, random, group_shuffler(np.arange(120) // 6, random)))
    a, b = case.data.a.to_numpy(), case.data.b.to_numpy()
    fitted, moved = np.polyval(np.polyfit(a, b, 1), a), sample.design(["b"])[:, 0]
    assert_allclose(*(sorted(map(sorted, (x - fitted).reshape(-1, 6).tolist())) for x in (moved, b)))
    assert (sample.y == case.data.y).all() and (sample.design(["a"])[:, 0] == a).all() and not np.allclose(moved, b)


def test_the_luck_test_finds_a_real_effect_and_raises_few_false_alarms_on_overdispersed_counts():
    def p_value(seed, terms, forced):
        case = Case("overdispersed poisson", seed=seed)
        case.data[["u", "v"]] = np.random.default_rng([seed, 1]).normal(size=(120, 2))
        return selector.luck_test(case.problem(terms, forced), shuffles=9, seed=seed).p_value

    assert p_value(0, ["a", "u"], ()) == 0.1
    assert sum(p_value(seed, ["u", "v"], list("abg")) <= 0.1 for seed in range(60)) <= 12  # 6 are expected.


def test_the_classifier_passes_scikit_learns_checks():
    results = check_estimator(SubsetClassifier(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_the_classifier_gives_statsmodels_probabilities():
    case = Case("binomial")
    x, labels = case.data[list("abg")], case.data.y.map({0: "ill", 1: "well"})
    found, expected = SubsetClassifier(criterion="aic").fit(x, labels), case.best(case.data)
    assert found.terms_ == expected.terms
    assert_allclose(found.predict_proba(x)[:, 1], expected.predict(case.data))
    assert (found.predict(x) == np.where(expected.predict(case.data) > 0.5, "well", "ill")).all()
