"""The hold-out, the luck test and the contest's tuning, on rows that follow one another in time."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.neighbors import KNeighborsRegressor

import selector
from selector import InputError, Problem
from selector.validation.neighbours import COUNTS, Neighbours
from selector.validation.penalised import RIDGE_PENALTIES, tuned_ridge
from selector.validation.samples import Sampler


def series(seed=0, n=80):
    """Unrelated series that each follow their own past, with the rows out of order."""
    random = np.random.default_rng(seed)
    data = pd.DataFrame(lfilter([1], [1, -0.8], random.normal(size=(4, n))).T, columns=list("abcy"))
    return Problem(data.assign(day=np.arange(n)).sample(frac=1, random_state=seed), "y", list("abc"))


def test_the_earliest_rows_train_and_the_latest_test_and_equal_times_stay_together():
    problem = series()
    weeks = problem.data["day"].to_numpy() // 7
    split = selector.train_validate_test(problem, order=weeks).split
    assert [sorted(set(weeks[rows])) for rows in split] == [[0, 1, 2, 3, 4, 5], [6, 7, 8], [9, 10, 11]]
    with pytest.raises(InputError, match="groups or time order"):
        selector.train_validate_test(problem, order="day", groups=weeks)


def test_rotating_in_time_stops_the_false_alarms_of_serial_correlation():
    def alarms(order):
        tests = (selector.luck_test(series(seed), shuffles=9, seed=seed, order=order) for seed in range(50))
        return sum(test.p_value <= 0.1 for test in tests)

    assert alarms("day") <= 11 and alarms(None) >= 25  # 5 are expected.


def test_tuning_predicts_later_rows_from_earlier_ones():
    problem = series()
    data, times, sample = problem.data, problem.data["day"].to_numpy(), Sampler(problem).sample()
    x, y = (data[list("abc")] / data[list("abc")].std()).to_numpy(), problem.y

    def neighbours_error(k):
        fits = {
            row: KNeighborsRegressor(k).fit(x[times < times[row]], y[times < times[row]])
            for row in np.flatnonzero(times >= 40)
        }
        return sum((fit.predict(x[[row]])[0] - y[row]) ** 2 for row, fit in fits.items())

    def ridge_error(penalty):
        errors = []
        for start in range(40, 80, 8):
            train, test = times < start, (times >= start) & (times < start + 8)
            z = (x - x[train].mean(0)) / x[train].std(0)
            slopes = np.linalg.solve(z[train].T @ z[train] + start * penalty * np.eye(3), z[train].T @ y[train])
            errors.append(y[test] - y[train].mean() - z[test] @ slopes)
        return np.sum(np.square(errors))

    assert Neighbours(sample, times=times).k == min(COUNTS[COUNTS <= 40], key=neighbours_error)
    assert tuned_ridge(sample, times=times).penalty == min(RIDGE_PENALTIES, key=ridge_error)


def test_the_bootstrap_draws_earlier_blocks_whole_and_is_scored_on_the_next_two(monkeypatch):
    problem, drawn, sample = series(), [], Sampler.sample
    monkeypatch.setattr(Sampler, "sample", lambda self, rows=None: drawn.append(rows) or sample(self, rows))
    shrunk = selector.shrinkage(problem, resamples=10, order="day")
    data, blocks = problem.data, problem.data["day"].to_numpy() * 9 // 80
    for rows, (terms, _, r2) in zip(drawn[1:], shrunk.resamples.itertuples(index=False), strict=True):
        assert pd.Series(np.bincount(rows, minlength=80)).groupby(blocks).nunique().max() == 1
        x, y = np.column_stack([np.ones(80), data[list(terms)]]), data["y"].to_numpy()
        errors = (y - x @ np.linalg.lstsq(x[rows], y[rows])[0]) ** 2
        cuts = range(max(5, blocks[rows].max() + 1), 9)
        assert any(np.isclose(r2, 1 - errors[np.isin(blocks, (cut, cut + 1))].mean() / y.var()) for cut in cuts)
    assert shrunk.corrected_r2 == pytest.approx(shrunk.resamples["original"].mean())


def test_subsamples_take_blocks_of_consecutive_times_whole():
    problem = series()
    blocks = problem.data["day"] * 9 // 80
    by_time, by_block = (
        selector.average_by_resampling(problem, samples=20, **how) for how in ({"order": "day"}, {"groups": blocks})
    )
    assert by_time.models.equals(by_block.models)


def test_the_noise_yardstick_is_chosen_as_often_as_useless_terms_that_drift():
    found = [selector.stability(series(seed), samples=15, order="day") for seed in range(20)]
    useless = np.mean([one.terms["share"].mean() for one in found])
    assert useless > 0.35  # AIC takes 16% of independent noise.
    assert np.mean([one.noise_share for one in found]) == pytest.approx(useless, abs=0.1)
    assert "blocks of time" in found[0].description
