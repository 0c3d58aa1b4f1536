"""What every simulation shares: running studies a batch at a time, and stating an average with its error."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from selector.errors import whole_number
from selector.models.definitions import Definition
from selector.simulation.scenario import MOST_STUDIES, Scenario
from selector.terms.reduction import one_blas_thread
from selector.validation.progress import Progress

type Publish[T] = Callable[[Callable[[], T]], object]  # Is handed a way to get the result so far, after every batch.

LARGEST_BATCH, BATCH_CELLS = 100, 500_000
PLUS_OR_MINUS = "\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}"
ERRORS = "± is the simulation's standard error."


def repeat[T](
    largest: Scenario,
    studies: int,
    measure: Callable[[range], Sequence[np.ndarray]],
    assemble: Callable[..., T],
    progress: Progress | None,
    publish: Publish[T] | None,
) -> T:
    """`measure` takes studies' numbers, and returns arrays by study. `assemble` gets each of them for all studies."""
    numbers = range(1, whole_number("studies", studies, 1, MOST_STUDIES) + 1)
    size = min(LARGEST_BATCH, BATCH_CELLS // (largest.rows * largest.candidates))
    progress, batches = progress or Progress(), list[Sequence[np.ndarray]]()

    def so_far(count: int | None = None) -> T:
        return assemble(*(np.concatenate(parts)[:count] for parts in zip(*batches, strict=True)))

    for place in progress.track(range(studies)):
        if place % size == 0:
            with one_blas_thread():
                batches.append(measure(numbers[place : place + size]))
            if publish:
                publish(so_far)
    return so_far(progress.done)


class Average(NamedTuple):
    value: float
    error: float  # The standard error that comes of running only so many studies.

    @property
    def percent(self) -> str:
        error = f"{PLUS_OR_MINUS}{100 * self.error:.1f}" if self.error > 0 else ""
        return f"{self.value:.1%}{error}"

    def spelled(self, decimals: int = 2) -> str:
        error = f"{PLUS_OR_MINUS}{self.error:.{decimals}f}" if self.error >= 0.5 / 10**decimals else ""
        return f"{self.value:z.{decimals}f}{error}".replace("-", "−")


@Definition(
    "Simulation error",
    "How far an average would typically move with another seed. It halves with four times the studies.",
    "√Σ(a study's total − average·its count)²/Σcounts; for a share of N studies, √(share·(1 − share)/N)",
)
def average(values: np.ndarray, counted: ArrayLike = True) -> Average:
    """Of the values that count. A study may have a row of them, and the error allows for their going together."""
    counts = np.broadcast_to(counted, values.shape).reshape(len(values), -1)
    sums, sizes = np.where(counts, values.reshape(counts.shape), 0).sum(axis=1), counts.sum(axis=1)
    if not sizes.any():
        return Average(np.nan, np.nan)
    mean = sums.sum() / sizes.sum()
    return Average(float(mean), float(np.linalg.norm(sums - mean * sizes) / sizes.sum()))
