import numpy as np
import pytest
from pytest import approx

from selector import InputError, Problem, train_validate_test
from tests.validation.plain_loop import TERMS, Plain, best_fit, every_fit, r2, table

DATA = table(n=60).assign(part=["train", "Validate", "train", "TEST"] * 15)
TRAIN, VALIDATE, TEST = (DATA[DATA.part.str.lower() == role] for role in ("train", "validate", "test"))
PROBLEM = Problem(DATA, "y", TERMS)


def test_the_fitness_hold_out_has_its_published_values(shared_table):
    problem = Problem(shared_table("fitness_split.csv"), "oxy")
    result = train_validate_test(problem, "sample", path=[["age", "weight", "runtime", "runpulse"]])
    score = result.test()
    assert [len(rows) for rows in result.split] == [24, 0, 7]
    assert (result.train_r2, score.sse, score.squared_correlation**0.5) == approx((0.8367, 24.2477, 0.62949), abs=5e-5)
    assert score.r2 == approx(-0.053, abs=5e-4)


@pytest.mark.parametrize("path", ["stepwise", "best_subsets", "lasso"])
def test_baseball_runs_50_30_20_with_its_class_variables(shared_table, path):
    data = shared_table("baseball.csv").dropna(subset="logSalary").rename(columns={"logSalary": "y"})
    terms = [name for name in data if name not in ("Name", "Salary", "y", "Div", "Team")]
    result = train_validate_test(Problem(data, "y", terms, force_in=["League", "Division", "Position"]), path=path)
    train, validate, test = (data.iloc[rows] for rows in result.split)
    assert (len(train), len(validate), len(test)) == (132, 78, 53)
    errors = [np.mean((validate.y - Plain(train, terms).predict(validate)) ** 2) for terms in result.path["terms"]]
    assert result.path["validate_ase"].tolist() == approx(errors)
    assert result.test().r2 == approx(r2(test.y, Plain(train, result.terms).predict(test)))
    assert result.test().unseen == (~test.Position.isin(train.Position)).sum() > 0


def test_validation_error_chooses_among_the_training_rows_best_subsets():
    result, fits = train_validate_test(PROBLEM, "part"), every_fit(TRAIN, TERMS)
    sizes = sorted({fit.results.df_model for fit in fits})
    path = [min((f for f in fits if f.results.df_model == size), key=lambda f: f.results.ssr) for size in sizes]
    errors = [np.mean((VALIDATE.y - fit.predict(VALIDATE)) ** 2) for fit in path]
    assert result.path["validate_ase"].tolist() == approx(errors)
    assert result.terms == path[np.argmin(errors)].terms
    assert result.test().r2 == approx(r2(TEST.y, path[np.argmin(errors)].predict(TEST)))


def test_the_test_rows_touch_nothing_until_asked_for():
    spoiled = DATA.assign(y=DATA.y.mask(DATA.part == "TEST", 1e6))
    results = [train_validate_test(Problem(data, "y", TERMS), "part") for data in (DATA, spoiled)]
    assert repr(results[0]) == repr(results[1])
    assert "test_ase" not in results[0].path
    assert results[0].test_path()["test_ase"][results[0].step] == approx(results[0].test().ase)


def test_the_refit_uses_the_test_rows_alone():
    result = train_validate_test(PROBLEM, "part", path=[["a", "b"]])
    intervals = result.refit().coefficients[["lower", "upper"]].to_numpy()
    assert intervals == approx(Plain(TEST, ["a", "b"]).results.conf_int())
    assert "too optimistic" not in repr(result.refit())


def test_without_validation_rows_the_criterion_chooses():
    flagged = Problem(DATA.assign(train=DATA.part == "train"), "y", TERMS)
    assert train_validate_test(flagged, "train", criterion="bic").terms == best_fit(TRAIN, TERMS).terms


def test_a_random_split_is_seeded_and_keeps_groups_together():
    groups = np.arange(60) // 3
    first, again, other = (train_validate_test(PROBLEM, seed=seed, groups=groups).split for seed in (1, 1, 2))
    assert [len(rows) for rows in first] == [30, 18, 12]
    assert sum(len(set(groups[rows])) for rows in first) == 20
    assert first.test.tolist() == again.test.tolist() != other.test.tolist()


@pytest.mark.parametrize(
    ("split", "message"),
    [((0.5, 0.3, 0.3), "add up to 1"), ((0.5, 0.5), "add up to 1"), ((1, 0, 0), "0 to validate"), ("g", "holds `A`")],
)
def test_a_bad_split_is_named(split, message):
    with pytest.raises(InputError, match=message):
        train_validate_test(PROBLEM, split)
