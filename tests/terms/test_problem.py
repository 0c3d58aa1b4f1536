import numpy as np
import pandas as pd
import pytest

import selector
from selector import InputError, Problem
from selector.terms.defaults import guess_label, guess_response
from tests.samples import mixed_table


def test_all_models_share_the_rows_and_the_loss_is_explained():
    data = mixed_table(0)
    data.loc[:2, "a"], data.loc[2:3, "y"] = np.nan, np.nan
    problem = Problem(data, "y", ["a", "b"])
    assert problem.n == selector.fit(problem, ["b"]).results.nobs == 56
    assert problem.notes == ["4 of 60 rows are left out for lack of `a` (3) and `y` (2)."]


def test_missing_is_a_category_unless_switched_off():
    data = mixed_table(0)
    data.loc[:4, "g"] = None
    kept, dropped = Problem(data, "y", ["g"]), Problem(data, "y", ["g"], missing_as_category=False)
    assert (kept.n, kept.p_full, dropped.n, dropped.p_full) == (60, 4, 55, 3)
    assert "category of its own in `g`" in kept.notes[0]


def test_default_candidates_leave_out_each_unusable_column_with_its_reason():
    data = mixed_table(1)
    data = data.assign(
        name=[f"person {row}" for row in range(60)],
        customer_id=np.arange(60)[::-1] + 500,
        same=3,
        exp_y=np.exp(data["y"]).round(3),
        sample=["train", "test"] * 30,
        sparse=data["a"].where(data.index < 20),
        typed=[*map(str, range(58)), "tbd", "tbd"],
    )
    problem = Problem(data, "y", weights="w")
    assert problem.terms == ("a", "b", "c", "d", "g", "h")
    reasons = {"name": "identifier", "customer_id": "identifier", "same": "constant", "exp_y": "transform"}
    reasons |= {"sample": "split", "sparse": "missing in 40 rows", "typed": "`tbd`"}
    assert problem.omitted.keys() == reasons.keys()
    assert all(reason in problem.omitted[name] for name, reason in reasons.items())


def test_a_given_list_is_taken_as_it_is():
    data = mixed_table(1).assign(row=range(60), same=1)
    assert Problem(data, "y", ["row", "same"]).terms == ("row", "same")


def test_forced_terms_join_with_what_they_need_and_excluded_ones_leave():
    problem = Problem(mixed_table(0), "y", force_in=["b:a"], exclude=["c", "w"])
    assert (problem.terms, problem.forced) == (("a", "b", "d", "g", "h", "b:a"), ("a", "b", "b:a"))


@pytest.mark.parametrize("terms", [["a", "g", "a:g"], ["a:g"], ["g", "h:g"], ["g", "h", "g:h"]])
@pytest.mark.parametrize("hierarchy", [True, False])
def test_no_fit_depends_on_the_reference_level_or_the_order_of_rows(terms, hierarchy):
    data = mixed_table(2)
    plain = Problem(data, "y", terms, hierarchy=hierarchy)
    other = Problem(data.iloc[::-1, ::-1], "y", terms, hierarchy=hierarchy, reference={"g": "z"})
    model = terms if hierarchy else terms[-1:]
    assert selector.fit(other, model).criteria["ebic"] == pytest.approx(selector.fit(plain, model).criteria["ebic"])


def test_exactly_dependent_terms_are_named_and_p_is_the_rank():
    data = mixed_table(0).assign(total=lambda d: d.a + d.b)
    problem = Problem(data, "y", ["a", "b", "c", "total"])
    assert (problem.p_full, problem.dependent_groups) == (4, [("a", "b", "total")])


def test_a_perfect_fit_is_named_as_a_leak_and_has_no_aic():
    problem = Problem(mixed_table(0).assign(y=lambda d: 3 * d.a - d.c), "y", list("abcd"))
    assert problem.leak == ("a", "c")
    assert "likely a leak" in problem.notes[0]
    assert np.isnan(selector.fit(problem, ["a", "c"]).criteria["aic"])
    assert np.isfinite(selector.fit(problem, ["a"]).criteria["aic"])


