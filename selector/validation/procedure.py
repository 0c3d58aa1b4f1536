"""A way of choosing a model, stated so that it can be repeated on any sample."""

import copy
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np

from selector.errors import InputError, counted, one_of, quoted, whole_number
from selector.models.criteria import CRITERIA, Criterion, criterion_named, default_criterion
from selector.models.press import press
from selector.search.engines import hunt_for, is_few, kernel_for, kernel_is_loaded
from selector.search.listing import fit_subsets, subsets_of
from selector.search.space import Found, joined, prices_of, space_of
from selector.search.stepwise import DIRECTIONS, stepwise
from selector.search.subsets import MOST_BEST, checked_seconds
from selector.search.tiers import haystack_round, promising_terms
from selector.terms.problem import Problem, require_problem
from selector.validation.arrangement import still_candidates
from selector.validation.progress import Progress
from selector.validation.samples import Fit, Sample

METHODS = {"best_subsets": "best subsets", "stepwise": "stepwise"}
LISTED_OF_EACH_SIZE = 5

Terms = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Choice(Fit):
    """The model that a procedure chose on one sample, fitted to it."""

    cut_short: bool = False  # The time ran out before the winner was proven.
    substituted: bool = False  # The criterion has no value on this sample, so the default one chose.
    path: list[Terms] = field(default_factory=list)  # The stepwise path; or, if asked for, the best of each size.
    path_cut_short: bool = False

    def leaders(self) -> list[Fit]:
        """The fits on the path that beat all those no larger, smallest first. A wide factor alone may not."""
        leaders: list[Fit] = []
        for fit in sorted(map(self.sample.fit, self.path), key=lambda fit: (fit.size, fit.rss)):
            if not leaders or fit.rss < leaders[-1].rss:
                leaders.append(fit)
        return leaders


