import numpy as np
import pytest

from selector.terms import reduction
from selector.terms.reduction import reduce_design


def least_squares(x, y, weights):
    root = np.sqrt(weights)
    design = np.column_stack([np.ones(len(y)), x]) * root[:, None]
    return np.sum((y * root - design @ np.linalg.lstsq(design, y * root)[0]) ** 2)


@pytest.mark.parametrize("weighted", [False, True])
def test_rss_equals_least_squares_over_many_blocks(weighted, monkeypatch):
    monkeypatch.setattr(reduction, "BLOCK_CELLS", 1)
    random = np.random.default_rng(0)
    table, weights = random.normal(5, size=(203, 7)), random.exponential(size=203) if weighted else np.ones(203)
    reduced = reduce_design(table, weights if weighted else None)
    np.testing.assert_allclose(reduced.means, np.average(table, axis=0, weights=weights))
    for columns in ([], [3], [5, 0, 2], [0, 1, 2, 3, 4, 5]):
        rss, rank = reduced.solve(np.array(columns, int))
        assert (rss, rank) == (pytest.approx(least_squares(table[:, columns], table[:, -1], weights)), len(columns))


@pytest.mark.parametrize("mean", [0, 1e9])
def test_a_sum_of_columns_adds_no_rank(mean):
    a, b, c, y = np.random.default_rng(0).normal(mean, size=(4, 50))
    assert list(reduce_design(np.column_stack([a, b, a / 3 + b, c, y])).basis(np.arange(4)).kept) == [0, 1, 3]


def test_a_near_duplicate_adds_rank_and_their_difference_does_not():
    a, b, y = np.random.default_rng(0).normal(size=(3, 50))
    assert list(reduce_design(np.column_stack([a, a + 1e-9 * b, b, y])).basis(np.arange(3)).kept) == [0, 1]


@pytest.mark.parametrize("columns", [[0], [0, 1], [0, 2, 1]])
def test_constants_add_no_rank(columns):
    a, y = np.random.default_rng(0).normal(size=(2, 50))
    reduced = reduce_design(np.column_stack([np.full(50, 0.1), np.zeros(50), a, y]))
    assert reduced.solve(np.array(columns))[1] == (2 in columns)


def test_rank_stops_below_the_number_of_rows():
    rss, rank = reduce_design(np.random.default_rng(0).normal(size=(6, 11))).solve(np.arange(10))
    assert (rss, rank) == (pytest.approx(0, abs=1e-20), 5)


@pytest.mark.parametrize("rows", [6, 12, 13, 50])
def test_the_whole_basis_is_that_of_every_column(rows):
    table = np.random.default_rng(rows).normal(size=(rows, 12))
    table[:, 0], table[:, 3], table[:, 10] = 7, table[:, 1] - table[:, 2], table[:, 4]
    reduced = reduce_design(table)
    whole = reduced.whole_basis()
    assert list(whole.kept) == list(reduced.basis(np.arange(11)).kept) == [1, 2, 4, 5, 6, 7, 8, 9][: rows - 1]
    np.testing.assert_allclose(whole.q @ whole.triangle, reduced.r[:, whole.kept], atol=1e-14)
    np.testing.assert_allclose(whole.q.T @ whole.q, np.eye(len(whole.kept)), atol=1e-14)
