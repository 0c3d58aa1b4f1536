"""Diagnose: the selected model's plots and tables, and the rows that the winner hangs on."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from dash import html

from selector.analysis.analysis import Analysis
from selector.analysis.cache import digest
from selector.analysis.job import Job
from selector.errors import counted
from selector.figures import diagnostics
from selector.figures.numbers import brief, digits, fixed, p_text, score
from selector.models.comparison import additions, retested
from selector.models.differences import differences
from selector.models.moves import DF, P_VALUE
from selector.models.opened import PARTIAL, SEQUENTIAL
from selector.search.fragility import fragile_rows
from selector.search.ranking import with_criterion
from selector.ui import model_panel
from selector.ui.components import (
    Card,
    Markup,
    Plot,
    Screen,
    Tree,
    View,
    button,
    card,
    el,
    field,
    group,
    link,
    markup_view,
    name_cell,
    number_cell,
    prose,
    row,
    select,
    table,
)
from selector.ui.errors_shown import both_df, model_test_heading, tests_line
from selector.ui.headings import briefly, defined
from selector.ui.results import job_status
from selector.ui.row_plots import diagnostic_views, picked_row, plotted_statistic, row_plot_views

LEAST_SQUARES_PLOTS = ("residuals", "qq", "scale_location", "influence")
PLOTS = ("binned", "calibration", "roc", "observed", *LEAST_SQUARES_PLOTS)
FRAGILE_SECONDS = 3
ANY_SEARCH = "any"  # A lesson asks for the check without knowing the search's key.
MOST_LISTED = 100

LAYOUT = [
    Markup(id="diagnosed-model", className="card"),
    html.Div(
        [
            *(
                Card(
                    id=f"{kind}-card",
                    children=[Markup(id=f"{kind}-head", className="card-head"), Plot(id=f"{kind}-plot")],
                )
                for kind in (*PLOTS, *diagnostics.OF_TERM)
            ),
            Markup(id="focus", className="card"),
        ],
        className="plots",
    ),
    html.Div(
        [
            card("Coefficients, with 95% intervals", Markup(id="coefficients", className="scroll")),
            card(Markup(id="anova-head", className="card-head"), Markup(id="anova", className="scroll")),
            card("If an omitted term were added", Markup(id="additions", className="scroll")),
            card("Rows that the winner hangs on", Markup(id="fragile-rows", className="scroll")),
        ],
        className="tables",
    ),
]


def _term(analysis: Analysis) -> str:
    chosen = analysis.spec.view.term
    return chosen if chosen in analysis.problem.terms else (analysis.selected or analysis.problem.terms)[0]


def _focus(analysis: Analysis) -> Tree:
    inside = analysis.selected
    terms = {term: term for term in inside} | {
        t: f"{t} (not in the model)" for t in analysis.problem.terms if t not in inside
    }
    excluded = analysis.spec.data.excluded_rows
    restores = (
        button(f"{name} ↩", ["restore_rows", number], kind="chip", title="Restore this row")
        for number, name in zip(excluded, analysis.row_names(excluded[:MOST_LISTED]), strict=False)
    )
    return group(
        field("◂ Term", select(terms, _term(analysis), ["look", "term"], id="plotted-term")),
        el("h2", "Picked row"),
        picked_row(analysis),
        excluded and el("div.chips", el("span.small", "Excluded:"), *restores, id="excluded-rows"),
    )


def _anova(analysis: Analysis) -> Tree:
    spellers = [lambda df: f"{df:,.0f}", lambda ss: brief(ss, 5), lambda f: fixed(f, 2), p_text] * 2
    anova, shown = analysis.model.anova, [0, 1, *([] if analysis.dependence else [2, 3]), 4, 5, 6, 7]

    def line(term: str, values: np.ndarray) -> Tree:
        cells = list(map(number_cell, values[: len(spellers)], spellers, strict=True))
        if analysis.dependence:
            cells[4] = both_df(int(values[4]), values[-1])
        return row([name_cell(term), *(cells[place] for place in shown)])

    rows = map(line, anova.index, anova.to_numpy(), strict=True)
    unit, test = "SS" if analysis.problem.law.is_least_squares else "deviance", model_test_heading(analysis)
    sequential = defined(SEQUENTIAL, f"Sequential {unit}")
    partial = defined(PARTIAL, f"Partial {unit}")
    df, p = defined(DF), defined(P_VALUE)
    headings = [df, sequential, test, p, df, partial, test, p]
    has_blanks = bool(anova["partial_p"].iloc[:-1].isna().any())
    return group(table(["", *(headings[place] for place in shown)], rows), tests_line(analysis, has_blanks))


def _wald_job(analysis: Analysis) -> Job[pd.DataFrame] | None:
    """With groups or an order, each addition needs a fit of its own."""
    problem, terms = analysis.problem, analysis.selected
    if (dependence := analysis.dependence) is None:
        return None
    return analysis.job(
        "additions",
        (analysis.model_key,),
        lambda progress: retested(problem, additions(problem, terms).head(MOST_LISTED), dependence, progress.track),
    )


def _additions_key(analysis: Analysis) -> tuple:
    job = _wald_job(analysis)
    return analysis.model_key, analysis.criterion.name, job and (job.edition, job.done, job.total, job.stopping)


def _additions(analysis: Analysis) -> Tree:
    if (job := _wald_job(analysis)) is None:
        return _added(analysis, additions(analysis.problem, analysis.selected).head(MOST_LISTED))
    if job.result is None:
        return group(el("p.small", prose(job.error or "Working it out…"), role="status"), job_status(job))
    line = len(job.result) > 0 and tests_line(analysis, bool(job.result["p_value"].isna().any()))
    return group(_added(analysis, job.result), line, job_status(job))


def _added(analysis: Analysis, effects: pd.DataFrame) -> Tree:
    if effects.empty:
        return el("p.small", "No other candidate can be added.")
    criterion = analysis.criterion
    effects = with_criterion(analysis.problem, effects, criterion)
    now = analysis.model.criteria[criterion.name]
    rows = (
        row(
            [
                name_cell(effect.term),
                both_df(effect.df, getattr(effect, "error_df", 0)),
                number_cell(effect.estimate, digits),
                number_cell(effect.partial_r2, lambda gain: fixed(gain, 4)),
                number_cell(getattr(effect, analysis.problem.law.statistic), lambda f: fixed(f, 2)),
                number_cell(effect.p_value, p_text),
                number_cell(
                    getattr(effect, criterion.name) - now,
                    lambda change: "+" * bool(change > 0) + score(criterion, change),
                ),
            ],
            ["toggle_term", effect.term],
            title="Add this term",
        )
        for effect in effects.itertuples()
    )
    gain, test = briefly(analysis.ranking.criteria["r2"], " gain"), model_test_heading(analysis)
    estimate = defined(analysis.model.about_coefficients["estimate"], "Coefficient")
    return table(["", defined(DF), estimate, gain, test, defined(P_VALUE), briefly(criterion, " change")], rows)


def _fragile_key(analysis: Analysis) -> tuple:
    return analysis.problem_key, analysis.criterion.name, analysis.max_size, analysis.haystack


def _fragile_rows(analysis: Analysis) -> Tree:
    if analysis.spec.view.fragile_rows not in (digest(_fragile_key(analysis)), ANY_SEARCH):
        ask = ["look", "fragile_rows", digest(_fragile_key(analysis))]
        return group(
            el("p", "Would another model win if one row were gone?"), button("Check every row", ask, id="check-rows")
        )
    problem, name = analysis.problem, analysis.criterion.name
    found = analysis.kept(
        ("fragile", _fragile_key(analysis)),
        lambda: fragile_rows(problem, name, analysis.max_size, FRAGILE_SECONDS, analysis.haystack),
    )
    changes = found.changes.head(MOST_LISTED)

    def line(number: int, label: str, terms: tuple[str, ...]) -> Tree:
        change = differences(found.winner, terms).signed
        cells = [
            el("td.name", link(label, ["pick_row", number])),
            name_cell("  ".join(change)),
            link("Exclude", ["exclude_row", number]),
        ]
        return row(cells, aria_selected=number == analysis.spec.view.row)

    checked = (
        f"the {problem.n - found.unchecked:,} of {problem.n:,} rows that there was time to check"
        if found.unchecked
        else counted(problem.n, "row")
    )
    culprit = {0: "no single one", 1: "this one"}.get(len(changes), f"any one of {len(found.changes):,}")
    verdict = f"Of {checked}, removing {culprit} changes the winner."
    rows = map(line, changes.index.tolist(), analysis.row_names(changes.index), changes, strict=True)
    return group(
        el("p", verdict), len(changes) > 0 and table(["Without", el("div.left", "The winner changes by"), ""], rows)
    )


def _heading(id: str, words: Tree) -> View:
    return markup_view(id, lambda _: el("h2", words))


def _placing(kind: str, shown: bool, least_squares: bool) -> View:
    """There is a card for every plot of every family."""
    place = "unused" if not shown else "" if least_squares else "wide" if kind in ("residuals", "qq") else "leading"
    return View(f"{kind}-card", "className", lambda _: place)


def _views(analysis: Analysis) -> Iterator[View]:
    yield markup_view(
        "diagnosed-model", lambda a: group(el("h2", "Selected model"), model_panel.chips(a), model_panel.standing(a))
    )
    titles, least_squares = diagnostics.diagnostics_for(analysis.problem), analysis.problem.law.is_least_squares
    for kind in PLOTS:
        shown = kind in (LEAST_SQUARES_PLOTS if least_squares else titles)
        yield _placing(kind, shown, least_squares)
        if shown:
            yield _heading(f"{kind}-head", defined(plotted_statistic(analysis, kind), titles[kind]))
            yield from diagnostic_views(f"{kind}-plot", kind)
    yield _heading("anova-head", f"Analysis of {'variance' if least_squares else 'deviance'}")
    for kind, (title, _) in diagnostics.OF_TERM.items():
        yield _heading(f"{kind}-head", defined(plotted_statistic(analysis, kind), title))
        yield from row_plot_views(f"{kind}-plot", kind, _term)
    yield markup_view("focus", _focus)
    yield markup_view(
        "coefficients",
        lambda a: model_panel.coefficient_table(a, list(a.model.about_coefficients)),
        lambda a: (a.model_key, a.signs),
    )
    yield markup_view("anova", _anova, lambda a: a.model_key)
    yield markup_view("additions", _additions, _additions_key)
    yield markup_view(
        "fragile-rows", _fragile_rows, lambda a: (_fragile_key(a), a.spec.view.fragile_rows, a.spec.view.row, a.label)
    )


SCREEN = Screen("diagnose", "Diagnose", LAYOUT, _views)
