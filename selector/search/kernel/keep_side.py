"""Enumeration from the keep side alone, for nodes whose inverse Gram matrix does not exist or cannot be trusted.

A level is a row of blurs above a keep side, of which only the lower triangle is kept up. Entry (i, j) of the Gram
matrix is off by at most blur_i × blur_j, and blurs grow with each elimination. What they leave in doubt goes to a QR.
Terms are tried from the last, and the terms before one stay free below it.
"""

from selector.search.kernel.arrays import (
    KEPT,
    LANES,
    NEEDED,
    NEEDY,
    PATH,
    STATE,
    WIDTHS,
    Records,
    Scratch,
    Space,
    Tasks,
)
from selector.search.kernel.compiling import compiled, inlined
from selector.search.kernel.factor import padded
from selector.search.kernel.lanes import (
    Pointer,
    add_multiple,
    first,
    greater,
    load,
    lowest_bit,
    row_of,
    shift,
    start_of,
    store,
    which_below,
)
from selector.search.kernel.sides import HEAD, side_cells
from selector.search.kernel.tasks import nominate, push
from selector.search.kernel.turns import out_of_time, spend

CLEAR = 100.0  # A pivot or an RSS is of use while it is this many times its possible error.


@inlined
def level_cells(stride: int) -> int:
    return stride + side_cells(stride)


@inlined
def keep_column(target: Pointer, step: int, source: Pointer, stride: int, column: int, lowest_row: int) -> None:
    """Eliminate a column from those before it; rows of the matrix above `lowest_row` will not be needed."""
    pivot_row, reciprocal = shift(source, (1 + HEAD + column) * stride), 1 / source[2 * stride + column]
    blur, lead, j = source[column], source[stride + column], 0
    while j < column:
        links = load(pivot_row, j) * reciprocal
        store(target, j, load(source, j) + blur * greater(links, 0.0 - links))
        store(target, step + j, load(source, stride + j) - lead * links)
        store(target, 2 * step + j, load(source, 2 * stride + j) - load(pivot_row, j) * links)
        j += LANES
    for i in range(lowest_row, column):
        row = 1 + HEAD + i
        add_multiple(shift(target, row * step), shift(source, row * stride), -pivot_row[i] * reciprocal, pivot_row, i)


@inlined
def next_contender(level: Pointer, stride: int, start: int, free: int, bar: float) -> int:
    """The first column from `start` on that may gain as much as `bar`, or `free` if none may."""
    for j in range(start, free, LANES):
        blur, along = load(level, j), load(level, stride + j)
        spare = bar * (load(level, 2 * stride + j) - 2.0 * blur * blur) - along * along
        contenders = which_below(first(free - j, spare, 1.0), 1e-300)
        if contenders:
            return j + lowest_bit(contenders)
    return free


@compiled
def lacks_needs(space: Space, scratch: Scratch, kept: int, term: int) -> bool:
    for link in range(len(space.needs)):
        if space.needs[link, NEEDY] == term:
            present = scratch.marks[STATE, space.needs[link, NEEDED]] == KEPT
            for step in range(kept):
                present |= scratch.indices[PATH, step] == space.needs[link, NEEDED]
            if not present:
                return True
    return False


@compiled
def settle_by_qr(space: Space, records: Records, tasks: Tasks, scratch: Scratch, depth: int, share: float) -> None:
    """Deal with keeping the latest term on the path, when the Gram matrix cannot say what that does."""
    frame, owners = scratch.frames[depth], row_of(scratch.owners, 0)
    size = nominate(space, records, scratch, depth + 1, space.largest + 1, -1, -1)
    if frame.free and frame.size < size < frame.largest:
        push(tasks, scratch, depth + 1, owners, frame.free, frame.smallest, frame.largest, share)


@compiled
def search_keep_side(space: Space, records: Records, tasks: Tasks, scratch: Scratch, aim: int) -> None:
    """Search from the first frame; whatever there is no time or room for is pushed as tasks."""
    arena, to_beat, owners = start_of(scratch.arena), row_of(records.to_beat, aim), row_of(scratch.owners, 0)
    smallest, largest, depth, started = scratch.frames[0].smallest, scratch.frames[0].largest, 0, False
    while depth >= 0:
        frame = scratch.frames[depth]
        level, stride, free, room = shift(arena, frame.offset), frame.stride, frame.free, largest - frame.size
        if room == 1:
            # A term that adds one to the rank gains what one of its columns does.
            column = 0
            while column < free:
                bar = max(frame.ceiling - 2 * frame.blur**2 - to_beat[largest], 0.0)
                column = next_contender(level, stride, column, free, bar) + 1
                if column <= free:
                    nominate(space, records, scratch, depth, largest, owners[column - 1], -1)
        if room <= 1 or free == 0 or frame.size + free < smallest:
            depth -= 1
            continue
        if started and out_of_time(tasks, scratch):
            push(tasks, scratch, depth, owners, free, smallest, largest, frame.share)
            depth -= 1
            continue

        term, started = owners[free - 1], True
        width = scratch.indices[WIDTHS, term]
        share = frame.share * min(1.0, room * width / free)
        frame.free, frame.share, scratch.indices[PATH, depth] = free - width, frame.share - share, term
        if len(space.needs) and lacks_needs(space, scratch, depth, term):
            continue
        child = scratch.frames[depth + 1]
        child.offset, child.stride, child.free = frame.offset + level_cells(stride), padded(free), frame.free
        child.size, child.ceiling, child.blur, child.share = frame.size, frame.ceiling, frame.blur, share
        child.smallest, child.largest = smallest, largest
        lowest_row = 0 if room - width > 1 else frame.free
        spend(scratch, 40 + width * free * (2 + free - lowest_row) // 16)

        clear = child.offset + level_cells(child.stride) <= len(scratch.arena)
        for column in range(free - 1, frame.free - 1, -1):
            pivot, along = level[2 * stride + column], level[stride + column]
            clear = clear and pivot > CLEAR * level[column] ** 2
            child.size += clear
            if not clear or child.size > largest:
                break
            child.ceiling -= along * along / pivot
            child.blur += abs(along / pivot) * level[column]
            keep_column(shift(arena, child.offset), child.stride, level, stride, column, lowest_row)
            level, stride = shift(arena, child.offset), child.stride
        if child.size > largest:
            continue
        if not clear or child.ceiling < CLEAR * child.blur**2:
            settle_by_qr(space, records, tasks, scratch, depth, share)
            continue
        depth += 1
        if child.size >= smallest and child.ceiling - 2 * child.blur**2 < to_beat[child.size]:
            nominate(space, records, scratch, depth, child.size, -1, -1)
