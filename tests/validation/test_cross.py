import numpy as np
import pandas as pd
import pytest
from pytest import approx

import selector
from selector import InputError, Problem, Procedure, Progress, cross_validate
from selector.search.kernel import loader
from selector.validation import procedure
from selector.validation.folds import make_folds
from selector.validation.samples import Sampler
from tests.validation.plain_loop import TERMS, Plain, best_fit, every_fit, forward_fit, held_out, r2, table

DATA = table()
LABELS = np.arange(len(DATA)) % 4
PROBLEM = Problem(DATA, "y", TERMS)


def noise(seed, n=50, width=20):
    values = np.random.default_rng(seed).normal(size=(n, width + 1))
    return Problem(pd.DataFrame(values, columns=[*(f"x{j}" for j in range(width)), "y"]), "y")


@pytest.mark.parametrize("kernel", [False, True], ids=["listing", "kernel"])
@pytest.mark.parametrize(
    ("criterion", "weights", "forced"),
    [("bic", None, ()), ("aic", "w", ()), ("cp", "w", ("c",)), ("ebic", None, ()), ("aicc", None, ("g",))],
)
def test_given_folds_equal_a_plain_statsmodels_loop(criterion, weights, forced, kernel, monkeypatch):
    monkeypatch.setattr(procedure, "kernel_is_loaded", lambda _: kernel)
    check = cross_validate(Problem(DATA, "y", TERMS, forced, weights), criterion=criterion, folds=LABELS)
    winner, w = best_fit(DATA, TERMS, criterion, weights, forced), weights and DATA[weights]
    honest = held_out(DATA, LABELS, lambda train: best_fit(train, TERMS, criterion, weights, forced))
    fixed = held_out(DATA, LABELS, lambda train: Plain(train, winner.terms, weights))
    assert check.terms == winner.terms
    assert check.predictions["honest"].to_numpy() == approx(honest)
    assert check.honest_r2 == approx(r2(DATA.y, honest, w))
    assert check.fixed_r2 == approx(r2(DATA.y, fixed, w))
    assert check.apparent_r2 == approx(winner.results.rsquared)


def test_choice_by_press_equals_a_plain_loop():
    check = cross_validate(Problem(DATA, "y", list("abc")), criterion="press", folds=LABELS)
    assert check.honest_r2 == approx(r2(DATA.y, held_out(DATA, LABELS, lambda d: best_fit(d, list("abc"), "press"))))


def test_forward_selection_equals_a_plain_loop():
    check = cross_validate(PROBLEM, "stepwise", folds=LABELS, direction="forward", enter=0.1)
    assert check.honest_r2 == approx(r2(DATA.y, held_out(DATA, LABELS, lambda train: forward_fit(train, TERMS, 0.1))))


def test_tiers_are_repeated_as_the_search_runs_them():
    check = cross_validate(PROBLEM, criterion="aic", folds=LABELS, haystack=("a", "c"))
    for fold, terms in enumerate(check.folds["terms"]):
        train = DATA[fold != LABELS]
        promising = best_fit(train, ["b", "g"], "aic").terms
        assert set(terms) == set(best_fit(train, [*promising, "a", "c"], "aic", forced=promising).terms)


def test_error_by_size_and_the_one_standard_error_choice():
    terms = list("abc")
    check = cross_validate(Problem(DATA, "y", terms), folds=LABELS)
    errors = np.empty((4, 4))
    for fold, size in np.ndindex(4, 4):
        fits = [fit for fit in every_fit(DATA[fold != LABELS], terms) if len(fit.terms) == size]
        held = DATA[fold == LABELS]
        errors[fold, size] = np.mean((held.y - min(fits, key=lambda fit: fit.results.ssr).predict(held)) ** 2)
    mse, std_error = errors.mean(axis=0), errors.std(axis=0, ddof=1) / 2
    assert check.by_size[["mse", "std_error"]].to_numpy() == approx(np.column_stack([mse, std_error]))
    assert check.one_standard_error["size"] == np.argmax(mse <= mse.min() + std_error[mse.argmin()])


def test_a_size_that_only_a_useless_factor_reaches_is_passed_over():
    data = DATA.assign(wide=list("UVWXYZ") * 8)
    assert cross_validate(Problem(data, "y", ["a", "wide"]), folds=LABELS).by_size["size"].tolist() == [0, 1, 6]


def test_leave_one_out_with_the_model_fixed_is_press():
    problem = Problem(DATA, "y", list("abc"))
    check = cross_validate(problem, folds="loo")
    press = np.sum(Plain(DATA, check.terms).results.resid ** 2 / (1 - leverage(check.terms)) ** 2)
    assert check.fixed_r2 == approx(1 - press / problem.tss)


def leverage(terms):
    x = np.column_stack([np.ones(len(DATA)), DATA[list(terms)]])
    return np.diag(x @ np.linalg.pinv(x))


def test_on_pure_noise_only_the_honest_figure_is_below_zero():
    figures = np.mean([cross_validate(noise(seed), criterion="aic").table["r2"] for seed in range(60)], axis=0)
    honest, fixed, apparent = figures
    assert honest < -0.2 < 0 < fixed < apparent


def test_the_standard_error_matches_the_spread_between_fresh_tables():
    checks = [cross_validate(Problem(table(seed, 200), "y", list("abc")), folds=5) for seed in range(60)]
    figures = np.array([check.table.loc["honest"] for check in checks])
    assert figures[:, 1].mean() == approx(figures[:, 0].std(), rel=0.25)


