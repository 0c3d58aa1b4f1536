import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.stats.outliers_influence import variance_inflation_factor

import selector
from selector import InputError, Problem
from selector.models import diagnostics
from tests.samples import mixed_table

TIPS_TERMS = ["TotBill", "Day", "Smoker", "TotBill:Smoker"]
FUEL_TERMS = ["pop", "tax", "inc", "road", "drivers"]


@pytest.mark.parametrize(("case", "weights"), [("tips", None), ("weighted_tips", "Size")])
def test_every_table_equals_rs(r_says, case, weights):
    data, r = selector.example("tips"), r_says[case]
    model = selector.fit(Problem(data, "Tip", TIPS_TERMS, weights=weights), TIPS_TERMS)
    rows, predicted = model.observations, model.predict(data.head(5))
    ours = {
        "coefficients": model.coefficients[["estimate", "std_error", "t", "p_value"]],
        "intervals": model.coefficients[["lower", "upper"]],
        "sequential": model.anova.filter(like="sequential"),
        "partial": model.anova.filter(like="partial"),
        "normal_scores": diagnostics.normal_scores(rows["studentized"].to_numpy())[:10],
        "prediction": predicted[["predicted", "lower", "upper"]],
        "confidence": predicted[["predicted", "fit_lower", "fit_upper"]],
        "step_aic": selector.fit(
            Problem(data, "Tip", TIPS_TERMS, None, weights, convention="sas"), TIPS_TERMS
        ).criteria.aic,
        **{name: model.criteria[name] for name in ("aic", "bic", "r2", "adj_r2")},
        **{name: rows[name].head(10) for name in ("studentized", "leverage", "cooks_d")},
    }
    assert ours.keys() == r.keys()
    for name, values in ours.items():
        assert_allclose(values, np.array(r[name], dtype=float), rtol=1e-9, err_msg=name)


@pytest.mark.parametrize("seed", range(4))
def test_results_behave_as_a_plain_statsmodels_fit(seed):
    data = mixed_table(seed)
    model = selector.fit(Problem(data, "y", convention="statsmodels"), ["g", "a", "b"])
    plain = smf.ols("y ~ g + a + b", data).fit()
    for name in ("params", "bse", "HC3_se", "fvalue", "llf", "condition_number", "resid"):
        assert_allclose(getattr(model.results, name), getattr(plain, name), rtol=1e-8, err_msg=name)
    assert_allclose(model.criteria[["aic", "bic"]].tolist(), [plain.aic, plain.bic])
    assert model.criteria["press"] == pytest.approx(plain.get_influence().ess_press)
    assert_allclose(model.results.get_influence().dffits[0], plain.get_influence().dffits[0])
    assert_allclose(
        model.coefficients["vif"][1:], [variance_inflation_factor(plain.model.exog, j) for j in range(1, 5)]
    )
    assert model.coefficients.loc["a", "standardized"] == pytest.approx(plain.params["a"] * data.a.std() / data.y.std())
    assert "g[z]" in str(model.results.summary())


@pytest.mark.parametrize(
    ("convention", "aic", "bic"),
    [("r", 542.9956, 554.2228), ("statsmodels", 540.9956, 550.3516), ("sas", 404.7775, 414.1335)],
)
def test_fuel_criteria_in_each_convention(shared_table, convention, aic, bic):
    problem = Problem(shared_table("fuel.csv"), "fuel", FUEL_TERMS, convention=convention)
    found = selector.fit(problem, ["pop", "tax", "inc", "drivers"]).criteria
    assert_allclose(found[["aic", "bic", "cp"]].tolist(), [aic, bic, 4.4172], atol=5e-5)
    assert_allclose(found[["aicc", "ebic"]].tolist(), [aic + 2 * 6 * 7 / 41, bic + 2 * np.log(5)], atol=5e-5)
    assert (round(found["sawa_bic"], 2), round(found["press"], 1)) == (408.06, 219548.7)


def test_fuel_sums_of_squares_and_wyoming(shared_table):
    problem = Problem(shared_table("fuel.csv").set_index("state"), "fuel", FUEL_TERMS)
    model = selector.fit(problem, ["pop", "tax", "inc", "drivers"])
    assert model.anova["sequential_ss"][:4].round().tolist() == [125996, 162056, 194, 121015]
    assert_allclose(
        model.observations.loc["WY", ["studentized", "leverage", "cooks_d"]], [4.6299, 0.09507, 0.3053], rtol=1e-4
    )


def test_ames_aic_along_millers_sequence():
    data, terms = selector.example("ames"), ["Gr.Liv.Area", "Year.Built", "Lot.Area", "Total.Bsmt.SF", "Bedroom.AbvGr"]
    problem = Problem(data[data["House.Style"].isin(["1Story", "2Story"])], "SalePrice", terms)
    aics = [selector.fit(problem, terms[:count]).criteria["aic"] for count in range(1, 6)]
    assert problem.n == 2353
    assert_allclose(aics, [58259.133, 57541.163, 57481.938, 57122.974, 56931.497], atol=5e-4, rtol=0)


def test_fitness_training_and_hold_out_values(shared_table):
    data, terms = shared_table("fitness_split.csv"), ["age", "weight", "runtime", "runpulse"]
    train, held = data[data["sample"] == "train"], data[data["sample"] != "train"]
    model = selector.fit(Problem(train, "oxy"), terms)
    assert round(model.criteria["r2"], 4) == 0.8367
    assert ((held["oxy"] - model.predict(held)["predicted"]) ** 2).sum() == pytest.approx(24.2477, abs=1e-4)


