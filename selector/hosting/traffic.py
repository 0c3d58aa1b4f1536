"""Who has the GIL. Threads that compete for it all end late, so clicks take turns, and jobs use the gaps."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cachetools import TTLCache

TURN_SECONDS = 0.06
PATIENCE_SECONDS = 0.15  # However busy the server, some job takes a step this often.
CROWD, CROWDED_SECONDS = 3, 3  # With this many clicks at once, work that nobody asked for is not begun for a while.
FULL_ROOM, PRESENT_SECONDS = 8, 5  # With this many tabs heard from lately, each should poll less often.


class _Turnstile:
    """Lets one through at a time, though a slow one holds the next up only briefly."""

    def __init__(self) -> None:
        self._lock, self._done, self._turn_ends = threading.Lock(), threading.Event(), 0.0

    def enter(self, also_wait: Callable[[], object] = lambda: None) -> threading.Event:
        """Set the event to end the turn."""
        with self._lock:
            self._done.wait(self._turn_ends - time.monotonic())
            also_wait()
            self._done, self._turn_ends = threading.Event(), time.monotonic() + TURN_SECONDS
            return self._done


class Traffic:
    def __init__(self) -> None:
        self._changed, self._count = threading.Condition(), 0
        self._clicks, self._steps = _Turnstile(), _Turnstile()
        self._crowded_until = 0.0
        self._present: TTLCache[str, None] = TTLCache(FULL_ROOM, PRESENT_SECONDS)

    @property
    def is_crowded(self) -> bool:
        return time.monotonic() < self._crowded_until

    def is_full_with(self, tab: str) -> bool:
        with self._changed:
            self._present[tab] = None
            return len(self._present) == FULL_ROOM

    @contextmanager
    def click(self) -> Iterator[None]:
        self._add(1)
        turn = self._clicks.enter()
        try:
            yield
        finally:
            turn.set()
            self._add(-1)

    def step(self) -> threading.Event:
        """Wait until a job may take its next step. Set the event when it has."""
        return self._steps.enter(self._wait_for_gap)

    def _add(self, clicks: int) -> None:
        with self._changed:
            self._count += clicks
            if self._count >= CROWD:
                self._crowded_until = time.monotonic() + CROWDED_SECONDS
            self._changed.notify()

    def _wait_for_gap(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._count, PATIENCE_SECONDS)
