"""Opening a task: one QR tells how far rounding can be trusted below it, and so how to search it."""

from selector.search.kernel.arrays import (
    BLUR,
    BOUND_VECTORS,
    BY_SIZE,
    COEFFICIENTS,
    CULPRITS,
    DROPPED,
    FREE,
    GAINS,
    KEPT,
    LENGTHS,
    LIVE,
    PIVOT_TERMS,
    PIVOTS,
    SOURCES,
    STATE,
    WIDTHS,
    Records,
    Scratch,
    Space,
    Tasks,
)
from selector.search.kernel.compiling import compiled, merged
from selector.search.kernel.factor import cross_products, gather, list_columns, padded, pivot_on, regress, squares
from selector.search.kernel.keep_side import level_cells, search_keep_side
from selector.search.kernel.lanes import Pointer, add_multiple, fill, row_of, shift, start_of
from selector.search.kernel.records import INVOLVED, compare_names, members_at, tie_width
from selector.search.kernel.sides import HEAD, side_cells
from selector.search.kernel.tasks import keep_share, nominate, push
from selector.search.kernel.two_sided import search_both_sides

EPSILON = 2.0**-52
QR_ERROR = 64 * EPSILON  # How far a QR may move a unit column.
GRAM_BLUR = 3e-7  # The root of how far an entry of a Gram matrix of unit columns may be off.
WIDEST_MARGIN = 5e-4  # Past this share of the least RSS, a margin blunts the bounds more than a fresh QR costs.
ENUMERATION_WORTH = 40  # Enumerate a node if that costs no more than this many QRs.


@compiled
def list_terms(space: Space, scratch: Scratch) -> tuple[int, int]:
    """List the kept columns and then the free ones; return how many are kept, and how many in all."""
    state, sources, count = row_of(scratch.marks, STATE), row_of(scratch.indices, SOURCES), 0
    for term in range(len(space.order)):
        if state[term] == KEPT:
            count = list_columns(start_of(space.starts), term, sources, count)
    kept = count
    for place in range(len(space.order)):
        if state[space.order[place]] == FREE:
            count = list_columns(start_of(space.starts), space.order[place], sources, count)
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
    for place in range(len(space.order)):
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
                if space.needs[link, 1] == term and state[space.needs[link, 0]] == FREE:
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
    variances, inverse = row_of(scratch.vectors, BOUND_VECTORS), start_of(scratch.inverse)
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
def is_open(space: Space, records: Records, scratch: Scratch, aim: int, size: int, floor: float) -> bool:
    """Whether the node may improve on a size. Only an earlier name can displace a perfect fit."""
    if records.to_beat[BY_SIZE, size] <= space.perfect + 3 * tie_width(space.perfect):
        last = members_at(records, size, records.rss.shape[1] - 1)
        if compare_names(row_of(scratch.marks, STATE), last, len(space.order)) >= 0:
            return False
    return floor < records.to_beat[aim, size]


@compiled
def enumeration_work(space: Space, scratch: Scratch, free: int, room: int) -> float:
    """Rough nanoseconds to try every way of adding up to `room` columns."""
    ways, work = row_of(scratch.vectors, BOUND_VECTORS), 0.0
    fill(ways, 0.0, room)
    ways[0] = 1.0
    for term in range(len(space.order)):
        if scratch.marks[STATE, term] == FREE:
            width = scratch.indices[WIDTHS, term]
            for used in range(room - 1, width - 1, -1):
                ways[used] += ways[used - width]
    for used in range(room):
        work += ways[used] * (40 + free / 4)
    return work


@compiled
def load_keep_side(space: Space, scratch: Scratch, side: Pointer, stride: int, size: int, free: int) -> None:
    """The Gram matrix of the free columns after the kept ones, under its cross-products and diagonal."""
    step, residuals = padded(free + 1), shift(start_of(scratch.factor), size * stride)
    gram, live = shift(side, HEAD * step), row_of(scratch.indices, LIVE)
    cross_products(gram, step, residuals, stride, space.height - size, live, free + 1)
    for j in range(free):
        side[j], side[step + j] = gram[free * step + j], gram[j * step + j]
    scratch.allowance[0] -= space.height * free * free // 16


@compiled
def load_drop_side(scratch: Scratch, side: Pointer, stride: int, response: int, size: int, free: int) -> None:
    """The free block of the inverse Gram matrix, under its coefficients and diagonal."""
    step, pivots = padded(free + 1), row_of(scratch.indices, PIVOTS)
    fill(side, 0.0, free)
    for j in range(free):
        along = scratch.factor[(size + j) * stride + response]
        add_multiple(side, side, along, shift(row_of(scratch.inverse, size + j), size), j + 1)
        pivots[j] = size + j
    inverse = shift(side, HEAD * step)
    cross_products(inverse, step, row_of(scratch.inverse, size), scratch.inverse.shape[1], free, pivots, free)
    for j in range(free):
        side[step + j] = inverse[j * step + j]


