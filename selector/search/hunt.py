"""Running the kernel: short turns on several threads, shared between proving and improving. Arrays only."""

import os
import sys
import threading
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from selector.search import routes
from selector.search.kernel import arrays, loader
from selector.search.kernel.arrays import BY_CRITERION, BY_SIZE, CLOSED, HALT, STOP_AT, Scratch, Space
from selector.search.proof import Proof
from selector.search.space import Found, Prices, joined

# Turns are measured in the kernel's rough nanoseconds.
SHORTEST_TURN, FIRST_TURN, LONGEST_TURN = 150_000, 300_000, 20_000_000
MOST_THREADS = 8
QUICK_SECONDS = 0.25  # Most searches end within this, and are left to get on with it.

# How time is shared while the main proof looks likely to end in time, and while it does not.
HOPEFUL = {"main": 1.0, "improve": 0.03, "small": 0.01, "large": 0.01}
HOPELESS = {"main": 1.0, "improve": 2.0, "small": 0.7, "large": 0.3}

NO_ROUTE = np.zeros((0, 3), np.int64)
NO_TASKS = arrays.Tasks(np.zeros((0, 0), np.int8), np.zeros((0, 2), np.int64), np.zeros(0), np.zeros(1, np.int64))


def available_threads() -> int:
    return min(os.process_cpu_count() or 1, MOST_THREADS)


def give_way() -> None:
    """Let clicks and their repaints overtake this thread and those that it starts. Only Linux can, thread by thread."""
    if sys.platform == "linux":
        os.nice(10)


