import itertools

import numpy as np
import pytest
import statsmodels.formula.api as smf

import selector
from selector import Problem
from selector.models.criteria import CRITERIA
from selector.search import fragility
from selector.search.ranking import rank
from tests.samples import mixed_table


def best_by_bic(data, fixed, free):
    subsets = (subset for size in range(len(free) + 1) for subset in itertools.combinations(free, size))
    return {
        *fixed,
        *min(subsets, key=lambda subset: smf.ols(f"y ~ {' + '.join(['1', *fixed, *subset])}", data).fit().bic),
    }


@pytest.mark.parametrize("seed", range(5))
def test_the_haystack_is_searched_given_the_key_and_the_selected_promising_terms(seed):
    data = mixed_table(seed)
    problem = Problem(data, "y", list("abcdgh"), force_in="h")
    result = selector.tiered_subsets(problem, ["c", "d"], "bic")
    expected = best_by_bic(data, best_by_bic(data, ["h"], list("abg")), list("cd"))
    winner = result.table.loc[result.table["bic"].idxmin()]
    assert result.complete
    assert set(winner.terms) == expected
    for name in ("cp", "ebic"):
        assert winner[name] == pytest.approx(selector.fit(problem, winner.terms).criteria[name])


@pytest.mark.parametrize(
    ("seed", "criterion", "listed"), [(0, "aic", 20), (1, "cp", 2), (2, "adj_r2", 1), (3, "bic", 2)]
)
def test_fragile_rows_are_those_that_a_search_without_each_row_finds(monkeypatch, seed, criterion, listed):
    monkeypatch.setattr(fragility, "MOST_SCREENED_PER_SIZE", listed)
    data = mixed_table(seed, n=30)

    def winner(rows):
        return selector.best_models(Problem(rows, "y", weights="w"), criterion).table["terms"][0]

    expected = {row: best for row in data.index if (best := winner(data.drop(row))) != winner(data)}
    found = selector.fragile_rows(Problem(data, "y", weights="w"), criterion)
    assert (found.changes.to_dict(), found.unchecked) == (expected, 0)


def test_fuel_near_best_models_are_counted_exactly_or_not_claimed_to_be(shared_table):
    problem = Problem(shared_table("fuel.csv"), "fuel", ["pop", "tax", "inc", "road", "drivers"])
    every = rank(problem, selector.best_subsets(problem, None).table, CRITERIA["aic"], None)
    assert (every.winner, every.simplest) == (("pop", "tax", "inc", "drivers"), ("tax", "inc", "drivers"))
    assert (len(every.rivals), every.all_near_listed) == (2, True)
    assert not rank(problem, selector.best_subsets(problem).table, CRITERIA["aic"], 1).all_near_listed


def test_press_in_a_table_equals_leaving_each_row_out():
    data = mixed_table(0, n=20)
    table = selector.best_subsets(Problem(data, "y", ["a", "g"], weights="w"), None, press=True).table
    for terms, press in zip(table["terms"], table["press"], strict=True):
        fits = (
            smf.wls(f"y ~ {' + '.join(['1', *terms])}", rest := data.drop(row), weights=rest.w).fit()
            for row in data.index
        )
        predicted = np.array([fit.predict(data.loc[[row]]).item() for row, fit in enumerate(fits)])
        assert press == pytest.approx((data.w * (data.y - predicted) ** 2).sum())
