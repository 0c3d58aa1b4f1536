"""Guided selection: key terms are always in, promising terms are searched next, and the haystack last."""

import threading
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from selector.errors import InputError
from selector.models.criteria import criterion_named
from selector.search.hunt import give_way
from selector.search.result import SearchResult, by_size_and_fit
from selector.search.subsets import POLL_SECONDS, Search
from selector.terms.problem import Problem
from selector.terms.question import Names

TIERS = ("promising", "haystack")


def tiered_subsets(
    problem: Problem,
    haystack: Names,
    criterion: str | None = None,
    n_best: int | None = 1,
    max_size: int | None = None,
    time_limit: float | None = 60,
) -> SearchResult:
    """Search the terms outside `haystack`; then search the haystack, given the winner of that by `criterion`.

    The problem's forced terms are the key terms. The table lists both rounds' models, and `tier` says which found each.
    """
    search = TieredSearch(problem, haystack, criterion, n_best, max_size, time_limit).start()
    try:
        while not search.wait(POLL_SECONDS):
            pass
    finally:
        search.stop()
    return search.result()


def promising_terms(problem: Problem, haystack: Collection[str]) -> tuple[str, ...]:
    """What the first round searches: the terms outside the haystack, with any in it that they need."""
    outside = (term for term in problem.terms if term not in haystack or term in problem.forced)
    if not (promising := problem.with_needs(outside)):
        raise InputError("Every term is in the haystack. Make at least one a key or a promising term.")
    return promising


def haystack_round(problem: Problem, promising: Collection[str], chosen: tuple[str, ...]) -> Problem | None:
    """The second round, given the first one's winner. None if no haystack term can join that model."""
    haystack = set(problem.terms).difference(promising)
    allowed = haystack.union(chosen)
    ready = [term for term in haystack if problem.needs[term] <= allowed]
    return problem.narrowed(ready, chosen) if ready else None


class TieredSearch:
    """Two searches in a row, watched and stopped as one `Search` is. Each has half of the time."""

    def __init__(
        self,
        problem: Problem,
        haystack: Names,
        criterion: str | None,
        n_best: int | None,
        max_size: int | None,
        time_limit: float | None,
    ) -> None:
        self.problem, self._criterion = problem, criterion_named(problem, criterion)
        self._promising = promising_terms(problem, set(problem.named(haystack)))
        self._options = n_best, max_size, time_limit and time_limit / 2, self._criterion.name
        self._rounds = [Search(problem.narrowed(self._promising, problem.forced), *self._options)]
        self._ended, self._stopping = threading.Event(), False
        self._error: Exception | None = None

    def start(self) -> TieredSearch:
        threading.Thread(target=self._run, name="selector-tiers", daemon=True).start()
        return self

    def wait(self, timeout: float | None = None) -> bool:
        return self._ended.wait(timeout)

    def stop(self) -> None:
        self._stopping = True
        self._rounds[-1].stop()

    @property
    def running(self) -> bool:
        return not self._ended.is_set()

    @property
    def progress(self) -> float:
        return (len(self._rounds) - 1 + self._rounds[-1].progress) / 2

    def result(self, press: bool = False) -> SearchResult:
        if self._error:
            raise self._error
        ended = not self.running
        results = [search.result(press or self._criterion.source == "press") for search in self._rounds[:]]
        tables = [result.table.assign(tier=tier) for result, tier in zip(results, TIERS, strict=False)]
        return replace(
            results[0],
            table=by_size_and_fit(pd.concat(tables).drop_duplicates("terms")),
            complete=ended and all(result.complete for result in results),
            winner_proven=(ended or len(results) == 2) and all(result.winner_proven for result in results),
        )

    def _run(self) -> None:
        give_way()
        try:
            table = self._rounds[0].finish(self._criterion.source == "press").table
            chosen = table["terms"].iloc[self._criterion.losses(self.problem, table).argmin()]
            if second := haystack_round(self.problem, self._promising, chosen):
                self._rounds.append(Search(second, *self._options))
                if self._stopping:  # `stop` may have reached the first round only.
                    self._rounds[1].stop()
                self._rounds[1].finish()
        except Exception as error:
            self._error = error
        finally:
            self._ended.set()
