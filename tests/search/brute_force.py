"""Every allowed model of a problem, fitted one by one, and the checks that hold a search to them."""

from itertools import combinations

import numpy as np
import pandas as pd

from selector.models.criteria import CRITERIA
from selector.search.hunt import Hunt
from selector.search.result import table_of
from selector.search.space import prices_of, space_of


def all_models(problem, max_size=None):
    """A table of terms, size and rss, by size and then fit, with ties by name."""
    largest = problem.largest_size if max_size is None else min(max_size, problem.largest_size)
    optional, forced = sorted(set(problem.terms) - set(problem.forced)), frozenset(problem.forced)
    fits, rows = {}, []
    for count in range(min(len(optional), largest) + 1):
        for chosen in combinations(optional, count):
            terms = forced.union(chosen)
            rss, size = fits[terms] = problem.reduction.solve(problem.columns_of(sorted(terms)))
            closed = all(problem.needs[term] <= terms for term in terms)
            if closed and size <= largest and all(fits[terms - {term}][1] < size for term in chosen):
                rows.append((size, max(rss, problem.perfect_rss), sorted(terms)))
    rows.sort()
    for place in range(1, len(rows)):
        (size, rss, terms), (earlier_size, earlier_rss, _) = rows[place], rows[place - 1]
        if size == earlier_size and np.sqrt(rss) - np.sqrt(earlier_rss) < 1e-13 * np.sqrt(problem.tss):
            rows[place] = size, earlier_rss, terms
    return pd.DataFrame(
        [(problem.ordered(terms), size, rss) for size, rss, terms in sorted(rows)], columns=["terms", "size", "rss"]
    )


def best_of_each_size(models, n_best):
    return models.groupby("size").head(n_best)


def best_by(problem, models, criterion, n_best):
    # Adjusted R² ranks as MSE does, which keeps more digits when the fit is close.
    losses = CRITERIA["mse" if criterion.name == "adj_r2" else criterion.name].loss(
        problem, models["rss"], models["size"] + 1
    )
    ties_equal = [float(f"{loss:.12g}") for loss in losses]
    return models.assign(loss=ties_equal)[np.isfinite(losses)].sort_values("loss", kind="stable").head(n_best)


def by_kernel(problem, n_best, max_size=None, criterion=None, threads=1, warm_start=True):
    """The kernel's answer even where the public API would list every subset.

    Without a warm start the bounds alone must find every model, which the walk would mostly hand them.
    """
    space = space_of(problem, problem.largest_size if max_size is None else min(max_size, problem.largest_size))
    prices = criterion and prices_of(problem, criterion, space.largest)
    hunt = (Hunt if warm_start else ColdHunt)(space, n_best, prices).run(threads=threads)
    assert hunt.leaders_proven
    return table_of(problem, hunt.found().leading(prices, n_best) if prices else hunt.found(), True, False)


class ColdHunt(Hunt):
    def _walk(self, *arguments, **options):
        pass


def assert_same_models(found, expected, tolerance=1e-9):
    assert list(found["terms"]) == list(expected["terms"])
    assert list(found["size"]) == list(expected["size"])
    np.testing.assert_allclose(found["rss"], expected["rss"], rtol=tolerance)
