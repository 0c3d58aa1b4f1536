"""Shrinkage: the textbook corrections of R², beside the bootstrap that repeats the search."""

import math

from selector.analysis.analysis import Analysis
from selector.analysis.validating import what_is_judged
from selector.analysis.validation_jobs import shrinkage_job
from selector.figures.estimates import optimism_plot
from selector.figures.numbers import brief, fixed
from selector.ui.components import (
    Markup,
    Plot,
    Tree,
    card,
    el,
    group,
    name_cell,
    number_cell,
    row,
    short_formula,
    table,
)
from selector.ui.headings import defined
from selector.ui.headline import model_link
from selector.ui.results import heading_view, result_markup, result_plot
from selector.ui.validate.controls import method_field, number_field, seconds_field, seed_field
from selector.ui.validate.parts import part
from selector.validation.shrinkage import CORRECTED, MEASURES, SHRINKAGE, Shrinkage
from selector.validation.wording import wording_of

CORRECTED_BY = {
    "slope": "The bootstrap; below 1, predictions are too extreme",
    "heuristic": "A formula that ignores the search",
}

CARDS = [
    card(Markup(id="shrinkage-head", className="card-head"), Markup(id="shrinkage-table"), kind="wide"),
    card(Markup(id="optimism-head", className="card-head"), Plot(id="optimism-plot"), kind="wide"),
]


def _options(analysis: Analysis) -> list[Tree]:
    resamples = number_field(analysis, "Resamples", "resamples")
    return [method_field(analysis), resamples, seed_field(analysis), seconds_field(analysis)]


def _finding(analysis: Analysis, result: Shrinkage) -> Tree:
    if math.isnan(result.corrected_r2):
        return "These rows are too few for the bootstrap to allow for the search, and the other estimates do not try."
    return group(
        f"Allowing for the search, the {wording_of(result.problem).r2} of ",
        model_link(analysis, result.terms, short_formula(result.terms, 4)),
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


def _optimism_head(analysis: Analysis) -> tuple[str, str]:
    if analysis.groups or analysis.order:
        return "Optimism", "how far the rows left out fall below the apparent fit"
    return "Optimism", "the gap between the two heaps"


def _table(analysis: Analysis, result: Shrinkage) -> Tree:
    apparent, more = result.table.loc["apparent", "r2"], {"press": f"; PRESS is {brief(result.press, 5)}"}
    rows = (
        row(
            [
                el("td.name", defined(result.estimates[name])),
                *(number_cell(value, lambda value: fixed(value, 4)) for value in (r2, apparent - r2)),
                name_cell(result.estimates[name].meaning + more.get(name, "")),
            ],
            kind="taken ruled" if name == "bootstrap" else "",
        )
        for name, r2 in result.table["r2"].items()
    )
    headings = ["", wording_of(result.problem).r2_title, defined(SHRINKAGE), "What it estimates"]
    return group(table(headings, rows, "ends-in-model"), len(result.measures) > 0 and _measures(result))


def _measures(result: Shrinkage) -> Tree:
    rows = (
        row(
            [
                el("td.name", defined(MEASURES[name])),
                *(number_cell(value, lambda value: fixed(value, 4)) for value in figures),
                name_cell(CORRECTED_BY.get(name, "The bootstrap, search repeated")),
            ]
        )
        for name, *figures in result.measures.itertuples()
    )
    return table(["", "Apparent", defined(CORRECTED), "Corrected by"], rows, "ends-in-model")


PART = part(
    "shrinkage",
    "Shrinkage",
    shrinkage_job,
    _options,
    _finding,
    CARDS,
    [
        heading_view(
            "shrinkage-head",
            lambda a: (f"Estimates of {wording_of(a.problem).r2}", "only the bootstrap allows for the search"),
        ),
        heading_view("optimism-head", _optimism_head),
        result_markup("shrinkage-table", shrinkage_job, _table),
        *result_plot("optimism-plot", shrinkage_job, lambda _, result: optimism_plot(result)),
    ],
    _notes,
)
