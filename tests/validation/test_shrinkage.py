import numpy as np
import pytest
from pytest import approx

from selector import Problem, Progress, herzberg, shrinkage
from tests.validation.plain_loop import TERMS, Plain, best_fit, r2, table

DATA = table()


def test_herzbergs_published_values():
    assert herzberg(0.5, 50, 10) == approx((0.234, 0.191), abs=5e-4)
    assert herzberg(0.5, 100, 10).random == approx(0.374, abs=5e-4)
    assert herzberg(0.5, 150, 10) == approx((0.425, 0.421), abs=5e-4)
    assert np.isnan(herzberg(0.5, 12, 10).random)


@pytest.mark.parametrize("weights", [None, "w"])
def test_press_and_the_jackknife_equal_refitting_without_each_row(weights):
    result = shrinkage(Problem(DATA, "y", list("abc"), weights=weights), resamples=2)
    whole, without = (
        Plain(DATA, result.terms, weights),
        [Plain(DATA.drop(row), result.terms, weights) for row in DATA.index],
    )
    errors = np.array([DATA.y[row] - fit.predict(DATA.loc[[row]])[0] for row, fit in enumerate(without)])
    jackknife = 48 * whole.results.rsquared - 47 * np.mean([fit.results.rsquared for fit in without])
    assert result.press == approx(whole.weights @ errors**2)
    assert result.table.loc[["adjusted", "jackknife"], "r2"].tolist() == approx([whole.results.rsquared_adj, jackknife])


def test_the_bootstrap_equals_a_plain_loop_that_repeats_the_search():
    random, gaps = np.random.default_rng(7), []
    for _ in range(8):
        fit = best_fit(DATA.iloc[random.integers(48, size=48)], TERMS)
        gaps.append(fit.results.rsquared - r2(DATA.y, fit.predict(DATA)))
    result = shrinkage(Problem(DATA, "y", TERMS), criterion="bic", resamples=8, seed=7)
    assert result.corrected_r2 == approx(best_fit(DATA, TERMS).results.rsquared - np.mean(gaps))


def test_stop_keeps_the_resamples_done():
    result = shrinkage(Problem(DATA, "y", TERMS), progress=Progress(lambda step: step.done == 5 and step.stop()))
    assert len(result.resamples) == 5
    assert "Stopped after 5 of 200" in repr(result)


def test_the_bootstrap_is_blank_once_a_resample_is_fitted_exactly():
    result = shrinkage(Problem(table(n=10), "y", [*TERMS, "w"]), criterion="bic", resamples=20)
    assert np.isnan(result.corrected_r2)
    assert "fitted them exactly" in repr(result)
