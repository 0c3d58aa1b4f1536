"""Good models without proof: a walk that fits a model, and adds or drops the term that its quadratic favours."""

import numpy as np

from selector.search.deviance.arrays import ANCHORED, COSTS, DOWNHILL, GAINS, RANKS, TERMS, Bench, Data, Fit
from selector.search.deviance.models import foresee, list_basis, offer
from selector.search.deviance.moves import price_drops, price_entries
from selector.search.deviance.newton import fit_roughly
from selector.search.kernel.arrays import BARRED, EXTRAS, GOAL, HELD, MODEL, PATIENCE, STATE, Records, Scratch, Space
from selector.search.kernel.compiling import compiled, merged
from selector.search.kernel.lanes import row_of, start_of
from selector.search.kernel.records import score_of
from selector.search.kernel.tasks import mark_switched
from selector.search.kernel.terms import hold_terms, term_count
from selector.search.kernel.turns import turn_is_over


@compiled
def mark_move(space: Space, data: Data, scratch: Scratch, bench: Bench, here: Fit, term: int) -> None:
    """Mark the walk's model with one term switched (-1 for none), and guess its coefficients."""
    mark_switched(scratch, term)
    foresee(space, data, bench, here, row_of(scratch.marks, MODEL), start_of(bench.start))


@merged
def weigh_moves(
    space: Space, data: Data, scratch: Scratch, bench: Bench, here: Fit, entering: bool, moves: int
) -> tuple[int, int]:
    """List and price the allowed moves. Returns their number, and the best for its columns that is not barred."""
    terms, pick, best = 0, -1, -np.inf
    hold_terms(space, scratch, entering)
    for term in range(term_count(space)):
        if not scratch.marks[HELD, term]:
            bench.lists[TERMS, terms] = term
            terms += 1
    if entering:
        price_entries(space, data, scratch, bench, here, terms)
    else:
        price_drops(space, bench, here, terms)
    for k in range(terms):
        if not entering:
            bench.vectors[GAINS, k], bench.lists[RANKS, k] = -bench.vectors[COSTS, k], -bench.lists[RANKS, k]
        merit = bench.vectors[GAINS, k] / max(abs(bench.lists[RANKS, k]), 1)
        allowed = scratch.indices[BARRED, bench.lists[TERMS, k]] <= moves and (bench.lists[RANKS, k] or not entering)
        if allowed and merit > best:
            pick, best = k, merit
    return terms, pick


@merged
def next_offer(space: Space, records: Records, bench: Bench, here: Fit, aim: int, terms: int, extras: int) -> int:
    """The move that most promises a record; once the `extras` are spent, only at a size that has none."""
    best, most = -1, 0.0
    for k in range(terms):
        size = here.facts[0].count - 1 + bench.lists[RANKS, k]
        if bench.lists[RANKS, k] and size <= space.largest and (extras > 0 or not records.counts[size]):
            lead = records.to_beat[aim, size] - here.facts[0].estimate + bench.vectors[GAINS, k]
            if lead > most:
                best, most = k, lead
    return best


@merged
def offer_moves(
    space: Space,
    data: Data,
    records: Records,
    scratch: Scratch,
    bench: Bench,
    here: Fit,
    trial: Fit,
    aim: int,
    terms: int,
    pick: int,
    extras: int,
) -> None:
    """Offer the walk's model, the best move to each size that has no record, and `extras` more besides the pick."""
    size, goal = here.facts[0].count - 1, 0
    if size <= space.largest and here.facts[0].least < records.to_beat[aim, size]:
        mark_move(space, data, scratch, bench, here, -1)
        offer(space, data, records, scratch, bench, trial, aim)
    if pick >= 0:
        goal, bench.lists[RANKS, pick] = bench.lists[RANKS, pick], 0
    while not turn_is_over(scratch):
        other = next_offer(space, records, bench, here, aim, terms, extras)
        if other < 0:
            break
        if extras > 0 or bench.lists[RANKS, other] != goal:
            mark_move(space, data, scratch, bench, here, bench.lists[TERMS, other])
            extras -= offer(space, data, records, scratch, bench, trial, aim)
        bench.lists[RANKS, other] = 0


@compiled
def worsens(space: Space, records: Records, bench: Bench, here: Fit, pick: int) -> bool:
    """Whether a move looks bad for the criterion."""
    size, deviance = here.facts[0].count - 1, here.facts[0].estimate
    after, changed = size + bench.lists[RANKS, pick], deviance - bench.vectors[GAINS, pick]
    if max(size, after) > space.largest:
        return after > size
    return score_of(records, after, changed) > score_of(records, size, deviance)


@merged
def start_root(space: Space, data: Data, scratch: Scratch, bench: Bench, full: Fit) -> None:
    """The proof begins by fitting the full model too, so leave it this fit to start from."""
    kept = 0
    for term in range(term_count(space)):
        kept += space.forced[term]
    foresee(space, data, bench, full, row_of(scratch.marks, MODEL), row_of(bench.starts, kept))


@compiled
def walk(
    space: Space,
    data: Data,
    records: Records,
    scratch: Scratch,
    bench: Bench,
    here: Fit,
    trial: Fit,
    aim: int,
    route: np.ndarray,
) -> None:
    """Walk from the model in STATE. See `selector.search.routes` for the legs of a route.

    A leg whose patience is DOWNHILL goes on only while the criterion improves, and offers only where it ends.
    It drops at once all the terms that look not worth keeping.
    """
    for term in range(term_count(space)):
        scratch.indices[BARRED, term], bench.lists[ANCHORED, term] = 0, -1
    leg, moves, size, moved, entering = 0, 0, 0, True, True
    mark_move(space, data, scratch, bench, here, -1)
    while leg < len(route):
        if moved:
            size = list_basis(space, data, scratch, here)[0]
            fit_roughly(data, scratch, bench, here, np.inf)
            if size == space.starts[-1]:
                start_root(space, data, scratch, bench, here)
        if not (moved and moves):
            entering = route[leg, GOAL] > size
        terms, pick, downhill = 0, -1, route[leg, PATIENCE] == DOWNHILL
        if (size < route[leg, GOAL] if entering else size > route[leg, GOAL]) and not turn_is_over(scratch):
            terms, pick = weigh_moves(space, data, scratch, bench, here, entering, moves)
        if downhill and pick >= 0 and worsens(space, records, bench, here, pick):
            pick = -1
        if pick < 0 or not downhill:
            offer_moves(space, data, records, scratch, bench, here, trial, aim, terms, pick, route[leg, EXTRAS])
        moved = pick >= 0
        if moved:
            for k in range(terms if downhill and not entering else 0):
                if k != pick and not worsens(space, records, bench, here, k):
                    scratch.marks[STATE, bench.lists[TERMS, k]] = 0
            term, moves = bench.lists[TERMS, pick], moves + 1
            mark_move(space, data, scratch, bench, here, term)
            scratch.marks[STATE, term], scratch.indices[BARRED, term] = entering, moves + route[leg, PATIENCE]
        else:
            leg = len(route) if turn_is_over(scratch) else leg + 1
