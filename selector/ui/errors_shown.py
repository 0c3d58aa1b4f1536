"""Where groups or an order in time are in force: which errors and tests a card shows, and the way to the others."""

from selector.analysis.analysis import Analysis
from selector.figures.numbers import fixed
from selector.models.sandwich import WALD
from selector.ui.components import Tree, el, link, prose
from selector.ui.headings import defined, test_heading

TO_THE_CONTROL = ["look", "screen", "validate"], ["look", "validate_view", "cross"]
HINT = "For classical errors, set Hold out to At random."


def is_at_the_control(analysis: Analysis) -> bool:
    view = analysis.spec.view
    return analysis.dependence is not None and (view.screen, view.validate_view) == ("validate", "cross")


def errors_line(analysis: Analysis, more: str = "") -> Tree:
    if analysis.dependence is None:
        return None
    change = HINT if is_at_the_control(analysis) else link("Change", *TO_THE_CONTROL, title=HINT)
    return el("p.small.errors", prose(f"Errors are {analysis.dependence.label}. {more}"), change)


def tests_line(analysis: Analysis, has_blanks: bool) -> Tree:
    units = "stretches of time" if analysis.dependence and analysis.dependence.in_time else "groups"
    return errors_line(analysis, f"A test is blank if too few {units} inform its coefficients. " * has_blanks)


def model_test_heading(analysis: Analysis) -> Tree:
    if analysis.dependence is None:
        return test_heading(analysis.problem)
    return defined(WALD, "Wald F" if analysis.problem.law.is_least_squares else "Wald χ²")


def df_text(df: float) -> str:
    return fixed(df, 1 if df < 100 else 0)


def both_df(df: int, error_df: float) -> str:
    """A Wald test's degrees of freedom, or the term's alone if it has no such test."""
    return f"{df:,}, {df_text(error_df)}" if error_df > 0 else f"{df:,}"
