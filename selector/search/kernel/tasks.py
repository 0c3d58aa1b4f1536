"""Moving between a node in the midst of a search and the plain lists of terms that records and tasks hold."""

from selector.search.kernel.arrays import DROPPED, FREE, KEPT, MODEL, PATH, STATE, Records, Scratch, Space, Tasks
from selector.search.kernel.compiling import compiled, inlined
from selector.search.kernel.lanes import Pointer, row_of
from selector.search.kernel.records import offer
from selector.search.kernel.terms import leader_and_follower, term_count


@inlined
def mark_kept(scratch: Scratch, kept: int, marks: Pointer) -> None:
    """Mark the terms that the task began with, and the first `kept` on the path from there."""
    state, path = row_of(scratch.marks, STATE), row_of(scratch.indices, PATH)
    for term in range(scratch.marks.shape[1]):
        marks[term] = KEPT if state[term] == KEPT else DROPPED
    for step in range(kept):
        marks[path[step]] = KEPT


@inlined
def mark_switched(scratch: Scratch, term: int) -> None:
    """Mark the walk's model with one term switched (-1 for none)."""
    for other in range(scratch.marks.shape[1]):
        scratch.marks[MODEL, other] = scratch.marks[STATE, other] != (other == term)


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


@inlined
def read_top(tasks: Tasks, scratch: Scratch) -> int:
    """Copy the top task into STATE and the first frame; returns its place on the stack."""
    top, frame = tasks.height[0] - 1, scratch.frames[0]
    frame.smallest, frame.largest, frame.share = tasks.sizes[top, 0], tasks.sizes[top, 1], tasks.shares[top]
    for term in range(scratch.marks.shape[1]):
        scratch.marks[STATE, term] = tasks.states[top, term]
    return top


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


@compiled
def split(space: Space, tasks: Tasks, scratch: Scratch, pick: int) -> None:
    """Push the node without a term, and then the node with it if the term is still free."""
    frame, state = scratch.frames[0], row_of(scratch.marks, STATE)
    share = keep_share(frame.smallest, frame.largest, frame.size, frame.free)
    for choice in range(2 if state[pick] == FREE else 1):
        part = frame.share * (share if choice == KEPT else 1 - share)
        child = push(tasks, scratch, 0, row_of(scratch.owners, 0), 0, frame.smallest, frame.largest, part)
        for term in range(term_count(space)):
            child[term] = state[term]
        child[pick] = choice
        for link in range(len(space.needs)):
            leader, follower = leader_and_follower(space, link, choice == KEPT)
            if leader == pick:
                child[follower] = choice


@compiled
def first_free(scratch: Scratch) -> int:
    term = 0
    while scratch.marks[STATE, term] != FREE:
        term += 1
    return term
