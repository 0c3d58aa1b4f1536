"""What the Python and R scripts share. A user's text enters either only through its language's `literal`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

import numpy as np

from selector.exports.findings import Findings
from selector.exports.recipe import Condition, Piece, coefficients_of, recipe_for
from selector.exports.templating import filled
from selector.models.newey_west import NeweyWest, periods_and_lags
from selector.models.printing import formula
from selector.terms.columns import MISSING_LEVEL

WIDTH = 110
# Of a coefficient plus its standard error. Iterations stop in different places, the more so without an optimum.
EXACT, ITERATED, SEPARATED = 1e-6, 1e-5, 1e-3


class Script(ABC):
    language: str
    template: str
    tests: dict[str, str]  # How each kind of condition is written, given a column and a value.

    def __init__(self, findings: Findings) -> None:
        self.model, self.problem = findings.model, findings.problem
        self.recipe, self.coefficients = recipe_for(findings, self.language), coefficients_of(findings.model)

    @abstractmethod
    def literal(self, value: Any) -> str: ...

    @abstractmethod
    def column(self, name: str) -> str: ...

    @abstractmethod
    def piece(self, piece: Piece) -> str: ...

    def condition(self, condition: Condition) -> str:
        test, value = condition.test, condition.value
        if test == "present" and self.recipe.is_factor(condition.column):
            test, value = "not", MISSING_LEVEL
        return self.tests[test].format(self.column(condition.column), self.literal(value))

    def call(self, start: str, items: Iterable[str], end: str = ")", indent: str = "") -> str:
        """On one line if it fits, and otherwise on as few as will do."""
        items = list(items)
        if len(whole := f"{start}{', '.join(items)}{end}") + len(indent) <= WIDTH:
            return whole
        return f"{start}\n{indent}    " + filled_lines(items, ", ", f",\n{indent}    ") + f"\n{indent}{end}"

    def _robust(self) -> dict[str, Any] | None:
        """The scripts work the sandwich out for themselves, and are given what would take them a page of code."""
        model = self.model
        if model.dependence is None or model.is_perfect:
            return None
        df = model.coefficients["df"].to_numpy()[np.r_[0, model.solution.kept + 1]]
        given = {"label": model.errors.replace("`", ""), "df": df.tolist(), "has_blanks": np.isnan(df).any()}
        if isinstance(model.sandwich, NeweyWest):
            periods, lags = periods_and_lags(model.dependence)
            scales = model.sandwich.scales(model.solution.coefficient_contrasts).tolist()
            given |= {"periods": periods, "times": model.dependence.count, "lags": lags, "scales": scales}
        return given

    def text(self) -> str:
        model, problem, recipe = self.model, self.problem, self.recipe
        fitted = {coefficient.name for coefficient in self.coefficients}
        is_exact = problem.law.is_least_squares
        largest = model.coefficients["estimate"].abs().max() if model.is_perfect and not model.separated else 0
        return filled(
            self.template,
            script=self,
            literal=self.literal,
            recipe=recipe,
            reader=recipe.reader,
            problem=problem,
            version=version("regression-selector"),
            formula=f"{problem.response} ~ {formula(model.terms, 8)}",
            response=self.piece((problem.response_term.parts[0], None)),
            functions={rule.function for rule in recipe.rules.values()},
            aliased=[name for name in model.coefficients.index if name not in fitted],
            tolerance=EXACT if is_exact else SEPARATED if model.separated else ITERATED,
            deviance=None if is_exact else float(model.criteria["deviance"]),
            separated=model.separated,
            robust=self._robust(),
            # A perfect fit's errors, and its coefficients that should be 0, are all rounding.
            rounding=float(f"{1e-9 * largest:.0e}"),
        )


def filled_lines(items: Iterable[str], joint: str, line_break: str) -> str:
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1]) + len(item) < WIDTH - 10:
            lines[-1] += joint + item
        else:
            lines.append(item)
    return line_break.join(lines)