@merged
def enumerate_node(
    space: Space, records: Records, tasks: Tasks, scratch: Scratch, aim: int, stride: int, response: int
) -> None:
    frame, blur, level = scratch.frames[0], row_of(scratch.vectors, BLUR), start_of(scratch.arena)
    size, free, step = frame.size, frame.free, padded(frame.free + 1)
    for column in range(len(space.noise)):
        blur[column] = GRAM_BLUR + 2 * space.noise[column]
    for j in range(free):
        level[j] = regress(scratch, stride, scratch.indices[LIVE, j], size, blur)
    frame.blur = regress(scratch, stride, response, size, blur)
    if frame.largest > size + 1:
        load_keep_side(space, scratch, shift(level, step), stride, size, free)
    else:
        for j in range(free):
            level[2 * step + j] = scratch.vectors[LENGTHS, j]
            level[step + j] = (scratch.vectors[GAINS, j] * scratch.vectors[LENGTHS, j]) ** 0.5
    search_keep_side(space, records, tasks, scratch, aim)


@compiled
def split(space: Space, tasks: Tasks, scratch: Scratch, pick: int) -> None:
    """Push the node without a term, and then the node with it if the term is still free."""
    frame, state = scratch.frames[0], row_of(scratch.marks, STATE)
    share = keep_share(frame.smallest, frame.largest, frame.size, frame.free)
    for choice in range(2 if state[pick] == FREE else 1):
        part = frame.share * (share if choice == KEPT else 1 - share)
        child = push(tasks, scratch, 0, row_of(scratch.owners, 0), 0, frame.smallest, frame.largest, part)
        for term in range(len(space.order)):
            child[term] = state[term]
        child[pick] = choice
        for link in range(len(space.needs)):
            if space.needs[link, 1 - choice] == pick:
                child[space.needs[link, choice]] = choice


@merged
def open_task(space: Space, records: Records, tasks: Tasks, scratch: Scratch, aim: int) -> None:
    """Take the top task and search it, or split it into tasks that are better conditioned."""
    top, frame, terms, began = tasks.height[0] - 1, scratch.frames[0], len(space.order), scratch.allowance[0]
    tasks.height[0], smallest, largest = top, tasks.sizes[top, 0], tasks.sizes[top, 1]
    for term in range(terms):
        scratch.marks[STATE, term] = tasks.states[top, term]
    kept, count = list_terms(space, scratch)
    stride, factor, size = gather(space, scratch, count), start_of(scratch.factor), 0
    for column in range(kept):
        size += pivot_on(scratch, stride, column, size, space.height, start_of(space.noise))
    ceiling = squares(factor, stride, count, size, space.height)
    rank, free, hollow = size, 0, -1
    if size < largest:
        rank, free, hollow = factor_free_terms(space, scratch, stride, kept, size)
    measure_columns(scratch, stride, count, size, space.height, free)
    drift, error = rounding(space, scratch, size, rank, free, rank == count)
    floor = squares(factor, stride, count, rank, space.height)
    least = max(max(floor**0.5 - drift, 0.0) ** 2, space.perfect)

    own_size_wanted, smallest, largest = smallest <= size <= largest, max(smallest, size + 1), min(largest, rank)
    while smallest <= largest and not is_open(space, records, scratch, aim, smallest, least):
        smallest += 1
    while smallest <= largest and not is_open(space, records, scratch, aim, largest, least):
        largest -= 1
    frame.offset, frame.stride, frame.free, frame.size, frame.kept = 0, padded(free + 1), free, size, 0
    frame.smallest, frame.largest, frame.share, frame.ceiling = smallest, largest, tasks.shares[top], ceiling
    scratch.indices[LIVE, free] = count

    if smallest <= largest:
        room, perfect = largest - size, ceiling <= space.perfect + tie_width(space.perfect)
        cheap = enumeration_work(space, scratch, free, room) < ENUMERATION_WORTH * (began - scratch.allowance[0])
        fits = 2 * level_cells(frame.stride) <= len(scratch.arena)
        if hollow >= 0 or perfect:
            split(space, tasks, scratch, hollow if hollow >= 0 else first_free(scratch))
        elif error * ceiling < WIDEST_MARGIN * floor:
            margin, arena = error * ceiling + drift * (2 * ceiling**0.5 + drift), start_of(scratch.arena)
            frame.floor, frame.ceiling = floor - margin, ceiling - margin
            load_drop_side(scratch, arena, stride, count, size, free)
            load_keep_side(space, scratch, shift(arena, side_cells(frame.stride)), stride, size, free)
            search_both_sides(space, records, tasks, scratch, aim)
        elif room == 1 or (cheap and fits and ceiling > 1e5 * GRAM_BLUR**2):
            enumerate_node(space, records, tasks, scratch, aim, stride, count)
        else:
            split(space, tasks, scratch, strongest_culprit(scratch, free))
    if own_size_wanted:
        nominate(space, records, scratch, 0, size, -1, -1)


@compiled
def first_free(scratch: Scratch) -> int:
    term = 0
    while scratch.marks[STATE, term] != FREE:
        term += 1
    return term


@compiled
def strongest_culprit(scratch: Scratch, free: int) -> int:
    pick, most = scratch.owners[0, 0], -1.0
    for j in range(free):
        if scratch.marks[CULPRITS, scratch.owners[0, j]] and scratch.vectors[GAINS, j] > most:
            pick, most = scratch.owners[0, j], scratch.vectors[GAINS, j]
    return pick
