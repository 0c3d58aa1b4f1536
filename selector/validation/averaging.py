"""An average of many models in place of one winner.

For a training sample, `averaged_fit(sample, criterion).predict(fold.test)` averages with that sample's own weights.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import counted, one_of, whole_number
from selector.models.comparison import akaike_weights
from selector.models.criteria import Criterion, criterion_named
from selector.search.engines import is_few
from selector.search.subsets import MOST_BEST, POLL_SECONDS, Search
from selector.terms.problem import Problem
from selector.validation.arrangement import arranged
from selector.validation.averaged_model import AveragedModel
from selector.validation.checks import seeded, units_to_draw
from selector.validation.procedure import Procedure, Tally
from selector.validation.progress import Progress
from selector.validation.samples import Fit, Sample, Sampler, predictions
from selector.validation.strata import strata_of
from selector.validation.subsamples import (
    FRACTION,
    MOST_SAMPLES,
    model_shares,
    settled_procedure,
    stopped_note,
    subsamples,
)

WEIGHING_CRITERIA = ("aic", "aicc", "bic", "ebic", "qaic", "qbic", "qebic")
MODELS_AVERAGED = 1000
NARROW = 30  # With up to this many columns, least squares can average ten times as many in about a second.
MODELS_IN_TRAINING = 100
NEGLIGIBLE = 0.01
PERCENT = 100


def average_models(
    problem: Problem,
    criterion: str | None = None,
    n_best: int | None = None,
    max_size: int | None = None,
    time_limit: float | None = 60,
    progress: Progress | None = None,
) -> AveragedModel:
    """Average with weights exp(−Δ/2), where Δ is a model's distance from the best on AIC, AICc, BIC or extended BIC.

    Overdispersed counts are weighed by QAIC unless `criterion` says otherwise.
    The weights cover the `n_best` models; by default every subset of up to 10 terms, and else the best 10,000,
    or 1,000 with over 30 design columns or in another family.
    """
    chosen = criterion_named(problem, criterion and one_of("criterion for weights", criterion, WEIGHING_CRITERIA))
    if n_best is None and not is_few(problem):
        n_best = MOST_BEST if problem.law.is_least_squares and problem.width <= NARROW else MODELS_AVERAGED
    count = MOST_BEST if n_best is None else whole_number("n_best", n_best, 1, MOST_BEST)
    search = Search(problem, count, max_size, time_limit, chosen.name, every_size=False)
    result = _watched(search, progress).result() if progress else search.finish()
    models = _weighed(problem, result.table, chosen)
    limit = "" if max_size is None else f" of size up to {max_size:,}"
    if not result.complete:
        covers = f"the best {counted(len(models), 'model')}{limit} found before the search was cut short"
    elif len(models) < count:
        covers = f"all {counted(len(models), 'allowed model')}{limit}"
    else:
        covers = f"the best {counted(len(models), 'model')}{limit}"
    notes = [_left_out(problem, models["weight"].to_numpy())] if result.complete and len(models) == count else []
    return AveragedModel(problem, models, f"{chosen.label} weights over {covers}", notes)


def average_by_resampling(
    problem: Problem,
    method: str | Procedure = "best_subsets",
    criterion: str | None = None,
    samples: int = 1000,
    fraction: float = FRACTION,
    groups: str | ArrayLike | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    *,
    order: str | ArrayLike | None = None,
    **options: Any,
) -> AveragedModel:
    """Weigh each model by the share of subsamples that choose it, and fit it to all the rows.

    Subsamples are those of `stability`, and `options` are those of a `Procedure`.
    """
    problem, groups, order, settled = arranged(problem, groups, order)
    procedure = settled_procedure(problem, method, criterion, **options)
    samples, sampler, tally = whole_number("samples", samples, 1, MOST_SAMPLES), Sampler(problem), Tally()
    units = units_to_draw(problem, groups, order)
    drawn = subsamples(units, fraction, samples, seeded(seed), strata_of(problem, units))
    tracked = (progress or Progress()).track(drawn, samples)
    chosen = [tally.count(procedure.apply(sampler.sample(rows), progress=progress)).terms for rows in tracked]
    models = model_shares(chosen).rename(columns={"share": "weight"})
    covers = (
        f"resampling weights over the {counted(len(models), 'model')} that {procedure.describe(problem)} chose "
        f"in {counted(len(chosen), 'subsample')}"
    )
    notes = stopped_note(len(chosen), samples, "subsamples") + tally.notes + settled
    return AveragedModel(problem, models, covers, notes)


class Blend(NamedTuple):
    fits: list[Fit]
    weights: np.ndarray

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Probabilities and counts are averaged as they are, and not through the link."""
        each = predictions(self.fits, rows)
        return np.minimum(each @ self.weights, each.max(axis=1))  # Rounding must not take a probability past 1.


def averaged_fit(
    sample: Sample,
    criterion: str | None = None,
    max_size: int | None = None,
    time_limit: float | None = 2,
    progress: Progress | None = None,
) -> Blend:
    """The average of the sample's best 100 models. A criterion that gives no weights yields to the default one."""
    smallest = sample.fit(sample.forced)
    if sample.is_flat:
        return Blend([smallest], np.ones(1))
    chosen = criterion_named(sample, criterion if criterion in WEIGHING_CRITERIA else None)
    if np.isinf(chosen.loss(sample, smallest.rss, smallest.size + 1)):  # Too few rows for it to have any value.
        return Blend([smallest], np.ones(1))
    search = Search(sample, MODELS_IN_TRAINING, max_size, time_limit, chosen.name, threads=1, every_size=False)
    with (progress or Progress()).searching(search.stop):
        models = _weighed(sample, search.finish().table, chosen)
    return Blend([sample.fit(terms) for terms in models["terms"]], models["weight"].to_numpy())


def _left_out(problem: Problem, weights: np.ndarray) -> str:
    """No model left out is heavier than the last one listed, which bounds their total."""
    others = 2.0 ** min(len(problem.terms) - len(problem.forced), 1000) - len(weights)
    if others * weights[-1] < NEGLIGIBLE:
        return f"All the models left out would together hold less than {NEGLIGIBLE:.0%}."
    return (
        f"Each model left out would weigh at most {weights[-1] / weights[0]:.2g} times the best. "
        "Together they may still count, and would raise the importance of weak terms."
    )


def _weighed(problem: Problem, table: pd.DataFrame, criterion: Criterion) -> pd.DataFrame:
    weights = akaike_weights(criterion.losses(problem, table))
    return table[["terms"]].assign(weight=weights, **{criterion.name: table[criterion.name]})


def _watched(search: Search, progress: Progress) -> Search:
    """The search after its end, with its progress passed on in steps of a percent."""
    try:
        search.start()
        for step in progress.track(range(1, PERCENT + 1)):
            while not (progress.stopped or search.progress * PERCENT > step or search.wait(POLL_SECONDS)):
                pass
    finally:
        search.stop()
    search.wait()
    return search
