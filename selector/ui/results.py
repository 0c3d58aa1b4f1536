"""Cards that show a background job: its progress with Stop, and its result once there is one."""

from collections.abc import Callable

from dash.development.base_component import Component

from selector.analysis.analysis import Analysis
from selector.analysis.job import Job
from selector.errors import InputError
from selector.figures.theme import Figure, Mark
from selector.ui.components import (
    Markup,
    Tree,
    View,
    button,
    el,
    group,
    link,
    markup_view,
    plot_views,
)

type JobOf[T] = Callable[[Analysis], Job[T]]


def result_of[T](job: Job[T]) -> T:
    """Until there is one, a view that calls this shows a placeholder. The finding says why."""
    if job.result is None:
        raise InputError("…" if job.running else "Nothing to show.")
    return job.result


def result_markup[T](id: str, job: JobOf[T], draw: Callable[[Analysis, T], Tree]) -> View:
    return markup_view(id, lambda analysis: draw(analysis, result_of(job(analysis))))


def result_plot[T](
    id: str,
    job: JobOf[T],
    draw: Callable[[Analysis, T], Figure],
    marks: Callable[[Analysis, T], list[Mark]] | None = None,
    depends: Callable[[Analysis], object] = lambda _: None,
) -> list[View]:
    """Drawn again only when the job's result, or `depends`, has changed."""
    return plot_views(
        id,
        lambda analysis: draw(analysis, result_of(job(analysis))),
        lambda analysis: (job(analysis).edition, depends(analysis)),
        (lambda analysis: marks(analysis, result_of(job(analysis)))) if marks else None,
    )


def heading(title: Tree, key: Tree = "") -> Component:
    """A card's heading, with a few words on how to read it."""
    return Markup(className="card-head", tree=heading_tree(title, key))


def heading_view(id: str, words: Callable[[Analysis], tuple[Tree, Tree]]) -> View:
    """The same where they depend on the analysis. It fills a `Markup(id=id, className="card-head")`."""
    return markup_view(id, lambda analysis: heading_tree(*words(analysis)))


def heading_tree(title: Tree, key: Tree) -> Tree:
    return group(el("h2", title), key and el("small", key, title=key if isinstance(key, str) else None))


def job_status(job: Job) -> Tree:
    count = f"{job.done:,} of {job.total:,}" if job.total else ""
    if job.running:
        bar = el("progress", value=round(job.done / job.total, 3) if job.total else None, aria_label="Progress")
        stop = button("Stop", ["stop_job", job.name], disabled=job.stopping)
        return el("div.searching", el("span", "Stopping…" if job.stopping else count), el("div.line", bar, stop))
    if job.stopping:
        words = f"Stopped at {count}." if count else "Stopped."
        return el("div.searching", el("span", words), link("Start again", ["restart_job", job.name]))
    return None
