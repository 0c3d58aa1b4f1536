import numpy as np
import pandas as pd
import pytest
from pytest import approx

import selector
from benchmarks.honesty import GROUP, ROWS, table
from selector import Problem, cross_validate
from selector.validation.serial import serial_order

SERIES, PLAIN = (table(kind, np.random.default_rng(1))[:ROWS] for kind in ("A series", "Independent"))
GROUPS = np.arange(ROWS) // GROUP
TEAMS = table("Groups", np.random.default_rng(1))[:ROWS].assign(team=[f"t{number}" for number in GROUPS])
DAYS = pd.date_range("2020-01-01", periods=ROWS)
QUICK = {
    selector.cross_validate: {},
    selector.train_validate_test: {},
    selector.contest: {"entrants": ["full"]},
    selector.lasso: {"folds": 3},
    selector.shrinkage: {"resamples": 3},
    selector.stability: {"samples": 3},
    selector.luck_test: {"shuffles": 3},
    selector.average_by_resampling: {"samples": 3},
}


def test_a_small_table_is_dealt_often_enough_that_the_seed_matters_less():
    problem = Problem(selector.example("cement"), "y")
    once, usual = ([cross_validate(problem, seed=s, repeats=one).honest_r2 for s in range(5)] for one in (1, None))
    assert np.std(usual) < np.std(once) / 2


@pytest.mark.parametrize(("rows", "folds", "dealt"), [(40, 10, 100), (40, 25, 100), (400, 10, 30), (1000, 10, 10)])
def test_the_usual_repeats_follow_from_the_size_alone(rows, folds, dealt):
    problem = Problem(table("Independent", np.random.default_rng(0))[:rows], "y", ["x0", "x1"])
    assert len(cross_validate(problem, folds=folds).folds) == dealt


@pytest.mark.parametrize(
    ("data", "order"),
    [
        (SERIES, True),
        (SERIES.assign(when=DAYS).sample(frac=1, random_state=0), "when"),
        (SERIES.assign(Year=1990 + np.arange(ROWS) // 4), "Year"),
        (SERIES[::-1].assign(t=np.arange(ROWS)[::-1]), "t"),
        (SERIES.sample(frac=1, random_state=0), False),
        (PLAIN.assign(when=DAYS), False),
        (PLAIN.sort_values("y").assign(x0=0, x1=0), False),
        (PLAIN.assign(g=GROUPS % 3, x0=0, x1=0).sort_values(["g", "y"]), False),
        (PLAIN.assign(y=PLAIN["y"] + 3 * PLAIN["x2"] ** 2).sort_values("x2"), False),
        (PLAIN.assign(y=PLAIN["y"] + 3 * PLAIN["x2"] ** 2, time=PLAIN["x2"]), False),
        (PLAIN.assign(plot=[f"p{g}" for g in GROUPS], y=PLAIN["y"] + np.arange(ROWS) % GROUP), False),
    ],
    ids=range(11),
)
def test_a_series_is_told_from_a_sorted_table(data, order):
    assert serial_order(Problem(data, "y")) == order


@pytest.mark.parametrize("function", QUICK)
def test_a_series_keeps_its_order_unasked(function):
    problem = Problem(SERIES.assign(when=DAYS), "y")
    unasked, asked, refused = (repr(function(problem, order=one, **QUICK[function])) for one in (None, "when", False))
    assert "along `when`" in unasked
    assert set(asked.split()) <= set(unasked.split())
    assert refused != asked
    assert "along `when`" not in refused


@pytest.mark.parametrize("function", QUICK)
def test_the_column_of_groups_is_no_candidate(function):
    result = function(Problem(TEAMS, "y"), groups="team", **QUICK[function])
    assert "team" not in result.problem.terms
    assert "for dividing the rows: `team`" in repr(result)


def test_leaving_the_groups_out_keeps_the_rest_of_the_problem():
    data = TEAMS.assign(x3=TEAMS["x3"].mask(TEAMS.index == 5))
    weights, terms = np.arange(ROWS) % 4, ["x0", "x1", "x3"]
    problem = Problem(data, "y", [*terms, "team", "x0:team"], "x1", weights)
    options = {"groups": "team", "method": "stepwise", "repeats": 1}
    check = cross_validate(problem, start=problem.terms, **options)
    assert check.table.equals(cross_validate(Problem(data, "y", terms, "x1", weights), start=terms, **options).table)
    assert "grouped by team" in selector.Export(selector.fit(problem, check.terms), checks=[check]).methods


def test_a_forced_column_or_one_given_by_its_values_stays():
    assert "team" in cross_validate(Problem(TEAMS, "y", force_in="team"), groups="team", repeats=1).terms
    assert "team" in cross_validate(Problem(TEAMS, "y"), groups=TEAMS["team"], repeats=1).problem.terms


def test_the_grouped_bootstrap_finds_what_new_groups_give():
    found = []
    for seed in range(20):
        rows = table("Groups", np.random.default_rng(seed))
        problem, new = Problem(rows[:ROWS], "y"), rows[ROWS:]
        shrunk = selector.shrinkage(problem, resamples=15, groups=GROUPS)
        error = np.mean((new["y"] - selector.fit(problem, shrunk.terms).predict(new)["predicted"]) ** 2)
        found.append((shrunk.corrected_r2, 1 - error * ROWS / problem.tss, shrunk.table.loc["apparent", "r2"]))
    estimate, truth, apparent = np.mean(found, axis=0)
    assert estimate == approx(truth, abs=0.15)
    assert apparent > truth + 0.4


def test_the_yardstick_clusters_as_the_candidates_do():
    problems = (Problem(table("Groups", np.random.default_rng(seed))[:ROWS], "y") for seed in range(10))
    found = [selector.stability(problem, samples=30, groups=GROUPS) for problem in problems]
    useless = np.mean([one.terms["share"].drop(["x0", "x1"]).mean() for one in found])
    assert np.mean([one.noise_share for one in found]) == approx(useless, abs=0.1)
    assert useless > 0.4  # A column of independent numbers is chosen in about 0.15.


def test_a_bootstrap_that_a_few_resamples_would_decide_is_blank():
    data = pd.DataFrame(np.random.default_rng(3).normal(size=(31, 15))).add_prefix("x")
    shrunk = selector.shrinkage(Problem(data, "x0"), resamples=40)
    assert shrunk.resamples["original"].min() < -10
    assert np.isnan(shrunk.corrected_r2)
    assert "so wildly" in repr(shrunk)
