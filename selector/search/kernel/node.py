"""Opening a task: one QR tells how far rounding can be trusted below it, and so how to search it."""

from selector.search.kernel.arrays import (
    BLUR,
    FREE,
    GAINS,
    LENGTHS,
    LIVE,
    PIVOTS,
    SPARE,
    STATE,
    WIDTHS,
    WORK_LEFT,
    Records,
    Scratch,
    Space,
    Tasks,
)
from selector.search.kernel.compiling import compiled, merged
from selector.search.kernel.factor import cross_products, gather, padded, pivot_on, regress, squares
from selector.search.kernel.keep_side import level_cells, search_keep_side
from selector.search.kernel.lanes import Pointer, add_multiple, fill, row_of, shift, start_of
from selector.search.kernel.records import is_open, tie_width
from selector.search.kernel.sides import HEAD, side_cells
from selector.search.kernel.survey import factor_free_terms, list_terms, measure_columns, rounding, strongest_culprit
from selector.search.kernel.tasks import first_free, nominate, read_top, split
from selector.search.kernel.terms import term_count
from selector.search.kernel.turns import spend
from selector.search.kernel.two_sided import search_both_sides

GRAM_BLUR = 3e-7  # The root of how far an entry of a Gram matrix of unit columns may be off.
WIDEST_MARGIN = 5e-4  # Past this share of the least RSS, a margin blunts the bounds more than a fresh QR costs.
LEAST_ENUMERATED = 1e5 * GRAM_BLUR**2  # A smaller RSS is lost in the blur.
ENUMERATION_WORTH = 40  # Enumerate a node if that costs no more than this many QRs.


@compiled
def enumeration_work(space: Space, scratch: Scratch, free: int, room: int) -> float:
    """Rough nanoseconds to try every way of adding up to `room` columns."""
    ways, work = row_of(scratch.vectors, SPARE), 0.0
    fill(ways, 0.0, room)
    ways[0] = 1.0
    for term in range(term_count(space)):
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
    spend(scratch, space.height * free * free // 16)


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


@merged
def open_task(space: Space, records: Records, tasks: Tasks, scratch: Scratch, aim: int) -> None:
    """Take the top task and search it, or split it into tasks that are better conditioned."""
    tasks.height[0] = read_top(tasks, scratch)
    frame, began = scratch.frames[0], scratch.allowance[WORK_LEFT]
    smallest, largest = frame.smallest, frame.largest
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
    frame.smallest, frame.largest, frame.ceiling = smallest, largest, ceiling
    scratch.indices[LIVE, free] = count  # The response follows the free columns.

    if smallest <= largest:
        room, perfect = largest - size, ceiling <= space.perfect + tie_width(space.perfect)
        cheap = enumeration_work(space, scratch, free, room) < ENUMERATION_WORTH * (
            began - scratch.allowance[WORK_LEFT]
        )
        fits = 2 * level_cells(frame.stride) <= len(scratch.arena)
        if hollow >= 0 or perfect:
            split(space, tasks, scratch, hollow if hollow >= 0 else first_free(scratch))
        elif error * ceiling < WIDEST_MARGIN * floor:
            margin, arena = error * ceiling + drift * (2 * ceiling**0.5 + drift), start_of(scratch.arena)
            frame.floor, frame.ceiling = floor - margin, ceiling - margin
            load_drop_side(scratch, arena, stride, count, size, free)
            load_keep_side(space, scratch, shift(arena, side_cells(frame.stride)), stride, size, free)
            search_both_sides(space, records, tasks, scratch, aim)
        elif room == 1 or (cheap and fits and ceiling > LEAST_ENUMERATED):
            enumerate_node(space, records, tasks, scratch, aim, stride, count)
        else:
            split(space, tasks, scratch, strongest_culprit(scratch, free))
    if own_size_wanted:
        nominate(space, records, scratch, 0, size, -1, -1)
