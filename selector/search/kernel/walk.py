"""Good models without proof: a walk that adds and drops the best term, up and down a given route of sizes."""

import numpy as np

from selector.search.kernel.arrays import (
    BARRED,
    EXTRAS,
    GOAL,
    HELD,
    OUTCOME_SIZES,
    OUTCOMES,
    PATIENCE,
    STATE,
    Records,
    Scratch,
    Space,
)
from selector.search.kernel.compiling import compiled
from selector.search.kernel.lanes import row_of
from selector.search.kernel.records import KNOWN, offer
from selector.search.kernel.tableau import SMALLEST_PIVOT, Tableau, move_effect, start_tableau, sweep_model
from selector.search.kernel.tasks import mark_switched
from selector.search.kernel.terms import hold_terms, term_count, width_of
from selector.search.kernel.turns import turn_is_over


@compiled
def offer_move(space: Space, records: Records, scratch: Scratch, term: int, size: int) -> bool:
    """Offer the walk's model with one term switched (-1 for none); return whether that was news to the records."""
    mark_switched(scratch, term)
    return size <= space.largest and offer(space, records, scratch, size) != KNOWN


@compiled
def weigh_moves(space: Space, scratch: Scratch, tableau: Tableau, entering: bool, moves: int) -> int:
    """Note the RSS and size that each allowed move leads to; return the best for its columns that is not barred."""
    held, pick, best = row_of(scratch.marks, HELD), -1, -np.inf
    hold_terms(space, scratch, entering)
    sign = 1 if entering else -1
    for term in range(term_count(space)):
        if not held[term]:
            change, rank = move_effect(space, tableau, term, entering)
            scratch.vectors[OUTCOMES, term] = tableau.response[len(space.noise) - 1] - sign * change
            scratch.indices[OUTCOME_SIZES, term], held[term] = tableau.size[0] + sign * rank, entering and rank == 0
            merit = sign * change / max(rank, 1)
            if not held[term] and scratch.indices[BARRED, term] <= moves and merit > best:
                pick, best = term, merit
    return pick


@compiled
def offer_moves(space: Space, records: Records, scratch: Scratch, aim: int, pick: int, extras: int) -> None:
    """Offer the pick, the best move to each size that has no record, and the `extras` most promising others."""
    held, outcomes = row_of(scratch.marks, HELD), row_of(scratch.vectors, OUTCOMES)
    sizes, to_beat = row_of(scratch.indices, OUTCOME_SIZES), row_of(records.to_beat, aim)
    if sizes[pick] <= space.largest and outcomes[pick] < to_beat[sizes[pick]]:
        offer_move(space, records, scratch, pick, sizes[pick])
    while pick >= 0:
        held[pick], pick, most = 1, -1, 0.0
        for term in range(term_count(space)):
            if not held[term] and sizes[term] <= space.largest and (extras > 0 or not records.counts[sizes[term]]):
                lead = to_beat[sizes[term]] - outcomes[term]
                if lead > most:
                    pick, most = term, lead
        if pick >= 0:
            extras -= offer_move(space, records, scratch, pick, sizes[pick])


@compiled
def bar_stand_ins(space: Space, scratch: Scratch, tableau: Tableau, until: int) -> None:
    """Bar the columns that the model spans. One of them could undo a drop under another name."""
    for term in range(term_count(space)):
        column = space.starts[term]
        outside = width_of(space, term) == 1 and not scratch.marks[STATE, term]
        if outside and abs(tableau.blocks[column]) <= SMALLEST_PIVOT:
            scratch.indices[BARRED, term] = until


@compiled
def walk(space: Space, records: Records, scratch: Scratch, aim: int, route: np.ndarray) -> None:
    """Walk from the model in STATE. See `selector.search.routes` for the legs of a route."""
    tableau, moves = start_tableau(space, scratch), 0
    for term in range(term_count(space)):
        scratch.indices[BARRED, term] = 0
    sweep_model(space, scratch, tableau)
    offer_move(space, records, scratch, -1, tableau.size[0])
    for leg in range(len(route)):
        goal, entering = route[leg, GOAL], route[leg, GOAL] > tableau.size[0]
        while (tableau.size[0] < goal if entering else tableau.size[0] > goal) and not turn_is_over(scratch):
            pick = weigh_moves(space, scratch, tableau, entering, moves)
            if pick < 0:
                break
            offer_moves(space, records, scratch, aim, pick, route[leg, EXTRAS])
            moves += 1
            scratch.marks[STATE, pick], scratch.indices[BARRED, pick] = entering, moves + route[leg, PATIENCE]
            if not entering:
                bar_stand_ins(space, scratch, tableau, moves + route[leg, PATIENCE])
            sweep_model(space, scratch, tableau)
            size, rss = tableau.size[0], tableau.response[len(space.noise) - 1]
            unforeseen = size != scratch.indices[OUTCOME_SIZES, pick]
            if unforeseen and size <= space.largest and rss < records.to_beat[aim, size]:
                offer_move(space, records, scratch, -1, size)
