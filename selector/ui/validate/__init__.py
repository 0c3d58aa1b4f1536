"""Validate: how much of the winner's fit is real. Each sub-tab is a module here with a `PART`.

To add one, name it in `ValidatePart` and list its module below. Its job goes in `analysis/validation_jobs.py`:

    def job(analysis):                       # Starts by itself, and again whenever the problem or the key changes.
        problem, procedure = analysis.problem, procedure_of(analysis)
        return analysis.job("name", (procedure, ...), lambda progress: compute(problem, ..., progress=progress))

and then in the module:

    PART = part("name", "Title", job, options, finding, cards, views, notes)

`parts.py` draws the options, the finding, the progress and Stop. `ui/results.py` fills the cards.
`analysis/validating.py` reads the procedure and the folds from the spec, and `controls.py` has their controls.
"""

from collections.abc import Iterator

from dash import html

from selector.analysis.analysis import Analysis
from selector.ui.components import Markup, Screen, Tree, View, markup_view
from selector.ui.tabs import tab_strip
from selector.ui.validate import averaging, contest, cross, holdout, lasso, luck, shrinkage, stability

PARTS = {
    module.PART.name: module.PART for module in (cross, holdout, shrinkage, contest, lasso, stability, luck, averaging)
}

LAYOUT = [
    Markup(id="validate-tabs"),
    *(html.Div(part.layout, className=f"part on-{name}") for name, part in PARTS.items()),
]


def _tabs(analysis: Analysis) -> Tree:
    titles = {name: part.title for name, part in PARTS.items()}
    return tab_strip(titles, analysis.spec.view.validate_view, ["look", "validate_view"], "validate", "Checks")


def _views(analysis: Analysis) -> Iterator[View]:
    yield markup_view("validate-tabs", _tabs)
    yield from PARTS[analysis.spec.view.validate_view].views(analysis)


SCREEN = Screen("validate", "Validate", LAYOUT, _views)
