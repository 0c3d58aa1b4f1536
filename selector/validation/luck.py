"""Could luck do this? The search's result, placed among its results on responses that no candidate bears on."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from selector.errors import InputError, counted, whole_number
from selector.models.definitions import Definition
from selector.models.printing import formula
from selector.models.report import Printout, Report
from selector.terms.problem import Problem
from selector.validation.arrangement import arranged
from selector.validation.checks import group_numbers, seeded, time_numbers
from selector.validation.null_responses import group_shuffler, null_dispersion, null_samples, time_shuffler
from selector.validation.procedure import Procedure, Tally, Terms
from selector.validation.progress import Progress
from selector.validation.samples import Fit, Sample, Sampler
from selector.validation.subsamples import MOST_SAMPLES, settled_procedure, stopped_note
from selector.validation.wording import wording_of

TIE = 1e-10
P_OF_LUCK = Definition(
    "p",
    "How often the search does this well when no candidate matters.",
    "(1 + draws that fit as well)/(1 + all draws)",
)
GAIN = Definition(
    "Share explained",
    "What the chosen model explains, of what the mean and any forced terms leave.",
    "1 − (its RSS or deviance)/(that of the forced terms alone)",
)


def luck_test(
    problem: Problem,
    method: str | Procedure = "best_subsets",
    criterion: str | None = None,
    shuffles: int = 999,
    groups: str | ArrayLike | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    *,
    order: str | ArrayLike | None = None,
    **options: Any,
) -> LuckTest:
    """Test whether any candidate matters, allowing for the search. `options` are those of a `Procedure`.

    The residuals of the model with only the forced terms are shuffled and added back to its fit (Freedman and Lane,
    1983); with none forced, that shuffles the response. Weighted residuals are shuffled on their common scale.
    Yes/no responses and counts are simulated from that model instead, with its dispersion; with `groups` or an `order`
    their candidates are moved. An `order` in time rotates the rows along it, which keeps their serial correlation.
    """
    problem, groups, order, settled = arranged(problem, groups, order)
    procedure = settled_procedure(problem, method, criterion, **options)
    shuffles, random = whole_number("shuffles", shuffles, 1, MOST_SAMPLES), seeded(seed)
    shuffler = None if groups is None else group_shuffler(group_numbers(problem, groups), random)
    shuffler = shuffler if order is None else time_shuffler(time_numbers(problem, order, groups), random)
    sampler, tally = Sampler(problem), Tally()
    whole = sampler.sample()
    base = whole.fit(problem.forced)
    if len(problem.forced) == len(problem.terms) or base.rss <= problem.perfect_rss:
        raise InputError("The forced terms leave nothing to search for. Release one, or add a candidate.")

    def search(sample: Sample) -> tuple[Terms, float]:
        choice, before = tally.count(procedure.apply(sample, progress=progress)), sample.fit(problem.forced).rss
        return choice.terms, max(1 - choice.rss / before, 0) if before else 0

    terms, observed = search(whole)
    samples = (progress or Progress()).track(islice(null_samples(base, random, shuffler), shuffles), shuffles)
    shuffled = [search(sample)[1] for sample in samples]
    stopped = stopped_note(len(shuffled), shuffles, f"{wording_of(problem).draw}s")
    said = [*stopped, *_how_drawn(base, groups is not None, order is not None), *tally.notes, *settled]
    return LuckTest(problem, terms, observed, np.array(shuffled), procedure.describe(problem), said)


def _how_drawn(base: Fit, grouped: bool, ordered: bool) -> list[str]:
    problem, dispersion = base.sample, null_dispersion(base)
    if problem.law.is_least_squares:
        kept = "only their model's residuals are shuffled (Freedman–Lane), "
        notes = [f"The forced terms keep their effect: {kept}and partial R² is the share explained of what they leave."]
        notes *= bool(problem.forced)
    elif grouped or ordered:
        notes = ["The response stays in place, and the candidates move against it."]
    else:
        source = "the forced terms' model" if problem.forced else "the overall rate"
        spread = f", and like the real ones vary {dispersion:.2f} times as much about it as Poisson counts do"
        notes = [f"Responses are simulated from {source}{spread * (dispersion > 1.005)}."]
    if problem.forced and not problem.law.is_least_squares:
        notes.append("Partial deviance R² is the share explained of what the forced terms leave.")
    together = "Groups stay together: rows are shuffled within each, and groups of equal size change places."
    rotated = "Time order is kept: rows are rotated along it by a random amount."
    return notes + [together] * grouped + [rotated] * ordered


@dataclass(frozen=True, eq=False, repr=False)
class LuckTest(Report):
    """`observed` is the chosen model's R², as a share of what the forced terms leave; `shuffled` has each shuffle's."""

    problem: Problem
    terms: Terms
    observed: float
    shuffled: np.ndarray
    description: str
    notes: list[str]

    @property
    def as_good(self) -> int:
        """How many shuffles did at least as well as the real response."""
        return int(np.sum(self.shuffled >= self.observed - TIE))

    @property
    def p_value(self) -> float:
        """The real response counts as one of the arrangements, so this is never 0."""
        return (self.as_good + 1) / (len(self.shuffled) + 1)

    @property
    def statistic(self) -> str:
        """What `observed` is called."""
        return "partial " * bool(self.problem.forced) + wording_of(self.problem).r2

    def printout(self) -> Printout:
        r2, drawn = self.statistic, counted(len(self.shuffled), wording_of(self.problem).draw)
        findings = [
            f"On the real response, {self.description} finds {formula(self.terms)}, with {r2} {self.observed:.4f}.",
            f"{self.as_good:,} of {drawn} did as well (p = {self.p_value:.3g}); "
            f"their {r2} averaged {self.shuffled.mean():.4f}.",
        ]
        return Printout(findings, None, self.notes)
