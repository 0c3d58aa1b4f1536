import numpy as np
import pandas as pd
import pytest

from selector import InputError, Problem, best_models, best_subsets
from selector.models.criteria import CRITERIA
from tests.search.brute_force import assert_same_models, best_by, best_of_each_size, by_kernel
from tests.search.cases import numeric_table, problem_of, with_factors


@pytest.fixture(scope="module")
def problem():
    return problem_of(numeric_table(np.random.default_rng(0), 60, 12))


def test_fuel_best_of_each_size(shared_table):
    fuel = Problem(shared_table("fuel.csv"), "fuel", ["pop", "tax", "inc", "road", "drivers"], convention="sas")
    table = best_subsets(fuel).table
    assert list(table["terms"][:4]) == [(), ("drivers",), ("inc", "drivers"), ("tax", "inc", "drivers")]
    np.testing.assert_allclose(table["cp"][1:], [27.2658, 11.2968, 5.3057, 4.4172, 6], atol=5e-5)
    np.testing.assert_allclose(table["aic"][1:], [423.6829, 411.7369, 405.9397, 404.7775, 406.3030], atol=5e-5)
    assert len(best_subsets(fuel, n_best=None).table) == 32


def test_hitters_winners(shared_table):
    hitters = Problem(shared_table("hitters.csv"), "Salary")
    winners = {name: best_models(hitters, name).table.iloc[0] for name in ("bic", "cp", "adj_r2")}
    assert [winner["size"] for winner in winners.values()] == [6, 10, 11]
    assert set(winners["bic"]["terms"]) == {"AtBat", "Hits", "Walks", "CRBI", "Division", "PutOuts"}


def test_fitness_best_four_include_a_noise_column(shared_table):
    best = best_subsets(Problem(shared_table("fitness_noise.csv"), "oxy"), max_size=4).table.iloc[-1]
    assert set(best["terms"]) == {"runtime", "age", "runpulse", "x5"}
    assert (best["r2"], best["mse"]) == pytest.approx((0.8662, 4.38138), abs=5e-5)


@pytest.mark.parametrize("seed", range(6))
def test_deep_searches_equal_the_list_of_every_subset(seed):
    random = np.random.default_rng(seed)
    table = with_factors(random, numeric_table(random, 45, 15 - seed // 3 * 4, random.random()), [3, 4] * (seed // 3))
    problem = problem_of(table, ["x00:x01", "x00^2"] * (seed // 3))
    models = best_subsets(problem, n_best=None).table
    for n_best in (1, 7):
        assert_same_models(best_subsets(problem, n_best).table, best_of_each_size(models, n_best))
        assert_same_models(by_kernel(problem, n_best, warm_start=False), best_of_each_size(models, n_best))
    for name in ("aicc", "cp", "mse", "r2"):
        assert_same_models(best_models(problem, name).table, best_by(problem, models, CRITERIA[name], 10))


@pytest.mark.parametrize("rows", [25, 200])
def test_more_than_64_terms(rows):
    problem = problem_of(numeric_table(np.random.default_rng(rows), rows, 70))
    table = best_subsets(problem, n_best=3, max_size=2).table
    assert table["proven"].all()
    assert_same_models(table, best_of_each_size(best_subsets(problem, None, max_size=2).table, 3))


def test_sizes_stop_early_with_more_columns_than_rows():
    result = best_subsets(problem_of(numeric_table(np.random.default_rng(0), 12, 20)))
    assert result.complete
    assert list(result.table["size"]) == list(range(7))
    assert result.table["cp"].isna().all()


def test_perfect_fits_tie_and_go_by_name_without_trying_them_all():
    table = numeric_table(np.random.default_rng(0), 100, 45)
    result = best_subsets(problem_of(table.assign(x30=3 * table["y"])))
    assert result.complete
    assert set(result.table["terms"][4]) == {"x00", "x01", "x02", "x30"}


def test_column_order_and_reference_level_change_nothing():
    random = np.random.default_rng(1)
    table = with_factors(random, numeric_table(random, 80, 14), [3, 5])
    table["twin"] = 7 * table["x03"]
    first = best_subsets(problem_of(table), 3).table
    shuffled = table.sample(frac=1, random_state=1)[random.permutation(table.columns)]
    second = best_subsets(problem_of(shuffled, reference={"f1": "level 3"}), 3).table
    assert list(map(set, first["terms"])) == list(map(set, second["terms"]))
    assert list(second["terms"].iloc[-1]) == [name for name in shuffled if name in second["terms"].iloc[-1]]


@pytest.mark.parametrize("threads", [2, 5])
def test_thread_count_changes_nothing(threads):
    random = np.random.default_rng(2)
    table = with_factors(random, numeric_table(random, 90, 38), [3])
    problem = problem_of(table.assign(twin=-table["x03"]))
    for search in (best_subsets, best_models):
        alone, together = (search(problem, n_best=3, threads=count).table for count in (1, threads))
        pd.testing.assert_frame_equal(alone, together, check_exact=True)


def test_press_comes_on_request(problem):
    assert "press" not in best_subsets(problem).table
    table = best_models(problem, "bic", press=True).table
    assert (table["press"] > table["rss"]).all()


def test_results_print_their_models(problem):
    result = best_models(problem, "bic", n_best=2)
    winner = " + ".join(result.table["terms"][0])
    assert repr(result).startswith("Best models for y by BIC: all proven.")
    assert winner in repr(result)
    assert winner in result._repr_html_()


@pytest.mark.parametrize(
    "arguments",
    [{"n_best": 0}, {"n_best": 1.5}, {"n_best": True}, {"max_size": -1}, {"time_limit": -1}, {"time_limit": np.nan}],
)
@pytest.mark.parametrize("search", [best_subsets, best_models])
def test_bad_arguments_are_named(problem, search, arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        search(problem, **arguments)


@pytest.mark.parametrize("name", ["press", "sawa_bic"])
def test_best_models_refuses_a_criterion_that_it_cannot_prove(problem, name):
    with pytest.raises(InputError, match="best_subsets"):
        best_models(problem, name)


def test_largest_size_must_hold_the_forced_terms():
    problem = problem_of(numeric_table(np.random.default_rng(0), 30, 4), force_in=["x00", "x01"])
    assert list(best_subsets(problem, max_size=2).table["size"]) == [2]
    with pytest.raises(InputError, match="forced terms alone have size 2"):
        best_subsets(problem, max_size=1)


def test_listing_too_many_subsets_is_refused():
    with pytest.raises(InputError, match="too many to list"):
        best_subsets(problem_of(numeric_table(np.random.default_rng(0), 60, 30)), n_best=None)
