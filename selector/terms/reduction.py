"""One QR of the design. After it, no least-squares question depends on the number of rows."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import linalg
from threadpoolctl import ThreadpoolController

EPSILON = float(np.finfo(float).eps)
BLOCK_CELLS = 100_000

_thread_pools = cache(ThreadpoolController)
_limiting = threading.Lock()


@dataclass(frozen=True)
class Basis:
    """An orthonormal basis `q` of some columns, with `columns[:, kept] == q @ triangle`."""

    kept: np.ndarray
    q: np.ndarray
    triangle: np.ndarray


def independent_basis(columns: np.ndarray, noise: np.ndarray) -> Basis:
    """Take columns from left to right, skipping each that earlier ones explain down to rounding error."""
    q, triangle = linalg.qr(columns, mode="economic", check_finite=False)
    return _without_dependent(q, triangle, noise)


def _without_dependent(q: np.ndarray, triangle: np.ndarray, noise: np.ndarray) -> Basis:
    kept, sound = np.arange(len(noise)), 0
    while sound < (rank := min(len(triangle), len(kept))):
        sound = sound_columns(triangle[:rank, :rank], noise[kept[:rank]])
        if sound < rank:
            kept = np.delete(kept, sound)
            if len(kept):
                q, triangle = linalg.qr_delete(q, triangle, sound, which="col", check_finite=False)
    rank = min(sound, len(kept))
    return Basis(kept[:rank], q[:, :rank], triangle[:rank, :rank])


def sound_columns(triangle: np.ndarray, noise: np.ndarray) -> int:
    """How many columns of a square R factor come before the first that earlier ones explain down to rounding error.

    What is left of column j is x_j − Σ c_i x_i, so its rounding error is noise_j + Σ |c_i| noise_i.
    """
    if not (usable := _count_before(abs(triangle.diagonal()) <= noise)):
        return 0
    inverse = linalg.lapack.dtrtri(triangle[:usable, :usable])[0]
    return _count_before(noise[:usable] @ abs(inverse) >= 1)


def _count_before(flags: np.ndarray) -> int:
    """How many flags come before the first that is set."""
    return [*flags.tolist(), True].index(True)


@dataclass(frozen=True)
class Reduction:
    """The R factor of the weighted, centred, unit-length columns [X y]; the response is the last column."""

    r: np.ndarray
    noise: np.ndarray  # The length that rounding alone could give each unit column.
    means: np.ndarray
    lengths: np.ndarray  # Of the centred columns before scaling; 0 for a constant.

    @property
    def response(self) -> np.ndarray:
        return self.r[:, -1]

    @property
    def tss(self) -> float:
        return float(self.lengths[-1] ** 2)

    def basis(self, columns: np.ndarray) -> Basis:
        """A basis of these design columns; `kept` holds positions within `columns`."""
        return independent_basis(self.r[:, columns], self.noise[columns])

    def whole_basis(self) -> Basis:
        """The same for every design column. Together they are triangular already."""
        triangle = self.r[: len(self.noise) - 1, :-1]
        return _without_dependent(np.eye(len(self.r), len(triangle)), triangle, self.noise[:-1])

    def residual(self, basis: Basis) -> np.ndarray:
        return self.response - basis.q @ (basis.q.T @ self.response)

    def solve(self, columns: np.ndarray) -> tuple[float, int]:
        """The residual sum of squares and the rank (without the intercept) of one model."""
        basis = self.basis(columns)
        return float(np.sum(self.residual(basis) ** 2)) * self.tss, len(basis.kept)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Threads gain nothing on such small matrices, and their waits can make the work twenty times slower."""
    if not _limiting.acquire(blocking=False):  # Another thread has set the limit, and will lift it.
        yield
        return
    try:
        with _thread_pools().limit(limits=1, user_api="blas"):
            yield
    finally:
        _limiting.release()


@one_blas_thread()
def reduce_design(columns: np.ndarray, weights: np.ndarray | None = None) -> Reduction:
    """Factor [X y] a block of rows at a time, so that memory stays level and each block stays in cache."""
    n, width = columns.shape
    total = n if weights is None else weights.sum()
    means = (columns.sum(axis=0) if weights is None else weights @ columns) / total
    # A leading column of ones removes what rounding left of the means.
    r = np.zeros((0, width + 1))
    step = max(BLOCK_CELLS // (width + 1), 4 * width)
    for start in range(0, n, step):
        rows = columns[start : start + step]
        stack = np.empty((len(r) + len(rows), width + 1), order="F")
        stack[: len(r)], block = r, stack[len(r) :]
        block[:, 0] = 1
        np.subtract(rows, means, out=block[:, 1:])
        if weights is not None:
            block *= np.sqrt(weights[start : start + step, None])
        r = np.triu(linalg.lapack.dgeqrf(stack, lwork=64 * (width + 1), overwrite_a=True)[0][: width + 1])
    return scaled_reduction(r[1:, 1:], means + r[0, 1:] / r[0, 0], total)


def scaled_reduction(r: np.ndarray, means: np.ndarray, total: float) -> Reduction:
    """From the R factor of the weighted, centred columns, and the sum of the weights."""
    lengths, offsets = np.sqrt((r * r).sum(axis=0)), abs(means) * math.sqrt(total)
    lengths[lengths <= EPSILON * offsets] = 0
    scales = np.where(lengths > 0, lengths, np.inf)
    noise = EPSILON * (64 + 8 * math.sqrt(len(means)) + 4 * offsets / scales)
    return Reduction(np.asfortranarray(r / scales), noise, means, lengths)
