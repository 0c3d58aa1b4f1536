"""Shrinkage: the textbook corrections of R², beside the bootstrap that repeats the search."""

import math

from selector.analysis.analysis import Analysis
from selector.analysis.validating import what_is_judged
from selector.analysis.validation_jobs import shrinkage_job
from selector.figures.estimates import optimism_plot
from selector.figures.numbers import brief, fixed
from selector.models.printing import formula
from selector.ui.components import Markup, Plot, Tree, card, el, group, name_cell, number_cell, row, table
from selector.ui.headline import model_link
from selector.ui.validate.controls import method_field, number_field, seconds_field, seed_field
from selector.ui.validate.parts import heading, part, result_markup, result_plot
from selector.validation.shrinkage import Shrinkage

ESTIMATES = {
    "apparent": ("Apparent", "The fit to the rows at hand"),
    "adjusted": ("Adjusted (Wherry)", "The true equation for these terms, in the population"),
    "jackknife": ("Jackknife", "The same, with the bias found by leaving each row out"),
    "herzberg_fixed": ("Herzberg, fixed X", "This equation, on new responses at the same predictor values"),
    "herzberg_random": ("Herzberg, random X", "This equation, on new rows from a normal population"),
    "press": ("Predicted R² (PRESS)", "Each row, predicted from the others"),
    "bootstrap": ("Bootstrap, search repeated", "New rows, after allowing for the choice of terms"),
}

CARDS = [
    card(heading("Estimates of R²", "only the last allows for the search"), Markup(id="shrinkage-table"), kind="wide"),
    card(heading("Optimism", "the gap between the two heaps"), Plot(id="optimism-plot"), kind="wide"),
]


def _options(analysis: Analysis) -> list[Tree]:
    resamples = number_field(analysis, "Resamples", "resamples")
    return [method_field(analysis), resamples, seed_field(analysis), seconds_field(analysis)]


def _finding(analysis: Analysis, result: Shrinkage) -> Tree:
    if math.isnan(result.corrected_r2):
        return "These rows are too few for the bootstrap to allow for the search, and the other estimates do not try."
    return group(
        "Allowing for the search, the R² of ",
        model_link(analysis, result.terms, formula(result.terms, 4)),
        f" goes from {fixed(result.table.loc['apparent', 'r2'], 2)} to ",
        el("strong", fixed(result.corrected_r2, 2)),
        ".",
    )


def _notes(analysis: Analysis, result: Shrinkage) -> list[str]:
    if math.isnan(result.corrected_r2):
        return result.notes
    optimism, error = (fixed(value, 3) for value in result.optimism)
    drawn = f"The optimism is {optimism}, give or take {error} for drawing only {len(result.resamples):,} resamples."
    return [*result.notes, drawn, what_is_judged(analysis)]


def _table(analysis: Analysis, result: Shrinkage) -> Tree:
    apparent, more = result.table.loc["apparent", "r2"], {"press": f"; PRESS is {brief(result.press, 5)}"}
    rows = (
        row(
            [
                name_cell(ESTIMATES[name][0]),
                *(number_cell(value, lambda value: fixed(value, 4)) for value in (r2, apparent - r2)),
                name_cell(ESTIMATES[name][1] + more.get(name, "")),
            ],
            kind="taken ruled" if name == "bootstrap" else "",
        )
        for name, r2 in result.table["r2"].items()
    )
    return table(["", "R²", "Shrinkage", "What it estimates"], rows, "ends-in-model")


PART = part(
    "shrinkage",
    "Shrinkage",
    shrinkage_job,
    _options,
    _finding,
    CARDS,
    [
        result_markup("shrinkage-table", shrinkage_job, _table),
        *result_plot("optimism-plot", shrinkage_job, lambda _, result: optimism_plot(result)),
    ],
    _notes,
)
