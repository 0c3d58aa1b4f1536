"""Averaging: the importance of terms, averaged coefficients, the heaviest models, and averaged predictions."""

import numpy as np
from dash import html

from selector.analysis.analysis import Analysis
from selector.analysis.predictions import typed_rows
from selector.analysis.validation_jobs import PLAIN, averaging_job, weights_of
from selector.figures.numbers import brief
from selector.figures.shares import importance_plot, share_marks
from selector.models.comparison import akaike_weights
from selector.models.criteria import QUASI, counterpart
from selector.ui.components import (
    Markup,
    Plot,
    Tree,
    card,
    el,
    field,
    group,
    number_cell,
    row,
    select,
    table,
)
from selector.ui.headings import Defined, defined
from selector.ui.headline import model_link
from selector.ui.results import heading, result_markup, result_plot
from selector.ui.validate.controls import subsample_fields
from selector.ui.validate.parts import part
from selector.ui.validate.tables import coefficients_table, models_table, percent
from selector.validation.averaged_model import (
    ABOUT_AVERAGES,
    AVERAGE_INTERVAL,
    AVERAGE_PREDICTION,
    IMPORTANCE,
    AveragedModel,
)
from selector.validation.stability import CHOSEN_IN

MOST_OF_THE_WEIGHT = 0.9
THROUGH_THE_LINK = {
    "binomial": "Coefficients are log odds; predictions average the models' probabilities.",
    "poisson": "Coefficients are log rates; predictions average the models' expected counts.",
}

CARDS = [
    card(
        heading(defined(IMPORTANCE), "ringed: in the selected model"),
        html.Div(Plot(id="importance"), className="scroll shares", tabIndex=0),
    ),
    card(
        heading("Averaged coefficients", "an absent term counts as 0"),
        Markup(id="averaged-coefficients", className="scroll"),
    ),
    card(heading("Heaviest models", "click to select"), Markup(id="averaged-models", className="scroll")),
    card(heading("Predictions", "for the rows typed on Predict"), Markup(id="averaged-rows", className="scroll")),
]


def _options(analysis: Analysis) -> list[Tree]:
    own, weights = (counterpart(analysis.problem, name) for name in QUASI), weights_of(analysis)
    choices = {PLAIN.get(criterion.name, criterion.name): criterion.label for criterion in own}
    choices |= {"resampling": "Resampling"}
    chooser = field("Weights", select(choices, PLAIN.get(weights, weights), ["set_beyond", "weights"], name="weights"))
    return [chooser, *(subsample_fields(analysis) if weights_of(analysis) == "resampling" else [])]


def _finding(analysis: Analysis, average: AveragedModel) -> Tree:
    terms, weights = average.models["terms"].iloc[0], average.models["weight"]
    needed = int(np.searchsorted(weights.cumsum(), MOST_OF_THE_WEIGHT - 1e-9)) + 1
    rest = (
        f", and it takes {needed:,} of the {len(weights):,} covered to hold {MOST_OF_THE_WEIGHT:.0%}."
        if needed > 1
        else "."
    )
    share = el("strong", percent(weights.iloc[0]))
    return group("The heaviest model, ", model_link(analysis, terms), ", holds ", share, " of the weight", rest)


def _notes(analysis: Analysis, average: AveragedModel) -> list[str]:
    untiered = analysis.haystack and weights_of(analysis) != "resampling"
    return [
        f"Uses {average.covers}.",
        *average.notes,
        *(["Haystack terms count as ordinary candidates here."] if untiered else []),
        *([] if analysis.problem.law.is_least_squares else [THROUGH_THE_LINK[analysis.problem.family]]),
        "An unconditional standard error (SE) includes the models' disagreement.",
        *(["Unlike the selected model's errors, it takes rows as independent."] if analysis.dependence else []),
    ]


def _models(analysis: Analysis, average: AveragedModel) -> Tree:
    weight: Defined = CHOSEN_IN if weights_of(analysis) == "resampling" else akaike_weights
    return models_table(analysis, average.models, "weight", defined(weight, "Weight"))


def _coefficients(_: Analysis, average: AveragedModel) -> Tree:
    ordered = average.coefficients.sort_values("importance", ascending=False, kind="stable")
    return coefficients_table(ordered, ABOUT_AVERAGES)


def _predictions(analysis: Analysis, average: AveragedModel) -> Tree:
    level = analysis.spec.new_rows.level
    new_rows = typed_rows(analysis.of(analysis.spec.but(selected=average.terms)))
    selected = analysis.model.predict(typed_rows(analysis), level)["predicted"]
    found = average.predict(new_rows, level).assign(selected=selected)
    rows = (
        row(
            [
                str(line.Index),
                number_cell(line.predicted, brief),
                f"{brief(line.fit_lower)} to {brief(line.fit_upper)}",
                number_cell(line.selected, brief),
            ]
        )
        for line in found.itertuples()
    )
    interval = defined(AVERAGE_INTERVAL, f"{100 * level:g}% for the fit")
    return group(
        table(["Row", defined(AVERAGE_PREDICTION), interval, "Selected model"], rows, "numbered"),
        el("p.small", "A predictor with no typed value is at its median, or its commonest category."),
    )


VIEWS = [
    *result_plot(
        "importance",
        averaging_job,
        lambda _, average: importance_plot(average),
        lambda a, average: share_marks(average.importance, a.selected),
    ),
    result_markup("averaged-coefficients", averaging_job, _coefficients),
    result_markup("averaged-models", averaging_job, _models),
    result_markup("averaged-rows", averaging_job, _predictions),
]

PART = part("averaging", "Averaging", averaging_job, _options, _finding, CARDS, VIEWS, _notes)
