"""One opened logistic or Poisson model."""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from selector.errors import counted, quoted
from selector.models.classification import auc, brier
from selector.models.definitions import Definition
from selector.models.least_squares import Solution
from selector.models.maximum_likelihood import maximum_likelihood
from selector.models.opened import Model
from selector.models.press import spare_leverage
from selector.models.row_statistics import (
    cooks_d,
    deviance_residuals,
    dispersion_of,
    likelihood_residuals,
    quantile_residuals,
    standardized,
)
from selector.terms.likelihood import Optimum
from selector.terms.separation import separation_of

MOST_SUSPECTS = 12  # Narrowing down more terms than this would take a slow fit for each.


_INTERVAL = Definition(
    "95% interval", "The ratios that fit these rows; 1 is no effect.", "exp(estimate ± 1.96 × std. error)"
)


class GeneralizedModel(Model):
    _about_classical: ClassVar = {
        "estimate": Definition(
            "Estimate", "The change in log odds or log rate per unit.", "the maximum of the likelihood"
        ),
        "std_error": replace(Model._about_classical["std_error"], written="√(dispersion × diag (XᵀWX)⁻¹)"),
        "t": replace(Model._about_classical["t"], label="z"),
        "p_value": Model._about_classical["p_value"],
        "ratio": Definition("Ratio", "What one more unit multiplies the odds or the rate by.", "exp(estimate)"),
        "ratio_lower": _INTERVAL,
        "ratio_upper": _INTERVAL,
        "vif": Model._about_classical["vif"],
    }

    def _solve(self) -> Solution:
        assert self._neighbours.optimum
        self.optimum: Optimum = self._neighbours.optimum
        self.separation = separation_of(self.problem.likelihood, self.optimum)
        solution = maximum_likelihood(self.problem, self.terms, self._names, self.optimum)
        if self.separation:
            places = solution.kept[self.separation.unbounded[1:]]
            self.separated = self._culprits({self._owners[place] for place in places}, self.separation.rows.sum())
        return solution

    def _culprits(self, suspects: set[str], rows: int) -> tuple[str, ...]:
        """Once rows are separated, bystanders' coefficients can be unbounded too. These terms are enough to do it."""
        problem, r = self.problem, self.problem.reduction.r

        def strength(term: str) -> tuple[float, str]:
            return float(np.sum((r[:, -1] @ r[:, problem.columns_of([term])]) ** 2)), term

        def is_enough(terms: set[str]) -> bool:
            found = separation_of(problem.likelihood, problem.likelihood.fit(problem.columns_of(sorted(terms))))
            return found is not None and found.rows.sum() >= rows

        weakest_first, inside = sorted(suspects, key=strength), set(self.terms)
        if len(suspects) == 1 or is_enough({weakest_first[-1]}):
            return (weakest_first[-1],)
        for term in weakest_first if len(suspects) <= MOST_SUSPECTS else ():
            inside -= {term} if is_enough(inside - {term}) else set()
        return problem.ordered(suspects & inside or suspects)

    def _row_by_row_scores(self) -> dict[str, float]:
        problem, eta = self.problem, self.optimum.eta
        if problem.family == "binomial":
            # Separated rows are tied at probability 0 or 1, whatever order the last step left them in.
            ranks, weights = eta.clip(-20, 20).round(9), problem.row_weights
            return {"auc": auc(problem.y, ranks, weights), "brier": brier(problem.y, problem.law.mean(eta), weights)}
        return {"dispersion": dispersion_of(self.working_residuals, self.p)}

    @cached_property
    def weighted_residuals(self) -> np.ndarray:
        return deviance_residuals(self.problem.law, self.problem.y, self.optimum.eta, self.problem.row_weights)

    @cached_property
    def working_residuals(self) -> np.ndarray:
        """The Pearson residuals."""
        return self.problem.likelihood.pearson(self.optimum.eta)

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """With Wald's z in `t`, and odds or rate ratios. A coefficient with no finite estimate is blank."""
        table = super().coefficients
        separated = np.zeros(len(table), bool)
        if self.separation:
            separated[np.r_[0, self.solution.kept + 1]] = self.separation.unbounded
            table.loc[separated, table.columns[1:]] = np.nan
        with np.errstate(over="ignore"):
            ratios = np.exp(table[["estimate", "lower", "upper"]].to_numpy().T)
        return table.assign(ratio=ratios[0], ratio_lower=ratios[1], ratio_upper=ratios[2], separated=separated)

    @cached_property
    def observations(self) -> pd.DataFrame:
        """`standardized`, `studentized` and `cooks_d` are those of R's `rstandard`, `rstudent` and `cooks.distance`."""
        problem, eta, leverage = self.problem, self.optimum.eta, self.solution.leverage
        law, y, dispersion, spare = problem.law, problem.y, problem.dispersion, spare_leverage(leverage)
        deviance, pearson = self.weighted_residuals, self.working_residuals
        columns = {
            "observed": y,
            "fitted": law.mean(eta),
            "residual": y - law.mean(eta),
            "standardized": standardized(deviance, spare, dispersion),
            "studentized": likelihood_residuals(deviance, pearson, spare, dispersion),
            "leverage": leverage,
            "cooks_d": cooks_d(standardized(pearson, spare, dispersion), leverage, spare, self.p),
            "linear_predictor": eta,
            "deviance_residual": deviance,
            "quantile_residual": quantile_residuals(law, y, eta, dispersion),
        }
        return pd.DataFrame(columns, problem.index, copy=False)

    def _sequential_gains(self, places: list[np.ndarray]) -> np.ndarray:
        ends = np.cumsum([len(place) for place in places], dtype=int)
        deviances = self.problem.likelihood.deviances([self.optimum.columns[:end] for end in ends], self.optimum.eta)
        return (-np.diff(deviances, prepend=self.problem.tss)).clip(0)

    def _caution(self) -> str:
        if not self.separation:
            return "This model fits perfectly, which is likely a leak."
        terms, rows = self.separated, int(self.separation.rows.sum())
        columns = {name for term in terms for name in self.problem.definitions[term].columns}
        merging = ", merge rare categories" if columns & self.problem.coding.levels.keys() else ""
        return (
            f"Separation: {quoted(terms)} {'predicts' if len(terms) == 1 else 'predict'} "
            f"{'every row' if rows == self.problem.n else counted(rows, 'row')} perfectly, so some coefficients have "
            f"no finite estimate. Leave {'it' if len(terms) == 1 else 'them'} out{merging} or add rows."
        )

    def _digest(self) -> pd.DataFrame:
        shown = self.coefficients[["estimate", "std_error", "p_value", "ratio", "ratio_lower", "ratio_upper"]]
        return shown.rename(columns={"ratio": self.problem.law.ratio.lower().replace(" ", "_")})
