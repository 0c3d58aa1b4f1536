"""Over every screen of a simulated study: what is really true, and the way back."""

from selector.analysis.analysis import Analysis
from selector.errors import listing
from selector.models.differences import differences
from selector.simulation.scenario import RESPONSE
from selector.ui.components import Markup, Tree, button, el, markup_view

LAYOUT = [Markup(id="lab-truth")]


def _truth(analysis: Analysis) -> Tree:
    spec = analysis.spec
    if (study := spec.source.study) is None or spec.view.screen == "lab":
        return None
    scenario = study.world.scenario
    verdict = _verdict(analysis, scenario.true_terms) if spec.response == RESPONSE else None
    words = el("p", f"Study {study.number:,}. The true model is ", el("strong", scenario.equation), ". ", verdict)
    return el("div", button("← Back to the lab", ["look", "screen", "lab"], id="lab-back"), words)


def _verdict(analysis: Analysis, true_terms: tuple[str, ...]) -> str:
    selected = analysis.selected
    if selected and not true_terms:
        return f"The selected model is all noise, and its F test gives p = {analysis.model.results.f_pvalue:.2g}."
    extra, missed = differences(true_terms, selected)
    faults = [f"{verb} {listing(terms, 4)}" for verb, terms in (("misses", missed), ("needlessly has", extra)) if terms]
    return f"The selected model {', and '.join(faults) or 'has the right terms'}."


VIEWS = [markup_view("lab-truth", _truth)]
