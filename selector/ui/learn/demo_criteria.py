"""Demonstrations of what the criteria reward, and how they relate."""

import math

from selector.analysis import demos
from selector.analysis.analysis import Analysis
from selector.figures import demos as figures
from selector.figures.numbers import fixed, p_text, score
from selector.figures.theme import Mark
from selector.models.criteria import CRITERIA, PARAMETERS
from selector.models.moves import DF, P_VALUE, f_test
from selector.search.penalty import penalty_path, winner_at
from selector.ui.components import Tree, button, el, group, markup_view, name_cell, number_cell, plot_views, row, table
from selector.ui.headings import defined
from selector.ui.headline import model_link
from selector.ui.learn.demo_parts import (
    Demo,
    changed_cell,
    model_row,
    plot_card,
    stepper,
    table_card,
    two_places,
    unproven,
)
from selector.ui.sidebar import CONVENTIONS


def _added(analysis: Analysis) -> int:
    total = len(demos.sequence(analysis)) - 1
    return min(analysis.spec.view.demo.terms or total, total)


def _sequence_table(analysis: Analysis) -> Tree:
    models = demos.sequence(analysis)
    changes = demos.changes(models)

    def cell(count: int, name: str) -> Tree:
        value, change = models.loc[count, name], changes.loc[count, name]
        return changed_cell(value, score(CRITERIA[name], value), count > 1 and figures.change_text(name, change))

    rows = (
        row(
            [name_cell(f"+ {model.added}"), *(cell(model.Index, name) for name in changes)],
            ["select", *analysis.model_ids([model.terms])],
            aria_selected=model.terms == analysis.selected,
        )
        for model in models.loc[1 : _added(analysis)].itertuples()
    )
    return table(["", *(defined(CRITERIA[name]) for name in changes)], rows, "with-changes")


def _sequence_marks(analysis: Analysis) -> list[Mark]:
    shown = demos.sequence(analysis).loc[1 : _added(analysis)]
    return figures.sequence_marks(shown, list(demos.SEQUENCE_CRITERIA), analysis.selected)


def _cp_table(analysis: Analysis) -> Tree:
    rows = (
        model_row(
            analysis,
            model.terms,
            str(model.p),
            str(analysis.problem.p_full - model.p),
            two_places(model.f),
            number_cell(model.p_value, p_text),
            two_places(model.cp),
        )
        for model in demos.omitted_tests(analysis).itertuples()
    )
    tests = defined(DF, "d"), defined(f_test, "F"), defined(P_VALUE, "p-value")
    return table(["Model", defined(PARAMETERS), *tests, defined(CRITERIA["cp"])], rows, "filling.wrapping")


def _highest_price(analysis: Analysis) -> int:
    return max(math.ceil(1.3 * demos.prices(analysis)["bic"]), math.ceil(demos.price(analysis)), 4)


def _penalty_controls(analysis: Analysis) -> list[Tree]:
    price, chosen = demos.price(analysis), analysis.spec.view.demo.penalty
    span = {"min": 0, "max": _highest_price(analysis), "step": 0.01}
    slider = el("input", type="range", value=round(price, 2), action=["set_penalty"], id="penalty", **span)
    aic, bic = (
        button(CRITERIA[name].label, ["set_penalty", name], aria_pressed=chosen == name, id=f"penalty-{name}")
        for name in ("aic", "bic")
    )
    winner = model_link(analysis, winner_at(demos.reigns(analysis), price)["terms"])
    verdict = el("p.whole-line", f"At {fixed(price, 2)}, the winner is ", winner, ". ", unproven(analysis))
    return [el("label.field", el("span", defined(penalty_path)), slider), aic, bic, verdict]


def _penalty_marks(analysis: Analysis) -> list[Mark]:
    winner = winner_at(demos.reigns(analysis), price := demos.price(analysis))
    return [Mark(price, winner["size"])] if winner["terms"] == analysis.selected else []


def _penalty_table(analysis: Analysis) -> Tree:
    rows = (
        model_row(analysis, reign.terms, two_places(reign.lowest), two_places(reign.highest))
        for reign in demos.reigns(analysis).itertuples()
    )
    return table(["Winner", "From", "To"], rows, "filling")


def _conventions_table(analysis: Analysis) -> Tree:
    models = demos.aic_by_convention(analysis)

    def cell(at: int, name: str) -> Tree:
        value = models.loc[at, name]
        return changed_cell(value, fixed(value, 2), at > 0 and figures.change_text("aic", value - models.loc[0, name]))

    rows = (
        model_row(analysis, terms, *(cell(at, name) for name in CONVENTIONS)) for at, terms in models["terms"].items()
    )
    key = (
        "With L = n ln(RSS/n) and C = n(1 + ln 2π): R gives L + C + 2(p + 1), statsmodels L + C + 2p, and SAS's "
        "PROC REG L + 2p, as does R's step()."
    )
    return group(table(["Model", *CONVENTIONS.values()], rows, "filling.wrapping.with-changes"), el("p.small", key))


SEQUENCE = Demo(
    "Terms added in turn",
    lambda a: stepper("add_in_sequence", "term", _added(a), len(demos.sequence(a)) - 1),
    [
        plot_card("sequence-plot", "Four judges", "and the last term's effect; ✖ worse"),
        table_card("sequence-table", "The models", "with the change from the one above"),
    ],
    [
        markup_view("sequence-table", _sequence_table),
        *plot_views(
            "sequence-plot",
            lambda a: figures.sequence_plot(demos.sequence(a), demos.changes(demos.sequence(a)), _added(a)),
            lambda a: (a.problem_key, a.spec.view.demo.terms),
            _sequence_marks,
        ),
    ],
)
CP = Demo(
    "Cp and the F test",
    lambda a: [el("p", "Cp = p + d × (F − 1), where F tests the d parameters left out. ", unproven(a))],
    [table_card("cp-f-table", "The best of each size")],
    [markup_view("cp-f-table", _cp_table)],
)
PENALTY = Demo(
    "From AIC to BIC",
    _penalty_controls,
    [plot_card("penalty-plot", "The winner at every price"), table_card("penalty-table", "Where it changes")],
    [
        markup_view("penalty-table", _penalty_table),
        *plot_views(
            "penalty-plot",
            lambda a: figures.penalty_plot(demos.reigns(a), demos.prices(a), _highest_price(a)),
            lambda a: (a.ranking_key, _highest_price(a)),
            _penalty_marks,
        ),
    ],
)
THREE_AICS = Demo(
    "Three AICs",
    lambda a: [unproven(a)],
    [table_card("conventions-table", "AIC, as each program prints it", "with the gap to the best")],
    [markup_view("conventions-table", _conventions_table)],
)
