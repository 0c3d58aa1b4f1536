"""R factors of blocks of rows, and their merging. Each row is read once, however many folds train on it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg

from selector.terms.reduction import Reduction, reduce_design, scaled_reduction


class Block(NamedTuple):
    """Centred on its own means, so that not even rounding carries news of other rows."""

    r: np.ndarray
    means: np.ndarray
    total: float  # Of the weights.

    @property
    def reduction(self) -> Reduction:
        return scaled_reduction(*self)


def block_of(rows: np.ndarray, weights: np.ndarray) -> Block:
    if len(rows) == 1:
        return Block(rows[:0], rows[0], weights[0])
    reduction = reduce_design(rows, weights)
    return Block(reduction.r * reduction.lengths, reduction.means, weights.sum())


def merged(blocks: Sequence[Block]) -> Block:
    """The scatter of the whole is that within the blocks plus that between their means."""
    totals, shifts = np.array([block.total for block in blocks]), np.array([block.means for block in blocks])
    shifts -= blocks[0].means  # Which keeps a constant column exactly constant.
    shift = totals @ shifts / totals.sum()
    stack = np.vstack([*(block.r for block in blocks), np.sqrt(totals)[:, None] * (shifts - shift)])
    r = linalg.qr(stack, mode="raw", overwrite_a=True, check_finite=False)[1]
    return Block(r, blocks[0].means + shift, totals.sum())


def all_but_each(blocks: Sequence[Block], outside: Sequence[Block] = ()) -> Iterator[Block]:
    """By halving, which takes two merges a block. Nothing is ever subtracted, so nothing cancels."""
    if len(blocks) == 1:
        yield outside[0]
        return
    left, right = blocks[: len(blocks) // 2], blocks[len(blocks) // 2 :]
    yield from all_but_each(left, [merged([*outside, *right])])
    yield from all_but_each(right, [merged([*outside, *left])])


def all_before_each(blocks: Sequence[Block]) -> Iterator[Block]:
    """For every block but the first."""
    past: list[Block] = []
    for block in blocks[:-1]:
        past = [merged([*past, block])]
        yield past[0]
