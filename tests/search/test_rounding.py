"""Data on which Gram matrices lose their digits. The models must still be those that QR picks."""

import numpy as np
import pandas as pd
import pytest

from selector.models.criteria import CRITERIA
from tests.search.brute_force import all_models, assert_same_models, best_by, best_of_each_size, by_kernel
from tests.search.cases import numeric_table, problem_of


def assert_exact(problem, tolerance):
    models = all_models(problem)
    for warm_start in (False, True):
        for n_best in (1, 5):
            found = by_kernel(problem, n_best, warm_start=warm_start)
            assert_same_models(found, best_of_each_size(models, n_best), tolerance)
        found = by_kernel(problem, 3, criterion=CRITERIA["aic"], warm_start=warm_start)
        assert_same_models(found, best_by(problem, models, CRITERIA["aic"], 3), tolerance)


def test_longley(shared_table):
    assert_exact(problem_of(shared_table("nist/longley.csv")), 1e-10)


@pytest.mark.parametrize("hierarchy", [False, True])
def test_filip_polynomial(shared_table, hierarchy):
    powers = [f"x^{degree}" for degree in range(2, 11)]
    assert_exact(problem_of(shared_table("nist/filip.csv"), powers, hierarchy=hierarchy), 1e-6)


def test_filip_as_ten_raw_columns_keeps_its_rank_and_certified_error(shared_table):
    filip = shared_table("nist/filip.csv")
    problem = problem_of(
        pd.DataFrame({f"x{degree}": filip["x"] ** degree for degree in range(1, 11)}).assign(y=filip["y"])
    )
    assert_exact(problem, 1e-6)
    assert by_kernel(problem, 1).set_index("size")["rss"][10] == pytest.approx(0.795851382172941e-03, rel=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_scales_from_1e_minus_9_to_1e9_change_nothing(seed):
    table = numeric_table(np.random.default_rng(seed), 40, 10)
    scaled = table * np.append(np.logspace(-9, 9, 10), 1)
    assert_same_models(by_kernel(problem_of(scaled), 3), best_of_each_size(all_models(problem_of(table)), 3))


@pytest.mark.parametrize("seed", range(3))
def test_a_mean_of_1e9_changes_nothing(seed):
    shifted = numeric_table(np.random.default_rng(seed), 40, 10) + 1e9
    expected = best_of_each_size(all_models(problem_of(shifted - 1e9)), 3)
    assert_same_models(by_kernel(problem_of(shifted), 3, warm_start=False), expected)


def with_near_duplicates(seed, gap, count):
    random = np.random.default_rng(seed)
    table = numeric_table(random, 50, 10 - count)
    for number in range(count):
        difference = random.normal(size=50)
        table[f"near{number}"] = table[f"x0{number}"] + gap * difference
        table["y"] += (2 - number) * difference
    problem = problem_of(table)
    assert problem.p_full == 11
    return problem


@pytest.mark.parametrize("gap", [1e-2, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8])
@pytest.mark.parametrize("seed", range(2))
def test_nearly_duplicate_columns_whose_difference_matters(gap, seed):
    assert_exact(with_near_duplicates(seed, gap, 1), 1e-14 / gap)


@pytest.mark.parametrize("gap", [1e-4, 1e-6, 1e-8])
@pytest.mark.parametrize("seed", range(2))
def test_several_near_duplicates_swap_only_models_that_qr_cannot_tell_apart(gap, seed):
    """With both of one pair in a model, QR's own error of about ε / gap can exceed what the choice in another makes."""
    problem = with_near_duplicates(seed, gap, 3)
    models, found = all_models(problem), by_kernel(problem, 5, warm_start=False)
    true_rss = dict(zip(models["terms"], models["rss"], strict=True))
    for rss in (found["rss"], [true_rss[terms] for terms in found["terms"]]):
        np.testing.assert_allclose(rss, best_of_each_size(models, 5)["rss"], rtol=2e-15 / gap)