def test_nothing_of_the_held_out_rows_reaches_the_training_side():
    spoiled = DATA.copy()
    spoiled.loc[LABELS == 0, ["a", "y", "w"]] *= 1e9
    spoiled.loc[LABELS == 0, "g"] = [f"Z{row}" for row in range(12)]
    seen = []
    for data in (DATA, spoiled):
        problem = Problem(data, "y", TERMS, weights="w")
        _, sample = next(Sampler(problem).training(make_folds(problem, LABELS)))
        choice = Procedure(criterion="ebic").apply(sample)
        facts = [sample.s2, sample.p_full, sample.candidate_columns, sample.tss, choice.rss]
        seen.append([*facts, *choice.predict(sample.positions)])
    assert seen[0] == approx(seen[1], rel=1e-11)


def test_the_default_criterion_is_each_training_samples_own():
    problem = noise(3, n=44)  # AICc on all the rows, but extended BIC on 33 of them.
    chosen = {name: cross_validate(problem, criterion=name, folds=4).folds["terms"] for name in (None, "ebic", "aicc")}
    assert chosen[None].tolist() == chosen["ebic"].tolist() != chosen["aicc"].tolist()


def test_an_unseen_category_is_counted():
    check = cross_validate(Problem(DATA, "y", TERMS, force_in="g"), folds=LABELS)
    assert check.unseen == 1
    assert "average effect" in repr(check)


def test_groups_stay_together_and_repeats_differ():
    groups = np.arange(48) // 4
    labels = make_folds(PROBLEM, 3, repeats=2, groups=groups).labels
    assert (labels.reshape(2, 12, 4) == labels[:, ::4, None]).all()
    assert np.bincount(labels[0]).tolist() == [16] * 3
    assert (labels[0] != labels[1]).any()


def test_repeats_average_the_runs():
    labels = make_folds(PROBLEM, 4, repeats=3, seed=5).labels
    runs = [cross_validate(PROBLEM, folds=given).honest_r2 for given in labels]
    assert cross_validate(PROBLEM, folds=4, repeats=3, seed=5).honest_r2 == approx(np.mean(runs))


def test_in_time_order_only_the_past_trains():
    data = DATA.assign(day=np.random.default_rng(0).permutation(48) // 2)
    check = cross_validate(Problem(data, "y", TERMS), criterion="bic", folds=3, order="day")
    blocks = [data[data.day.between(start, start + 3)] for start in (12, 16, 20)]
    predicted = np.concatenate([best_fit(data[data.day < rows.day.min()], TERMS).predict(rows) for rows in blocks])
    assert check.honest_r2 == approx(r2(pd.concat(blocks).y, predicted))


def test_labels_may_cover_rows_that_the_problem_leaves_out():
    gappy = DATA.assign(a=DATA.a.mask(DATA.index < 3))
    check, complete = Problem(gappy, "y", TERMS), Problem(DATA[3:], "y", TERMS)
    assert cross_validate(check, folds=LABELS).honest_r2 == approx(cross_validate(complete, folds=LABELS[3:]).honest_r2)


def test_more_candidates_than_rows_choose_as_a_fresh_problem_does():
    problem = noise(1, n=15, width=16)
    check = cross_validate(problem, criterion="bic", folds=np.arange(15) % 3, max_size=3, time_limit=None)
    for fold, terms in enumerate(check.folds["terms"]):
        fresh = problem.on_rows(np.flatnonzero(np.arange(15) % 3 != fold))
        assert terms == selector.best_models(fresh, "bic", max_size=3).table["terms"][0]


def test_a_constant_training_response_predicts_its_mean():
    check = cross_validate(
        Problem(DATA.assign(y=[5.0] + [1.0] * 47), "y", list("abc"), family="gaussian"), folds=LABELS
    )
    assert check.predictions["honest"][LABELS == 0].tolist() == approx([1] * 12)


def test_stop_keeps_the_folds_done():
    check = cross_validate(PROBLEM, progress=Progress(lambda progress: progress.done == 3 and progress.stop()))
    assert not check.complete
    assert check.folds.equals(cross_validate(PROBLEM).folds.head(3))
    assert "Stopped after 3 of 100 folds" in repr(check)


def test_searches_that_run_out_of_time_are_counted():
    loader.kernel().result()
    check = cross_validate(noise(0, n=150, width=70), criterion="aic", folds=2, time_limit=0)
    assert check.cut_short == 3
    assert "3 of 3 searches ran out of time" in repr(check)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "at least 2"),
        ({"folds": 2.5}, "whole number"),
        ({"folds": [0, 1]}, "2 labels for 48 rows"),
        ({"folds": [0] * 48}, "same value"),
        ({"folds": [0] * 46 + [1] * 2}, "2 rows to train on"),
        ({"folds": [None] + [0, 1] * 23 + [1]}, "missing in row 0"),
        ({"groups": "nope"}, "no column `nope`"),
        ({"order": "g"}, "is text"),
        ({"order": "a", "groups": "g"}, "not both"),
        ({"method": "magic"}, "no method"),
        ({"criterion": "magic"}, "no criterion"),
        ({"seed": -1}, "seed"),
        ({"fold": 3}, "no option `fold`"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        cross_validate(PROBLEM, **options)


def test_stop_cuts_short_a_search_that_would_never_end():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 91))).add_prefix("x")
    progress = Progress()
    progress.stop()
    check = cross_validate(Problem(data, "x0"), criterion="aic", time_limit=None, progress=progress)
    assert len(check.folds) == 2 and check.cut_short == 3
