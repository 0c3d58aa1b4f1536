"""A problem and a criterion, put as the arrays that searches work on."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from selector.models.criteria import Criterion
from selector.search.kernel.arrays import NEEDY, Space, aligned, padded, tie_width
from selector.terms.problem import Problem
from selector.terms.reduction import EPSILON, Reduction


class Prices(NamedTuple):
    """A criterion that ranks models as `slopes[size] * rss + offsets[size]` does, with RSS as a share of the total."""

    slopes: np.ndarray
    offsets: np.ndarray  # Infinite where the criterion is undefined.


class Found(NamedTuple):
    """Some models, with RSS as a share of the total."""

    members: np.ndarray  # Booleans, by model and term.
    sizes: np.ndarray
    rss: np.ndarray

    def take(self, which: np.ndarray) -> Found:
        return Found(self.members[which], self.sizes[which], self.rss[which])

    def ranked(self, n_best: int | None = None) -> Found:
        """The best of each size, by size and then fit. Models that tie get the same RSS, and go by name."""
        if len(self.rss) < 2:
            return self
        models = self.take(np.lexsort((self.rss, self.sizes)))
        _, sizes, rss = models
        apart = np.ones(len(rss), bool)
        apart[1:] = (rss[1:] - rss[:-1] > tie_width(rss[1:])) | (sizes[1:] > sizes[:-1])
        if not apart.all():
            ties = np.cumsum(apart) - 1
            by_name = np.lexsort((*np.packbits(~models.members, axis=1).T[::-1], ties))
            models = Found(models.members[by_name], sizes, rss[apart][ties])
        return models if n_best is None else models.take(np.arange(len(sizes)) - sizes.searchsorted(sizes) < n_best)

    def leading(self, prices: Prices, count: int) -> Found:
        """The best of these ranked models by a criterion; of two that tie, the smaller comes first."""
        slopes = prices.slopes[self.sizes]
        scores = slopes * self.rss + prices.offsets[self.sizes]
        order = scores.argsort(kind="stable")[: np.count_nonzero(np.isfinite(scores))]
        if len(order) > 1:
            ties = np.zeros(len(order), np.int64)
            ties[1:] = (scores[order[1:]] - scores[order[:-1]] > (slopes * tie_width(self.rss))[order[1:]]).cumsum()
            order = order[np.lexsort((order, ties))]
        return self.take(order[:count])


def joined(parts: Iterable[Found]) -> Found:
    first, *others = parts
    return Found(*map(np.concatenate, zip(first, *others, strict=True))) if others else first


def new_space(
    reduction: Reduction,
    widths: Sequence[int],
    largest: int,
    forced: Sequence[int] = (),
    needs: Sequence[tuple[int, int]] = (),
    perfect: float = 0.0,
) -> Space:
    """Terms are runs of `widths` columns, numbered in the order that breaks ties.

    `needs` holds pairs of a term and one that it needs. It is transitively closed, and so is `forced` under it.
    """
    height, width = reduction.r.shape
    rows, columns = aligned(height, padded(width)), aligned(width, padded(height))
    rows[:, :width], columns[:, :height] = reduction.r, reduction.r.T
    starts = np.array([0, *accumulate(widths)], np.int64)
    is_forced = np.array([term in forced for term in range(len(widths))], np.int8)
    links = np.array(needs, np.int64).reshape(-1, 2)
    order = (-np.bincount(links[:, NEEDY], minlength=len(widths))).argsort(kind="stable")
    perfect = max(perfect, float(reduction.noise[-1]) ** 2)
    return Space(rows, columns, reduction.noise, starts, is_forced, links, order, height, int(largest), perfect)


def space_of(problem: Problem, largest: int) -> Space:
    number = {name: place for place, name in enumerate(sorted(problem.terms))}
    return new_space(
        problem.reduction,
        problem.widths_of(number),
        largest,
        [number[name] for name in problem.forced],
        sorted((number[name], number[need]) for name in number for need in problem.needs[name]),
        problem.perfect_rss / problem.tss,
    )


def prices_of(problem: Problem, criterion: Criterion, largest: int) -> Prices | None:
    """Read a criterion's prices off its definition. None unless it is linear in RSS, or in one multiple of log RSS."""
    if criterion.source != "rss":
        return None
    squares = np.array([[share * problem.tss] for share in (1, 0.5, 0.25, 0)])
    losses = criterion.loss(problem, squares, np.arange(1.0, largest + 2)) + np.zeros(largest + 1)
    defined = np.isfinite(losses[0])
    whole, half, quarter, perfect = losses.compress(defined, axis=1)
    upper, lower = whole - half, half - quarter
    slopes, offsets = np.ones(largest + 1), np.full(largest + 1, np.inf)
    if (abs(upper - 2 * lower) < 1e-7 * upper).all():
        at_zero = perfect - 2 * upper * problem.perfect_rss / problem.tss
        charges = at_zero - at_zero.min(initial=np.inf)
        slopes[defined], offsets[defined] = 2 * upper, np.where(charges > 8 * EPSILON * abs(at_zero), charges, 0)
    elif (abs(np.append(upper, lower) - upper[0]) < 1e-7 * upper[0]).all():
        slopes[defined], offsets[defined] = np.exp2((whole - whole[0]) / upper[0]), 0
    else:
        return None
    return Prices(slopes, offsets)
