import numpy as np
import pytest

from selector.models.criteria import CRITERIA
from selector.search import hunt
from selector.search.kernel import arrays
from selector.search.space import new_space
from selector.search.subsets import best_subsets
from selector.terms.reduction import reduce_design
from tests.search.brute_force import all_models, assert_same_models, best_by, best_of_each_size, by_kernel
from tests.search.cases import CASES, numeric_table, problem_of


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("case", CASES)
def test_search_equals_brute_force(case, seed):
    problem = case(np.random.default_rng(seed))
    models = all_models(problem)
    assert_same_models(best_subsets(problem, n_best=None).table, models, 1e-7)
    middle = int(models["size"].median())
    for warm_start in (False, True):
        for n_best, max_size in [(1, None), (4, None), (2, middle), (3000, None)]:
            expected = best_of_each_size(models[models["size"] <= (max_size or np.inf)], n_best)
            assert_same_models(by_kernel(problem, n_best, max_size, warm_start=warm_start), expected, 1e-7)
        for name in ("aic", "aicc", "bic", "ebic", "cp", "adj_r2"):
            if (criterion := CRITERIA[name]).exists(problem):
                found = by_kernel(problem, 1 + 2 * seed, criterion=criterion, warm_start=warm_start)
                assert_same_models(found, best_by(problem, models, criterion, 1 + 2 * seed), 1e-7)


@pytest.mark.parametrize("case", CASES)
def test_a_search_cut_into_the_shortest_turns_in_the_least_memory_misses_nothing(case, monkeypatch):
    monkeypatch.setattr(arrays, "ARENA_CELLS", 0)
    for name in ("FIRST_TURN", "LONGEST_TURN", "QUICK_SECONDS"):
        monkeypatch.setattr(hunt, name, 0)
    problem = case(np.random.default_rng(4))
    expected = best_of_each_size(all_models(problem), 3)
    assert_same_models(by_kernel(problem, 3, threads=3, warm_start=False), expected, 1e-7)


def test_arrays_alone_can_be_searched():
    table = numeric_table(np.random.default_rng(0), 30, 8).sort_index(axis="columns")
    reduction = reduce_design(table.to_numpy())
    found = hunt.Hunt(new_space(reduction, [1] * 8, largest=8), n_best=1).run().found()
    expected = best_of_each_size(all_models(problem_of(table)), 1)
    assert [tuple(table.columns[:-1][members]) for members in found.members] == list(expected["terms"])
    np.testing.assert_allclose(found.rss * reduction.tss, expected["rss"])
