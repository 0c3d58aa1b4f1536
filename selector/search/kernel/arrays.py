"""The arrays that Python and the compiled kernel share. Importing this does not import numba.

Terms are numbered in order of name, and every RSS is a share of the total sum of squares.
"""

import ctypes
import math
from typing import Any, NamedTuple

import numpy as np

LANES = 8  # Numbers per vector instruction.
DROPPED, KEPT, FREE = 0, 1, 2
BY_SIZE, BY_CRITERION = 0, 1
ANY_FIT, CLOSED = 2.0, -1.0  # An RSS that every model beats, and one that none does.
HUGE = 1e200  # The bound on a size that no terms add up to.
ARENA_CELLS = 1 << 23


class Space(NamedTuple):
    """The models to choose among."""

    rows: np.ndarray  # The R factor of [X y], each row padded to whole vectors.
    columns: np.ndarray  # Its transpose, likewise padded.
    noise: np.ndarray  # By column, the response last: a residual this short is rounding error.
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
    allowance: np.ndarray  # WORK_LEFT, in rough nanoseconds, and STOP_AT, the level of it at which a turn ends.


NEEDY, NEEDED = range(2)  # Columns of Space.needs.
GOAL, PATIENCE, EXTRAS = range(3)  # Columns of a route; see `selector.search.routes`.
WORK_LEFT, STOP_AT = range(2)
HALT = 2**62  # Any thread may raise STOP_AT, and raises it to this to end the search.

(  # Rows of Scratch.vectors.
    COEFFICIENTS,  # Of the column last regressed on the pivots.
    REFLECTOR,
    BLUR,  # By column of the space; see `keep_side`.
    LENGTHS,  # By free column: its squared length after the kept terms,
    GAINS,  # what keeping it gains,
    COSTS,  # and what dropping it costs.
    LEAST,  # By number of columns dropped: the least that this costs.
    DIRECTIONS,  # This and the next four are the working of `bounds`.
    WEIGHTS,
    ONES,
    PRODUCT,
    TERM_COSTS,
    RESPONSE,  # This and the next belong to the walk's `Tableau`.
    RESIDUAL,
    OUTCOMES,  # By term: the RSS after the walk moves it.
    SPARE,  # For use within one function.
    VECTOR_ROWS,
) = range(17)
(  # Rows of Scratch.indices.
    SOURCES,  # By column of the factor: which of the space's it is.
    PIVOTS,  # By pivot: its column of the factor,
    PIVOT_TERMS,  # and its term.
    LIVE,  # By free column: its column of the factor.
    WIDTHS,  # By term: how many free columns it has.
    PATH,  # The terms kept since the task began.
    GROUPED,  # The free columns, term by term; `sides` borrows it.
    SLOTS,  # This and the next two belong to the walk's `Tableau`; `bounds` borrows the first.
    SWEPT,
    SIZE,
    BARRED,  # By term: the move from which the walk may move it again,
    OUTCOME_SIZES,  # and the size after it does.
    INDEX_ROWS,
) = range(13)
(  # Rows of Scratch.marks, each by term.
    MODEL,  # In the model on offer.
    SUSPECTS,  # Part of a dependence in that model.
    STATE,  # DROPPED, KEPT or FREE in the open task, or in the walk's model.
    CULPRITS,  # Spoils the task's conditioning.
    LINKED,  # Follows the term just kept or dropped.
    HELD,  # May not move in the walk.
    MARK_ROWS,
) = range(7)

FRAME = np.dtype(  # A node on the current path.
    [
        ("offset", np.int64),  # Of its matrices in the arena.
        ("stride", np.int64),
        ("free", np.int64),  # Columns.
        ("size", np.int64),  # The rank of the kept terms.
        ("kept", np.int64),  # The length of PATH.
        ("smallest", np.int64),  # The sizes still in question.
        ("largest", np.int64),
        ("wide", np.int64),  # Free columns that share their term with another.
        ("floor", np.float64),  # The RSS with every free term,
        ("ceiling", np.float64),  # and with none.
        ("blur", np.float64),  # The response's; see `keep_side`.
        ("share", np.float64),  # Its estimated part of the whole search.
    ]
)


def padded(count: int) -> int:
    return (count + LANES - 1) & -LANES


def tie_width(rss: Any) -> Any:
    """How far apart rounding may put the RSS of two models that fit equally well."""
    return 2e-13 * rss**0.5 + 2e-12 * rss


def aligned(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    block = np.zeros(math.prod(shape) + 2 * LANES)
    address = ctypes.addressof(ctypes.c_char.from_buffer(block.data))  # Quicker than `block.ctypes.data`.
    return np.ndarray(shape, float, block, -address % (8 * LANES))


def new_records(space: Space, n_best: int, slopes: np.ndarray, offsets: np.ndarray, leaders: int) -> Records:
    sizes = space.largest + 1
    to_beat = np.full((2, sizes), ANY_FIT)
    to_beat[BY_CRITERION, np.isinf(offsets)] = CLOSED
    members = np.zeros((sizes, n_best, len(space.forced)), np.int8)
    counts, lock, editions = np.zeros(sizes, np.int64), np.zeros(1, np.int64), np.zeros(sizes, np.int64)
    rss, (slots, fingerprints) = np.zeros((sizes, n_best)), np.zeros((2, sizes, n_best), np.int64)
    scores = np.full(leaders, np.inf)
    return Records(rss, slots, members, fingerprints, counts, to_beat, slopes, offsets, scores, lock, editions)


def arena_cells(space: Space) -> int:
    """The room that the least-squares kernel wants for its nodes."""
    terms, width, height = len(space.forced), space.rows.shape[1], space.height
    stride, depth = width + LANES, min(terms, height) + 2
    widest = int((space.starts[1:] - space.starts[:-1]).max(initial=1))
    least = 4 * (height + 4) * padded(height) + (height + widest + 4) * stride
    return max(least, min(ARENA_CELLS, 2 * depth * (width + 4) * width)) + 2 * stride * padded(widest)


def new_scratch(space: Space, arena: int) -> Scratch:
    terms, height = len(space.forced), space.height
    stride, depth = space.rows.shape[1] + LANES, min(terms, height) + 2
    return Scratch(
        aligned(height * stride),
        aligned(height + 1, padded(height + 1) | LANES),
        aligned(VECTOR_ROWS, padded(max(stride, height + LANES, terms + LANES))),
        np.zeros((INDEX_ROWS, stride + terms), np.int64),
        np.zeros((MARK_ROWS, terms), np.int8),
        aligned(arena),
        np.zeros(depth, FRAME),
        np.zeros((depth, stride), np.int64),
        np.zeros(2, np.int64),
    )
