"""Moving between a node in the midst of a search and the plain lists of terms that records and tasks hold."""

from selector.search.kernel.arrays import DROPPED, FREE, KEPT, MODEL, PATH, STATE, Records, Scratch, Space, Tasks
from selector.search.kernel.compiling import compiled, inlined
from selector.search.kernel.lanes import Pointer, peek, row_of, shift, start_of
from selector.search.kernel.records import offer


@inlined
def mark_kept(scratch: Scratch, kept: int, marks: Pointer) -> None:
    """Mark the terms that the task began with, and the first `kept` on the path from there."""
    state, path = row_of(scratch.marks, STATE), row_of(scratch.indices, PATH)
    for term in range(scratch.marks.shape[1]):
        marks[term] = KEPT if state[term] == KEPT else DROPPED
    for step in range(kept):
        marks[path[step]] = KEPT


@compiled
def nominate(space: Space, records: Records, scratch: Scratch, kept: int, size: int, one: int, other: int) -> int:
    """Offer the kept terms with up to two more (-1 for none)."""
    model = row_of(scratch.marks, MODEL)
    mark_kept(scratch, kept, model)
    if one >= 0:
        model[one] = KEPT
    if other >= 0:
        model[other] = KEPT
    return offer(space, records, scratch, size)


@compiled
def push(
    tasks: Tasks, scratch: Scratch, kept: int, owners: Pointer, free: int, smallest: int, largest: int, share: float
) -> Pointer:
    """Leave a node for later, or for another thread; returns its state."""
    top = tasks.height[0]
    state = row_of(tasks.states, top)
    mark_kept(scratch, kept, state)
    for column in range(free):
        state[owners[column]] = FREE
    tasks.sizes[top, 0], tasks.sizes[top, 1], tasks.shares[top] = smallest, largest, share
    tasks.height[0] = top + 1
    return state


@inlined
def keep_share(smallest: int, largest: int, size: int, free: int) -> float:
    """A guess at the part of a node's work that lies below keeping a term: the part of its models that have it."""
    return (smallest + largest - 2 * size) / (2 * free + 1)


@inlined
def turn_is_over(scratch: Scratch) -> bool:
    return scratch.allowance[0] <= peek(shift(start_of(scratch.allowance), 1))


@inlined
def out_of_time(tasks: Tasks, scratch: Scratch) -> bool:
    """Whether to wind up: the turn is over, or the stack may not hold more."""
    crowded = tasks.height[0] + len(scratch.frames) + 2 >= len(tasks.shares)
    return turn_is_over(scratch) or crowded
