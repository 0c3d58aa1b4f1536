"""What surrounds every screen: the top bar, the sidebar and the model panel."""

from collections.abc import Iterator

from dash import dcc, html
from dash.development.base_component import Component

from selector.analysis.analysis import Analysis
from selector.tables.examples import EXAMPLES
from selector.tables.limits import Limits
from selector.ui import (
    compare,
    data,
    diagnose,
    explore,
    export,
    headline,
    lab,
    model_panel,
    predict,
    share,
    sidebar,
    stepwise,
    validate,
)
from selector.ui.components import Markup, Tree, View, button, el, group, markup_view, select, sheet_menu
from selector.ui.lab import study
from selector.ui.learn import catalogue, demos, panel, presenter
from selector.ui.tabs import tab_strip

SCREENS = {
    module.SCREEN.name: module.SCREEN
    for module in (explore, stepwise, diagnose, validate, compare, predict, data, lab, catalogue, demos)
}
WITH_MODEL_PANEL = ("explore", "stepwise", "validate", "compare", "predict", "demo")
SKIPS = {"the results": "#fold", "the selected model": "#selected-model"}
UNDER_LEARN = ("lab", "demo")


def layout(limits: Limits) -> Component:
    chooser = el("input", type="file", upload="open_source", aria_label="Upload a table")
    hint = "CSV, Excel, Parquet, SPSS, Stata, SAS or R. You can also drop a file, or paste cells, anywhere on the page."
    bar = [
        html.H1("Selector"),
        Markup(id="source"),
        Markup(id="upload", tree=el("label.button.primary", "Upload data", chooser, title=hint)),
        Markup(id="row-count"),
        Markup(id="tabs"),
        share.HISTORY,
        export.BUTTON,
        share.BUTTON,
    ]
    screens = [html.Div(screen.layout, className=f"screen on-{name}") for name, screen in SCREENS.items()]
    back = Markup(className="skip-back", tree=_skip("Back to the screens", "#tabs [aria-current]"))
    fold = html.Div([*headline.LAYOUT, *screens, *model_panel.LAYOUT], id="fold")
    page = [
        html.Header(bar),
        html.Aside([*panel.LAYOUT, *sidebar.LAYOUT]),
        html.Main(
            [
                *study.LAYOUT,
                fold,
                back,
                *explore.BELOW,
                Markup(id="working", tree=el("label", "Working…", el("progress"))),
            ]
        ),
        *presenter.LAYOUT,
        Markup(id="notice"),
        share.DIALOG,
        dcc.Store(id="largest-file", data=limits.file_bytes),
    ]
    return html.Div(page, id="page")


def screen_of(analysis: Analysis) -> str:
    view = analysis.spec.view
    if view.screen == "validate":
        return f"validate {view.validate_view}"
    if view.screen == "demo":
        return f"demo {view.demo.shown}"
    return f"data {view.data_view}" if view.screen == "data" else view.screen


def views(analysis: Analysis) -> Iterator[View]:
    """Only what is on show is drawn."""
    screen = analysis.spec.view.screen
    yield from (markup_view("source", _source), markup_view("row-count", _row_count), markup_view("tabs", _tabs))
    yield from (*study.VIEWS, *panel.VIEWS, *presenter.VIEWS)
    if screen != "lab":
        yield from sidebar.VIEWS
    if screen not in ("data", "learn", *UNDER_LEARN):
        yield from headline.VIEWS
    if screen in WITH_MODEL_PANEL:
        yield from model_panel.VIEWS
    yield from SCREENS[screen].views(analysis)


def _source(analysis: Analysis) -> Tree:
    source = analysis.spec.source
    choices: dict[str | None, str] = {name: f"Example: {example.title}" for name, example in EXAMPLES.items()}
    if source.kind != "example":
        choices, shown, about = {None: source.name, **choices}, None, source.name
    else:
        shown, about = source.id, f"{EXAMPLES[source.id].description} {EXAMPLES[source.id].credit}"
    menu = select(choices, shown, ["open_example"], aria_label="Table", title=about)
    return group(menu, sheet_menu(analysis.table.attrs, ["read_again", "sheet"]))


def _row_count(analysis: Analysis) -> Tree:
    words = f"{analysis.problem.n:,} of {len(analysis.table):,} rows"
    return button(words, ["look", "screen", "data"], kind="quiet", title="See which rows are used, and why")


def _tabs(analysis: Analysis) -> Tree:
    pins, shown = len(analysis.spec.pinned), analysis.spec.view.screen
    titles = {name: screen.title for name, screen in SCREENS.items() if name not in UNDER_LEARN}
    titles["compare"] += f" ({pins})" if pins else ""
    tabs = tab_strip(titles, "learn" if shown in UNDER_LEARN else shown, ["look", "screen"], "tab", "Screens")
    skips = (
        _skip(f"Skip to {words}", css)
        for words, css in SKIPS.items()
        if css != "#selected-model" or shown in WITH_MODEL_PANEL
    )
    return group(tabs, *skips)


def _skip(words: str, css: str) -> Tree:
    """Seen only by the keyboard."""
    return button(words, ["focus_on", css], kind="skip")
