"""Opening a task: bound it from the model with all its terms, settle its smallest sizes, and split what is left.

`upper` is the fit of that model, which the next task often shares, and `trial` is for every other fit.
"""

from selector.search.deviance.arrays import (
    ANCHORED,
    COSTS,
    GAINS,
    LEAST,
    RANKS,
    TANGLED,
    TERMS,
    WEIGHTS,
    Bench,
    Data,
    Fit,
)
from selector.search.deviance.bounds import bound_drops, pack
from selector.search.deviance.keep_side import settle_smallest
from selector.search.deviance.models import foresee, list_basis, offer
from selector.search.deviance.moves import places_of, price_drops
from selector.search.deviance.newton import GRAM_INFLATION, QR_INFLATION, fit_roughly
from selector.search.kernel.arrays import FREE, KEPT, MODEL, STATE, SUSPECTS, Records, Scratch, Space, Tasks
from selector.search.kernel.compiling import compiled, merged
from selector.search.kernel.fitting import has_idle_term
from selector.search.kernel.lanes import fill, row_of, start_of
from selector.search.kernel.records import is_open
from selector.search.kernel.tasks import first_free, read_top, split
from selector.search.kernel.terms import term_count, width_of
from selector.search.kernel.turns import halted, spend


@compiled
def mark_model(scratch: Scratch, most: int) -> int:
    """Mark the kept terms, with the free ones if `most` is FREE; returns how many."""
    count = 0
    for term in range(scratch.marks.shape[1]):
        scratch.marks[MODEL, term] = 0 < scratch.marks[STATE, term] <= most
        count += scratch.marks[MODEL, term]
    return count


@compiled
def list_free(space: Space, scratch: Scratch, bench: Bench) -> tuple[int, int, bool]:
    """List the free terms. Returns their number, their columns', and whether any is part of a dependence."""
    terms, columns, tangled = 0, 0, False
    for term in range(term_count(space)):
        if scratch.marks[STATE, term] == FREE:
            width = width_of(space, term)
            bench.lists[TERMS, terms], bench.lists[RANKS, terms] = term, width
            terms, columns, tangled = terms + 1, columns + width, tangled or bench.lists[TANGLED, term] > 0
    return terms, columns, tangled


@compiled
def narrow(space: Space, records: Records, scratch: Scratch, bench: Bench, aim: int, rank: int) -> bool:
    """Close the sizes at either end that LEAST rules out; returns whether any is left."""
    frame = scratch.frames[0]
    smallest, largest = frame.largest + 1, -1
    for size in range(frame.smallest, frame.largest + 1):
        if is_open(space, records, scratch, aim, size, bench.vectors[LEAST, rank - size]):
            smallest, largest = min(smallest, size), size
    frame.smallest, frame.largest = smallest, largest
    return smallest <= largest


@merged
def anchor(
    space: Space, data: Data, records: Records, scratch: Scratch, bench: Bench, upper: Fit, aim: int, kept: int
) -> None:
    """Fit the kept and free terms together, unless the last node had the same."""
    frame, same = scratch.frames[0], True
    mark_model(scratch, FREE)
    for term in range(term_count(space)):
        same &= bench.lists[ANCHORED, term] == scratch.marks[MODEL, term]
    if same:
        return
    rank, bar = list_basis(space, data, scratch, upper)[0], 0.0
    for term in range(term_count(space)):
        bench.lists[ANCHORED, term] = scratch.marks[MODEL, term]
        bench.lists[TANGLED, term] = scratch.marks[SUSPECTS, term]
    for size in range(frame.smallest, min(frame.largest, rank) + 1):
        bar = max(bar, records.to_beat[aim, size])
    for column in range(len(upper.places)):
        bench.start[column] = bench.starts[kept, column]
    fit_roughly(data, scratch, bench, upper, bar)


