"""The honest R², as it ends the sentence on top."""

from selector.analysis.analysis import Analysis
from selector.analysis.validating import order_notes, scheme_of, what_is_judged
from selector.analysis.validation_jobs import honest_job
from selector.figures.numbers import fixed
from selector.models.definitions import Definition
from selector.ui.components import Tree, el
from selector.ui.headings import about
from selector.validation.wording import wording_of

SCHEMES = {"grouped": " for new groups", "ordered": " for later rows", "given": " on your folds"}
OPEN = [
    ["set_validation", "method", "best_subsets"],
    ["look", "validate_view", "cross"],
    ["look", "screen", "validate"],
]


def honest_r2(analysis: Analysis) -> Tree:
    """The figure's place is kept while it is worked out, so that nothing moves when it arrives."""
    job, meaning = honest_job(analysis), "Cross-validate, with the search repeated in every fold."
    check = job and job.result
    if check and check.complete:
        error = check.table.loc["honest", "std_error"]
        decimals = 3 if error < 0.005 else 2
        shown = "< −10" if check.honest_r2 <= -10 else fixed(check.honest_r2, decimals)
        shown += f" ± {fixed(error, decimals)}" if error < 10 else ""
        meaning = f"± one standard error. Cross-validated ({check.scheme}), with the search repeated in each. "
        if "auc" in check.table:
            meaning += f"The honest AUC is {fixed(check.table.loc['honest', 'auc'], 3)}. "
        meaning += " ".join([*order_notes(analysis), what_is_judged(analysis, "best_subsets")])
    else:
        shown = "…" if job and job.running else "work it out"
    wording = wording_of(analysis.problem)
    statistic = Definition(f"Honest {wording.r2}", meaning.replace("`", ""), wording.held_out)
    figure = el("a", shown, actions=OPEN, role="button", tabIndex=0, id="honest-r2")
    return el("span.honest", statistic.label, SCHEMES.get(scheme_of(analysis)), ": ", figure, **about(statistic))
