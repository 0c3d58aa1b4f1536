"""What a reader of any result should know about a problem's data, most important first."""

from typing import TYPE_CHECKING

from selector.errors import listing, quoted
from selector.terms.columns import MISSING_LEVEL
from selector.terms.separation import separates_alone

if TYPE_CHECKING:
    from selector.terms.problem import Problem


def notes_on(problem: Problem) -> list[str]:
    gappy = [name for name, levels in problem.coding.levels.items() if MISSING_LEVEL in levels]
    constant = [term for term in problem.terms if not problem.reduction.lengths[problem.columns_of([term])].any()]
    groups = listing((f"({quoted(group)})" for group in problem.dependent_groups), 3)
    leak, separating, least_squares = problem.leak, separating_columns(problem), problem.law.is_least_squares
    blanks = "Cp and Sawa's BIC, which need the full model's error, are blank, and " * least_squares
    notes = {
        f"{quoted(leak)} fit{'s' * (len(leak) == 1)} `{problem.response}` perfectly, which is likely a leak"
        f"{', and leaves some criteria blank' * least_squares}. Leave out what was computed from the response.": leak,
        _family_note(problem): not least_squares,
        _dispersion_note(problem): problem.is_overdispersed,
        f"Separation: {quoted(separating)} alone {'predicts' if len(separating) == 1 else 'each predict'} some rows "
        "perfectly.": separating and not leak,
        f"The candidates could fit all {problem.n:,} rows exactly, so {blanks}no size can pass "
        f"{problem.largest_size}.": problem.saturated,
        problem.rows.loss: problem.rows.lost_to,
        f"Missing counts as a category of its own in {quoted(gappy)}.": gappy,
        f"These terms are exactly dependent, so no model lists one that adds nothing: {groups}.": groups,
        f"{quoted(constant)} can enter no model, being constant on these rows.": constant,
    }
    return [note for note, applies in notes.items() if applies]


def separating_columns(problem: Problem) -> list[str]:
    plain = [] if problem.law.is_least_squares else [term for term in problem.terms if term in problem.values]
    return [name for name in plain if separates_alone(problem.values[name], problem.y, problem.family == "binomial")]


def _family_note(problem: Problem) -> str:
    if problem.event is None:
        per_unit = f" per unit of `{problem.exposure}`" if problem.exposure else ""
        return f"Poisson regression for `{problem.response}`{per_unit}."
    events = f"{int(problem.y.sum()):,} of {problem.n:,} rows"
    rest = ", against all other values" * (problem.data[problem.response].nunique() > 2)
    return f"Logistic regression: the event is `{problem.response}` = `{problem.event}` ({events}){rest}."


def _dispersion_note(problem: Problem) -> str:
    scaled = "so errors and tests are scaled, and QAIC ranks by default"
    outcome = scaled if problem.scale_errors else "but errors are not scaled, so they are too small"
    return f"The counts are overdispersed (Pearson dispersion {problem.pearson_dispersion or 0:,.2f}), {outcome}."
