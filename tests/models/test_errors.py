"""Errors for groups and series, against clubSandwich, sandwich, statsmodels and dense matrices."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import linalg

import selector
from benchmarks.coverage import CASES, TERMS, coverage, grouped, series
from selector import InputError, Problem
from selector.models import clustered
from selector.models.comparison import wald_tests

R = json.loads(Path(__file__).with_name("errors_reference.json").read_text())
CHICKS, BELTS = pd.DataFrame(R["chicks"]), pd.DataFrame(R["belts"])
GROWTH = ["Time", "Diet"]
FIGURES = ["estimate", "std_error", "df", "p_value"]
PROBLEMS = {
    "gaussian": {"response": "weight"},
    "weighted": {"response": "weight", "weights": 1 / (1 + CHICKS["Time"])},
    "binomial": {"response": "heavy"},
    "poisson": {"response": "weight", "family": "poisson"},
}


def fitted(data, response="y", terms=TERMS, **given):
    return selector.fit(Problem(data, response, terms), terms, **given)


@pytest.mark.parametrize("name", PROBLEMS)
def test_clustered_errors_tests_and_intervals_are_clubsandwichs(name):
    problem, (f, error_df, p) = Problem(CHICKS, predictors=GROWTH, **PROBLEMS[name]), R[name]["test"]
    model, statistic = selector.fit(problem, GROWTH, groups="Chick"), problem.law.statistic
    assert model.coefficients[FIGURES].to_numpy() == approx(np.array(R[name]["coefficients"]), rel=1e-5)
    ends = model.predict(CHICKS.iloc[[1, 149]])[["fit_lower", "fit_upper"]].to_numpy()
    assert ends == approx(problem.law.mean(np.array(R[name]["confidence"])), rel=1e-5)

    expected, columns = approx([f * (3 if statistic == "chi2" else 1), error_df, p], rel=1e-5), [statistic, "error_df"]
    assert model.anova.loc["Diet", [f"partial_{name}" for name in [*columns, "p"]]].tolist() == expected
    assert selector.additions(problem, ["Time"], groups="Chick").loc[0, [*columns, "p_value"]].tolist() == expected
    nested = wald_tests(problem, selector.compare(problem, [["Time"], GROWTH]), lambda _: model)
    assert nested.loc[0, [*columns, "p_value"]].tolist() == expected
    assert model.anova[[f"sequential_{statistic}", "sequential_p"]].isna().all(axis=None)


def test_a_term_is_tested_without_those_that_need_it():
    anova = fitted(CHICKS, "weight", [*GROWTH, "Time:Diet"], groups="Chick").anova
    expected = [R["gaussian"]["test"][2], R["interaction"]["test"][2]]
    assert anova["partial_p"][["Diet", "Time:Diet"]].tolist() == approx(expected)


def test_with_the_group_as_a_term_only_what_varies_within_groups_has_an_error():
    model = fitted(CHICKS.astype({"Chick": str}), "weight", ["Time", "Chick"], groups="Chick")
    assert model.coefficients.loc["Time", ["std_error", "df"]].tolist() == approx(R["within"])
    assert model.coefficients.drop("Time")[["std_error", "p_value", "lower"]].isna().all(axis=None)
    assert np.isnan(model.anova["partial_p"]["Chick"]) and "No standard error for `Intercept`" in repr(model)
    new = model.predict(model.problem.data.head(1)).iloc[0]
    assert np.isnan(new["fit_lower"]) and new["lower"] < new["predicted"] < new["upper"]


def test_one_treated_group_gives_no_error_and_two_give_a_warning():
    one, two = (fitted(grouped(np.random.default_rng(0), 20, share), groups="unit") for share in (0.05, 0.1))
    assert one.coefficients["std_error"].isna().tolist() == [False, True, False, False, False]
    assert two.coefficients["df"]["x"] < 2 and "Few independent groups inform `x`" in repr(two)


def test_more_coefficients_than_groups_have_no_joint_test():
    data = grouped(np.random.default_rng(1), 3).assign(kind=lambda table: np.resize(list("abcde"), len(table)))
    model = fitted(data, terms=["other", "kind"], groups="unit")
    assert model.anova["partial_p"].isna().tolist() == [False, True, True]


def test_an_error_that_is_only_rounding_is_blank():
    data = pd.DataFrame({"y": np.random.default_rng(0).normal(size=12).repeat(4), "x": np.tile(range(4), 12)})
    assert np.isnan(fitted(data, terms=["x"], groups=np.arange(48) // 4).coefficients["p_value"]["x"])


def test_a_term_that_others_partly_span_is_tested_on_what_it_adds():
    data = CHICKS.assign(second=1.0 * (CHICKS["Diet"] == "d2"), later=CHICKS["Diet"].replace("d2", "d1"))
    spanned, plain = (fitted(data, "weight", [wide, "second"], groups="Chick").anova for wide in ("Diet", "later"))
    assert spanned["partial_p"]["Diet"] == approx(plain["partial_p"]["later"])
    assert np.isnan(spanned["partial_p"]["second"])


def test_among_many_groups_errors_stay_exact_and_degrees_of_freedom_close(monkeypatch):
    data = grouped(np.random.default_rng(2), 700, 0.005)
    quick = fitted(data, groups="unit").coefficients
    monkeypatch.setattr(clustered, "MOST_EXACT", 700)
    exact = fitted(data, groups="unit").coefficients
    assert quick["std_error"].to_numpy() == approx(exact["std_error"].to_numpy(), rel=1e-8)
    assert quick["df"].to_numpy() == approx(exact["df"].to_numpy(), rel=0.1)
    assert quick.eval("upper - lower").tolist() == approx(exact.eval("upper - lower").tolist(), rel=1e-3)


def test_groups_of_one_row_give_statsmodels_hc2():
    model = fitted(data := grouped(np.random.default_rng(3), 50), groups=np.arange(len(data)))
    assert model.coefficients["std_error"].to_numpy() == approx(np.asarray(model.results.HC2_se))


def unscaled_variances(model):
    scales = model.sandwich.scales(model.solution.coefficient_contrasts)
    return model.coefficients["std_error"].to_numpy() ** 2 / scales, scales


@pytest.mark.parametrize("family", R["newey_west"])
def test_before_scaling_a_series_has_newey_and_wests_variances(family):
    problem = Problem(BELTS, "drivers", family=family)
    assert unscaled_variances(selector.fit(problem, problem.terms, order=True))[0] == approx(R["newey_west"][family])


def test_rows_at_one_time_are_summed_as_driscoll_and_kraay_do_and_scaled_to_be_unbiased():
    data = series(np.random.default_rng(4), 30, 0.6, each=3)
    model, time = fitted(data, order="time"), data["time"].to_numpy()
    variances, scales = unscaled_variances(model)
    theirs = model.results.get_robustcov_results("hac-groupsum", time=time, maxlags=7, use_correction=False)
    assert variances == approx(theirs.bse**2)

    x, residuals, lags = model.results.model.exog, model.weighted_residuals, np.abs(time[:, None] - time)
    common = np.sum(np.bincount(time, residuals) ** 2) / 3 / (residuals @ residuals)
    errors = (1 - common) * np.eye(90) + common * model.sandwich.correlation**lags
    left = np.eye(90) - x @ (inverse := linalg.pinv(x))
    expected = inverse @ ((1 - lags / 8).clip(0) * (left @ errors @ left)) @ inverse.T
    assert scales == approx(np.diag(inverse @ errors @ inverse.T) / np.diag(expected))


@pytest.mark.parametrize("given", [{"groups": "time"}, {"order": "time"}], ids=str)
def test_no_test_depends_on_the_order_of_rows_the_reference_level_or_the_units(given):
    data = series(np.random.default_rng(5), 60, 0.7, each=2)
    other = data.sample(frac=1, random_state=0).assign(x=lambda table: 1e9 * table["x"] + 1e12)
    again = selector.fit(Problem(other, "y", TERMS, reference={"kind": "c"}), TERMS[::-1], **given)
    assert again.anova["partial_p"][TERMS].tolist() == approx(fitted(data, **given).anova["partial_p"][TERMS].tolist())


@pytest.mark.parametrize("case", ["10 groups", "100 times, 0.9, trend"])
def test_intervals_cover_where_classical_ones_do_not(case):
    shares = coverage(CASES[case], 100)
    assert shares["classical"] < 0.6 and 0.89 <= shares["interval"] < 1 and shares["factor"] >= 0.89


def test_the_defaults_are_validations():
    subjects = grouped(np.random.default_rng(6), 40).rename(columns={"unit": "subject"})
    drifting = series(np.random.default_rng(6), 100, 0.9)
    assert fitted(subjects).errors == "clustered by `subject`"
    assert fitted(drifting).errors == "Newey-West, along `time`"
    for data in (subjects, drifting):
        for off in (fitted(data, groups=False), fitted(data, order=False)):
            assert off.coefficients["std_error"].tolist() == off.results.bse.tolist()
    with pytest.raises(InputError, match="but not both"):
        fitted(drifting, groups="kind", order="time")


def test_a_refit_on_test_rows_keeps_the_groups():
    data = grouped(np.random.default_rng(7), 60).rename(columns={"unit": "subject"})
    holdout = selector.train_validate_test(Problem(data, "y", TERMS), path=[TERMS])
    expected = fitted(data.iloc[holdout.split.test], groups="subject").coefficients[FIGURES]
    assert holdout.refit().coefficients[FIGURES].to_numpy() == approx(expected.to_numpy())
