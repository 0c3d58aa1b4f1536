"""The simulation lab: many studies of a known truth. It has no tab, and the Learn screen leads to it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from dash import html

from selector.analysis.analysis import Analysis
from selector.analysis.job import Job
from selector.analysis.lab_jobs import lab_job
from selector.analysis.spec_lab import LabOptions
from selector.figures.lab import studies_grid
from selector.simulation.repeats import ERRORS, average
from selector.ui.components import (
    Markup,
    Plot,
    Screen,
    Tree,
    View,
    card,
    el,
    entry,
    field,
    group,
    link,
    markup_view,
    plot_views,
    prose,
)
from selector.ui.headings import defined
from selector.ui.lab.controls import controls
from selector.ui.lab.parts import PARTS
from selector.ui.results import heading_tree, job_status, result_of
from selector.ui.tabs import tab_strip

LAYOUT = [
    Markup(id="lab-tabs"),
    card(Markup(id="lab-options"), Markup(id="lab-status"), Markup(id="lab-finding"), kind="part-top"),
    html.Div(
        [
            card(Markup(id="lab-heading", className="card-head"), Plot(id="lab-plot")),
            card(
                Markup(id="lab-side-heading", className="card-head"),
                Markup(id="lab-table", className="scroll"),
                Plot(id="lab-grid"),
            ),
        ],
        className="results",
    ),
]


def _job(analysis: Analysis) -> Job:
    return lab_job(analysis, PARTS[analysis.spec.lab.part].simulate)


def _so_far(job: Job) -> Any:
    return job.partial if job.running else job.result


def _drawing(draw: Callable[[LabOptions, Any], Any]) -> Callable[[Analysis], Any]:
    def drawn(analysis: Analysis) -> Any:
        job = _job(analysis)
        return draw(analysis.spec.lab, result_of(replace(job, result=_so_far(job))))

    return drawn


def _edition(analysis: Analysis) -> object:
    return _job(analysis).edition, analysis.spec.lab.part, analysis.spec.lab.term


def _tabs(analysis: Analysis) -> Tree:
    titles = {name: part.title for name, part in PARTS.items()}
    tabs = tab_strip(titles, analysis.spec.lab.part, ["set_lab", "part"], "lab", "Findings")
    opener = field("Open study", entry(None, ["open_study"], name="study", placeholder="no.", composed=True))
    return group(link("← Learn", ["look", "screen", "learn"]), el("h2", "Simulation lab"), tabs, opener)


def _finding(analysis: Analysis) -> Tree:
    job, part = _job(analysis), PARTS[analysis.spec.lab.part]
    if (result := _so_far(job)) is None:
        return el("p.lead.pending", prose(job.error or "Running the studies…"), role="status")
    count = f"{'The first ' * job.running}{len(result):,} {'study' if len(result) == 1 else 'studies'}"
    small_print = group(f"{count} of {result.scenario.equation}. ", defined(average, ERRORS), f" {part.small_print}")
    return group(el("p.lead.pending" if job.running else "p.lead", part.finding(result)), el("p.small", small_print))


def _views(analysis: Analysis) -> Iterator[View]:
    part = PARTS[analysis.spec.lab.part]
    yield markup_view("lab-tabs", _tabs)
    yield markup_view("lab-options", controls)
    yield markup_view("lab-status", lambda analysis: job_status(_job(analysis)))
    yield markup_view("lab-finding", _finding, _edition)
    yield markup_view("lab-heading", lambda _: heading_tree(*part.heading))
    yield markup_view("lab-side-heading", lambda _: heading_tree(*part.side_heading))
    yield from plot_views("lab-plot", _drawing(part.plot), _edition)
    yield markup_view("lab-table", _drawing(part.table) if part.table else lambda _: None, _edition)
    if not part.table:
        yield from plot_views("lab-grid", _drawing(lambda lab, result: studies_grid(result, lab.studies)), _edition)


SCREEN = Screen("lab", "Simulation lab", LAYOUT, _views)
