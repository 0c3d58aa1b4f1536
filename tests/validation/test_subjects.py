import numpy as np
import pandas as pd
import pytest

import selector
from benchmarks.honesty import GROUP, ROWS, table
from selector import Problem, cross_validate
from selector.hosting.site import Site
from tests.ui.tab import Tab

VISITS = table("Groups", np.random.default_rng(1))[:ROWS]
NUMBERS = np.arange(ROWS) // GROUP + 1


@pytest.mark.parametrize(
    ("name", "values", "names_subjects"),
    [
        ("Subject", 300 + 7 * NUMBERS, True),
        ("patient_id", [f"p{number}" for number in np.arange(ROWS) // 2], False),  # A factor, and so a candidate.
        ("schoolID", NUMBERS, True),
        ("Chick", np.arange(ROWS) // 4 + 1, True),
        ("week", np.arange(ROWS) // 4 + 1, False),
        ("dose", NUMBERS, False),
        ("person", NUMBERS % 4, False),
        ("id", np.arange(ROWS) + 5, False),
    ],
)
def test_subjects_stay_whole_unasked(name, values, names_subjects):
    problem = Problem(VISITS.assign(**{name: values}), "y", ["x0", "x1"])
    assert (f"grouped by `{name}`" in cross_validate(problem, repeats=1).scheme) == names_subjects


def test_subjects_are_no_candidate_and_give_what_naming_them_does():
    problem = Problem(VISITS.assign(Subject=NUMBERS), "y")
    unasked, named, singly = (cross_validate(problem, groups=given, repeats=1) for given in (None, "Subject", False))
    assert problem.omitted == {"Subject": "an identifier"}
    assert unasked.table.equals(named.table)
    assert unasked.honest_r2 < singly.honest_r2 - 0.1


def test_the_page_and_its_report_follow_the_subjects():
    data = VISITS.rename(columns={"y": "reaction"}).assign(Subject=NUMBERS)
    tab = Tab(Site()).upload(data).finish()
    assert tab.spec.response == "reaction"
    assert f"for new groups: {cross_validate(Problem(data, 'reaction')).honest_r2:.2f}" in tab.text("finding").replace(
        "−", "-"
    )
    assert "clustered by `Subject`" in tab.text("selected-model")
    tab.do(["set_validation", "scheme", "random"]).finish()
    assert "groups" not in tab.text("finding") and "Subject" not in tab.text("selected-model")


def test_a_series_with_trending_columns_keeps_its_order():
    series = table("A series", np.random.default_rng(1))[:ROWS]
    growth = np.random.default_rng(2).normal(1, 1, ROWS).cumsum()
    trending = series.assign(population=np.linspace(1, 2, ROWS) ** 2, income=growth)
    assert "row order" in cross_validate(Problem(trending, "y")).scheme


def test_a_handful_of_test_rows_has_no_standard_error():
    holdout = selector.train_validate_test(Problem(pd.DataFrame(VISITS[:40]), "y"), groups=False)
    assert np.isnan(holdout.test().std_error) and holdout.validation().std_error > 0
