"""The components that `assets/` defines, and the views that fill them.

Dash spends about a millisecond on each component, which a table of coefficients cannot afford on every click. So a
region is one `Markup`, holding a plain tree of tags. React writes its strings as text, never as HTML.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dash import html
from dash.development.base_component import Component

from selector.analysis.analysis import Analysis
from selector.errors import InputError
from selector.figures.theme import Figure, Mark
from selector.models.printing import formula, shortened

TAIL_LETTERS, LONG_LETTERS = 6, 24

Tree = Any  # A string, None, or [tag, attributes, *children].
Action = Sequence[Any]  # An edit's name, then its arguments. A field adds its value as the last one.


class _Local(Component):
    _namespace = "selector"

    def __init__(self, **props: Any) -> None:
        self._type, self._valid_wildcard_attributes = type(self).__name__, []
        self._prop_names = ["id", "children", "className", "tree", "figure", "marks", "message"]
        super().__init__(**props)


class Markup(_Local):
    """Shows `tree`."""


class Plot(_Local):
    """Shows `figure`, or `message` in its place, and rings `marks` without drawing the figure again."""


class Card(_Local):
    """A card whose `className` a view sets."""


class Stage(_Local):
    """Shows nothing, and lays the page out for a lesson or a presenter as the settings in `tree` say."""


@dataclass(frozen=True)
class View:
    """Sets one property of one component. It is sent only when `depends`, or else the drawing itself, has changed."""

    id: str
    prop: str
    draw: Callable[[Analysis], Any]
    depends: Callable[[Analysis], object] | None = None

    def props(self, analysis: Analysis) -> dict[str, Any]:
        """Where one view cannot be drawn, it says why, and the others carry on."""
        try:
            return {self.prop: self.draw(analysis)} | ({"message": None} if self.prop == "figure" else {})
        except InputError as error:
            explained = el("p.reason", prose(str(error)))
            return {"figure": {"message": explained}, "marks": {"marks": []}, "tree": {"tree": explained}}[self.prop]


@dataclass(frozen=True)
class Screen:
    name: str
    title: str
    layout: list[Component]
    views: Callable[[Analysis], Iterable[View]]


def markup_view(id: str, draw: Callable[[Analysis], Tree], depends: Callable[[Analysis], object] | None = None) -> View:
    return View(id, "tree", draw, depends)


def plot_views(
    id: str,
    draw: Callable[[Analysis], Figure],
    depends: Callable[[Analysis], object],
    marks: Callable[[Analysis], list[Mark]] | None = None,
) -> list[View]:
    rings = [View(id, "marks", lambda analysis: [vars(mark) for mark in marks(analysis)])] if marks else []
    return [View(id, "figure", draw, depends), *rings]


def card(heading: Component | str, *body: Component, kind: str = "") -> Component:
    top = Markup(className="card-head", tree=el("h2", heading)) if isinstance(heading, str) else heading
    return html.Section([top, *body], className=f"card {kind}")


def el(selector: str, *children: Tree, **attributes: Any) -> Tree:
    """`el("p.note.small", ...)`. A name's underscores become hyphens, as in `aria_label`."""
    tag, *classes = selector.split(".")
    named = attributes and {name.replace("_", "-"): value for name, value in attributes.items() if value is not None}
    if classes:
        named["className"] = " ".join(classes)
    return [tag, named, *filter(None, children)]


def group(*children: Tree) -> Tree:
    return el("group", *children)


def prose(message: str) -> Tree:
    """A message from the engine, whose backticks mark names."""
    return el("prose", message)


def button(label: Tree, *actions: Action, kind: str = "", **attributes: Any) -> Tree:
    return el(f"button.{kind}" if kind else "button", label, actions=actions, type="button", **attributes)


def link(label: Tree, *actions: Action, **attributes: Any) -> Tree:
    return button(label, *actions, kind="link", **attributes)


def select(choices: Mapping[Any, str], value: Any, action: Action, **attributes: Any) -> Tree:
    return el("select", choices=list(choices.items()), value=value, action=action, **attributes)


def sheet_menu(attrs: Mapping[Any, Any], action: Action) -> Tree:
    sheets = {name: f"Sheet: {name}" for name in attrs.get("sheets", ())}
    return len(sheets) > 1 and select(sheets, attrs["sheet"], action, aria_label="Sheet")


def entry(value: object, action: Action, **attributes: Any) -> Tree:
    return el("input", type="text", value="" if value is None else str(value), action=action, **attributes)


def checkbox(on: bool, action: Action, **attributes: Any) -> Tree:
    return el("input", type="checkbox", value=on, action=action, **attributes)


def field(label: str, control: Tree, **attributes: Any) -> Tree:
    return el("label.field", el("span", label), control, **attributes)


def table(headings: Sequence[Tree], rows: Iterable[Tree], kind: str = "") -> Tree:
    return el(
        f"table.figures.{kind}", el("thead", el("tr", *(el("th", name) for name in headings))), el("tbody", *rows)
    )


def row(cells: Iterable[Tree], *actions: Action, kind: str = "", **attributes: Any) -> Tree:
    """Cells are strings, or trees from `name_cell` and `number_cell`. With actions, the whole row is a button."""
    clickable = {"actions": actions, "tabIndex": 0} if actions else {}
    cells = (cell if isinstance(cell, list) and cell[0] == "td" else el("td", cell) for cell in cells)
    return el(f"tr.{kind}{'.clickable' * bool(actions)}", *cells, **clickable, **attributes)


def long_name(name: str) -> Tree:
    """Where room is short the middle gives way, since long names often differ only at the end."""
    cut = max(len(name) - TAIL_LETTERS, 0) if len(name) > TAIL_LETTERS + 4 else len(name)
    return el("span.parts", el("span", name[:cut]), name[cut:] and el("span.tail", name[cut:]))


def short_formula(terms: Sequence[str], most: int) -> str:
    return formula([shortened(term, LONG_LETTERS) for term in terms], most)


def name_cell(name: str, *more: Tree) -> Tree:
    return el("td.name", *more, long_name(name) if len(name) > LONG_LETTERS and not any(more) else name, title=name)


def number_cell(value: float, spell: Callable[[float], str]) -> Tree:
    return el("td", spell(value), title=repr(float(value)) if value == value else None)
