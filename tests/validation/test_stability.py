import numpy as np
import pandas as pd
import pytest
from scipy import stats

import selector
from selector.validation.progress import Progress
from selector.validation.stability import stability
from selector.validation.subsamples import subsamples
from tests.samples import mixed_table

pytestmark = pytest.mark.filterwarnings("error")


def twins(n=200):
    """`y` follows `sure`, and a signal that `left` and `right` measure equally well."""
    signal, gap, sure, idle, error = np.linalg.qr(np.random.default_rng(0).normal(size=(n, 5)))[0].T
    columns = {"left": signal + gap / 20, "right": signal - gap / 20, "sure": sure, "idle": idle}
    return selector.Problem(pd.DataFrame(columns | {"y": signal + sure + error}), "y")


def test_twins_stand_in_for_one_another():
    found = stability(twins(), criterion="bic", samples=200)
    shares = found.terms["share"]
    assert shares["sure"] == 1 and 0.3 < shares["left"] < 0.7 and shares["idle"] < 0.05
    assert found.stand_ins[["first", "second", "either"]].to_numpy().tolist() == [["left", "right", pytest.approx(1)]]
    assert found.models["share"].sum() == pytest.approx(1)
    assert set(found.models["terms"][:2]) == {("left", "sure"), ("right", "sure")}


def test_noise_is_chosen_by_aic_as_often_as_theory_says():
    found, n, p = stability(twins(), criterion="aic", samples=1000), 126, 4
    expected = stats.f.sf((n - p) * np.expm1(2 / n), 1, n - p)
    assert found.noise_share == pytest.approx(expected, abs=3 * np.sqrt(expected * (1 - expected) / 1000))


def test_choices_are_those_of_a_fresh_search_on_each_subsample():
    data = mixed_table(3)
    problem = selector.Problem(data, "y", [*"abcdgh"], force_in="h", weights="w")
    found = stability(problem, "stepwise", samples=15, seed=5, direction="forward", enter=1e-3)
    assert found.noise_share == 0 and len(found.models) > 1
    for rows, terms in zip(subsamples(np.arange(60), 0.63, 15, np.random.default_rng(5)), found.chosen, strict=True):
        fresh = selector.Problem(data.iloc[rows], "y", [*"abcdgh"], force_in="h", weights="w")
        assert selector.stepwise(fresh, "forward", enter=1e-3).selected == terms


def test_groups_are_drawn_whole():
    units = np.repeat(np.arange(10), np.arange(1, 11))
    for rows in subsamples(units, 0.6, 20, np.random.default_rng(0)):
        taken = np.unique(units[rows])
        assert len(taken) == 6 and len(rows) == np.isin(units, taken).sum()


def test_the_seed_decides_and_stop_keeps_the_subsamples_done():
    problem = selector.Problem(mixed_table(0).rename(columns={"a": "noise"}), "y")
    whole = stability(problem, samples=30)
    stopped = stability(problem, samples=30, progress=Progress(lambda p: p.done == 12 and p.stop()))
    assert stopped.chosen == whole.chosen[:12] != stability(problem, samples=12, seed=1).chosen
    assert "Stopped after 12 of 30 subsamples." in repr(stopped)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fraction": 1}, "between 0 and 1"),
        ({"samples": 0}, "whole number"),
        ({"fraction": 0.01}, "too small"),
        ({"groups": [1] * 200}, "same group"),
    ],
)
def test_bad_input_is_explained(options, words):
    with pytest.raises(selector.InputError, match=words):
        stability(twins(), **options)


def test_subsamples_with_as_many_columns_as_rows_do_not_run_to_the_size_cap(shared_table):
    found = selector.stability(selector.Problem(shared_table("fitness_noise.csv"), "oxy"), samples=100)
    assert max(map(len, found.chosen)) < 9
    assert found.noise_share < 0.15
    assert found.stand_ins.empty
