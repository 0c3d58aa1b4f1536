"""Which families a response allows, and the spec that goes with one."""

from selector.analysis.analysis import Analysis
from selector.analysis.preparation import require_columns
from selector.analysis.spec import FamilyName, Spec
from selector.errors import InputError, quoted
from selector.models.criteria import CRITERIA
from selector.terms.columns import Factor, column_values
from selector.terms.problem import Problem
from selector.terms.response import are_counts, outcomes


def response_kind(analysis: Analysis, column: str) -> tuple[list[FamilyName], tuple[str, ...]]:
    """The families that suit a column and the events that it offers, each with the usual one first."""

    def compute() -> tuple[list[FamilyName], tuple[str, ...]]:
        require_columns(analysis.rows, [column])
        values = column_values(analysis.rows[column])
        events = outcomes(values, column)
        suits: dict[FamilyName, object] = {
            "binomial": events,
            "gaussian": not isinstance(values, Factor),
            "poisson": are_counts(values),
        }
        return [family for family, suited in suits.items() if suited], events

    return analysis.kept(("response kind", analysis.rows_key, column), compute)


def in_family(analysis: Analysis, column: str, family: FamilyName | None = None) -> Spec:
    """The spec with this response and family, less the choices that mean nothing there."""
    spec, (suited, events) = analysis.spec, response_kind(analysis, column)
    if not suited:
        Problem(analysis.rows, column)  # Says what is wrong.
    family = family or suited[0]
    if family == "binomial" and not events:
        raise InputError(f"Logistic regression needs a response of two values, and {quoted([column])} has not.")
    changed = spec.but(response=column, family=family, event=events[0] if family == "binomial" else None, exposure=None)
    if family == spec.family:
        return changed
    rule = CRITERIA.get(spec.stepwise.by)
    walk = spec.stepwise.but(by="p") if rule and family not in rule.families else spec.stepwise
    changed = changed.but(transform="none", criterion=None, goal=None, stepwise=walk, scale_errors=True)
    return changed.looking(diagnostic="binned" if family == "binomial" else "residuals")
