"""Demonstrations of how much R² survives on new rows: by formula, and fold by fold."""

import pandas as pd

from selector.analysis import demos
from selector.analysis.analysis import Analysis
from selector.analysis.job import Job
from selector.analysis.validation_jobs import cross_job
from selector.errors import InputError
from selector.figures import demos as figures
from selector.figures.numbers import brief, fixed
from selector.ui.components import Tree, el, link, number_cell, plot_views, table
from selector.ui.headings import defined
from selector.ui.learn.demo_parts import Demo, model_row, plot_card, stepper, table_card
from selector.ui.results import result_markup, result_plot
from selector.validation.cross import CrossValidation
from selector.validation.shrinkage import BY_SQUARES
from selector.validation.wording import wording_of

MOST_FOLDS_LISTED = 100
TO_SHRINKAGE = ["look", "validate_view", "shrinkage"], ["look", "screen", "validate"]


def _herzberg_controls(analysis: Analysis) -> list[Tree]:
    own = demos.herzberg_estimates(analysis, own_rows=True).iloc[0]
    words = (
        f"With n = {analysis.problem.n:,} and k = {analysis.model.p - 1}, n/k is {fixed(own['ratio'], 1)}, and an R² "
        f"of {fixed(own['r2'], 3)} should shrink to {fixed(own['random'], 3)} on new rows, by "
    )
    source = defined(BY_SQUARES["herzberg_random"], "Herzberg's formula")
    return [el("p", words, source, ". ", link("Allow for the search", *TO_SHRINKAGE))]


def _folds_job(analysis: Analysis) -> Job[CrossValidation]:
    if not analysis.problem.law.is_least_squares:
        return Job("folds", "", error=demos.ONLY_LEAST_SQUARES)
    return cross_job(analysis)


def _drawn(analysis: Analysis, check: CrossValidation) -> pd.DataFrame:
    return check.folds[check.folds["repeat"] == 1].head(analysis.spec.view.demo.folds)


def _folds_controls(analysis: Analysis) -> list[Tree]:
    job = _folds_job(analysis)
    if (check := job.result) is None:
        raise InputError(job.error or "Working it out…")
    count, total = len(_drawn(analysis, check)), int((check.folds["repeat"] == 1).sum())
    together = f"Together: R² {fixed(check.honest_r2, 3)}, against {fixed(check.apparent_r2, 3)} on the rows fitted."
    return [*stepper("draw_folds", "fold", count, total), count == total and el("strong", together)]


def _folds_table(analysis: Analysis, check: CrossValidation) -> Tree:
    rows = (
        model_row(analysis, fold.terms, str(fold.fold), f"{fold.rows:,}", number_cell(fold.mse, brief))
        for fold in _drawn(analysis, check).tail(MOST_FOLDS_LISTED).iloc[::-1].itertuples()
    )
    error = defined(wording_of(check.problem).error_definition)
    return table(["The other rows choose", "Fold", "Rows", error], rows, "filling.wrapping")


HERZBERG = Demo(
    "Shrinkage against n/k",
    _herzberg_controls,
    [plot_card("herzberg-plot", "Herzberg's estimates", "for this R² and k, as n varies")],
    plot_views(
        "herzberg-plot",
        lambda a: figures.herzberg_plot(demos.herzberg_estimates(a)),
        lambda a: a.model_key,
        lambda a: figures.herzberg_marks(demos.herzberg_estimates(a, own_rows=True).iloc[0]),
    ),
)
FOLDS = Demo(
    "One fold at a time",
    _folds_controls,
    [plot_card("drawn-folds-plot", "The hidden rows"), table_card("drawn-folds-table", "Each fold's search")],
    [
        result_markup("drawn-folds-table", _folds_job, _folds_table),
        *result_plot(
            "drawn-folds-plot",
            _folds_job,
            lambda a, c: figures.drawn_folds_plot(c.predictions, _drawn(a, c)["fold"].tolist(), a.problem.response),
            depends=lambda a: a.spec.view.demo.folds,
        ),
    ],
)
