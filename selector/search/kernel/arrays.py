"""The arrays that Python and the compiled kernel share. Importing this does not import numba.

Terms are numbered in order of name, and every RSS is a share of the total sum of squares.
"""

from typing import Any, NamedTuple

import numpy as np

LANES = 8  # Numbers per vector instruction.
DROPPED, KEPT, FREE = 0, 1, 2
BY_SIZE, BY_CRITERION = 0, 1
ANY_FIT, CLOSED = 2.0, -1.0  # An RSS that every model beats, and one that none does.
ARENA_CELLS = 1 << 23


class Space(NamedTuple):
    """The models to choose among."""

    rows: np.ndarray  # The R factor of [X y], each row padded to whole vectors.
    columns: np.ndarray  # Its transpose, likewise padded.
    noise: np.ndarray
    starts: np.ndarray  # Term t spans columns starts[t] to starts[t + 1].
    forced: np.ndarray
    needs: np.ndarray  # Rows of (term, a term that it needs), transitively closed.
    order: np.ndarray  # The terms, each before all that it needs.
    height: int  # Rows of the R factor.
    largest: int
    perfect: float  # An RSS up to this is rounding error, and counts as equal to it.


class Records(NamedTuple):
    """The best models found of each size, shared by all threads."""

    rss: np.ndarray  # By size and place.
    slots: np.ndarray  # By size and place: where the model's terms are kept.
    members: np.ndarray  # By size, slot and term.
    fingerprints: np.ndarray  # By size and slot.
    counts: np.ndarray
    to_beat: np.ndarray  # By aim (BY_SIZE or BY_CRITERION) and size.
    slopes: np.ndarray  # The criterion ranks models as slopes[size] * rss + offsets[size] does.
    offsets: np.ndarray
    leaders: np.ndarray  # The least such scores so far, in order.
    lock: np.ndarray  # For writers.
    editions: np.ndarray  # For readers: by size, a count that rises with each write and is odd during one.


class Tasks(NamedTuple):
    """A stack of unexplored nodes."""

    states: np.ndarray  # DROPPED, KEPT or FREE, by task and term.
    sizes: np.ndarray  # The smallest and largest size still in question.
    shares: np.ndarray  # Each task's estimated part of the whole search.
    height: np.ndarray


class Scratch(NamedTuple):
    """One thread's working memory."""

    factor: np.ndarray  # The columns being triangulated.
    inverse: np.ndarray  # Row k is column k of their triangle's inverse.
    vectors: np.ndarray
    indices: np.ndarray
    marks: np.ndarray
    arena: np.ndarray  # The matrices of the nodes on the current path.
    frames: np.ndarray  # And their other facts.
    owners: np.ndarray  # By depth, the term of each free column.
    allowance: (
        np.ndarray
    )  # Work left, in rough nanoseconds, and the level at which to stop, which any thread may raise.


# Rows of Scratch.vectors, Scratch.indices and Scratch.marks.
COEFFICIENTS, REFLECTOR, BLUR, LENGTHS, GAINS, RESPONSE, RESIDUAL, OUTCOMES, BOUND_VECTORS = range(9)
VECTOR_ROWS = BOUND_VECTORS + 8
SOURCES, PIVOTS, PIVOT_TERMS, LIVE, WIDTHS, PATH, GROUPED, SLOTS, SWEPT, SIZE, BARRED, OUTCOME_SIZES, INDEX_ROWS = (
    range(13)
)
MODEL, SUSPECTS, STATE, CULPRITS, LINKED, HELD, MARK_ROWS = range(7)

FRAME = np.dtype(
    [(name, np.int64) for name in ("offset", "stride", "free", "size", "kept", "smallest", "largest", "wide")]
    + [(name, np.float64) for name in ("floor", "ceiling", "blur", "share")]
)


def padded(count: int) -> int:
    return (count + LANES - 1) & -LANES


def tie_width(rss: Any) -> Any:
    """How far apart rounding may put the RSS of two models that fit equally well."""
    return 2e-13 * rss**0.5 + 2e-12 * rss


def aligned(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    cells = shape[0] * (shape[1] if len(shape) > 1 else 1)
    block = np.zeros(cells + 2 * LANES)
    skip = -(block.ctypes.data // 8) % LANES
    return block[skip : skip + cells].reshape(shape)


def new_records(space: Space, n_best: int, slopes: np.ndarray, offsets: np.ndarray, leaders: int) -> Records:
    sizes = space.largest + 1
    to_beat = np.full((2, sizes), ANY_FIT)
    to_beat[BY_CRITERION, np.isinf(offsets)] = CLOSED
    members = np.zeros((sizes, n_best, len(space.forced)), np.int8)
    counts, lock, editions = np.zeros(sizes, np.int64), np.zeros(1, np.int64), np.zeros(sizes, np.int64)
    rss, (slots, fingerprints) = np.zeros((sizes, n_best)), np.zeros((2, sizes, n_best), np.int64)
    scores = np.full(leaders, np.inf)
    return Records(rss, slots, members, fingerprints, counts, to_beat, slopes, offsets, scores, lock, editions)


def new_scratch(space: Space) -> Scratch:
    terms, width, height = len(space.forced), space.rows.shape[1], space.height
    stride, depth = width + LANES, min(terms, height) + 2
    widest = int(np.diff(space.starts).max(initial=1))
    least = 4 * (height + 4) * padded(height) + (height + widest + 4) * stride
    return Scratch(
        aligned(height * stride),
        aligned(height + 1, padded(height + 1) | LANES),
        aligned(VECTOR_ROWS, padded(max(stride, height + LANES, terms + LANES))),
        np.zeros((INDEX_ROWS, stride + terms), np.int64),
        np.zeros((MARK_ROWS, terms), np.int8),
        aligned(max(least, min(ARENA_CELLS, 2 * depth * (width + 4) * width)) + 2 * stride * padded(widest)),
        np.zeros(depth, FRAME),
        np.zeros((depth, stride), np.int64),
        np.zeros(2, np.int64),
    )
