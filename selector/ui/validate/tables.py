"""Tables of models and of coefficients, which several parts share."""

from collections.abc import Mapping

import pandas as pd

from selector.analysis.analysis import Analysis
from selector.figures.numbers import brief
from selector.models.printing import formula
from selector.ui.components import Tree, el, name_cell, number_cell, row, short_formula, table
from selector.ui.headings import Defined, defined

MOST_MODELS = 30
FEWEST_IN_COMMON = 4


def percent(share: float) -> str:
    """Never rounded to none or to all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 - 1e-12 else f"{share:.0%}"


def models_table(analysis: Analysis, models: pd.DataFrame, column: str, heading: Tree) -> Tree:
    """Long models are easier to tell apart without the terms that they all have."""
    shown = models.head(MOST_MODELS)
    common = analysis.problem.ordered(set.intersection(*map(set, shown["terms"])))
    if len(common) < FEWEST_IN_COMMON or len(shown) == 1:
        common = ()

    def line(terms: tuple[str, ...], share: float, model_id: str) -> Tree:
        own = [term for term in terms if term not in common]
        words = "… alone" if common and not own else short_formula(["…", *own] if common else own, 12)
        cells = [el("td.name", words, title=formula(terms)), number_cell(share, "{:.1%}".format)]
        return row(cells, ["select", model_id], aria_selected=terms == analysis.selected)

    rows = map(line, shown["terms"], shown[column], analysis.model_ids(shown["terms"]), strict=True)
    title = el("abbr", f"Model (… is the {len(common)} terms they all have)", title=formula(common))
    return table([title if common else "Model", heading], rows, "filling.wrapping")


def coefficients_table(coefficients: pd.DataFrame, headings: Mapping[str, Defined]) -> Tree:
    """A factor's categories are listed under its name, which leaves them room."""
    rows = []
    for term, lines in coefficients.groupby("term", sort=False):
        is_factor = len(lines) > 1 and all(name.startswith(f"{term}[") for name in lines.index)
        if is_factor:
            rows.append(row([el("td.name", term, title=term, colSpan=len(headings) + 1)]))
        for name, *values in lines[list(headings)].itertuples():
            label = el("td.name.category", name[len(term) + 1 : -1], title=name) if is_factor else name_cell(name)
            rows.append(row([label, *(number_cell(value, lambda v: brief(v) if v else "0") for value in values)]))
    return table(["", *map(defined, headings.values())], rows, "filling")