@dataclass(frozen=True)
class Procedure:
    """Forced terms and hierarchy are the problem's own.

    With no `criterion`, best subsets uses each sample's default criterion and trusted size, and stepwise uses
    p-values. `haystack` terms are searched after the others, given their winner. PRESS and Sawa's BIC, whose winners
    no search can prove, choose among the `n_best` of each size; by default among all subsets of up to 10 terms, and
    else the best 5.
    """

    method: str = "best_subsets"
    criterion: str | None = None
    direction: str = "both"
    enter: float = 0.15
    stay: float = 0.15
    start: Terms | None = None
    haystack: Terms = ()
    max_size: int | None = None
    n_best: int | None = None
    time_limit: float | None = 2.0  # Seconds for each repeat's search.
    trusted_sizes: bool = False  # Stop at each sample's trusted size whatever the criterion, as the dashboard does.

    def checked(self, problem: Problem) -> Procedure:
        """With names as the problem spells them. Raises InputError unless it can run on the problem."""
        method = one_of("method", self.method, METHODS)
        by_p = self.criterion is None or (method == "stepwise" and self.criterion == "p")
        haystack = tuple(
            term for term in problem.named(still_candidates(problem, self.haystack)) if term not in problem.forced
        )
        if haystack and method == "stepwise":
            raise InputError("Stepwise has no tiers. Use best subsets, or leave the haystack out.")
        promising_terms(problem, set(haystack))
        if self.max_size is not None and whole_number("max_size", self.max_size, 0) < (least := _forced_size(problem)):
            raise InputError(f"The forced terms alone have size {least}. Raise the largest size to at least that.")
        return replace(
            self,
            method=method,
            criterion=None if by_p else criterion_named(problem, self.criterion).name,
            direction=one_of("direction", self.direction, DIRECTIONS),
            start=None if self.start is None else problem.named(still_candidates(problem, self.start)),
            haystack=haystack,
            n_best=None if self.n_best is None else whole_number("n_best", self.n_best, 1, MOST_BEST),
            time_limit=checked_seconds(self.time_limit),
        )

    def describe(self, problem: Problem) -> str:
        """Such as "best subsets by BIC"."""
        if self.method == "stepwise":
            name = "stepwise" if self.direction == "both" else f"{self.direction} selection"
            return f"{name} by {CRITERIA[self.criterion].label if self.criterion in CRITERIA else 'p-value'}"
        return f"best subsets by {criterion_named(problem, self.criterion).label}" + " in tiers" * bool(self.haystack)

    def apply(self, sample: Sample, every_size: bool = False, progress: Progress | None = None) -> Choice:
        """Choose a model on the sample. Call `checked` once beforehand. Stopping `progress` cuts it short."""
        progress = progress or Progress()
        if sample.is_flat:
            return Choice(**vars(sample.fit(sample.forced)), path=[sample.forced])
        guarded = self.trusted_sizes or (self.criterion, self.max_size) == (None, None)
        if guarded and self.method == "best_subsets" and (sample.trusted_size or np.inf) < self._largest(sample):
            return replace(self, max_size=sample.trusted_size).apply(sample, every_size, progress)
        criterion = CRITERIA.get(self.criterion or "")
        substituted = criterion is not None and not criterion.exists(sample)
        if substituted or criterion is None:
            criterion = default_criterion(sample)
        if self.method == "stepwise":
            path = self._walk(sample, "p" if self.criterion in (None, "p") else criterion.name)
            found = _Outcome(path[-1], path, True, True)
        elif self.haystack:
            found = self._search_tiers(sample, criterion, every_size, progress)
        else:
            found = self._search(sample, criterion, every_size, checked_seconds(self.time_limit), progress)
        return Choice(
            **vars(sample.fit(found.winner)),
            cut_short=not found.proven,
            substituted=substituted,
            path=found.path,
            path_cut_short=not found.path_proven,
        )

    def _largest(self, problem: Problem) -> int:
        return problem.largest_size if self.max_size is None else min(self.max_size, problem.largest_size)

    def _walk(self, sample: Sample, by: str) -> list[Terms]:
        if self.direction == "backward" and self.start is None and sample.saturated:
            raise InputError(
                f"Backward elimination starts from every term, and a training sample of {sample.n:,} rows is too "
                "small to fit them all. Go forward, or hold fewer rows out."
            )
        limited = copy.copy(sample)
        limited.largest_size = self._largest(sample)
        return [
            stage.terms for stage in stepwise(limited, self.direction, by, self.enter, self.stay, self.start).stages
        ]

    def _search_tiers(self, sample: Sample, criterion: Criterion, every_size: bool, progress: Progress) -> _Outcome:
        promising = promising_terms(sample, self.haystack)
        seconds = checked_seconds(self.time_limit) / 2
        first = self._search(sample.narrowed(promising, sample.forced), criterion, every_size, seconds, progress)
        if (second := haystack_round(sample, promising, first.winner)) is None:
            return first
        last = self._search(second, criterion, every_size, seconds, progress)
        path = first.path[: first.path.index(first.winner)] if first.winner in first.path else []
        return _Outcome(
            last.winner, path + last.path, first.proven and last.proven, first.path_proven and last.path_proven
        )

    def _search(
        self, problem: Problem, criterion: Criterion, every_size: bool, seconds: float, progress: Progress
    ) -> _Outcome:
        space, names = space_of(problem, self._largest(problem)), sorted(problem.terms)
        prices = prices_of(problem, criterion, space.largest)
        few = is_few(problem)
        n_best = 1 if prices else self.n_best or (None if few else LISTED_OF_EACH_SIZE)
        if prices and np.isinf(prices.offsets).all():
            prices = None
        proven = path_proven = True
        if not problem.law.is_least_squares:
            kernel_for(problem)  # Listing likelihoods is too slow to repeat, so it serves only until this has loaded.
        if n_best is None or problem.p_full == 1 or (few and not kernel_is_loaded(problem)):
            rank = problem.p_full - 1
            found = joined(fit_subsets(space, problem, subsets_of(space, rank))).ranked(n_best)
        else:
            hunt = hunt_for(problem, space, n_best, prices, every_size)
            with progress.searching(hunt.stop):
                hunt.run(seconds, threads=1)
            proven, path_proven = hunt.leaders_proven, not every_size or bool(hunt.proven_sizes().all())
            found = hunt.found()

        def models(some: Found) -> list[Terms]:
            return [problem.ordered(compress(names, members)) for members in some.members.tolist()]

        if prices:
            winners = models(found.leading(prices, 1))
        else:
            listed = models(found)
            squares = press(problem, listed) if criterion.source == "press" else found.rss * problem.tss
            winners = [listed[criterion.loss(problem, squares, found.sizes + 1).argmin()]] if listed else []
        path = models(found.take(np.diff(found.sizes, prepend=-1) > 0)) if every_size else []
        return _Outcome(winners[0] if winners else problem.forced, path or [problem.forced], proven, path_proven)


def procedure_for(problem: Problem, method: str | Procedure, criterion: str | None, **options: Any) -> Procedure:
    """From a public function's arguments: a `Procedure`, or its fields."""
    require_problem(problem)
    base = method if isinstance(method, Procedure) else Procedure(method)
    if strangers := set(options).difference(vars(base)):
        raise InputError(f"There is no option {quoted(sorted(strangers))}. Choose from {quoted(vars(base), 12)}.")
    return replace(base, criterion=base.criterion if criterion is None else criterion, **options).checked(problem)


@dataclass(frozen=True)
class _Outcome:
    winner: Terms
    path: list[Terms]
    proven: bool
    path_proven: bool


@dataclass
class Tally:
    """How the repeated searches went, for a result's notes."""

    searches: int = 0
    cut_short: int = 0
    substituted: int = 0

    def count(self, choice: Choice) -> Choice:
        self.searches += 1
        self.cut_short += choice.cut_short
        self.substituted += choice.substituted
        return choice

    @property
    def notes(self) -> list[str]:
        total = f"of {self.searches:,} searches"
        notes = {
            f"{self.cut_short:,} {total} ran out of time and used the best model found, so a rerun may differ.": (
                self.cut_short
            ),
            f"The criterion has no value in {counted(self.substituted, 'sample')}, where the default one chose.": (
                self.substituted
            ),
        }
        return [note for note, applies in notes.items() if applies]


def _forced_size(problem: Problem) -> int:
    return problem.reduction.solve(problem.columns_of(problem.forced))[1] if problem.forced else 0
