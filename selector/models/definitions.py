"""A statistic's name, meaning and formula, kept with the code that computes it. The page shows them on hover."""

import functools
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Definition:
    label: str
    meaning: str  # One line.
    written: str  # The formula as a reader would want it.

    def __call__[**P, R](self, compute: Callable[P, R]) -> Statistic[P, R]:
        """Decorates the function that computes it."""
        return Statistic(self, compute)


class Statistic[**P, R]:
    def __init__(self, definition: Definition, compute: Callable[P, R]) -> None:
        self.label, self.meaning, self.written = definition.label, definition.meaning, definition.written
        self._compute = compute
        functools.update_wrapper(self, compute)

    def __call__(self, *arguments: P.args, **named: P.kwargs) -> R:
        return self._compute(*arguments, **named)
