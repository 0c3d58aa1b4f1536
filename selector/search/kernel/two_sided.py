"""Depth-first branch and bound below a well-conditioned node.

`floor` is the RSS with every free term and `ceiling` the RSS with none, both already lowered by the rounding margin.
A node's drop child goes in the next frame, and its keep child takes the node's own place.
"""

from selector.search.kernel.arrays import GROUPED, LANES, LINKED, MODEL, PATH, WIDTHS, Records, Scratch, Space, Tasks
from selector.search.kernel.bounds import COSTS, LEAST, bound_columns, bound_terms
from selector.search.kernel.factor import padded
from selector.search.kernel.lanes import (
    Pointer,
    compiled,
    counting_from,
    first,
    greater,
    greatest,
    inlined,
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
from selector.search.kernel.tasks import keep_share, mark_kept, nominate, out_of_time, push

GAIN_WEIGHT = 0.8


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
        if space.needs[link, 1 - keeping] == term:
            linked[space.needs[link, 0 + keeping]] = 1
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
        scratch.allowance[0] -= frame.free * frame.free // 16


@inlined
def choose(drop_side: Pointer, keep_side: Pointer, stride: int, free: int, costs: Pointer) -> tuple[int, float]:
    """The column to branch on, and the most that any one column gains.

    A high cost ends the drop branch soon, and settling a column with a high VIF tightens the bounds on the others.
    """
    most_gain, best, places, j = repeat(0.0), repeat(-1.0), repeat(0.0), 0
    while j < free:
        along, length = load(keep_side, j), load(keep_side, stride + j)
        gain, inflation = first(free - j, along * along / length, 0.0), length * load(drop_side, stride + j)
        score = first(free - j, load(costs, j) * (1.0 + inflation) + GAIN_WEIGHT * gain, -1.0)
        places = where_below(best, score, counting_from(j), places)
        most_gain, best = greater(gain, most_gain), greater(score, best)
        j += LANES
    return int(greatest(where_below(best, greatest(best), 0.0, places))), greatest(most_gain)


@compiled
def search_both_sides(space: Space, records: Records, tasks: Tasks, scratch: Scratch, aim: int) -> None:
    """Search from the first frame; whatever there is no time or room for is pushed as tasks."""
    arena, to_beat, widths = start_of(scratch.arena), row_of(records.to_beat, aim), row_of(scratch.indices, WIDTHS)
    vectors, pitch, hierarchy = start_of(scratch.vectors), scratch.vectors.shape[1], len(space.needs) > 0
    least, costs = shift(vectors, LEAST * pitch), shift(vectors, COSTS * pitch)
    scratch.frames[0].wide = 0
    for column in range(scratch.frames[0].free):
        scratch.frames[0].wide += widths[scratch.owners[0, column]] > 1

    # Half of all nodes die on the drop side's bound, so the keep side is brought up to date only after it.
    depth, must_copy, must_eliminate, resumed = 0, False, False, False
    while depth >= 0:
        frame, owners = scratch.frames[depth], row_of(scratch.owners, depth)
        stride, drop_side = frame.stride, shift(arena, frame.offset)
        keep_side, next_offset = shift(drop_side, side_cells(stride)), frame.offset + 2 * side_cells(stride)
        if resumed:
            term, must_copy, must_eliminate = owners[frame.free], False, True
            scratch.indices[PATH, frame.kept] = term
            frame.ceiling -= effect(keep_side, stride, frame.free)
            frame.size, frame.kept = frame.size + 1, frame.kept + 1
            if hierarchy or widths[term] > 1:
                eliminate(keep_side, stride, keep_side, stride, frame.free)
                follow_through(space, scratch, depth, term, True)
                must_eliminate = False
        free, size, floor, ceiling, kept = frame.free, frame.size, frame.floor, frame.ceiling, frame.kept
        top, smallest, largest = size + free, frame.smallest, frame.largest
        depth, resumed = depth - 1, True  # Unless the node branches.

        if smallest <= top <= largest and floor < to_beat[top]:
            nominate_all_but(space, records, scratch, kept, owners, free, top, -1)
        if smallest <= size <= largest and ceiling < to_beat[size]:
            nominate(space, records, scratch, kept, size, -1, -1)
        smallest, largest = max(smallest, size + 1), min(largest, top - 1)
        if smallest > largest:
            continue
        if frame.offset + 4 * side_cells(stride) > len(scratch.arena) or (kept and out_of_time(tasks, scratch)):
            push(tasks, scratch, kept, owners, free, smallest, largest, frame.share)
            continue

        scratch.allowance[0] -= 60 + free * free // 8
        if frame.wide:
            cheapest = bound_terms(drop_side, stride, free, owners, scratch, shift(arena, next_offset))
        else:
            cheapest = bound_columns(drop_side, stride, free, largest - size, vectors, pitch)
        if largest == top - 1:
            if floor + cheapest < to_beat[largest]:
                for i in range(free):
                    if floor + costs[i] < to_beat[largest] and widths[owners[i]] == 1:
                        nominate_all_but(space, records, scratch, kept, owners, free, largest, owners[i])
            largest -= 1
        while smallest <= largest and floor + max(least[top - largest], cheapest) >= to_beat[largest]:
            largest -= 1
        while smallest <= largest and floor + max(least[top - smallest], cheapest) >= to_beat[smallest]:
            smallest += 1
        if smallest > largest:
            continue

        if must_copy:
            parent = scratch.frames[depth]
            copy_side(keep_side, stride, shift(arena, parent.offset + side_cells(parent.stride)), parent.stride, free)
        elif must_eliminate:
            eliminate(keep_side, stride, keep_side, stride, free)
        pick, most_gain = choose(drop_side, keep_side, stride, free, costs)
        if smallest == size + 1:
            if ceiling - most_gain < to_beat[smallest]:
                for i in range(free):
                    if ceiling - effect(keep_side, stride, i) < to_beat[smallest] and widths[owners[i]] == 1:
                        nominate(space, records, scratch, kept, smallest, owners[i], -1)
            smallest += 1
        if smallest == size + 2 and smallest <= largest:
            bar = ceiling - to_beat[smallest]
            if most_gain >= bar or some_pair_exceeds(keep_side, stride, free, bar):
                nominate_pairs(space, records, scratch, keep_side, stride, depth + 1, to_beat)
            smallest += 1
        if smallest == size + 3 and smallest <= largest and most_gain < ceiling - to_beat[smallest]:
            bar, spare, strong = (
                ceiling - to_beat[smallest],
                shift(arena, next_offset),
                row_of(scratch.indices, GROUPED),
            )
            smallest += not some_triple_exceeds(keep_side, stride, free, bar, spare, strong)
        if smallest > largest:
            continue

        term, share = owners[pick], frame.share * keep_share(smallest, largest, size, free)
        without, free, depth = floor + effect(drop_side, stride, pick), free - 1, depth + 1
        move_last(drop_side, stride, pick, free)
        move_last(keep_side, stride, pick, free)
        owners[pick], owners[free] = owners[free], term
        frame.free, frame.smallest, frame.largest = free, smallest, largest
        frame.wide -= widths[term] > 1
        while smallest <= largest and without >= to_beat[largest]:
            largest -= 1
        if smallest > largest:
            continue

        depth, resumed, must_copy, must_eliminate = depth + 1, False, True, False
        child, step = scratch.frames[depth], padded(free)
        child.offset, child.stride, child.free, child.size, child.kept = next_offset, step, free, size, kept
        child.smallest, child.largest, child.wide = smallest, largest, frame.wide
        child.floor, child.ceiling, child.share, frame.share = without, ceiling, frame.share - share, share
        for i in range(free):
            scratch.owners[depth, i] = owners[i]
        eliminate(shift(arena, next_offset), step, drop_side, stride, free)
        if hierarchy or widths[term] > 1:
            copy_side(shift(arena, next_offset + side_cells(step)), step, keep_side, stride, free)
            follow_through(space, scratch, depth, term, False)
            must_copy = False
