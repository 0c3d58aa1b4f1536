"""Depth-first branch and bound below a well-conditioned node.

`floor` is the RSS with every free term and `ceiling` the RSS with none, both already lowered by the rounding margin.
A node's keep child goes first, in the next frame, and its drop child then takes the node's own place.
"""

from selector.search.kernel.arrays import (
    COSTS,
    GROUPED,
    LANES,
    LEAST,
    LINKED,
    MODEL,
    PATH,
    WIDTHS,
    Records,
    Scratch,
    Space,
    Tasks,
)
from selector.search.kernel.bounds import bound_columns, bound_terms
from selector.search.kernel.compiling import compiled, inlined
from selector.search.kernel.factor import padded
from selector.search.kernel.lanes import (
    Pointer,
    counting_from,
    first,
    greater,
    greatest,
    load,
    repeat,
    row_of,
    shift,
    start_of,
    where_below,
)
from selector.search.kernel.records import offer
from selector.search.kernel.sides import (
    copy_side,
    effect,
    eliminate,
    move_last,
    pair_effect,
    side_cells,
    some_pair_exceeds,
    some_triple_exceeds,
)
from selector.search.kernel.tasks import keep_share, mark_kept, nominate, push
from selector.search.kernel.terms import leader_and_follower
from selector.search.kernel.turns import out_of_time, spend

GAIN_WEIGHT = 0.8  # In choosing the column to branch on: what its gain counts for, beside its cost.


@compiled
def nominate_all_but(
    space: Space, records: Records, scratch: Scratch, kept: int, owners: Pointer, free: int, size: int, dropped: int
) -> None:
    model = row_of(scratch.marks, MODEL)
    mark_kept(scratch, kept, model)
    for column in range(free):
        model[owners[column]] = owners[column] != dropped
    offer(space, records, scratch, size)


@compiled
def nominate_pairs(
    space: Space, records: Records, scratch: Scratch, side: Pointer, stride: int, depth: int, to_beat: Pointer
) -> None:
    frame, owners, widths = scratch.frames[depth], row_of(scratch.owners, depth), row_of(scratch.indices, WIDTHS)
    for i in range(frame.free):
        for j in range(i):
            if frame.ceiling - pair_effect(side, stride, i, j) < to_beat[frame.size + 2]:
                width = widths[owners[i]] + (widths[owners[j]] if owners[i] != owners[j] else 0)
                if width == 2:
                    nominate(space, records, scratch, frame.kept, frame.size + 2, owners[i], owners[j])


