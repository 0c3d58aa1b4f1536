"""The best subsets of each size and the best models by a criterion: at once, or as a search that can be watched."""

import threading
import time
from concurrent import futures
from numbers import Real

import numpy as np

from selector.errors import InputError, whole_number
from selector.models.criteria import QUASI, criterion_named
from selector.models.moves import Neighbourhood
from selector.search.deviance import loader as deviance_loader
from selector.search.engines import hunt_for, hunt_for_all, kernel_for, lists_sooner
from selector.search.hunt import give_way
from selector.search.kernel import loader
from selector.search.listing import fit_subsets, subsets_of
from selector.search.result import SearchResult, table_of
from selector.search.space import Found, joined, prices_of, space_of
from selector.terms.problem import Problem

__all__ = ["Search", "SearchResult", "best_models", "best_subsets", "warm_up"]

MOST_BEST = 10_000
POLL_SECONDS = 0.05


def warm_up(wait: bool = False) -> None:
    """Load the kernels one after the other, or on first use compile them: in the background, unless told to wait."""
    loader.kernel().add_done_callback(lambda _: deviance_loader.kernel())
    if wait:
        loader.kernel().result(), deviance_loader.kernel().result()


def best_subsets(
    problem: Problem,
    n_best: int | None = 1,
    max_size: int | None = None,
    time_limit: float | None = 60,
    press: bool = False,
    *,
    threads: int | None = None,
) -> SearchResult:
    """The `n_best` models of each size, by size and then fit; `n_best=None` lists every subset.

    After `time_limit` seconds the best found so far are returned, and `proven` says which sizes are certain.
    """
    return Search(problem, n_best, max_size, time_limit, threads=threads).finish(press)


def best_models(
    problem: Problem,
    criterion: str | None = None,
    n_best: int = 10,
    max_size: int | None = None,
    time_limit: float | None = 60,
    press: bool = False,
    *,
    threads: int | None = None,
) -> SearchResult:
    """The `n_best` models of any size by a criterion, winner first. Far quicker than proving every size."""
    n_best, name = whole_number("n_best", n_best, 1), criterion_named(problem, criterion).name
    if criterion is None and max_size is None:
        max_size = problem.trusted_size
    return Search(problem, n_best, max_size, time_limit, name, threads=threads, every_size=False).finish(press)


