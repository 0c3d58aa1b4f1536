"""The screen of the demonstrations: views made for the lessons, which work on any analysis."""

from collections.abc import Iterator

from dash import html

from selector.analysis.analysis import Analysis
from selector.ui.components import Markup, Screen, View, card, el, markup_view, select
from selector.ui.learn import demo_control, demo_criteria, demo_shrinkage

DEMOS = {
    "sequence": demo_criteria.SEQUENCE,
    "cp": demo_criteria.CP,
    "penalty": demo_criteria.PENALTY,
    "conventions": demo_criteria.THREE_AICS,
    "control": demo_control.CONTROL,
    "herzberg": demo_shrinkage.HERZBERG,
    "folds": demo_shrinkage.FOLDS,
}

LAYOUT = [
    card(Markup(id="demo-choice"), Markup(id="demo-controls"), kind="part-top"),
    *(html.Div(demo.cards, className=f"demo demo-{name}") for name, demo in DEMOS.items()),
]


def _views(analysis: Analysis) -> Iterator[View]:
    shown = analysis.spec.view.demo.shown
    titles = {name: demo.title for name, demo in DEMOS.items()}
    yield markup_view("demo-choice", lambda _: select(titles, shown, ["open_demo"], aria_label="Demonstration"))
    yield markup_view("demo-controls", lambda a: el("div.line", *DEMOS[shown].controls(a)))
    yield from DEMOS[shown].views


SCREEN = Screen("demo", "Demonstration", LAYOUT, _views)