@compiled
def follow_through(space: Space, scratch: Scratch, depth: int, term: int, keeping: bool) -> None:
    """After one column of a term is kept or dropped, do the same to its others and to the terms that must follow."""
    frame, owners, linked = scratch.frames[depth], row_of(scratch.owners, depth), row_of(scratch.marks, LINKED)
    stride, drop_side = frame.stride, shift(start_of(scratch.arena), frame.offset)
    keep_side = shift(drop_side, side_cells(stride))
    side = keep_side if keeping else drop_side
    for column in range(frame.free):
        linked[owners[column]] = owners[column] == term
    for link in range(len(space.needs)):
        leader, follower = leader_and_follower(space, link, keeping)
        if leader == term:
            linked[follower] = 1
    for column in range(frame.free - 1, -1, -1):
        owner = owners[column]
        if not linked[owner]:
            continue
        frame.free -= 1
        frame.wide -= scratch.indices[WIDTHS, owner] > 1
        if keeping:
            scratch.indices[PATH, frame.kept] = owner
            frame.ceiling -= effect(side, stride, column)
            frame.size, frame.kept = frame.size + 1, frame.kept + 1
        else:
            frame.floor += effect(side, stride, column)
        move_last(drop_side, stride, column, frame.free)
        move_last(keep_side, stride, column, frame.free)
        owners[column] = owners[frame.free]
        eliminate(side, stride, side, stride, frame.free)
        spend(scratch, frame.free * frame.free // 16)


@inlined
def choose(variances: Pointer, keep_side: Pointer, stride: int, free: int, costs: Pointer) -> tuple[int, float]:
    """The column to branch on, and the most that any one column gains.

    A high cost ends the drop branch soon, and settling a column with a high VIF tightens the bounds on the others.
    """
    most_gain, best, places, j = repeat(0.0), repeat(-1.0), repeat(0.0), 0
    while j < free:
        along, length = load(keep_side, j), load(keep_side, stride + j)
        gain, inflation = first(free - j, along * along / length, 0.0), length * load(variances, j)
        score = first(free - j, load(costs, j) * (1.0 + inflation) + GAIN_WEIGHT * gain, -1.0)
        places = where_below(best, score, counting_from(j), places)
        most_gain, best = greater(gain, most_gain), greater(score, best)
        j += LANES
    return int(greatest(where_below(best, greatest(best), 0.0, places))), greatest(most_gain)


@compiled
def narrow_by_dropping(
    space: Space, records: Records, scratch: Scratch, to_beat: Pointer, depth: int, side: Pointer, stride: int
) -> None:
    """Settle the sizes that drop at most one column, and those that the bound rules out."""
    frame, owners, vectors = scratch.frames[depth], row_of(scratch.owners, depth), start_of(scratch.vectors)
    least, costs = row_of(scratch.vectors, LEAST), row_of(scratch.vectors, COSTS)
    free, floor, top = frame.free, frame.floor, frame.size + frame.free
    smallest, largest = frame.smallest, frame.largest
    spend(scratch, 100 + free * free // 4)
    if frame.wide:
        spare = shift(start_of(scratch.arena), frame.offset + 2 * side_cells(frame.stride))
        cheapest = bound_terms(side, stride, free, owners, scratch, spare)
    else:
        cheapest = bound_columns(side, stride, free, largest - frame.size, vectors, scratch.vectors.shape[1])
    if largest == top - 1:
        for i in range(free if floor + cheapest < to_beat[largest] else 0):
            if floor + costs[i] < to_beat[largest] and scratch.indices[WIDTHS, owners[i]] == 1:
                nominate_all_but(space, records, scratch, frame.kept, owners, free, largest, owners[i])
        largest -= 1
    while smallest <= largest and floor + max(least[top - largest], cheapest) >= to_beat[largest]:
        largest -= 1
    while smallest <= largest and floor + max(least[top - smallest], cheapest) >= to_beat[smallest]:
        smallest += 1
    frame.smallest, frame.largest = smallest, largest


@compiled
def narrow_by_keeping(
    space: Space, records: Records, scratch: Scratch, to_beat: Pointer, depth: int, side: Pointer, most_gain: float
) -> None:
    """Settle the sizes that keep one or two more columns, and three if none of those is a contender."""
    frame, owners = scratch.frames[depth], row_of(scratch.owners, depth)
    stride, free, size, ceiling, smallest = frame.stride, frame.free, frame.size, frame.ceiling, frame.smallest
    if smallest == size + 1:
        for i in range(free if ceiling - most_gain < to_beat[smallest] else 0):
            if ceiling - effect(side, stride, i) < to_beat[smallest] and scratch.indices[WIDTHS, owners[i]] == 1:
                nominate(space, records, scratch, frame.kept, smallest, owners[i], -1)
        smallest += 1
    if smallest == size + 2 and smallest <= frame.largest:
        bar = ceiling - to_beat[smallest]
        if most_gain >= bar or some_pair_exceeds(side, stride, free, bar):
            nominate_pairs(space, records, scratch, side, stride, depth, to_beat)
        smallest += 1
    if smallest == size + 3 and smallest <= frame.largest:
        bar = ceiling - to_beat[smallest]
        spare, strong = shift(side, side_cells(stride)), row_of(scratch.indices, GROUPED)
        if most_gain < bar and not some_triple_exceeds(side, stride, free, bar, spare, strong):
            smallest += 1
    frame.smallest = smallest


@inlined
def begin_keep_child(scratch: Scratch, depth: int, keep_side: Pointer, cost: float, to_beat: Pointer) -> None:
    """Fill in the next frame, for keeping the column just past this frame's free ones; its sides are left for later."""
    frame, child = scratch.frames[depth], scratch.frames[depth + 1]
    # The drop child's work shrinks steeply with the part of the slack that dropping uses up.
    slack = to_beat[(frame.smallest + frame.largest) // 2] - frame.floor
    free, left = frame.free, 1 - cost / slack if cost < slack else 0.0
    keep = keep_share(frame.smallest, frame.largest, frame.size, free + 1)
    share = frame.share * keep / (keep + (1 - keep) * (0.01 + left**4))
    child.offset, child.stride = frame.offset + 2 * side_cells(frame.stride), padded(free)
    child.free, child.wide, child.size, child.kept = free, frame.wide, frame.size + 1, frame.kept + 1
    child.smallest, child.largest = frame.smallest, frame.largest
    child.floor, child.ceiling = frame.floor, frame.ceiling - effect(keep_side, frame.stride, free)
    child.share, frame.share = share, frame.share - share
    owners, child_owners = row_of(scratch.owners, depth), row_of(scratch.owners, depth + 1)
    scratch.indices[PATH, frame.kept] = owners[free]
    for i in range(free):
        child_owners[i] = owners[i]


@compiled
def search_both_sides(space: Space, records: Records, tasks: Tasks, scratch: Scratch, aim: int) -> None:
    """Search from the first frame; whatever there is no time or room for is pushed as tasks."""
    arena, to_beat, widths = start_of(scratch.arena), row_of(records.to_beat, aim), row_of(scratch.indices, WIDTHS)
    scratch.frames[0].wide = 0
    for column in range(scratch.frames[0].free):
        scratch.frames[0].wide += widths[scratch.owners[0, column]] > 1

    # Most keep children end at once, so each borrows its parent's sides for as long as it can.
    depth, started, resumed, borrowing = 0, False, False, False
    while depth >= 0:
        here, frame, owners = depth, scratch.frames[depth], row_of(scratch.owners, depth)
        stride, drop_side = frame.stride, shift(arena, frame.offset)
        keep_side = shift(drop_side, side_cells(stride))
        if resumed:  # The keep child is done, so this frame becomes the drop child.
            term, borrowing = owners[frame.free], False
            frame.floor += effect(drop_side, stride, frame.free)
            while frame.smallest <= frame.largest and frame.floor >= to_beat[frame.largest]:
                frame.largest -= 1
            if frame.smallest <= frame.largest:
                eliminate(drop_side, stride, drop_side, stride, frame.free)
                if len(space.needs) or widths[term] > 1:
                    follow_through(space, scratch, here, term, False)
        depth, resumed = depth - 1, True  # Unless the node branches.

        free, size, top = frame.free, frame.size, frame.size + frame.free
        if frame.smallest <= top <= frame.largest and frame.floor < to_beat[top]:
            nominate_all_but(space, records, scratch, frame.kept, owners, free, top, -1)
        if frame.smallest <= size <= frame.largest and frame.ceiling < to_beat[size]:
            nominate(space, records, scratch, frame.kept, size, -1, -1)
        frame.smallest, frame.largest = max(frame.smallest, size + 1), min(frame.largest, top - 1)
        if frame.smallest > frame.largest:
            continue
        if frame.offset + 4 * side_cells(stride) > len(scratch.arena) or (started and out_of_time(tasks, scratch)):
            push(tasks, scratch, frame.kept, owners, free, frame.smallest, frame.largest, frame.share)
            continue

        lender = scratch.frames[here - borrowing]
        source, source_stride = shift(arena, lender.offset), lender.stride
        narrow_by_dropping(space, records, scratch, to_beat, here, source, source_stride)
        if frame.smallest > frame.largest:
            continue
        if borrowing:
            eliminate(keep_side, stride, shift(source, side_cells(source_stride)), source_stride, free)
        pick, most_gain = choose(shift(source, source_stride), keep_side, stride, free, row_of(scratch.vectors, COSTS))
        narrow_by_keeping(space, records, scratch, to_beat, here, keep_side, most_gain)
        if frame.smallest > frame.largest:
            continue
        if borrowing:
            copy_side(drop_side, stride, source, source_stride, free)

        term, free = owners[pick], free - 1
        move_last(drop_side, stride, pick, free)
        move_last(keep_side, stride, pick, free)
        owners[pick], owners[free] = owners[free], term
        frame.free, frame.wide = free, frame.wide - (widths[term] > 1)
        begin_keep_child(scratch, here, keep_side, effect(drop_side, stride, free), to_beat)
        depth, started, resumed, borrowing = here + 1, True, False, len(space.needs) == 0 and widths[term] == 1
        if not borrowing:
            child_side, step = shift(keep_side, side_cells(stride)), padded(free)
            copy_side(child_side, step, drop_side, stride, free)
            eliminate(shift(child_side, side_cells(step)), step, keep_side, stride, free)
            follow_through(space, scratch, depth, term, True)