class Search:
    """A search for the `n_best` models of each size that can be watched and stopped from any thread.

    With a `criterion`, its winner is proven first. With `every_size=False`, only its `n_best` leaders are sought.
    """

    def __init__(
        self,
        problem: Problem,
        n_best: int | None = 1,
        max_size: int | None = None,
        time_limit: float | None = 60,
        criterion: str | None = None,
        *,
        threads: int | None = None,
        every_size: bool = True,
    ) -> None:
        self.problem, self._every_size = problem, every_size
        self._n_best = None if n_best is None else whole_number("n_best", n_best, 1, MOST_BEST)
        self._threads = None if threads is None else whole_number("threads", threads, 1, 256)
        self._time_limit = checked_seconds(time_limit)
        self._criterion = criterion_named(problem, criterion)
        self._names = sorted(problem.terms)
        self._early = [self._smallest_model()]  # Fitted without the kernel.
        self._space = space = space_of(problem, self._largest_size(max_size))
        self._prices = None if criterion is None else prices_of(problem, self._criterion, space.largest)
        if not every_size:
            self._check_criterion()

        self._hunt, self._listed, self._subsets = None, 0, np.zeros((0, 0), bool)
        if self._n_best is None or lists_sooner(problem):
            self._subsets = subsets_of(space, problem.p_full - 1)
            self._hunt = hunt_for_all(problem, space, self._subsets) if self._n_best is None else None
        else:
            self._hunt = hunt_for(problem, space, self._n_best, self._prices, every_size)
        self._all_listed = self._started = self._stopping = False
        self._ended, self._guard = threading.Event(), threading.Lock()
        self._error: Exception | None = None
        self._latest: tuple[object, SearchResult] | None = None

    def start(self) -> Search:
        """Begin in the background, and return at once."""
        with self._guard:
            if not self._started:
                self._started = True
                threading.Thread(target=self._run, args=[True], name="selector-search", daemon=True).start()
        return self

    def finish(self, press: bool = False) -> SearchResult:
        """Search to the end or the time limit. Ctrl-C stops every thread."""
        try:
            if self._started or (self._hunt and self._hunt.has_long_turns):
                self.start()
            else:
                self._started = True
                self._run(False)
            while not self.wait(POLL_SECONDS):
                pass
        finally:
            self.stop()
        return self.result(press)

    def wait(self, timeout: float | None = None) -> bool:
        """Whether the search has ended, after waiting up to `timeout` seconds for that."""
        return self._ended.wait(timeout)

    def stop(self) -> None:
        """Ask the search to end, which it does within moments. What it found is kept."""
        self._stopping = True
        if self._hunt:
            self._hunt.stop()

    @property
    def running(self) -> bool:
        return self._started and not self._ended.is_set()

    @property
    def progress(self) -> float:
        """How near the end is: the share of the proof that is done, or of the time if that is more. It never falls."""
        if self._hunt:
            return (
                1.0 if self._is_complete(self._hunt.proven_sizes(), self._hunt.leaders_proven) else self._hunt.progress
            )
        return 1.0 if self._all_listed else min(self._listed / len(self._subsets), 0.99)

    def result(self, press: bool = False) -> SearchResult:
        """The best found so far. The same object is returned until there is something new."""
        if self._error:
            raise self._error
        hunt, all_listed = self._hunt, self._all_listed
        winner_proven = hunt.leaders_proven if hunt else all_listed
        proven = hunt.proven_sizes() if hunt else np.full(self._space.largest + 1, all_listed)
        complete = self._is_complete(proven, winner_proven)
        edition = (hunt and hunt.edition, len(self._early), proven.tobytes(), winner_proven, press)
        if (latest := self._latest) and latest[0] == edition:
            return latest[1]

        found = self._found()
        if self._every_size:
            title = f"Best subsets for {self.problem.response}"
            table = table_of(self.problem, found, proven[found.sizes], press)
        else:
            assert self._prices is not None and self._n_best is not None
            title = f"Best models for {self.problem.response} by {self._criterion.label}"
            title += ", which ignores its overdispersion" * (
                self._criterion.name in QUASI and self.problem.dispersion > 1
            )
            table = table_of(self.problem, found.leading(self._prices, self._n_best), complete, press)
        max_size = self._space.largest if self._space.largest < self.problem.largest_size else None
        result = SearchResult(table, complete, winner_proven or complete, title, self._criterion, max_size)
        self._latest = edition, result
        return result

    def _is_complete(self, proven: np.ndarray, leaders_proven: bool) -> bool:
        return bool(proven.all()) if self._every_size else leaders_proven

    def _found(self) -> Found:
        if not self._hunt:
            return joined(self._early[1:] or self._early[:1]).ranked(self._n_best)
        found, early = self._hunt.found(), joined(self._early[:])
        missing = np.bincount(found.sizes, minlength=self._space.largest + 1)[early.sizes] == 0
        return joined([found, early.take(missing)]).ranked() if missing.any() else found

    def _run(self, watched: bool) -> None:
        try:
            if not self._hunt:
                self._list_subsets()
                return
            kernel = kernel_for(self.problem)
            if watched and not kernel.done():
                self._select_forward()
            while not (kernel.done() or self._stopping):
                futures.wait([kernel], POLL_SECONDS)
            if watched:
                give_way()
            if not self._stopping:
                self._hunt.run(self._time_limit, self._threads)
        except Exception as error:
            self._error = error
        finally:
            self._ended.set()

    def _list_subsets(self) -> None:
        deadline = time.perf_counter() + self._time_limit
        for batch in fit_subsets(self._space, self.problem, self._subsets):
            if self._stopping or (self._listed and time.perf_counter() > deadline):
                return
            self._early.append(batch)
            self._listed += len(batch.rss)
        self._all_listed = True

    def _select_forward(self) -> None:
        """Something to show while the kernel is on its way."""
        problem, terms = self.problem, set(self.problem.forced)
        while not (self._stopping or kernel_for(problem).done()):
            here = Neighbourhood(problem, sorted(terms))
            entries = here.entries([name for name in self._names if name not in terms and problem.needs[name] <= terms])
            moves = [move for move in entries if 0 < move.df <= self._space.largest + 1 - here.p]
            for move in sorted(moves, key=lambda move: -move.squares / move.df):
                model = sorted({*terms, move.term})
                spanned = len(problem.columns_of(model)) > here.p - 1 + move.df
                optional = [name for name in model if name not in problem.forced]
                if not spanned or all(removal.df for removal in Neighbourhood(problem, model).removals(optional)):
                    terms.add(move.term)
                    self._early.append(self._one_model(terms, here.p - 1 + move.df, move.rss))
                    break
            else:
                return

    def _smallest_model(self) -> Found:
        problem = self.problem
        rss, size = problem.solve(problem.forced)
        return self._one_model(set(problem.forced), size, rss)

    def _one_model(self, terms: set[str], size: int, rss: float) -> Found:
        members = np.array([[name in terms for name in self._names]])
        return Found(members, np.array([size]), np.array([rss / self.problem.tss]))

    def _largest_size(self, max_size: int | None) -> int:
        if max_size is None:
            return self.problem.largest_size
        if whole_number("max_size", max_size, 0) < (smallest := self._early[0].sizes[0]):
            raise InputError(f"The forced terms alone have size {smallest}. Raise the largest size to at least that.")
        return min(int(max_size), self.problem.largest_size)

    def _check_criterion(self) -> None:
        label = self._criterion.label
        if self._prices is None:
            raise InputError(
                f"{label} does not simply rise with the residual sum of squares, so no search can prove its winner. "
                "List models with `best_subsets` and sort its table, or choose another criterion."
            )
        if np.isinf(self._prices.offsets[self._early[0].sizes[0] :]).all():
            raise InputError(f"{label} is undefined for every model with so few rows. Choose another criterion.")


def checked_seconds(time_limit: object) -> float:
    if time_limit is None:
        return np.inf
    if isinstance(time_limit, bool) or not isinstance(time_limit, Real) or not float(time_limit) >= 0:
        raise InputError(f"`time_limit` must be a number of seconds, or None for no limit, not {time_limit!r}.")
    return float(time_limit)
