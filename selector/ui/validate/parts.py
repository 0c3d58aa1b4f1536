"""What every part of the Validate screen has: options, a finding, progress with Stop, and cards of results."""

import math
from collections.abc import Callable, Iterable, Sequence

from dash import html
from dash.development.base_component import Component

from selector.analysis.analysis import Analysis
from selector.figures.numbers import fixed
from selector.ui.components import (
    Markup,
    Screen,
    Tree,
    View,
    card,
    el,
    group,
    markup_view,
    prose,
)
from selector.ui.headings import Defined, defined
from selector.ui.results import JobOf, job_status
from selector.validation.scores import STANDARD_ERROR


def part[T](
    name: str,
    title: str,
    job: JobOf[T],
    options: Callable[[Analysis], Iterable[Tree]],
    finding: Callable[[Analysis, T], Tree],
    cards: Sequence[Component],
    views: Sequence[View],
    notes: Callable[[Analysis, T], Iterable[str]] = lambda *_: (),
) -> Screen:
    """`finding` is one plain sentence, and `notes` are the small print under it.

    The cards lie two to a row and share the height; `kind="wide"` takes a whole row, and `kind="tall"` two rows.
    """

    def lead(analysis: Analysis) -> Tree:
        state = job(analysis)
        if state.result is None:
            return el("p.lead.pending", prose(state.error or "Working it out…"), role="status")
        small_print = " ".join(notes(analysis, state.result))
        return group(
            el("p.lead", finding(analysis, state.result)), small_print and el("p.small", prose(small_print), tabIndex=0)
        )

    top = [
        Markup(id=f"{name}-options", className="part-options"),
        Markup(id=f"{name}-finding", className="part-finding"),
        Markup(id=f"{name}-status", className="part-status"),
    ]
    own = [
        markup_view(f"{name}-finding", lead),
        markup_view(f"{name}-status", lambda analysis: job_status(job(analysis))),
        markup_view(f"{name}-options", lambda analysis: el("div.line", *options(analysis))),
    ]
    layout = [card(*top, kind="part-top"), html.Div(list(cards), className="results")]
    return Screen(name, title, layout, lambda _: [*own, *views])


def tile(statistic: Defined, meaning: str, value: float, std_error: float | None, name: str, more: Tree = None) -> Tree:
    """One large figure, for a `dl.tiles`. The first in the list leads."""
    known = std_error is not None and not math.isnan(std_error)
    spread = known and el("small", f"± {fixed(std_error or 0, 3)} ", defined(STANDARD_ERROR, "SE"))
    figure = el("b", fixed(value, 3), title=repr(float(value)), data_figure=name)
    return el("div", el("dt", defined(statistic)), el("dd", figure, spread), more, el("dd.small", meaning))
