"""How often each criterion finds the true model as the rows grow."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from selector.models.criteria import CRITERIA
from selector.models.definitions import Definition
from selector.models.report import Printout, Report
from selector.simulation.batch import Batch
from selector.simulation.methods import LAB_CRITERIA, METHODS, best_by_each, method_for
from selector.simulation.repeats import ERRORS, Average, Publish, average, repeat
from selector.simulation.scenario import SPARE_ROWS, Scenario
from selector.validation.progress import Progress

ROW_COUNTS = (25, 50, 100, 200, 400, 800, 1600)
OUTCOMES = EXACT, EXTRA, MISSED = "exact", "extra", "missed"
OUTCOME_DEFINITIONS = (
    Definition("True model", "Studies that chose the true terms and no others.", "chosen = true"),
    Definition("That, plus noise", "Studies that chose every true term, and more.", "chosen ⊃ true"),
    Definition("Misses an effect", "Studies that left out a true term, whatever else they chose.", "chosen ⊉ true"),
)


def simulate_recovery(
    scenario: Scenario,
    method: str = "best_subsets",
    criterion: str | None = None,
    studies: int = 1000,
    progress: Progress | None = None,
    publish: Publish[Recovery] | None = None,
    **options: Any,
) -> Recovery:
    """Best subsets by every criterion, on the scenario's rows and on 25 to 1,600. A stepwise method joins them."""
    chooser = method_for(scenario, method, criterion, **options)
    counts = sorted({scenario.rows, *(rows for rows in ROW_COUNTS if rows >= scenario.candidates + SPARE_ROWS)})
    largest, real = replace(scenario, rows=counts[-1]), scenario.coefficients != 0
    walks = [chooser] * (chooser.name == "stepwise")
    labels = [*(CRITERIA[name].label for name in LAB_CRITERIA), *[METHODS["stepwise"]] * len(walks)]

    def measure(numbers: range) -> list[np.ndarray]:
        cells = largest.draw(numbers)
        batches = (Batch(cells[:, :rows]) for rows in counts)
        chosen = np.array([[*best_by_each(b, LAB_CRITERIA), *(walk.choose(b) for walk in walks)] for b in batches])
        misses, adds = (real & ~chosen).any(axis=-1), (~real & chosen).any(axis=-1)
        outcomes = np.select([misses, adds], [OUTCOMES.index(MISSED), OUTCOMES.index(EXTRA)], OUTCOMES.index(EXACT))
        return [np.moveaxis(outcomes, -1, 0).astype(np.int8)]

    return repeat(largest, studies, measure, partial(Recovery, scenario, counts, labels), progress, publish)


@dataclass(frozen=True, eq=False, repr=False)
class Recovery(Report):
    """`outcomes` are by study, count of rows and rule, as places in `OUTCOMES`.

    A study's model is the true one exactly, or holds it with extra terms, or has missed a true term.
    """

    scenario: Scenario
    counts: list[int]
    rules: list[str]
    outcomes: np.ndarray

    def __len__(self) -> int:
        return len(self.outcomes)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The share of studies that found exactly the true model, by rows and rule."""
        return self.shares(EXACT)

    def shares(self, outcome: str) -> pd.DataFrame:
        shares = np.mean(self.outcomes == OUTCOMES.index(outcome), axis=0)
        return pd.DataFrame(shares, pd.Index(self.counts, name="rows"), self.rules)

    def found(self, rows: int, rule: str) -> Average:
        return average(self.outcomes[:, self.counts.index(rows), self.rules.index(rule)] == OUTCOMES.index(EXACT))

    @property
    def finding(self) -> str:
        """BIC and AIC stand for the two kinds of criterion: those that find the truth in the end, and the rest."""
        first, last = self.scenario.rows if self.scenario.rows < self.counts[-1] else self.counts[0], self.counts[-1]
        bic, aic = ([self.found(rows, rule).percent for rows in (first, last)] for rule in ("BIC", "AIC"))
        return (
            f"BIC finds exactly the true model in {bic[0]} of studies with {first:,} rows and {bic[1]} with {last:,}; "
            f"AIC goes from {aic[0]} to {aic[1]}."
        )

    def printout(self) -> Printout:
        return Printout([self.finding], self.table, [ERRORS])
