"""Every subset, fitted in numpy. Small problems are done this way, so they never wait for numba."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from selector.errors import InputError
from selector.search.kernel.arrays import NEEDED, NEEDY, Space
from selector.search.space import Found
from selector.terms.batches import BATCH_CELLS, batches_by_size
from selector.terms.problem import Problem
from selector.terms.reduction import Reduction

MOST_LISTED = 2**17


def subsets_of(space: Space, rank: int) -> np.ndarray:
    """The subsets that hierarchy allows and that may be small enough, as booleans by model and term."""
    widths, surplus = np.diff(space.starts), space.starts[-1] - rank
    members = space.forced[None] > 0
    columns, additions = members @ widths, np.zeros(1, np.int64)
    blocks, count = np.zeros((64, len(widths)), bool), 1
    blocks[0] = members[0]
    for term in space.order[::-1]:
        if space.forced[term] or not widths[term]:
            continue
        fits = (columns + widths[term] - surplus <= space.largest) & (additions < space.largest)
        parents = np.flatnonzero(fits & blocks[:count, space.needs[space.needs[:, NEEDY] == term, NEEDED]].all(axis=1))
        grown = count + len(parents)
        if grown > MOST_LISTED:
            raise InputError(
                f"{len(widths)} terms make more than {MOST_LISTED:,} subsets, which is too many to list. "
                "Ask for the best few of each size, or lower the largest size."
            )
        if grown > len(blocks):
            blocks = np.resize(blocks, (min(2 * grown, MOST_LISTED), len(widths)))
        blocks[count:grown] = blocks[parents]
        blocks[count:grown, term], count = True, grown
        columns, additions = (
            np.append(columns, columns[parents] + widths[term]),
            np.append(additions, additions[parents] + 1),
        )
    return blocks[:count]


def fit_subsets(space: Space, problem: Problem, members: np.ndarray) -> Iterator[Found]:
    """The allowed models among `subsets_of`, a batch at a time."""
    independent = problem.p_full - 1 == space.starts[-1] < space.height
    batches = (_fit_together if independent else _fit_singly)(space, problem.reduction, members)
    return batches if problem.law.is_least_squares else _by_deviance(space, problem, batches, independent)


def _by_deviance(space: Space, problem: Problem, batches: Iterator[Found], independent: bool) -> Iterator[Found]:
    """Least squares has settled which models are allowed, and their sizes."""
    step = max(1, BATCH_CELLS // problem.n)
    for batch in batches:
        for start in range(0, len(batch.sizes), step):
            part = batch.take(np.arange(len(batch.sizes))[start : start + step])
            models = list(map(np.flatnonzero, np.repeat(part.members, np.diff(space.starts), axis=1)))
            if not independent:
                models = [columns[problem.reduction.basis(columns).kept] for columns in models]
            yield part._replace(rss=np.maximum(problem.likelihood.deviances(models) / problem.tss, space.perfect))


def _fit_together(space: Space, reduction: Reduction, members: np.ndarray) -> Iterator[Found]:
    widths = np.diff(space.starts)
    sizes = members @ widths
    for places in batches_by_size(sizes, space.height):
        batch, size = members[places], sizes[places[0]]
        chosen = np.column_stack([np.repeat(batch, widths, axis=1), np.ones(len(batch), bool)])
        columns = np.nonzero(chosen)[1].reshape(len(batch), -1)
        residuals = np.linalg.qr(reduction.r.T[columns].transpose(0, 2, 1), mode="raw")[0][:, size, size]
        yield Found(batch, sizes[places], np.maximum(residuals**2, space.perfect))


def _fit_singly(space: Space, reduction: Reduction, members: np.ndarray) -> Iterator[Found]:
    spans = [np.arange(start, end) for start, end in pairwise(space.starts)]
    solved: dict[tuple[int, ...], tuple[float, int]] = {}

    def solve(terms: tuple[int, ...]) -> tuple[float, int]:
        if terms not in solved:
            solved[terms] = reduction.solve(np.concatenate([np.arange(0), *(spans[term] for term in terms)]))
        return solved[terms]

    def is_allowed(terms: tuple[int, ...]) -> bool:
        size = solve(terms)[1]
        rests = (terms[:place] + terms[place + 1 :] for place, term in enumerate(terms) if not space.forced[term])
        return size <= space.largest and all(solve(rest)[1] < size for rest in rests)

    for start in range(0, len(members), 32):
        batch = members[start : start + 32]
        models = [tuple(np.flatnonzero(row).tolist()) for row in batch]
        rss, sizes = np.array([solve(terms) for terms in models]).T
        found = Found(batch, sizes.astype(np.int64), np.maximum(rss / reduction.tss, space.perfect))
        yield found.take(np.array([is_allowed(terms) for terms in models]))
