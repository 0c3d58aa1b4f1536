"""Could luck do this? The search's result, placed among its results on shuffled responses."""

from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from selector.errors import InputError, counted
from selector.models.printing import formula
from selector.terms.problem import Problem
from selector.validation.checks import group_numbers, seeded, whole_number
from selector.validation.procedure import Procedure, Tally, Terms
from selector.validation.progress import Progress
from selector.validation.samples import Sample, Sampler
from selector.validation.subsamples import MOST_SAMPLES, settled_procedure, stopped_note

TIE = 1e-10


def luck_test(
    problem: Problem,
    method: str | Procedure = "best_subsets",
    criterion: str | None = None,
    shuffles: int = 999,
    groups: str | ArrayLike | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    **options: Any,
) -> "LuckTest":
    """Test whether any candidate matters, allowing for the search. `options` are those of a `Procedure`.

    The residuals of the model with only the forced terms are shuffled and added back to its fit (Freedman and Lane,
    1983); with none forced, that shuffles the response. Weighted residuals are shuffled on their common scale.
    """
    procedure = settled_procedure(problem, method, criterion, **options)
    shuffles, random = whole_number("shuffles", shuffles, 1, MOST_SAMPLES), seeded(seed)
    units, sampler, tally = group_numbers(problem, groups), Sampler(problem), Tally()
    whole = sampler.sample()
    base = whole.fit(problem.forced)
    if len(problem.forced) == len(problem.terms) or base.rss <= problem.perfect_rss:
        raise InputError("The forced terms leave nothing to search for. Release one, or add a candidate.")
    fitted, root = base.predict(np.arange(problem.n)), np.sqrt(sampler.weights)
    residuals = (sampler.y - fitted) * root

    def search(sample: Sample) -> tuple[Terms, float]:
        choice, before = tally.count(procedure.apply(sample)), sample.fit(problem.forced).rss
        return choice.terms, max(1 - choice.rss / before, 0) if before else 0

    terms, observed = search(whole)
    layouts = layouts_of(units)
    shuffled = [
        search(sampler.sample(y=fitted + residuals[shuffle(layouts, random)] / root))[1]
        for _ in (progress or Progress()).track(range(shuffles))
    ]
    notes = {
        "The forced terms keep their effect: only their model's residuals are shuffled (Freedman–Lane), "
        "and partial R² is the share explained of what they leave.": problem.forced,
        "Groups stay together: rows are shuffled within each, and groups of equal size change places.": (
            groups is not None
        ),
    }
    said = [*stopped_note(len(shuffled), shuffles, "shuffles"), *filter(notes.get, notes), *tally.notes]
    return LuckTest(problem, terms, observed, np.array(shuffled), procedure.describe(problem), said)


@dataclass(frozen=True, eq=False, repr=False)
class LuckTest:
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

    def __repr__(self) -> str:
        r2 = "partial R²" if self.problem.forced else "R²"
        return "\n".join(
            [
                f"On the real response, {self.description} finds {formula(self.terms)}, with {r2} {self.observed:.4f}.",
                f"{self.as_good:,} of {counted(len(self.shuffled), 'shuffle')} did as well (p = {self.p_value:.3g}); "
                f"their {r2} averaged {self.shuffled.mean():.4f}.",
                *self.notes,
            ]
        )

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(line)}</p>" for line in repr(self).splitlines())


def layouts_of(units: np.ndarray) -> list[np.ndarray]:
    """For each size of group, a table of row positions with a line for each group."""
    rows = np.argsort(units, kind="stable")
    sizes = np.bincount(units)[units[rows]]
    return [rows[sizes == size].reshape(-1, size) for size in np.unique(sizes)]


def shuffle(layouts: list[np.ndarray], random: np.random.Generator) -> np.ndarray:
    """The row whose value each row takes. What a group's rows have in common survives, so it is no evidence."""
    sources = np.empty(sum(layout.size for layout in layouts), np.intp)
    for layout in layouts:
        sources[layout] = random.permuted(random.permutation(layout), axis=1)
    return sources