# Correct digits of the worst coefficient from R 4.2.2's lm, with tol = 1e-12 so that it keeps all of Filip's terms.
DIGITS_OF_R = {"filip": 7.2, "longley": 13.0, "norris": 12.5, "pontius": 12.7}
DIGITS_OF_R |= {"wampler1": 9.8, "wampler2": 13.6, "wampler3": 9.3, "wampler4": 7.5, "wampler5": 5.5}


@pytest.mark.parametrize("name", DIGITS_OF_R)
def test_nist_coefficients_are_as_accurate_as_rs(shared_data, name):
    certified = json.loads((shared_data / "nist" / "certified.json").read_text())[name]
    terms = certified["terms"][1:]
    model = selector.fit(Problem(selector.read_table(shared_data / "nist" / f"{name}.csv"), "y", terms), terms)
    # The last half digit of either program depends on the BLAS.
    assert_allclose(model.results.params, certified["coefficients"], rtol=10 ** -(DIGITS_OF_R[name] - 0.5))


def test_units_and_origins_do_not_change_the_fit():
    data = mixed_table(3).round(3)
    moved = data.assign(a=data.a * 1e-9, b=data.b * 1e9, c=(data.c * 1000).round() + 1e9)
    plain, odd = (selector.fit(Problem(table, "y"), list("abc")) for table in (data, moved))
    assert_allclose(odd.coefficients["t"][1:], plain.coefficients["t"][1:], rtol=1e-7)
    assert_allclose(odd.observations["leverage"], plain.observations["leverage"], rtol=1e-7)


def test_the_intercept_only_model_fits():
    data = mixed_table(0)
    model = selector.fit(Problem(data, "y"), [])
    assert model.predict(data.head(1))["predicted"].item() == pytest.approx(data.y.mean())
    assert model.criteria["r2"] == pytest.approx(0, abs=1e-12)
    assert model.anova.index.tolist() == ["Residuals"]


def test_a_row_with_leverage_one_leaves_press_blank_with_the_reason():
    data = mixed_table(0)
    data.loc[9, "g"] = "alone"
    model = selector.fit(Problem(data, "y"), ["a", "g"])
    assert np.isnan(model.criteria["press"])
    assert model.observations.index[model.observations["studentized"].isna()].tolist() == [9]
    assert "row 9: with leverage 1" in model.notes[0]


def test_an_aliased_column_is_blank_and_named():
    model = selector.fit(Problem(mixed_table(0).assign(total=lambda d: d.a + d.b), "y"), ["a", "b", "total"])
    assert (model.p, model.coefficients["estimate"].isna().tolist()) == (3, [False, False, False, True])
    assert "`total`" in model.notes[0]


@pytest.mark.parametrize(("terms", "cause"), [(["c"], "must be among"), (["a:b"], "needs `a` and `b`")])
def test_a_model_outside_the_problem_is_refused(terms, cause):
    with pytest.raises(InputError, match=cause):
        selector.fit(Problem(mixed_table(0), "y", ["a", "b", "a:b"]), terms)


def test_added_variable_plot_holds_the_two_sets_of_residuals():
    data = mixed_table(0)
    x, y, slope = diagnostics.added_variable(selector.fit(Problem(data, "y"), ["a", "b", "g"]), "a")
    assert_allclose(x, smf.ols("a ~ b + g", data).fit().resid, atol=1e-10)
    assert_allclose(y, smf.ols("y ~ b + g", data).fit().resid, atol=1e-10)
    assert slope == pytest.approx(smf.ols("y ~ a + b + g", data).fit().params["a"])


def test_box_cox_profile_equals_rs(r_says):
    profile = diagnostics.box_cox(Problem(selector.example("tips"), "log(Tip)"), ("TotBill", "Day"))
    assert_allclose(profile["log_likelihood"], r_says["box_cox"], atol=1e-4)


def test_prediction_flags_extrapolation_and_gives_an_unseen_category_the_average_effect():
    data = mixed_table(0)
    model = selector.fit(Problem(data, "y"), ["a", "g"])
    new = pd.DataFrame({"A": ["0.1", "99", str(data.a.mean()), None], "g": ["X", "x", "never", "x"]})
    found = model.predict(new)
    assert found["extrapolation"].tolist() == [False, True, False, False]
    assert found["unseen"].tolist() == ["", "", "g", ""]
    assert found["predicted"][2] == pytest.approx(data.y.mean())
    assert np.isnan(found["predicted"][3])


@pytest.mark.parametrize(("response", "back"), [("sqrt(w)", np.square), ("w^-1", np.reciprocal), ("log(w)", np.exp)])
def test_prediction_returns_to_the_original_scale(response, back):
    data = mixed_table(0)
    model = selector.fit(Problem(data, response), ["a"])
    found = model.predict(data)
    assert_allclose(found["predicted"], back(model.observations["fitted"]))
    assert ((found["lower"] < found["predicted"]) & (found["predicted"] < found["upper"])).all()


@pytest.mark.parametrize(
    ("new", "cause"), [({"b": [1]}, "lack `a`"), ({"a": ["1", "tall"]}, "needs a number in row 1")]
)
def test_bad_new_rows_name_their_cause(new, cause):
    with pytest.raises(InputError, match=cause):
        selector.fit(Problem(mixed_table(0), "y"), ["a"]).predict(pd.DataFrame(new))


def test_a_notebook_shows_names_as_text():
    model = selector.fit(Problem(mixed_table(0).rename(columns={"a": "<b>"}), "y"), ["<b>"])
    assert "<b>" not in model._repr_html_()
    assert "y ~ <b>" in repr(model)
