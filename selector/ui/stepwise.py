"""Stepwise: the path against the best subsets, its summary, and each step's table of moves."""

from typing import Any

import pandas as pd

from selector.analysis.analysis import Analysis
from selector.analysis.walking import path_on_show, step_on_show, walk_job
from selector.errors import InputError, counted
from selector.figures.numbers import brief, fixed, p_text, score
from selector.figures.path import path_plot
from selector.figures.theme import Mark
from selector.models.criteria import Criterion
from selector.models.moves import DF, P_VALUE, TOLERANCE
from selector.models.printing import formula
from selector.search.ranking import with_criterion
from selector.search.stepwise import PRESETS, preset_matching
from selector.ui.components import (
    Markup,
    Plot,
    Screen,
    Tree,
    button,
    card,
    el,
    entry,
    field,
    group,
    markup_view,
    name_cell,
    number_cell,
    plot_views,
    row,
    select,
    short_formula,
    table,
)
from selector.ui.headings import briefly, defined, test_heading
from selector.ui.headline import model_link
from selector.ui.results import job_status

DIRECTIONS = {"both": "Stepwise", "forward": "Forward", "backward": "Backward"}
SIGNS = {"enter": "+ ", "remove": "− ", "none": ""}
MOST_MOVES = 200
PATH_HEADING = group(el("h2", "The path"), el("small", "■ steps  ● best subsets  ◆ the winner"))

LAYOUT = [
    card(Markup(id="walk-options"), Markup(id="walk-outcome"), kind="wide"),
    card(Markup(className="card-head", tree=PATH_HEADING), Plot(id="path-plot")),
    card("Summary", Markup(id="walk-summary", className="scroll")),
    card(Markup(id="step-head", className="card-head"), Markup(id="moves", className="scroll"), kind="wide"),
]


def _options(analysis: Analysis) -> Tree:
    options = analysis.spec.stepwise
    rules = {"p": "p-value"} | {
        name: c.label for name, c in analysis.ranking.criteria.items() if c.exists(analysis.problem)
    }
    match = preset_matching(options.direction, options.by, options.enter, options.stay)
    presets = ({} if match else {None: "Custom"}) | {name: preset.label for name, preset in PRESETS.items()}
    usual = (
        "Every term"
        if options.direction == "backward"
        else "The forced terms"
        if analysis.problem.forced
        else "No terms"
    )
    starts = {"usual": usual, "selected": "The selected model"} | (
        {} if options.direction == "backward" else {"all": "Every term"}
    )
    if options.start is not None:
        starts = {"given": formula(options.start, 2), **starts}

    def level(name: str) -> Tree:
        return field(
            name.capitalize(), entry(getattr(options, name), ["set_stepwise", name], id=f"walk-{name}", size=4)
        )

    return el(
        "div.line",
        field("Method", select(DIRECTIONS, options.direction, ["set_stepwise", "direction"], id="walk-direction")),
        field("By", select(rules, options.by, ["set_stepwise", "by"], id="walk-by")),
        options.by == "p" and options.direction != "backward" and level("enter"),
        options.by == "p" and options.direction != "forward" and level("stay"),
        field("As in", select(presets, match, ["set_preset"], id="walk-preset")),
        field("From", select(starts, next(iter(starts)), ["set_start"], id="walk-start")),
    )


def _outcome(analysis: Analysis) -> Tree:
    job = walk_job(analysis)
    if job.running:
        words = f"Working out step {job.done + 1:,}…"
    elif job.stopping:
        words = job.error or f"It was stopped after {counted(len(path_on_show(analysis).stages) - 1, 'step')}."
    else:
        return _verdict(analysis)
    return el("div.line", el("p", words, role="status"), job_status(job))


def _verdict(analysis: Analysis) -> Tree:
    path, ranking, criterion = path_on_show(analysis), analysis.ranking, analysis.criterion
    end = with_criterion(analysis.problem, path.models.tail(1), criterion)
    gap = criterion.losses(analysis.problem, end)[0] - criterion.losses(analysis.problem, ranking.table.head(1))[0]
    if path.selected == ranking.winner:
        verdict = f"That is the winner by {criterion.label}."
    elif gap > 1e-9:
        walked = [stage.terms for stage in path.stages]
        passed = f" at step {walked.index(ranking.winner)}" if ranking.winner in walked else ""
        miss = el(
            "strong", "It passed " if passed else "It missed ", model_link(analysis, ranking.winner, "the winner")
        )
        verdict = group(miss, f"{passed}, whose {criterion.label} is {score(criterion, gap)} better.")
    else:
        verdict = f"By {criterion.label}, that is at least as good as any listed model."
    steps = counted(len(path.stages) - 1, "step")
    return el("p", f"After {steps} it ends at ", model_link(analysis, path.selected), ". ", verdict)


