"""A long computation as one request sees it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from selector.validation.progress import Progress

T = TypeVar("T")
Work = Callable[[Progress], T]


@dataclass(frozen=True)
class Job(Generic[T]):
    name: str
    key: str  # Of its inputs.
    result: T | None = None
    error: str | None = None
    done: int = 0
    total: int = 0
    stopping: bool = False

    @property
    def running(self) -> bool:
        return self.result is None and self.error is None

    @property
    def edition(self) -> tuple:
        """Changes whenever a drawing of the result would."""
        return (self.key,) if self.running else (self.key, self.error, self.done)
