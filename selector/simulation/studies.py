"""Many studies of one scenario: what each reports after choosing its model, beside the truth."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from selector.errors import counted
from selector.models.definitions import Definition
from selector.models.report import Printout, Report
from selector.simulation.batch import Batch
from selector.simulation.methods import Method, method_for
from selector.simulation.repeats import ERRORS, Average, Publish, average, repeat
from selector.simulation.scenario import Scenario
from selector.validation.progress import Progress

NOISE = "noise"
NEW_R2 = Definition(
    "R² on new data",
    "What a study's fitted model explains of endless new rows; below 0, the true mean predicts better.",
    "1 − (1 + b₀² + (b − β)ᵀΣ(b − β))/(1 + βᵀΣβ), for estimates b, true effects β and correlations Σ",
)
CHOSEN = Definition("Chosen", "How often a study's model has the term.", "studies that chose it/all studies")
MEAN = Definition("Mean estimate", "It equals the true effect if there is no bias.", "Σb/count; for noise, Σ|b|/count")
COVERAGE = Definition(
    "Coverage", "How often a reported 95% interval holds the true effect.", "the share with |b − β| ≤ t·SE(b)"
)


def simulate(
    scenario: Scenario,
    method: str = "best_subsets",
    criterion: str | None = None,
    studies: int = 1000,
    progress: Progress | None = None,
    publish: Publish[Simulation] | None = None,
    **options: Any,
) -> Simulation:
    """Draw studies from the scenario, and let each choose a model: by "best_subsets" or "stepwise", or the "full" one.

    `options` are the `direction`, `enter`, `stay` and `preset` of `stepwise`.
    """
    chooser = method_for(scenario, method, criterion, **options)

    def measure(numbers: range) -> list[np.ndarray]:
        batch = Batch(scenario.draw(numbers))
        fits, full, truth = batch.fit(chooser.choose(batch)), batch.full, scenario.coefficients
        error = 1 + fits.intercepts**2 + scenario.variance_of(fits.slopes - truth)
        r2, new_r2 = 1 - fits.rss / batch.tss, 1 - error / (1 + scenario.variance_of(truth))
        return [fits.members, r2, new_r2, fits.p_values, fits.slopes, fits.margins, full.slopes, full.margins]

    return repeat(scenario, studies, measure, partial(Simulation, scenario, chooser), progress, publish)


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Report):
    """The arrays are by study, and then by candidate. An interval is an estimate ± its margin."""

    scenario: Scenario
    method: Method
    chosen: np.ndarray
    r2: np.ndarray
    new_r2: np.ndarray  # What the fitted model would explain of endless new rows.
    p_values: np.ndarray
    estimates: np.ndarray
    margins: np.ndarray
    full_estimates: np.ndarray
    full_margins: np.ndarray

    def __len__(self) -> int:
        return len(self.r2)

    @cached_property
    def studies(self) -> pd.DataFrame:
        """One row per study. `p_value` is the chosen model's overall F test, as if nothing had been chosen."""
        names, real = self.scenario.terms, self.scenario.coefficients != 0
        columns = {
            "terms": [tuple(compress(names, members)) for members in self.chosen.tolist()],
            "missed": np.sum(real & ~self.chosen, axis=1),
            "noise": np.sum(~real & self.chosen, axis=1),
            "r2": self.r2,
            "new_r2": self.new_r2,
            "p_value": self.p_values,
        }
        return pd.DataFrame(columns, pd.RangeIndex(1, len(self) + 1, name="study"))

    @cached_property
    def groups(self) -> dict[str, np.ndarray]:
        """The columns of each true term, and then of all the noise terms together."""
        truth = self.scenario.coefficients
        groups = {self.scenario.terms[column]: np.array([column]) for column in np.flatnonzero(truth)}
        return groups | ({} if truth.all() else {NOISE: np.flatnonzero(truth == 0)})

    @cached_property
    def terms(self) -> pd.DataFrame:
        """By group. `estimate` and `coverage` are over the studies that chose the term; for noise, of its size."""
        rows = {}
        for name, columns in self.groups.items():
            averages = {
                "chosen": average(self.chosen[:, columns]),
                "estimate": self.estimate(name),
                "full_estimate": self.estimate(name, full=True),
                "coverage": self.coverage(name),
                "full_coverage": self.coverage(name, full=True),
            }
            rows[name] = {"true": self.scenario.coefficients[columns[0]]}
            rows[name] |= {label: mean.value for label, mean in averages.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("term")

    def estimate(self, group: str, full: bool = False) -> Average:
        columns = self.groups[group]
        values = (self.full_estimates if full else self.estimates)[:, columns]
        return average(np.abs(values) if group == NOISE else values, full or self.chosen[:, columns])

    def covers(self, full: bool = False) -> np.ndarray:
        estimates, margins = (self.full_estimates, self.full_margins) if full else (self.estimates, self.margins)
        return np.abs(estimates - self.scenario.coefficients) <= margins

    def coverage(self, group: str | None = None, full: bool = False) -> Average:
        """The share of the reported 95% intervals that hold the true coefficient."""
        columns = slice(None) if group is None else self.groups[group]
        return average(self.covers(full)[:, columns], full or self.chosen[:, columns])

    @property
    def r2_finding(self) -> str:
        reported, earned = average(self.r2).spelled(3), average(self.new_r2).spelled(3)
        return (
            f"With {self.method.description}, studies report an R² of {reported} on average, where the truth "
            f"explains {self.scenario.true_r2:.3f}; on new data their models earn {earned}."
        )

    @property
    def coefficient_finding(self) -> str:
        """Of the weakest true effect that any study chose, since selection distorts that one most."""
        seen = self.terms[self.terms["chosen"] > 0]
        if seen.empty:
            return self._nothing_chosen
        name = seen["true"].abs().replace(0, np.inf).idxmin()
        true, estimate, share = seen.loc[name, "true"], self.estimate(name), seen.loc[name, "chosen"]
        if name == NOISE:
            subject, claim = "a noise term", f"averages {estimate.spelled()} in size, where the truth is 0"
        else:
            subject = name
            claim = f"averages {estimate.spelled()}, or {estimate.value / true:.2f} times the true {true:g}"
        if self.method.name == "full":
            return f"In the full model, the coefficient of {subject} {claim}."
        return (
            f"When {self.method.description} keeps {subject} ({share:.0%} of the time), its coefficient {claim}; "
            f"in the full model it averages {self.estimate(name, full=True).spelled()}."
        )

    @property
    def coverage_finding(self) -> str:
        if not self.chosen.any():
            return self._nothing_chosen
        full = self.coverage(full=True).percent
        if self.method.name == "full":
            return f"In the full model, {full} of the 95% intervals hold the true coefficient."
        return (
            f"After {self.method.description}, {self.coverage().percent} of the reported 95% intervals hold the "
            f"true coefficient; in the full model, {full} do."
        )

    @property
    def _nothing_chosen(self) -> str:
        return f"With {self.method.description}, no study kept any term, so none has a coefficient to report."

    def printout(self) -> Printout:
        scenario, count = self.scenario, "1 study" if len(self) == 1 else f"{len(self):,} studies"
        title = (
            f"{count} of {scenario.rows:,} rows and {counted(scenario.candidates, 'candidate')}: {scenario.equation}"
        )
        return Printout([title], self.terms, [self.r2_finding, self.coefficient_finding, self.coverage_finding, ERRORS])
