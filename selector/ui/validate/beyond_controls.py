"""What the lasso, stability, the luck test and averaging share on the screen."""

from collections.abc import Callable
from typing import TypeVar

import pandas as pd

from selector.analysis.analysis import Analysis
from selector.analysis.job import Job
from selector.analysis.validating import groups_of, procedure_of
from selector.models.printing import formula
from selector.ui.components import Tree, el, entry, field, number_cell, row, select, table
from selector.ui.validate.controls import column_choices, method_field, seconds_field, seed_field

T = TypeVar("T")
MOST_MODELS = 30


def percent(share: float) -> str:
    """Never rounded to none or to all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 - 1e-12 else f"{share:.0%}"


def count_field(analysis: Analysis, label: str, name: str, hint: str | None = None) -> Tree:
    return field(label, entry(getattr(analysis.spec.beyond, name), ["set_beyond", name], name=name), title=hint)


def repeat_fields(analysis: Analysis, *own: Tree) -> list[Tree]:
    groups, hint = groups_of(analysis), "A column that marks rows which belong together"
    chooser = select(column_choices(analysis, "None", groups), groups, ["set_groups"], name="groups")
    groups_field = field("Groups", chooser, title=hint)
    return [method_field(analysis), *own, groups_field, seed_field(analysis), seconds_field(analysis)]


def subsample_fields(analysis: Analysis) -> list[Tree]:
    share = count_field(analysis, "% of rows", "percent", "The share of the rows, or of the groups, in each subsample")
    return repeat_fields(analysis, count_field(analysis, "Subsamples", "subsamples"), share)


def repeating_job(analysis: Analysis, name: str, function: Callable[..., T], **own: float) -> Job[T]:
    """Runs a function that repeats the spec's procedure."""
    problem, procedure = analysis.problem, procedure_of(analysis)
    options = own | {"groups": groups_of(analysis), "seed": analysis.spec.validation.seed}
    return analysis.job(
        name, (procedure, options), lambda progress: function(problem, procedure, progress=progress, **options)
    )


def subsampling_job(analysis: Analysis, name: str, function: Callable[..., T]) -> Job[T]:
    options = analysis.spec.beyond
    return repeating_job(analysis, name, function, samples=options.subsamples, fraction=options.percent / 100)


def models_table(analysis: Analysis, models: pd.DataFrame, column: str, heading: str) -> Tree:
    shown = models.head(MOST_MODELS)
    rows = (
        row(
            [el("td.name", formula(terms, 12), title=formula(terms)), number_cell(share, "{:.1%}".format)],
            ["select", model_id],
            aria_selected=terms == analysis.selected,
        )
        for terms, share, model_id in zip(
            shown["terms"], shown[column], analysis.model_ids(shown["terms"]), strict=True
        )
    )
    return table(["Model", heading], rows, "filling.wrapping")
