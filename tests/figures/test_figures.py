import numpy as np
import pytest
import statsmodels.formula.api as smf

import selector
from selector import plots
from selector.figures import diagnostics
from selector.figures.numbers import brief, digits, p_text
from selector.figures.rows import thinned
from tests.samples import mixed_table


def test_thinning_keeps_every_extreme_and_isolated_point():
    x, y = np.random.default_rng(0).normal(size=(2, 200_000))
    x[7], y[7] = 3.9, -3.9  # Extreme only in both at once.
    y[8] = np.nan
    kept = set(thinned(x, y, np.array([3, 8])).tolist())
    ranked = [np.argsort(np.nan_to_num(v)) for v in (x, y)]
    assert kept >= {3, 7}.union(*(order[:10].tolist() + order[-10:].tolist() for order in ranked))
    assert 8 not in kept
    assert len(kept) < 1500


def test_a_thinned_plot_says_so():
    model = selector.fit(selector.Problem(mixed_table(0, n=5000), "y"), ["a"])
    assert "of 5,000 rows" in plots.diagnostic_plot(model).layout.annotations[-1].text


@pytest.mark.parametrize("kind", [*diagnostics.OF_MODEL, *diagnostics.OF_TERM])
def test_each_diagnostic_plot_has_a_point_per_row(kind):
    model = selector.fit(selector.Problem(mixed_table(0), "y"), ["a", "g"])
    for term in ["a", "g"] if kind in diagnostics.OF_TERM else [None]:
        assert len(plots.diagnostic_plot(model, kind, term).data[0].x) == 60


def test_residuals_in_row_order_keep_the_tables_order():
    table = mixed_table(0).sample(frac=1, random_state=0)
    model = selector.fit(selector.Problem(table, "y"), ["a"])
    dots = plots.diagnostic_plot(model, "in_order").data[0]
    assert list(dots.x) == list(range(1, 61))
    assert dots.y == pytest.approx(smf.ols("y ~ a", table).fit().resid.tolist())


def test_hitters_curves_mark_each_optimum():
    problem = selector.Problem(selector.example("hitters"), "Salary")
    headings = [
        note.text for note in plots.criterion_curves(problem, selector.best_subsets(problem), "bic").layout.annotations
    ]
    assert headings[:3] == ["<b>BIC</b> best at 6", "<b>Cp</b> best at 10", "<b>Adjusted R²</b> best at 11"]


def test_the_heatmap_is_ranked_by_the_criterion():
    problem = selector.Problem(selector.example("tips"), "Tip")
    result = selector.best_subsets(problem, None)
    tops = [plots.subset_heatmap(problem, result, name).data[0].z[0] for name in ("bic", "adj_r2")]
    assert [[term for term, cell in zip(problem.terms, top, strict=True) if cell] for top in tops] == [
        ["TotBill"],
        ["TotBill", "Size"],
    ]


@pytest.mark.parametrize(
    ("spelled", "expected"),
    [(digits(-0.012345), "−0.01235"), (digits(np.nan), "–"), (brief(1_971_370), "1.971M"), (p_text(1e-9), "<0.001")],
)
def test_numbers_show_the_digits_that_matter(spelled, expected):
    assert spelled == expected
