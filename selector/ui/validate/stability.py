"""Stability: how often each term and each model is chosen on subsamples, and which terms replace one another."""

from dash import html

from selector.analysis.analysis import Analysis
from selector.analysis.validation_jobs import stability_job
from selector.errors import counted
from selector.figures.numbers import fixed
from selector.figures.shares import share_marks, stability_plot
from selector.ui.components import Markup, Plot, Tree, card, el, group, name_cell, number_cell, row, table
from selector.ui.headings import defined
from selector.ui.headline import model_link
from selector.ui.results import heading, result_markup, result_plot
from selector.ui.validate.controls import subsample_fields
from selector.ui.validate.parts import part
from selector.ui.validate.tables import MOST_MODELS, models_table, percent
from selector.validation.stability import ABOUT_STAND_INS, CHOSEN_IN, NOISE_SHARE, Stability

CARDS = [
    card(
        heading("Terms", "ringed: in the selected model"),
        html.Div(Plot(id="stability-terms"), className="scroll shares", tabIndex=0),
        kind="tall",
    ),
    card(heading("Commonest models", "click to select"), Markup(id="stability-models", className="scroll")),
    card(heading("Stand-ins", "alike, and chosen in place of each other"), Markup(id="stand-ins", className="scroll")),
]


def _finding(analysis: Analysis, found: Stability) -> Tree:
    share = found.chosen.count(analysis.selected) / len(found.chosen)
    free = found.terms.loc[~found.terms["forced"], "share"]
    return group(
        "The ",
        model_link(analysis, analysis.selected, "selected model"),
        " is ",
        defined(CHOSEN_IN, "chosen in"),
        " ",
        el("strong", percent(share) if share else "none"),
        f" of the subsamples. Chosen more than half the time: {(free > 0.5).sum():,} of {len(free):,} candidates. ",
        defined(NOISE_SHARE),
        f" is chosen in {percent(found.noise_share)}.",
    )


def _notes(_: Analysis, found: Stability) -> list[str]:
    return [
        f"Repeating {found.description} gave {counted(len(found.models), 'distinct model')}.",
        "Each subsample has one more candidate, of fresh random numbers. Its rate is an average: "
        "a useless term can beat it by luck.",
        *found.notes,
    ]


def _stand_ins(_: Analysis, found: Stability) -> Tree:
    if found.stand_ins.empty:
        return el("p.reason", "No two correlated terms clearly take each other's place.")
    rows = (
        row(
            [
                name_cell(f"{pair.first} or {pair.second}"),
                number_cell(pair.correlation, lambda value: fixed(value, 2)),
                number_cell(pair.either, percent),
                number_cell(pair.both, percent),
            ]
        )
        for pair in found.stand_ins.head(MOST_MODELS).itertuples()
    )
    return table(["Pair", *map(defined, ABOUT_STAND_INS.values())], rows, "filling")


VIEWS = [
    *result_plot(
        "stability-terms",
        stability_job,
        lambda _, found: stability_plot(found),
        lambda a, found: share_marks(found.terms["share"], a.selected),
    ),
    result_markup(
        "stability-models", stability_job, lambda a, found: models_table(a, found.models, "share", defined(CHOSEN_IN))
    ),
    result_markup("stand-ins", stability_job, _stand_ins),
]

PART = part("stability", "Stability", stability_job, subsample_fields, _finding, CARDS, VIEWS, _notes)
