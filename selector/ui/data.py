"""Data: the columns and how to read them, the rows and which count, and how the columns go together."""

from collections.abc import Iterator

from dash import html

from selector.analysis.analysis import Analysis
from selector.analysis.audit import rows_lost
from selector.errors import counted
from selector.figures.data import correlation_heatmap, scatter_matrix
from selector.tables.examples import EXAMPLES
from selector.terms.profile import correlations
from selector.ui import data_columns, data_rows
from selector.ui.components import (
    Markup,
    Plot,
    Screen,
    Tree,
    View,
    card,
    checkbox,
    el,
    entry,
    field,
    group,
    link,
    markup_view,
    plot_views,
    prose,
    select,
)
from selector.ui.tabs import tab_strip

PARTS = {"columns": "Columns", "rows": "Rows", "correlations": "Correlations"}
ENCODING_HINT = "If letters look wrong, name the encoding, such as cp1251 or shift_jis. The analysis starts afresh."

LAYOUT = [
    card(Markup(id="row-ledger"), Markup(id="data-options")),
    Markup(id="data-tabs"),
    html.Div(data_columns.LAYOUT, className="part on-columns"),
    html.Div(data_rows.LAYOUT, className="part on-rows"),
    html.Div(
        [
            card("Correlations, the strongest with the response first", Plot(id="correlation-plot")),
            card("The response and the terms closest to it", Plot(id="scatter-matrix")),
        ],
        className="part on-correlations",
        tabIndex=0,  # It scrolls in a narrow window.
    ),
]


def _ledger(analysis: Analysis) -> Tree:
    def cause(kind: str, column: str, count: int) -> Tree:
        if kind == "filter":
            words, undo = f"outside the filter on `{column}`", link("clear it", ["clear_filter", column])
        elif kind == "excluded":
            words, undo = "excluded by you", link("restore", ["restore_rows", None])
        else:
            words, undo = (
                f"without `{column}`",
                column in analysis.spec.roles and link("leave it out", ["include", column, False]),
            )
        return el("li", prose(f"{count:,} {words}"), undo and group(" (", undo, ")"))

    source, causes = analysis.spec.source, rows_lost(analysis)
    about = [EXAMPLES[source.id].description, EXAMPLES[source.id].credit] if source.kind == "example" else []
    about += analysis.table.attrs.get("notes", [])
    used = f"The models use {analysis.problem.n:,} of {counted(len(analysis.table), 'row')}."
    return group(
        el(
            "div",
            el("strong", used),
            causes and " Left out: ",
            causes and el("ul.inline", *(cause(*lost) for lost in causes)),
        ),
        about and el("p.small", prose(" ".join(about))),
    )


def _options(analysis: Analysis) -> Tree:
    spec, typed = analysis.spec, analysis.typed
    numeric = {name: name for name, dtype in typed.dtypes.items() if dtype.kind in "fiu" and name != spec.response}
    labels = {"": "Row numbers"} | {name: name for name in typed}
    codes = entry(", ".join(spec.data.missing_codes), ["set_missing_codes"], placeholder="-99, tbd", id="missing-codes")
    encoding = entry(spec.source.options.get("encoding"), ["read_again", "encoding"], placeholder="usual", size=7)
    return el(
        "div.line",
        field("Name rows by", select(labels, analysis.label or "", ["set_option", "label"], id="label")),
        field(
            "Weights",
            select({None: "None", **numeric}, spec.data.weights, ["set_weights"], id="weights"),
            title="Precision weights, as in R's lm and glm",
        ),
        field("Also missing", codes, title="Codes that stand for a missing value, with commas between them"),
        spec.source.kind == "upload"
        and "sheets" not in analysis.table.attrs
        and field("Encoding", encoding, title=ENCODING_HINT),
        el(
            "label.line",
            checkbox(not spec.data.missing_as_category, ["drop_missing_categories"]),
            "Drop rows with a missing category",
            title="As R does. Otherwise missing is a category of its own.",
        ),
    )


def _tabs(analysis: Analysis) -> Tree:
    return tab_strip(PARTS, analysis.spec.view.data_view, ["look", "data_view"], "data", "Parts")


def _views(analysis: Analysis) -> Iterator[View]:
    yield markup_view("row-ledger", _ledger, lambda a: a.problem_key)
    yield markup_view("data-options", _options)
    yield markup_view("data-tabs", _tabs)
    match analysis.spec.view.data_view:
        case "columns":
            yield from data_columns.VIEWS
        case "rows":
            yield from data_rows.VIEWS
        case "correlations":
            yield from plot_views(
                "correlation-plot", lambda a: correlation_heatmap(correlations(a.problem)), lambda a: a.problem_key
            )
            yield from plot_views("scatter-matrix", lambda a: scatter_matrix(a.problem), lambda a: a.problem_key)


SCREEN = Screen("data", "Data", LAYOUT, _views)
