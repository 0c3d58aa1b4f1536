"""Fitting the model that is marked in MODEL, by QR."""

from selector.search.kernel.arrays import COEFFICIENTS, MODEL, PIVOTS, SOURCES, SUSPECTS, Scratch, Space
from selector.search.kernel.compiling import compiled
from selector.search.kernel.factor import gather, pivot_on, squares
from selector.search.kernel.lanes import row_of, start_of
from selector.search.kernel.terms import list_columns, term_count

INVOLVED = 1e-9  # A column with a smaller coefficient plays no part in a dependence.


@compiled
def fit_marked(space: Space, scratch: Scratch) -> tuple[float, int, bool]:
    """The RSS and rank of the marked model, and whether its columns are dependent; marks the terms that are."""
    model, suspects = row_of(scratch.marks, MODEL), row_of(scratch.marks, SUSPECTS)
    sources, pivots = row_of(scratch.indices, SOURCES), row_of(scratch.indices, PIVOTS)
    coefficients, count, rank = row_of(scratch.vectors, COEFFICIENTS), 0, 0
    for term in range(term_count(space)):
        if model[term]:
            count = list_columns(space, term, sources, count)
    stride = gather(space, scratch, count)
    for column in range(count):
        if pivot_on(scratch, stride, column, rank, min(sources[column] + 1, space.height), start_of(space.noise)):
            rank += 1
            continue
        term = 0
        for k in range(rank + 1):
            if k == rank or abs(coefficients[k]) > INVOLVED:
                while space.starts[term + 1] <= sources[column if k == rank else pivots[k]]:
                    term += 1
                suspects[term] |= 1
    rss = squares(start_of(scratch.factor), stride, count, rank, space.height)
    return max(rss, space.perfect), rank, rank < count


@compiled
def has_idle_term(space: Space, scratch: Scratch, rank: int) -> bool:
    """Whether the model just fitted could lose a term and keep its rank."""
    model, suspects = row_of(scratch.marks, MODEL), row_of(scratch.marks, SUSPECTS)
    for term in range(term_count(space)):
        if model[term] and suspects[term] and not space.forced[term]:
            model[term] = 0
            idle = fit_marked(space, scratch)[1] == rank
            model[term] = 1
            if idle:
                return True
    return False
