"""What the demonstrations are made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dash.development.base_component import Component

from selector.analysis.analysis import Analysis
from selector.figures.numbers import fixed
from selector.ui.components import (
    Markup,
    Plot,
    Tree,
    View,
    button,
    card,
    el,
    name_cell,
    number_cell,
    row,
    short_formula,
)
from selector.ui.results import heading


@dataclass(frozen=True)
class Demo:
    title: str
    controls: Callable[[Analysis], Sequence[Tree]]
    cards: list[Component]
    views: list[View]


def plot_card(id: str, title: str, key: str = "") -> Component:
    return card(heading(title, key), Plot(id=id), kind="plotted")


def table_card(id: str, title: str, key: str = "") -> Component:
    return card(heading(title, key), Markup(id=id, className="scroll"))


def two_places(value: float) -> Tree:
    return number_cell(value, lambda value: fixed(value, 2))


def changed_cell(value: float, spelled: str, change: str | bool) -> Tree:
    return el("td", el("span", spelled), change and el("small", change), title=repr(float(value)))


def model_row(analysis: Analysis, terms: tuple[str, ...], *cells: Tree) -> Tree:
    pick = ["select", *analysis.model_ids([terms])]
    return row([name_cell(short_formula(terms, 20)), *cells], pick, aria_selected=terms == analysis.selected)


def stepper(action: str, noun: str, count: int, total: int) -> list[Tree]:
    return [
        button("‹ Back", [action, count - 1], disabled=count <= 1, id="demo-back"),
        button(f"Next {noun} ›", [action, count + 1], disabled=count >= total, id="demo-next"),
        el("span", f"{count:,} of {total:,}"),
    ]


def unproven(analysis: Analysis) -> Tree:
    return not analysis.search.result.complete and el("strong", "Not proven: these are the best models found so far.")