class Hunt:
    """A search for the `n_best` models of each size, or with `prices` for the `n_best` by a criterion.

    With `prices` and `every_size`, it proves the criterion's winner first and the sizes afterwards.
    `run` does the work; the other methods may be called meanwhile from any thread.
    """

    def __init__(self, space: Space, n_best: int, prices: Prices | None = None, every_size: bool = False) -> None:
        self.space, self._prices = space, prices
        self._every_size = every_size or prices is None
        slopes, offsets = prices or (np.ones(space.largest + 1), np.full(space.largest + 1, np.inf))
        self._records = arrays.new_records(space, n_best, slopes, offsets, 1 if self._every_size else n_best)
        aims = [BY_CRITERION] * (prices is not None) + [BY_SIZE] * self._every_size
        self._main = [Proof(space, aim, 0, space.largest) for aim in aims]
        self._edges: dict[str, Proof] = {}
        self._proven = np.zeros(space.largest + 1, bool)
        self._spent = dict.fromkeys(HOPEFUL, 0.0)
        self._busy: dict[int, Scratch] = {}
        self._sharing: dict[int, int] = {}  # The allowance that each thread on a main proof began its turn with.
        self._changed = threading.Condition()
        self._stopped, self._threads, self._progress = False, 1, 0.0
        self._began = self._deadline = 0.0
        self._errors: list[BaseException] = []

    def run(self, time_limit: float = np.inf, threads: int | None = None) -> Hunt:
        """Search until all is proven, the time is up or `stop` is called. Waiting for the kernel is not timed."""
        self._kernel = self._loaded_kernel()
        self._began = time.perf_counter()
        self._deadline = self._began + time_limit
        scratch, helpers = self._new_scratch(), list[threading.Thread]()
        alarm = None
        try:
            if self.has_long_turns and time_limit < threading.TIMEOUT_MAX:
                alarm = threading.Timer(max(time_limit, QUICK_SECONDS), self.stop)
                alarm.daemon = True
                alarm.start()
            self._walk(*self._opening(), scratch, at_least=QUICK_SECONDS)
            if self._take_turn(0, scratch, self._first_turn) and not self._is_over():
                self._threads = threads or available_threads()
                for worker in range(1, self._threads):
                    helpers.append(threading.Thread(target=self._help, args=[worker], daemon=True))
                    helpers[-1].start()
                while self._take_turn(0, scratch, LONGEST_TURN):
                    pass
        finally:
            self.stop()
            if alarm:
                alarm.cancel()
            for helper in helpers:
                helper.join()
            with self._changed:
                self._busy.clear()  # A finished search may be cached for long, and its scratch is large.
            del self._kernel  # Which may hold a copy of the rows.
        if self._errors:
            raise self._errors[0]
        return self

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            for scratch in self._busy.values():
                scratch.allowance[STOP_AT] = HALT
            self._changed.notify_all()

    @property
    def has_long_turns(self) -> bool:
        """Whether one call of the kernel may last too long to wait for, when the time is up or Ctrl-C is pressed."""
        return len(self.space.noise) > 100

    @property
    def edition(self) -> int:
        """A number that changes whenever the records do."""
        return int(self._records.editions.sum())

    def found(self) -> Found:
        """The records, ranked. Ask what is proven first, since that may only grow meanwhile."""
        records, parts = self._records, []
        unread = np.ones(len(records.counts), bool)
        while unread.any():
            editions = records.editions & -2  # Rounded down, so that a write under way counts as a change.
            sizes, places = (np.arange(records.rss.shape[1]) < (records.counts * unread)[:, None]).nonzero()
            part = Found(records.members[sizes, records.slots[sizes, places]] > 0, sizes, records.rss[sizes, places])
            unread &= editions != records.editions
            parts.append(part.take(~unread[sizes]))
        return joined(parts).ranked()

    def proven_sizes(self) -> np.ndarray:
        with self._changed:
            if self._every_size:
                self._proven[self._main[-1].settled_sizes()] = True
            return self._proven.copy()

    @property
    def leaders_proven(self) -> bool:
        with self._changed:
            return self._main[0].complete or bool(self.proven_sizes().all())

    @property
    def progress(self) -> float:
        with self._changed:
            parts = [proof.progress for proof in self._main]
            allowed = 0 if self._stopped else self._deadline - self._began
            spent = min((time.perf_counter() - self._began) / allowed, 0.99) if allowed > 0 else 0
            self._progress = max(self._progress, 0.9 * parts[-1] + 0.1 * parts[0], spent)
            return self._progress

    @property
    def _first_turn(self) -> int:
        return FIRST_TURN

    @property
    def _legs(self) -> int:
        """The length of a walk that seeks to improve the records."""
        return 100

    def _new_scratch(self) -> Scratch:
        return arrays.new_scratch(self.space, arrays.arena_cells(self.space))

    def _loaded_kernel(self) -> loader.Kernel:
        return loader.kernel().result()

    def _opening(self) -> tuple[np.ndarray, np.ndarray]:
        """Where the first walk starts, and its route."""
        return self.space.forced, routes.opening(self.space, self._records.rss.shape[1])

    def _walk(self, start: np.ndarray, route: np.ndarray, scratch: Scratch, at_least: float = 0) -> None:
        with self._changed:
            seconds = 0 if self._stopped else min(max(self._deadline - time.perf_counter(), at_least), 1e6)
            scratch.marks[arrays.STATE], scratch.allowance[:] = start, (seconds * 1e9, 0)
            self._busy[id(scratch)] = scratch
        self._kernel(self._main[-1].aim, self.space, self._records, NO_TASKS, scratch, route)

    def _help(self, worker: int) -> None:
        try:
            scratch = self._new_scratch()
            while self._take_turn(worker, scratch, LONGEST_TURN):
                pass
        except BaseException as error:
            self._errors.append(error)
            self.stop()

    def _is_over(self) -> bool:
        done = self._main[-1].complete or self._proven.all()
        return bool(done or self._stopped or time.perf_counter() >= self._deadline)

    def _take_turn(self, worker: int, scratch: Scratch, allowance: int) -> bool:
        with self._changed:
            while not self._is_over():
                activity = self._neediest()
                if turn := self._claim(activity, worker, scratch, allowance):
                    break
                for other, began_with in self._sharing.items():
                    self._busy[other].allowance[STOP_AT] = began_with - SHORTEST_TURN
                self._changed.wait()
            else:
                self.stop()
                return False
        began = time.perf_counter()
        turn()
        self._spent[activity] += time.perf_counter() - began
        return True

    def _neediest(self) -> str:
        now = time.perf_counter()
        if now < self._began + min(QUICK_SECONDS, (self._deadline - self._began) / 4):
            return "main"
        main = next(proof for proof in self._main if not proof.complete)
        time_left = min(self._deadline - now, 600) * self._threads
        hopeful = self._spent["main"] * (1 - main.progress) < 30 * main.progress * time_left
        shares = HOPEFUL if hopeful else HOPELESS
        sides = [side for side in ("small", "large") if self._every_size and self._edge(side).has_waiting]
        return min(["main", "improve", *sides], key=lambda activity: self._spent[activity] / shares[activity])

    def _edge(self, side: str) -> Proof:
        """A proof of the smallest or the largest unproven size alone. These end long before the main one does."""
        if side not in self._edges or self._proven[self._edges[side].smallest]:
            unproven = np.flatnonzero(~self._proven)
            size = int(unproven[0 if side == "small" else -1])
            self._edges[side] = Proof(self.space, BY_SIZE, size, size)
        return self._edges[side]

    def _claim(self, activity: str, worker: int, scratch: Scratch, allowance: int) -> Callable[[], None] | None:
        if activity == "improve":
            return partial(self._improve, scratch)
        proof = self._edges.get(activity) or next(proof for proof in self._main if not proof.complete)
        if not proof.has_waiting:
            return None
        tasks = proof.lend(worker, max(1, self._threads - len(proof.lent)) if activity == "main" else 1)
        scratch.allowance[:], self._busy[id(scratch)] = (allowance, 0), scratch
        if activity == "main":
            self._sharing[id(scratch)] = allowance
        return partial(self._explore, proof, worker, tasks, scratch)

    def _explore(self, proof: Proof, worker: int, tasks: arrays.Tasks, scratch: Scratch) -> None:
        self._kernel(proof.aim, self.space, self._records, tasks, scratch, NO_ROUTE)
        with self._changed:
            proof.take_back(worker, tasks)
            self._sharing.pop(id(scratch), None)
            if proof.complete and proof.aim == BY_SIZE:
                self._proven[proof.smallest : proof.largest + 1] = True
                self._records.to_beat[:, self._proven] = CLOSED
            self._changed.notify_all()

    def _improve(self, scratch: Scratch) -> None:
        """Walk about near one of the records that may yet be beaten."""
        random, found = np.random.default_rng(), self.found()
        if self._prices is not None and not self.leaders_proven and (not self._every_size or random.random() < 0.3):
            found = found.leading(self._prices, int(random.integers(1, len(found.rss) // 4 + 2)))
        found = found.take(~self._proven[found.sizes])
        size, members = 0, self.space.forced > 0
        if len(found.sizes):
            odds = 1 / (found.sizes + 10)  # Small models are quicker to fit, and more often wanted.
            start = random.choice(len(odds), p=odds / odds.sum())
            size, members = found.sizes[start], found.members[start]
        self._walk(routes.shaken(self.space, members, random), routes.around(size, self._legs, random), scratch)
