"""One QR of a task's kept and free terms, and what it says about rank and rounding."""

from selector.search.kernel.arrays import (
    COEFFICIENTS,
    CULPRITS,
    DROPPED,
    FREE,
    GAINS,
    KEPT,
    LENGTHS,
    LIVE,
    NEEDED,
    NEEDY,
    PIVOT_TERMS,
    PIVOTS,
    SOURCES,
    SPARE,
    STATE,
    WIDTHS,
    Scratch,
    Space,
)
from selector.search.kernel.compiling import compiled
from selector.search.kernel.factor import pivot_on, regress, squares
from selector.search.kernel.fitting import INVOLVED
from selector.search.kernel.lanes import row_of, start_of
from selector.search.kernel.terms import list_columns, term_count

EPSILON = 2.0**-52
QR_ERROR = 64 * EPSILON  # How far a QR may move a unit column.


@compiled
def list_terms(space: Space, scratch: Scratch) -> tuple[int, int]:
    """List the kept columns and then the free ones; return how many are kept, and how many in all."""
    state, sources, count = row_of(scratch.marks, STATE), row_of(scratch.indices, SOURCES), 0
    for term in range(term_count(space)):
        if state[term] == KEPT:
            count = list_columns(space, term, sources, count)
    kept = count
    for place in range(term_count(space)):
        if state[space.order[place]] == FREE:
            count = list_columns(space, space.order[place], sources, count)
    return kept, count


@compiled
def leans_on_others(space: Space, scratch: Scratch, stride: int, column: int, size: int, own: int, rank: int) -> bool:
    """Whether a dependent column needs other free terms to explain it. If so, marks them as culprits.

    Pivots up to `size` are kept, and those from `own` on belong to the column's own term.
    """
    factor, coefficients = start_of(scratch.factor), row_of(scratch.vectors, COEFFICIENTS)
    noise, left = regress(scratch, stride, column, rank, start_of(space.noise)), 0.0
    for i in range(size, own):
        part = factor[i * stride + column]
        for k in range(own, rank):
            part -= coefficients[k] * factor[i * stride + scratch.indices[PIVOTS, k]]
        left += part * part
    if left <= noise * noise:
        return False
    for k in range(size, rank):
        scratch.marks[CULPRITS, scratch.indices[PIVOT_TERMS, k]] |= abs(coefficients[k]) > INVOLVED
    return True


@compiled
def factor_free_terms(space: Space, scratch: Scratch, stride: int, column: int, size: int) -> tuple[int, int, int]:
    """Go on with the QR. Returns the rank, the count of live columns, and a needed term with none (or -1).

    A column is live unless the kept terms and its own term explain it. A term with no live column is dropped.
    """
    state, rank, live, hollow = row_of(scratch.marks, STATE), size, 0, -1
    for place in range(term_count(space)):
        term, own, before = space.order[place], rank, live
        scratch.marks[CULPRITS, term] = 0
        if state[term] != FREE:
            continue
        for _ in range(space.starts[term], space.starts[term + 1]):
            alive = pivot_on(scratch, stride, column, rank, space.height, start_of(space.noise))
            if alive:
                scratch.indices[PIVOT_TERMS, rank] = term
                rank += 1
            elif leans_on_others(space, scratch, stride, column, size, own, rank):
                alive, scratch.marks[CULPRITS, term] = True, 1
            if alive:
                scratch.indices[LIVE, live], scratch.owners[0, live] = column, term
                live += 1
            column += 1
        scratch.indices[WIDTHS, term] = live - before
        if live == before:
            state[term] = DROPPED
            for link in range(len(space.needs)):
                if space.needs[link, NEEDED] == term and state[space.needs[link, NEEDY]] == FREE:
                    hollow = term
    return rank, live, hollow


@compiled
def measure_columns(scratch: Scratch, stride: int, response: int, size: int, height: int, free: int) -> None:
    """Each live column's squared length and gain, after the kept terms."""
    factor = start_of(scratch.factor)
    for j in range(free):
        column, along = scratch.indices[LIVE, j], 0.0
        for i in range(size, height):
            along += factor[i * stride + column] * factor[i * stride + response]
        scratch.vectors[LENGTHS, j] = squares(factor, stride, column, size, height)
        scratch.vectors[GAINS, j] = along * along / scratch.vectors[LENGTHS, j]


@compiled
def rounding(space: Space, scratch: Scratch, size: int, rank: int, free: int, exact: bool) -> tuple[float, float]:
    """How far the QR may have moved any residual, and what share of the ceiling Gram updates may add to that.

    Eliminating on a Gram matrix or its inverse is backward stable, so every RSS below the node is within
    (free + 8) ε (Σ √VIF)² × ceiling of the truth. Marks the terms with the highest VIF as culprits.
    """
    variances, inverse = row_of(scratch.vectors, SPARE), start_of(scratch.inverse)
    drift, inflation, worst = QR_ERROR, 0.0, 0.0
    for k in range(rank):
        variances[k] = squares(inverse, scratch.inverse.shape[1], k, k, rank)
        noise = space.noise[scratch.indices[SOURCES, scratch.indices[PIVOTS, k]]]
        drift += (QR_ERROR if exact else noise) * variances[k] ** 0.5
    if rank < size + free:
        return drift, 1.0
    for j in range(free):
        variances[j] = (variances[size + j] * scratch.vectors[LENGTHS, j]) ** 0.5
        inflation, worst = inflation + variances[j], max(worst, variances[j])
    error = (free + 8) * EPSILON * inflation * inflation
    for j in range(free):
        scratch.marks[CULPRITS, scratch.owners[0, j]] |= variances[j] > 0.3 * worst or error < 1e-8
    return drift, error


@compiled
def strongest_culprit(scratch: Scratch, free: int) -> int:
    pick, most = scratch.owners[0, 0], -1.0
    for j in range(free):
        if scratch.marks[CULPRITS, scratch.owners[0, j]] and scratch.vectors[GAINS, j] > most:
            pick, most = scratch.owners[0, j], scratch.vectors[GAINS, j]
    return pick