def _rule(analysis: Analysis) -> Criterion:
    return path_on_show(analysis).criterion or analysis.criterion


def _cells(move: Any, criterion: Criterion, statistic: str) -> list[Tree]:
    return [
        number_cell(move.r2, lambda value: fixed(value, 4)),
        number_cell(getattr(move, statistic), lambda value: fixed(value, 2)),
        number_cell(move.p_value, p_text),
        number_cell(getattr(move, criterion.name), lambda value: score(criterion, value)),
    ]


def _headings(analysis: Analysis, when: str) -> list[Tree]:
    share, criterion = analysis.ranking.criteria["r2"], _rule(analysis)
    return [briefly(share, when), test_heading(analysis.problem), defined(P_VALUE), briefly(criterion, when)]


def _summary(analysis: Analysis) -> Tree:
    path, criterion = path_on_show(analysis), _rule(analysis)
    steps = with_criterion(analysis.problem, path.models, criterion).join(
        path.steps[["action", "term", analysis.problem.law.statistic, "p_value"]]
    )
    on_show = step_on_show(analysis)
    rows = (
        row(
            [
                str(step.Index),
                name_cell(SIGNS[step.action] + step.term if step.Index else "start"),
                *_cells(step, criterion, analysis.problem.law.statistic),
            ],
            ["go_to_step", step.Index],
            aria_selected=step.Index == on_show and step.terms == analysis.selected,
            title=formula(step.terms),
        )
        for step in steps.itertuples()
    )
    classical = " Steps take rows as independent; Diagnose has tests that do not." * bool(analysis.dependence)
    notes = el("p.small", path.stop_reason + classical)
    return group(table(["Step", "", *_headings(analysis, "")], rows, "numbered"), notes)


def _step_head(analysis: Analysis) -> Tree:
    if walk_job(analysis).result is None:
        return el("h2", "Moves")
    step, last = step_on_show(analysis), len(path_on_show(analysis).stages) - 1
    model = short_formula(path_on_show(analysis).stages[step].terms, 7)
    return group(
        # A button that is really disabled loses the keyboard's place.
        button("‹ Back", ["go_to_step", "back"], id="step-back", aria_disabled=step == 0),
        button("Next ›", ["go_to_step", "next"], id="step-next", aria_disabled=step == last),
        el("h2", f"Moves open after step {step} of {last}" if step else "Moves open at the start"),
        el("small", model, title=model),
    )


def _moves(analysis: Analysis) -> Tree:
    criterion, step = _rule(analysis), step_on_show(analysis)

    def listed() -> pd.DataFrame:
        moves = path_on_show(analysis).moves(step)
        shown = (moves.index < MOST_MOVES) | moves["taken"] | (moves["action"] == "none")
        return with_criterion(analysis.problem, moves[shown], criterion)

    moves = analysis.kept(("moves", _edition(analysis), step, criterion.name), listed)
    rows = (
        row(
            [
                name_cell(SIGNS[move.action] + move.term or "none: stop here"),
                el("td.name", "◂ taken" if move.taken else ""),
                str(move.df or ""),
                number_cell(move.tolerance, lambda value: brief(value, 3) if 0 < value < 1e-3 else fixed(value, 4)),
                *_cells(move, criterion, analysis.problem.law.statistic),
            ],
            ["look", "step", step],
            ["select", model_id],
            kind="taken" if move.taken else "",
            aria_selected=move.terms == analysis.selected and move.action != "none",
        )
        for move, model_id in zip(moves.itertuples(), analysis.model_ids(moves["terms"]), strict=True)
    )
    return table(["Move", "", defined(DF), defined(TOLERANCE), *_headings(analysis, " after")], rows)


def _edition(analysis: Analysis) -> object:
    try:
        return walk_job(analysis).edition
    except InputError as error:
        return str(error)


VIEWS = [
    markup_view("walk-options", _options),
    markup_view("walk-outcome", _outcome),
    markup_view("walk-summary", _summary),
    markup_view("step-head", _step_head),
    markup_view("moves", _moves),
    *plot_views(
        "path-plot",
        lambda a: path_plot(a.ranking, with_criterion(a.problem, path_on_show(a).models, a.criterion)),
        lambda a: (a.ranking_key, _edition(a)),
        lambda a: [Mark(a.model.criteria["size"], a.model.criteria[a.criterion.name])],
    ),
]

SCREEN = Screen("stepwise", "Stepwise", LAYOUT, lambda _: VIEWS)
