"""The handle through which a long function reports its progress and is stopped."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager

GRACE_SECONDS = 0.2  # Most searches end within this, and so stay exact after a stop.


class Progress:
    """Pass one to a long function, then read or stop it from any thread. The function returns what it has done.

    `on_step` is called with this handle after every repeat.
    """

    _stop_search: Callable[[], None] | None = None

    def __init__(self, on_step: Callable[[Progress], object] | None = None) -> None:
        self.done = self.total = 0
        self.stopped, self._on_step = False, on_step

    @property
    def fraction(self) -> float:
        return self.done / self.total if self.total else 0.0

    def stop(self) -> None:
        self.stopped = True
        self._hurry()

    @contextmanager
    def searching(self, stop_search: Callable[[], None]) -> Iterator[None]:
        """Around one search, which a stop cuts short."""
        self._stop_search = stop_search
        try:
            if self.stopped:
                self._hurry()
            yield
        finally:
            self._stop_search = None

    def _hurry(self) -> None:
        if stop_search := self._stop_search:
            alarm = threading.Timer(GRACE_SECONDS, stop_search)
            alarm.daemon = True
            alarm.start()

    def track[T](self, items: Iterable[T], total: int | None = None, at_least: int = 1) -> Iterator[T]:
        """The items, until stopped. `at_least` of them come regardless, so that there is always a result."""
        self.done, self.total = 0, len(items) if total is None and isinstance(items, Sized) else total or 0
        for item in items:
            yield item
            self.done += 1
            if self._on_step:
                self._on_step(self)
            if self.stopped and self.done >= at_least:
                return
