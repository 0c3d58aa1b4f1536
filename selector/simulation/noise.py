"""How often pure noise gives a "significant" model as candidates grow (Mundry and Nunn, 2009)."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from selector.errors import counted
from selector.models.definitions import Definition
from selector.models.report import Printout, Report
from selector.simulation.batch import LEVEL, Batch
from selector.simulation.methods import Method, method_for
from selector.simulation.repeats import ERRORS, Publish, average, repeat
from selector.simulation.scenario import Scenario
from selector.validation.progress import Progress

MOST_COUNTS = 10
SIGNIFICANT = Definition(
    "False findings",
    "The share of studies of pure noise whose chosen model passes its F test; an honest test passes 5%.",
    "p < 0.05 for F = (R²/k)/((1 − R²)/(n − k − 1)), with k terms chosen",
)


def simulate_noise(
    scenario: Scenario,
    method: str = "best_subsets",
    criterion: str | None = None,
    studies: int = 1000,
    progress: Progress | None = None,
    publish: Publish[FalseFindings] | None = None,
    **options: Any,
) -> FalseFindings:
    """As `simulate`, with no true effects, for up to ten counts of candidates from 1 to the scenario's."""
    chooser = method_for(scenario, method, criterion, **options)
    noise = replace(scenario, effects=())
    counts = np.unique(np.linspace(1, noise.candidates, MOST_COUNTS).round().astype(int)).tolist()

    def measure(numbers: range) -> list[np.ndarray]:
        normals = noise.normals(numbers)
        batches = [Batch(replace(noise, candidates=count).cells_from(normals)) for count in counts]
        chosen = [batch.fit(chooser.choose(batch)).p_values for batch in batches]
        return [np.column_stack(chosen), np.column_stack([batch.full.p_values for batch in batches])]

    return repeat(noise, studies, measure, partial(FalseFindings, noise, chooser, counts), progress, publish)


@dataclass(frozen=True, eq=False, repr=False)
class FalseFindings(Report):
    """The p-values of overall F tests, by study and count of candidates; NaN where a study chose no term."""

    scenario: Scenario
    method: Method
    counts: list[int]
    p_values: np.ndarray
    full_p_values: np.ndarray

    def __len__(self) -> int:
        return len(self.p_values)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The share of studies with p < 0.05, by count of candidates."""
        rows = [
            (*average(chosen < LEVEL), *average(full < LEVEL))
            for chosen, full in zip(self.p_values.T, self.full_p_values.T, strict=True)
        ]
        columns = ["significant", "std_error", "full_significant", "full_std_error"]
        return pd.DataFrame(rows, pd.Index(self.counts, name="candidates"), columns)

    @property
    def finding(self) -> str:
        chosen, full = (average(p[:, -1] < LEVEL).percent for p in (self.p_values, self.full_p_values))
        opening = f"With {counted(self.counts[-1], 'candidate')} of pure noise, {self.method.description}"
        if self.method.name == "full":
            return f"{opening} is “significant” in {full} of studies, where its test promises {LEVEL:.0%}."
        return f"{opening} finds a “significant” model in {chosen} of studies; the full model does in {full}."

    def printout(self) -> Printout:
        return Printout([self.finding], self.table, [ERRORS])