def test_with_more_columns_than_rows_cp_is_blank_and_sizes_stop():
    problem = Problem(pd.DataFrame(np.random.default_rng(0).normal(size=(12, 20))), 0)
    assert (problem.largest_size, problem.leak) == (6, ())
    assert np.isnan(selector.fit(problem, ["1"]).criteria["cp"])
    assert "Cp and Sawa's BIC" in problem.notes[0]


@pytest.mark.parametrize(
    ("change", "arguments", "cause"),
    [
        (lambda d: d, {"response": "g"}, "`g` has 3 different values"),
        (lambda d: d.assign(y=0.1), {}, "`y` is constant"),
        (lambda d: d.assign(y=np.nan), {"predictors": ["a"]}, "lack of `y`"),
        (lambda d: d[["y"]], {}, "no predictors"),
        (lambda d: d, {"predictors": []}, "no predictors"),
        (lambda d: d.head(3), {}, "Too few rows: 3"),
        (lambda d: d.head(4), {}, "Too few rows: 4"),
        (lambda d: d.head(0), {}, "no rows"),
        (lambda d: d.to_numpy(), {}, "DataFrame"),
        (lambda d: d.rename(columns={"a": "b"}), {}, "More than one column is called `b`"),
        (lambda d: d, {"predictors": ["y^2"]}, "made from the response"),
        (lambda d: d.assign(w=d.w.mask(d.index == 7, 0)), {"predictors": ["log(w)"]}, r"positive values.*row 7 \(0\)"),
        (lambda d: d.assign(a=d.a.mask(d.index == 5, np.inf)), {"predictors": ["a"]}, "infinite or too large in row 5"),
        (lambda d: d.assign(a=d.a.astype(str).mask(d.index == 9, "tbd")), {"predictors": ["a"]}, r"row 9 \(`tbd`\)"),
        (lambda d: d, {"predictors": ["log(g)"]}, "needs numbers"),
        (lambda d: d, {"weights": "a"}, "negative"),
        (lambda d: d, {"weights": [1, 2]}, "2 weights for 60 rows"),
        (lambda d: d, {"force_in": "a", "exclude": "a"}, "both forced in and excluded"),
        (lambda d: d, {"convention": "stata"}, "no convention `stata`"),
        (lambda d: d, {"reference": {"g": "q"}}, "not a category"),
    ],
)
def test_bad_input_names_its_cause(change, arguments, cause):
    with pytest.raises(InputError, match=cause):
        Problem(change(mixed_table(0)), **{"response": "y"} | arguments)


@pytest.mark.parametrize("limit", ["COLUMNS", "CELLS"])
def test_a_design_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setenv(f"SELECTOR_MAX_DESIGN_{limit}", "5")
    with pytest.raises(InputError, match="limit"):
        Problem(mixed_table(0), "y")


@pytest.mark.parametrize(("name", "response", "label"), [("hitters", "Salary", "Name"), ("ames", "SalePrice", "PID")])
def test_the_response_and_label_are_guessed(name, response, label):
    data = selector.example(name)
    assert (guess_response(data), guess_label(data)) == (response, label)


def test_a_duration_may_be_the_response_and_a_schedule_may_not():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"mass": random.normal(size=600)})
    assert guess_response(table.assign(days=np.tile(np.arange(12), 50))) == "mass"
    assert guess_response(table.assign(days=random.geometric(0.15, 600))) == "days"


@pytest.mark.parametrize("name", ["best_subsets", "stepwise", "cross_validate", "lasso", "train_validate_test"])
def test_a_table_in_place_of_a_problem_is_named(name):
    with pytest.raises(InputError, match="must be a problem"):
        getattr(selector, name)(mixed_table(0))


def test_the_log_of_the_response_is_no_default_candidate(shared_table):
    assert "transform" in Problem(shared_table("baseball.csv"), "logSalary").omitted["Salary"]


def test_some_rows_keep_the_reference_level_if_they_hold_it():
    data = pd.DataFrame({"g": list("abc") * 6, "y": np.arange(18.0) ** 2})
    problem = Problem(data, "y", reference={"g": "c"})
    assert problem.on_rows(np.arange(12)).coding.levels["g"] == ("c", "a", "b")
    assert problem.on_rows(np.flatnonzero(data.g != "c")).coding.levels["g"] == ("a", "b")
