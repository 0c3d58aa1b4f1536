"""A long computation as one request sees it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from selector.validation.progress import Progress

PUBLISH_SECONDS = 0.3


class JobProgress(Progress):
    """A job's handle, through which it can also show what it has so far."""

    partial: Any = None
    _next_publication = 0.0

    def publish(self, so_far: Callable[[], object]) -> None:
        """Call this as often as you like: `so_far` is called a few times a second, and must return a fresh object."""
        if time.monotonic() >= self._next_publication:
            self.partial = so_far()
            self._next_publication = time.monotonic() + PUBLISH_SECONDS


type Work[T] = Callable[[JobProgress], T]


@dataclass(frozen=True)
class Job[T]:
    name: str
    key: str  # Of its inputs.
    result: T | None = None
    error: str | None = None
    done: int = 0
    total: int = 0
    stopping: bool = False
    partial: T | None = None  # While it runs, what it last published.

    @property
    def running(self) -> bool:
        return self.result is None and self.error is None

    @property
    def edition(self) -> tuple:
        """Changes whenever a drawing of the result, or of the partial one, would."""
        if self.running:
            return (self.key,) if self.partial is None else (self.key, "partial", self.done)
        return self.key, self.error, self.done
