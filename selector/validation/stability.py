"""How often each term and each model is chosen when the search is repeated on subsamples."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import counted, whole_number
from selector.importing import late
from selector.models.definitions import Definition
from selector.models.printing import formula
from selector.models.report import Printout, Report
from selector.terms.problem import Problem
from selector.validation.arrangement import arranged
from selector.validation.checks import seeded, time_numbers, units_to_draw
from selector.validation.procedure import Procedure, Tally, Terms
from selector.validation.progress import Progress
from selector.validation.samples import Sampler
from selector.validation.strata import strata_of
from selector.validation.subsamples import (
    FRACTION,
    MOST_SAMPLES,
    membership,
    model_shares,
    settled_procedure,
    stopped_note,
    subsamples,
)

STAND_IN = -0.3  # Two terms stand in for one another when their being chosen correlates at least this negatively,
STAND_IN_Z = 3  # by this many standard errors,
ALIKE = 0.5  # their columns correlate at least this much,
ALONE = 0.05  # and each is chosen without the other this often.

CHOSEN_IN = Definition(
    "Chosen in",
    "How often the search, repeated on part of the rows, picks it.",
    "subsamples that chose it/all subsamples",
)
NOISE_SHARE = Definition(
    "Pure noise", "How often a useless term is chosen.", "subsamples that chose their random column/all subsamples"
)
ABOUT_STAND_INS = {
    "correlation": Definition(
        "Correlation", "How alike the two are in the data.", "|r|; for a factor, the first canonical correlation"
    ),
    "either": Definition("Either", "How often at least one of the two is chosen.", "share of one + the other − both"),
    "both": Definition("Both", "How often the two are chosen together.", "subsamples that chose both/all subsamples"),
}


def stability(
    problem: Problem,
    method: str | Procedure = "best_subsets",
    criterion: str | None = None,
    samples: int = 1000,
    fraction: float = FRACTION,
    groups: str | ArrayLike | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    *,
    order: str | ArrayLike | None = None,
    **options: Any,
) -> Stability:
    """Repeat the search on subsamples of the rows, or of whole `groups`. `options` are those of a `Procedure`.

    Each subsample gets one more candidate, of fresh random numbers, which shows how often a useless term is chosen.
    With an `order` in time, blocks of times are drawn whole. Those numbers drift, or cluster, as the candidates do.
    """
    problem, groups, order, settled = arranged(problem, groups, order)
    procedure = settled_procedure(problem, method, criterion, **options)
    samples, random = whole_number("samples", samples, 1, MOST_SAMPLES), seeded(seed)
    units = units_to_draw(problem, groups, order)
    drawn = subsamples(units, fraction, samples, random, strata := strata_of(problem, units))
    noise_random = random.spawn(1)[0]
    widened, noise = _with_noise(problem, noise_random.normal(size=problem.n))
    sampler, (column,), tally = Sampler(widened), widened.columns_of([noise]), Tally()
    drifting = None if order is None else _drifting_noise(problem, time_numbers(problem, order), noise_random)
    shaped = drifting if groups is None else _grouped_noise(problem, units, noise_random)
    chosen, noise_chosen = [], 0
    for rows in (progress or Progress()).track(drawn, samples):
        sampler.x[rows, column] = next(shaped)[rows] if shaped else noise_random.normal(size=len(rows))
        terms = tally.count(procedure.apply(sampler.sample(rows), progress=progress)).terms
        chosen.append(problem.ordered(terms))
        noise_chosen += noise in terms
    description = (
        f"{procedure.describe(problem)} on {counted(len(chosen), 'stratified ' * (len(strata) > 1) + 'subsample')} "
        f"of {fraction:.0%} of the {'blocks of time' if drifting else 'rows' if groups is None else 'groups'}"
    )
    notes = stopped_note(len(chosen), samples, "subsamples") + tally.notes + settled
    return Stability(problem, chosen, noise_chosen / len(chosen), description, notes)


@dataclass(frozen=True, eq=False, repr=False)
class Stability(Report):
    problem: Problem
    chosen: list[Terms]  # By subsample, without the noise column.
    noise_share: float
    description: str
    notes: list[str]

    @cached_property
    def terms(self) -> pd.DataFrame:
        """By term, commonest first: the `share` of subsamples that chose it, and whether it is `forced`."""
        names = pd.Index(self.problem.terms, name="term")
        table = pd.DataFrame({"share": self._members.mean(axis=0), "forced": names.isin(self.problem.forced)}, names)
        return table.sort_index().sort_values("share", ascending=False, kind="stable")

    @cached_property
    def models(self) -> pd.DataFrame:
        return model_shares(self.chosen)

    @cached_property
    def stand_ins(self) -> pd.DataFrame:
        """Correlated terms of which one tends to be chosen when the other is not, clearest pair first: the shares of
        subsamples that chose `either` and `both`, the correlation of their being `chosen_together`, and the size of
        their `correlation` in the data, which for a factor is the canonical one."""
        order = np.argsort(self.problem.terms)
        names, members = np.array(self.problem.terms, dtype=object)[order], self._members[:, order].astype(float)
        both = members.T @ members / len(members)
        shares = np.diag(both)
        spread = np.sqrt(np.where((shares > 0) & (shares < 1), shares * (1 - shares), np.inf))
        correlation = (both - np.outer(shares, shares)) / np.outer(spread, spread)
        pairs = first, second = np.nonzero(np.triu(correlation <= min(STAND_IN, -STAND_IN_Z / np.sqrt(len(members)))))
        table = {
            "first": names[first],
            "second": names[second],
            "either": shares[first] + shares[second] - both[pairs],
            "both": both[pairs],
            "chosen_together": correlation[pairs],
            "correlation": [_likeness(self.problem, pair) for pair in zip(names[first], names[second], strict=True)],
        }
        found = pd.DataFrame(table)
        alone = np.minimum(shares[first], shares[second]) - both[pairs]
        return found[(found["correlation"] >= ALIKE) & (alone >= ALONE)].sort_values(
            "chosen_together", kind="stable", ignore_index=True
        )

    def printout(self) -> Printout:
        terms, share = self.models.iloc[0]
        findings = [
            f"Stability of {self.description}.",
            f"The commonest model, chosen in {share:.1%}, is {formula(terms)}.",
            f"A column of pure noise was chosen in {self.noise_share:.1%}.",
        ]
        return Printout(findings, self.terms[["share"]], self.notes, "{:.1%}".format)

    @cached_property
    def _members(self) -> np.ndarray:
        return membership(self.problem, self.chosen)


def _likeness(problem: Problem, pair: tuple[str, str]) -> float:
    first, second = (problem.reduction.basis(problem.columns_of([term])).q for term in pair)
    return float(np.linalg.svd(first.T @ second, compute_uv=False).max(initial=0))


def _drifting_noise(problem: Problem, times: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Series with the median candidate's serial correlation. One that drifts is chosen by luck far more often."""
    lfilter = late("scipy.signal").lfilter
    rows = np.argsort(times, kind="stable")
    x = _centred_candidates(problem)[rows]
    memory = np.median(np.sum(x[1:] * x[:-1], axis=0) / np.sum(x * x, axis=0))
    places = np.argsort(rows)
    while True:
        shocks = random.normal(size=problem.n)
        shocks[0] /= np.sqrt(1 - memory**2)
        yield lfilter([1], [1, -memory], shocks)[places]


def _grouped_noise(problem: Problem, units: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Columns with the median candidate's correlation within groups, for the same reason."""
    x, sizes = _centred_candidates(problem), np.bincount(units)
    products = np.array([np.sum(np.bincount(units, column) ** 2) / (column @ column) - 1 for column in x.T])
    shared = np.clip(np.median(products) * problem.n / max(sizes @ (sizes - 1), 1), 0, 1)
    while True:
        yield shared**0.5 * random.normal(size=len(sizes))[units] + (1 - shared) ** 0.5 * random.normal(size=problem.n)


def _centred_candidates(problem: Problem) -> np.ndarray:
    x = problem.design(problem.terms)
    x = x[:, np.ptp(x, axis=0) > 0]
    return x - x.mean(axis=0)


def _with_noise(problem: Problem, values: np.ndarray) -> tuple[Problem, str]:
    name = "noise"
    while name in problem.data.columns:
        name += "_"
    return problem.on_rows(np.arange(problem.n), {name: values}), name
