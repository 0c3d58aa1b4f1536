from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import special

import selector
from selector.validation.averaging import average_by_resampling, average_models, averaged_fit
from selector.validation.progress import Progress
from selector.validation.samples import Sampler
from selector.validation.subsamples import subsamples
from tests.samples import mixed_table

pytestmark = pytest.mark.filterwarnings("error")
DATA, TERMS = mixed_table(5), [*"abcg"]
SUBSETS = [terms for size in range(5) for terms in combinations(TERMS, size)]


def problem_of(data=DATA):
    return selector.Problem(data, "y", TERMS, weights="w")


def by_statsmodels(models, data=DATA):
    return [smf.wls("y ~ " + " + ".join(["1", *terms]), data, weights=data["w"]).fit() for terms in models]


def assert_is_the_mixture(average, fits, weights):
    def mixed(estimates, errors):
        mean = weights @ estimates
        return np.transpose([mean, np.sqrt(weights @ (errors**2 + (estimates - mean) ** 2))])

    names = [name.replace("[", "[T.") for name in average.coefficients.index]
    own = (np.array([getattr(fit, n).reindex(names, fill_value=0) for fit in fits]) for n in ("params", "bse"))
    assert_allclose(average.coefficients[["estimate", "std_error"]], mixed(*own))
    new_rows = mixed_table(6, n=8)
    predictions = [fit.get_prediction(new_rows, weights=1) for fit in fits]
    own = (np.array([getattr(p, name) for p in predictions]) for name in ("predicted_mean", "se_mean"))
    assert_allclose(average.predict(new_rows)[["predicted", "std_error"]], mixed(*own))


@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_the_average_is_that_of_every_subset_fitted_by_statsmodels(criterion):
    average, fits = average_models(problem_of(), criterion), by_statsmodels(SUBSETS)
    weights = special.softmax([-getattr(fit, criterion) / 2 for fit in fits])
    assert average.covers == f"{criterion.upper()} weights over all 16 allowed models"
    assert_allclose(average.importance[TERMS], weights @ [[term in terms for term in TERMS] for terms in SUBSETS])
    assert_is_the_mixture(average, fits, weights)


def test_resampling_weighs_models_by_how_often_they_win():
    average = average_by_resampling(problem_of(), criterion="aic", samples=25, seed=2)
    drawn = subsamples(np.arange(60), 0.63, 25, np.random.default_rng(2))
    winners = pd.Series([selector.best_models(problem_of(DATA.iloc[rows]), "aic").table["terms"][0] for rows in drawn])
    shares = winners.value_counts(normalize=True)
    assert len(shares) > 1
    assert dict(average.models.to_numpy()) == pytest.approx(shares.to_dict())
    assert_is_the_mixture(average, by_statsmodels(shares.index), shares.to_numpy())


def test_a_training_samples_average_uses_its_own_rows_alone():
    fits = by_statsmodels(SUBSETS, DATA[:40])
    expected = special.softmax([-fit.bic / 2 for fit in fits]) @ [fit.predict(DATA[40:]) for fit in fits]
    found = averaged_fit(Sampler(problem_of()).sample(np.arange(40)), "bic")
    assert_allclose(found.predict(np.arange(40, 60)), expected)


def test_it_says_which_models_the_weights_cover():
    hitters, progress = selector.Problem(selector.example("hitters"), "Salary"), Progress()
    average = average_models(hitters, "bic", progress=progress)
    assert average.covers == "BIC weights over the best 10,000 models" and "may still count" in average.notes[0]
    assert average.models["terms"][0] == ("AtBat", "Hits", "Walks", "CRBI", "Division", "PutOuts")
    assert progress.fraction == 1


def test_the_models_left_out_are_called_negligible_only_when_they_are():
    weights = np.sort(special.softmax([-fit.bic / 2 for fit in by_statsmodels(SUBSETS)]))[::-1]
    called = [n for n in range(1, 16) if "less than 1%" in average_models(problem_of(), "bic", n).notes[0]]
    assert weights[min(called) :].sum() < 0.01


def test_stop_ends_a_search_that_could_not_finish():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 151))).add_prefix("x")
    progress = Progress()
    progress.stop()
    average = average_models(selector.Problem(data, "x0"), "aic", time_limit=None, progress=progress)
    assert "cut short" in average.covers and average.models["weight"].sum() == pytest.approx(1)


def test_predictions_return_to_the_original_scale():
    problem = selector.Problem(DATA, "log(w)", TERMS)
    alone = average_models(problem, "aic", n_best=1)
    expected = selector.fit(problem, alone.models["terms"][0]).predict(DATA)["predicted"]
    assert_allclose(alone.predict(DATA)["predicted"], expected)


def test_only_information_criteria_give_weights():
    with pytest.raises(selector.InputError, match="Choose from `aic`"):
        average_models(problem_of(), "cp")