@compiled
def strongest(space: Space, bench: Bench, upper: Fit, terms: int, by_gain: bool) -> int:
    """The free term to split on. Those that spoil the bound, by dependence or separation, go first."""
    pick, most = 0, -1.0
    for k in range(terms):
        term = bench.lists[TERMS, k]
        first, width = places_of(space, upper, term)
        merit = bench.vectors[GAINS if by_gain else COSTS, k] / max(width_of(space, term), 1) ** 0.5
        spoils = bench.lists[TANGLED, term] > 0
        for i in range(first, first if by_gain else first + width):
            spoils |= upper.inverse[i, i] * upper.hessian[0, 0] > GRAM_INFLATION
        merit += 10 * spoils  # More than a term gains, since deviances are shares.
        if merit > most:
            pick, most = k, merit
    return bench.lists[TERMS, pick]


@merged
def search_node(
    space: Space, data: Data, records: Records, scratch: Scratch, bench: Bench, upper: Fit, trial: Fit, aim: int
) -> int:
    """Settle as many of the node's sizes as can be; returns the term to split on, or -1 if none is left."""
    frame, facts, model = scratch.frames[0], upper.facts[0], row_of(scratch.marks, MODEL)
    frame.kept = mark_model(scratch, KEPT)
    frame.size, dependent = list_basis(space, data, scratch, trial)
    size, frame.smallest = frame.size, max(frame.smallest, frame.size)
    if frame.smallest > frame.largest or (dependent and has_idle_term(space, scratch, size)):
        return -1

    anchor(space, data, records, scratch, bench, upper, aim, frame.kept)
    (terms, frame.free, tangled), rank = list_free(space, scratch, bench), facts.count - 1
    frame.largest = min(frame.largest, rank)
    if frame.largest == rank and not tangled:
        if frame.smallest <= rank and facts.least < records.to_beat[aim, rank]:
            foresee(space, data, bench, upper, model, start_of(bench.start))
            offer(space, data, records, scratch, bench, trial, aim)
        frame.largest = rank - 1
    fill(row_of(bench.vectors, WEIGHTS), 0.0, terms)
    pack(bench, terms, frame.free, max(facts.least, space.perfect))
    if tangled:
        fill(row_of(bench.vectors, LEAST), max(facts.least, space.perfect), frame.free + 1)
    if not narrow(space, records, scratch, bench, aim, rank):
        return -1

    informative = facts.estimate > 0 and facts.inflation < QR_INFLATION
    if informative:
        price_drops(space, bench, upper, terms)
        bars = row_of(records.to_beat, aim)
        bounded = not tangled and bound_drops(space, data, scratch, bench, upper, bars, terms)
        if bounded and not narrow(space, records, scratch, bench, aim, rank):
            return -1
    if informative and frame.largest > size + 1:
        return strongest(space, bench, upper, terms, False)

    mark_model(scratch, KEPT)
    foresee(space, data, bench, upper, model, start_of(bench.start))
    if frame.largest == size:
        offer(space, data, records, scratch, bench, trial, aim)
        return -1
    perfect = settle_smallest(space, data, records, scratch, bench, trial, aim, terms) <= space.perfect
    if frame.smallest > frame.largest:
        return -1
    return first_free(scratch) if perfect else strongest(space, bench, upper, terms, True)


@compiled
def open_task(
    space: Space,
    data: Data,
    records: Records,
    tasks: Tasks,
    scratch: Scratch,
    bench: Bench,
    upper: Fit,
    trial: Fit,
    aim: int,
) -> None:
    """Search the top task. It stays on the stack if the search is stopped meanwhile."""
    top, frame = read_top(tasks, scratch), scratch.frames[0]
    spend(scratch, 1000)
    pick = search_node(space, data, records, scratch, bench, upper, trial, aim)
    if not halted(scratch):
        tasks.height[0] = top
        if pick >= 0:
            split(space, tasks, scratch, pick)
            foresee(space, data, bench, upper, row_of(tasks.states, top), row_of(bench.starts, frame.kept))
