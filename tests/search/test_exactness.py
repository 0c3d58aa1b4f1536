import numpy as np
import pytest

from selector.models.criteria import CRITERIA
from selector.search.subsets import best_subsets
from tests.search.brute_force import all_models, assert_same_models, best_by, best_of_each_size, by_kernel
from tests.search.cases import CASES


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
