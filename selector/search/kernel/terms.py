"""The terms of a space: their columns, and the hierarchy among them."""

from selector.search.kernel.arrays import HELD, NEEDED, NEEDY, STATE, Scratch, Space
from selector.search.kernel.compiling import inlined
from selector.search.kernel.lanes import Pointer, row_of


@inlined
def term_count(space: Space) -> int:
    return len(space.forced)


@inlined
def width_of(space: Space, term: int) -> int:
    return space.starts[term + 1] - space.starts[term]


@inlined
def list_columns(space: Space, term: int, sources: Pointer, count: int) -> int:
    """Append a term's columns to the `count` already listed; returns the new count."""
    for column in range(space.starts[term], space.starts[term + 1]):
        sources[count] = column
        count += 1
    return count


@inlined
def leader_and_follower(space: Space, link: int, keeping: bool) -> tuple[int, int]:
    """Keeping a term keeps what it needs, and dropping one drops what needs it."""
    needy, needed = space.needs[link, NEEDY], space.needs[link, NEEDED]
    return (needy, needed) if keeping else (needed, needy)


@inlined
def keeps_hierarchy(space: Space, model: Pointer) -> bool:
    link = 0
    while link < len(space.needs) and (model[space.needs[link, NEEDED]] or not model[space.needs[link, NEEDY]]):
        link += 1
    return link == len(space.needs)


@inlined
def hold_terms(space: Space, scratch: Scratch, entering: bool) -> None:
    """Mark the terms that may not enter the walk's model, or may not leave it."""
    state, held = row_of(scratch.marks, STATE), row_of(scratch.marks, HELD)
    for term in range(term_count(space)):
        held[term] = space.forced[term] or state[term] == entering
    for link in range(len(space.needs)):
        leader, follower = leader_and_follower(space, link, entering)
        if state[follower] != entering:
            held[leader] = 1
