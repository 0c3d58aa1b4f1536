"""The demonstration of what leaving out a control does to a coefficient."""

import pandas as pd

from selector.analysis import demos
from selector.analysis.analysis import Analysis
from selector.figures import demos as figures
from selector.figures.numbers import brief
from selector.models.controls import SLOPE, omitted_controls
from selector.ui.components import Tree, field, markup_view, name_cell, number_cell, plot_views, row, select, table
from selector.ui.headings import defined
from selector.ui.learn.demo_parts import Demo, plot_card, table_card


def _control_controls(analysis: Analysis) -> list[Tree]:
    terms = {term: term for term in demos.single_terms(analysis)}
    return [field("Coefficient of", select(terms, demos.term_of_interest(analysis), ["look", "term"]))]


def _biases(analysis: Analysis) -> tuple[str, float, pd.DataFrame]:
    term, coefficients = demos.term_of_interest(analysis), analysis.model.coefficients
    biases = demos.control_biases(analysis, term)
    return term, coefficients.loc[coefficients["term"] == term, "estimate"].dropna().iloc[0], biases


def _control_table(analysis: Analysis) -> Tree:
    *_, biases = _biases(analysis)
    rows = (
        row([name_cell(control), *(number_cell(value, lambda value: brief(value, 5)) for value in values)])
        for control, *values in biases.itertuples()
    )
    product = "Its effect", defined(SLOPE, "× its slope"), defined(omitted_controls, "= bias")
    return table(["Left out", *product, "Coefficient"], rows, "filling")


CONTROL = Demo(
    "An omitted control",
    _control_controls,
    [
        plot_card("control-plot", "Leave one control out"),
        table_card("control-table", "Where the bias comes from"),
    ],
    [
        markup_view("control-table", _control_table),
        *plot_views(
            "control-plot", lambda a: figures.control_plot(*_biases(a)), lambda a: (a.model_key, a.spec.view.term)
        ),
    ],
)
