"""Could luck do this? The real result among the search's results on shuffled responses."""

from selector.analysis.analysis import Analysis
from selector.analysis.validating import what_is_judged
from selector.analysis.validation_jobs import luck_job
from selector.errors import counted
from selector.figures.luck import luck_plot
from selector.figures.numbers import fixed
from selector.ui.components import Markup, Plot, Tree, card, el, group
from selector.ui.headings import defined
from selector.ui.headline import model_link
from selector.ui.results import heading_view, result_plot
from selector.ui.validate.controls import count_field, repeat_fields
from selector.ui.validate.parts import part
from selector.validation.luck import GAIN, P_OF_LUCK, LuckTest
from selector.validation.wording import wording_of

LEVEL = 0.05
KEY = "the whole search, rerun on each {}; bars past the line did as well as the real response"
CARDS = [card(Markup(id="luck-head", className="card-head"), Plot(id="luck-plot"), kind="wide")]


def _options(analysis: Analysis) -> list[Tree]:
    return repeat_fields(
        analysis, count_field(analysis, f"{wording_of(analysis.problem).draw.capitalize()}s", "shuffles")
    )


def _finding(analysis: Analysis, test: LuckTest) -> Tree:
    wording = wording_of(test.problem)
    if test.terms == test.problem.forced:
        base = "the forced terms" if test.terms else wording.null_model
        return group(el("strong", f"The search adds nothing to {base}"), ", so there is no gain for luck to explain.")
    verdict = "Luck is an unlikely explanation" if test.p_value <= LEVEL else "Luck could do this"
    if 1 / (len(test.shuffled) + 1) > LEVEL:
        verdict = f"Too few {wording.draw}s to tell"
    return group(
        el("strong", verdict),
        f": {test.as_good or 'none'} of {counted(len(test.shuffled), wording.draw)} fit as well as ",
        model_link(analysis, test.terms, "the model chosen"),
        " for the real response (",
        defined(P_OF_LUCK),
        f" = {test.p_value:.2g}). Its ",
        defined(GAIN, test.statistic),
        f" is {fixed(test.observed, 3)}; theirs average {fixed(test.shuffled.mean(), 3)}.",
    )


def _notes(analysis: Analysis, test: LuckTest) -> list[str]:
    return [
        *test.notes,
        "A small p says that some candidate matters, not that each chosen one does.",
        what_is_judged(analysis),
        *["The test takes no account of time order."]
        * (analysis.spec.validation.scheme == "ordered" and not analysis.order),
    ]


VIEWS = [
    heading_view("luck-head", lambda a: ("Could luck do this?", KEY.format(wording_of(a.problem).draw))),
    *result_plot("luck-plot", luck_job, lambda _, test: luck_plot(test)),
]

PART = part("luck", "Luck", luck_job, _options, _finding, CARDS, VIEWS, _notes)
