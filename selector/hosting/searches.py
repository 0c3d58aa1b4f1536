"""Runs searches off the request thread: one for each browser tab, cancelled when the tab asks for another."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from cachetools import LRUCache

from selector.analysis.analysis import AnySearch, Snapshot
from selector.search.result import SearchResult

FIRST_WAIT = 0.25  # Most searches end within this, and so never show a progress bar.
MOST_TABS = 256
MOST_FINISHED = 256


@dataclass(frozen=True)
class _Job:
    key: str
    first_aim: str
    search: AnySearch
    earlier: SearchResult | None

    def found(self) -> SearchResult:
        result = self.search.result()
        return result.with_earlier(self.earlier) if self.earlier else result

    def stop(self) -> None:
        self.search.stop()


class Stoppable(Protocol):
    def stop(self) -> None: ...


K = TypeVar("K")
V = TypeVar("V", bound=Stoppable)


class Running(LRUCache[K, V]):
    """Stops what it has no more room for."""

    def popitem(self) -> tuple[K, V]:
        slot, running = super().popitem()
        running.stop()
        return slot, running


class Searches:
    def __init__(self) -> None:
        self._jobs: Running[str, _Job] = Running(MOST_TABS)
        # Only proven results are shared: where a search was cut short is one tab's own business.
        self._finished: LRUCache[str, Snapshot] = LRUCache(MOST_FINISHED)
        self._lock = threading.Lock()

    def snapshot(self, tab: str, key: str, first_aim: str, make: Callable[[], AnySearch]) -> Snapshot:
        """The search for `key` as it stands, started if need be. An unfinished one restarts for a new first aim."""
        with self._lock:
            finished, job = self._finished.get(key), self._jobs.get(tab)
        if finished:
            self.forget(tab)
            return finished
        if job is None or (job.key, job.first_aim) != (key, first_aim):
            job = _Job(key, first_aim, make(), job.found() if job and job.key == key else None)
            self._replace(tab, job)
            job.search.start().wait(FIRST_WAIT)
        running, result = job.search.running, job.found()
        snapshot = Snapshot(result, running and not result.complete, job.search.progress)
        if result.complete:
            with self._lock:
                self._finished[key] = snapshot
        return snapshot

    def resume(self, tab: str) -> None:
        """Have the next snapshot search again, keeping what was found."""
        with self._lock:
            if job := self._jobs.get(tab):
                self._jobs[tab] = replace(job, first_aim="")

    def stop(self, tab: str) -> None:
        """End a tab's search, keeping what it found."""
        with self._lock:
            job = self._jobs.get(tab)
        if job:
            job.search.stop()
            job.search.wait(1)

    def forget(self, tab: str) -> None:
        self._replace(tab, None)

    def _replace(self, tab: str, job: _Job | None) -> None:
        with self._lock:
            old = self._jobs.pop(tab, None)
            if job:
                self._jobs[tab] = job
        if old:
            old.search.stop()
