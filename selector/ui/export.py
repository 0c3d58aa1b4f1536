"""Export: the menu in the top bar, and the route that `assets/export.js` fetches each file from."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import quote

import flask
from pydantic import BaseModel, Field, ValidationError

from selector.analysis.analysis import Analysis
from selector.analysis.job import Job, Work
from selector.analysis.links import from_link
from selector.analysis.validation_jobs import (
    averaging_job,
    contest_job,
    cross_job,
    holdout_job,
    lasso_job,
    luck_job,
    shrinkage_job,
    stability_job,
)
from selector.errors import InputError
from selector.exports.files import TABLE_FORMATS, exported, shows_validation
from selector.exports.findings import Findings, findings_of
from selector.exports.recipe import MODEL_DATA, file_name
from selector.exports.tables import TABLES
from selector.hosting.site import Visit
from selector.ui.components import Markup, Tree, el
from selector.validation.procedure import METHODS

JOBS: tuple[Callable[[Analysis], Job], ...] = (
    *(partial(cross_job, method=method) for method in METHODS),
    *(holdout_job, shrinkage_job, contest_job, lasso_job, stability_job, luck_job, averaging_job),
)
ORIGINAL = "original"


def _line(title: str, files: dict[str, str], hint: str | None = None) -> Tree:
    buttons = (
        el("button", label, type="button", data_export=file, aria_label=f"{title}: {label}")
        for file, label in files.items()
    )
    return el("li", el("span", title), *buttons, title=hint)


def _menu() -> Tree:
    tables = (
        _line(table.title, {f"{name}.{ending}": label for ending, label in TABLE_FORMATS.items()})
        for name, table in TABLES.items()
    )
    scripts = {"model.py": "Python", "model.ipynb": "Notebook", "model.R": "R"}
    whole = el(
        "div",
        el("h2", "Report"),
        el("p.small", "Methods, model, plots, validation and data audit, in one file that prints well."),
        el("button.button.primary", "Download the report", type="button", data_export="report.html"),
        el("h2", "Code"),
        el("p.small", "Fits the selected model again from the data file, and checks its own numbers."),
        el("ul", _line("Script", scripts), _line("The data file, as it was opened", {ORIGINAL: "Save"})),
        el("h2", "Plots on this screen"),
        el("ul", id="export-plots"),
    )
    listed = el("div", el("h2", "Tables"), el("ul", _line("All in one workbook", {"tables.xlsx": "Excel"}), *tables))
    return el(
        "group",
        el("button", "Export", type="button", id="export-button", popoverTarget="export-menu"),
        el("div", whole, listed, el("div", id="export-status", role="status"), id="export-menu", popover="auto"),
    )


BUTTON = Markup(id="export", tree=_menu())


class _Order(BaseModel):
    link: str
    tab: str = Field(max_length=64)
    file: str = Field(max_length=64)
    waits: bool = True  # For cross-validation, if the file shows it.


class _AsItStands(Analysis):
    """Starts no job, and sees only those that have finished."""

    def job[T](self, name: str, key: tuple, work: Work[T], eager: bool = True, of_problem: bool = True) -> Job[T]:
        return self.finished_job(name, key) or Job(name, "")


def register(server: flask.Flask, visit_for: Callable[[str], Visit]) -> None:
    @server.post("/export")
    def export() -> Any:
        """The file; or, as JSON, why there is none, or how far its cross-validation has come."""
        try:
            return _answer(_Order.model_validate(flask.request.get_json()), visit_for)
        except ValidationError:
            return {"error": "That is not a request for an export. Reload the page, and try again."}, 400
        except InputError as error:
            return {"error": str(error)}


def _answer(order: _Order, visit_for: Callable[[str], Visit]) -> Any:
    spec, visit = from_link(order.link), visit_for(order.tab)
    analysis = _AsItStands(spec, visit)
    findings = findings_of(analysis, lambda: visit.content(spec.source))
    if order.file == ORIGINAL and spec.source.kind != "study":
        return _sent(visit.content(spec.source), findings.name)
    if shows_validation(order.file):
        method = findings.method or spec.validation.method
        job = cross_job(analysis, method)
        if job.running and order.waits:
            # Under a tab of its own, since the page cancels whatever job it does not show.
            job = cross_job(Analysis(spec, visit_for(f"{order.tab}-export")), method)
            if job.running:
                return {"done": job.done, "total": job.total}
        findings = _validated(findings, analysis, job)
    file = MODEL_DATA if order.file == ORIGINAL else order.file
    content, detour = exported(findings, file)
    response = _sent(content, file if file == "predictions.csv" else file_name(findings, file))
    if detour:
        response.headers["Selector-Detour"] = quote(detour[:400])
    return response


def _validated(findings: Findings, analysis: Analysis, cross: Job) -> Findings:
    """With every other check that the user has run on this analysis as it now stands."""
    jobs, test_shown = {cross.name: cross}, False
    for job_of in JOBS:
        with suppress(InputError):
            job = job_of(analysis)
            jobs.setdefault(job.name, job)
            test_shown |= job_of is holdout_job and job.key == analysis.spec.validation.test_shown
    checks = [job.result for job in jobs.values() if job.result is not None]
    why = f"It could not be run: {cross.error}" if cross.error else "It had not finished when this was exported."
    return replace(findings, checks=checks, why_unchecked=why, test_shown=test_shown)


def _sent(content: bytes, name: str) -> flask.Response:
    return flask.send_file(io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=name)
