"""Good models without proof: a walk that adds and drops the best term, up and down a given route of sizes.

It keeps the part of the sweep tableau that it needs: a full row for each column in the model, the response's row,
and each term's own block. Rounding here can only cost a find, since every record is fitted afresh.
"""

from typing import NamedTuple

import numpy as np

from selector.search.kernel.arrays import (
    BARRED,
    BY_SIZE,
    CHANGES,
    HELD,
    LANES,
    MODEL,
    RESIDUAL,
    RESPONSE,
    SIZE,
    SLOTS,
    STATE,
    SWEPT,
    WIDTHS,
    Records,
    Scratch,
    Space,
)
from selector.search.kernel.factor import padded, solve_block
from selector.search.kernel.lanes import (
    Pointer,
    add_multiple,
    compiled,
    fill,
    load,
    repeat,
    row_of,
    shift,
    start_of,
    store,
)
from selector.search.kernel.records import offer
from selector.search.kernel.tasks import turn_is_over

SMALLEST_PIVOT = 1e-13


class Tableau(NamedTuple):
    rows: Pointer
    stride: int
    response: Pointer  # Coefficients inside the model, cross-products outside it, and the RSS last.
    blocks: Pointer  # blocks[u * stride + j] links column j to column u of its own term.
    residual: Pointer
    spare: Pointer
    slots: Pointer  # Each column's row, or -1 outside the model.
    swept: Pointer  # Each row's column.
    size: Pointer


@compiled
def sweep(space: Space, scratch: Scratch, tableau: Tableau, column: int) -> None:
    """Move a column into the model, or out of it."""
    rows, stride, response, blocks, residual, _, slots, swept, size = tableau
    width, entering = len(space.noise), slots[column] < 0
    pivot_row = shift(rows, (size[0] if entering else slots[column]) * stride)
    if entering:
        add_multiple(residual, row_of(space.columns, column), 0.0, row_of(space.columns, column), space.height)
        for slot in range(size[0]):
            reach = min(swept[slot] + 1, space.height)
            add_multiple(residual, residual, -rows[slot * stride + column], row_of(space.columns, swept[slot]), reach)
        for j in range(0, width, LANES):
            sums = repeat(0.0)
            for i in range(min(j + LANES, space.height)):
                sums = sums + residual[i] * load(row_of(space.rows, i), j)
            store(pivot_row, j, sums)
        pivot_row[column] = 0.0
        for i in range(space.height):
            pivot_row[column] += residual[i] * residual[i]
        for slot in range(size[0]):
            pivot_row[swept[slot]] = rows[slot * stride + column]

    # With this entry, one rank-one update also gives the pivot's own row and column their new values.
    pivot = pivot_row[column]
    pivot_row[column] = pivot - (1 if entering else -1)
    for slot in range(size[0]):
        if slot != slots[column]:
            row = shift(rows, slot * stride)
            add_multiple(row, row, -pivot_row[swept[slot]] / pivot, pivot_row, width)
    add_multiple(response, response, -pivot_row[width - 1] / pivot, pivot_row, width)
    for term in range(len(space.order)):
        start, end = space.starts[term], space.starts[term + 1]
        for other in range(start, end):
            link, block_row = pivot_row[other] / pivot, shift(blocks, (other - start) * stride)
            for j in range(start, end):
                block_row[j] -= link * pivot_row[j]
        if start <= column < end:
            blocks[(column - start) * stride + column] = -1 / pivot

    if entering:
        for j in range(0, width, LANES):
            store(pivot_row, j, load(pivot_row, j) * (1 / pivot))
        pivot_row[column] = -1 / pivot
        slots[column], swept[size[0]] = size[0], column
        size[0] += 1
    else:
        size[0] -= 1
        add_multiple(pivot_row, shift(rows, size[0] * stride), 0.0, shift(rows, size[0] * stride), width)
        swept[slots[column]], slots[swept[size[0]]] = swept[size[0]], slots[column]
        slots[column] = -1
    scratch.allowance[0] -= 100 + width * (space.height + size[0] + 16) // 8


@compiled
def sweep_model(space: Space, scratch: Scratch, tableau: Tableau) -> None:
    """Bring the tableau in line with the walk's terms. Columns leave first, which may free others to enter."""
    for entering in range(2):
        for term in range(len(space.order)):
            if scratch.marks[STATE, term] != entering:
                continue
            for column in range(space.starts[term], space.starts[term + 1]):
                pivot = tableau.blocks[(column - space.starts[term]) * tableau.stride + column]
                usable = pivot > SMALLEST_PIVOT + space.noise[column] ** 2 and tableau.size[0] < space.height
                if (tableau.slots[column] < 0 and usable) if entering else tableau.slots[column] >= 0:
                    sweep(space, scratch, tableau, column)


@compiled
def move_effect(space: Space, tableau: Tableau, term: int, entering: bool) -> tuple[float, int]:
    """How much RSS and rank change when a term enters or leaves."""
    start, width, stride = space.starts[term], space.starts[term + 1] - space.starts[term], tableau.stride
    sign, step = 1.0 if entering else -1.0, padded(width)
    if width == 1:
        pivot = sign * tableau.blocks[start]
        usable = pivot > SMALLEST_PIVOT and (tableau.slots[start] < 0) == entering
        return (tableau.response[start] ** 2 / pivot, 1) if usable else (0.0, 0)
    block = shift(tableau.spare, step)
    for i in range(width):
        tableau.spare[i] = tableau.response[start + i]
        scale = sign if (tableau.slots[start + i] < 0) == entering else 0.0
        for j in range(i + 1):
            block[i * step + j] = scale * tableau.blocks[i * stride + start + j]
    return solve_block(block, tableau.spare, width, 1e3 * SMALLEST_PIVOT)


@compiled
def offer_neighbour(
    space: Space, records: Records, scratch: Scratch, term: int, size: int, rss: float, aim: int
) -> None:
    if size <= space.largest and rss < records.to_beat[aim, size]:
        for other in range(len(space.order)):
            scratch.marks[MODEL, other] = scratch.marks[STATE, other] != (other == term)
        offer(space, records, scratch, size)


@compiled
def start_tableau(space: Space, scratch: Scratch) -> Tableau:
    stride, width, indices = space.rows.shape[1], len(space.noise), scratch.indices
    rows, widest = start_of(scratch.arena), 1
    blocks = shift(rows, space.height * stride)
    response = row_of(scratch.vectors, RESPONSE)
    fill(response, 0.0, width)
    for i in range(space.height):
        add_multiple(response, response, space.rows[i, width - 1], row_of(space.rows, i), width)
    for term in range(len(space.order)):
        start, end = space.starts[term], space.starts[term + 1]
        widest = max(widest, end - start)
        for j in range(start, end):
            indices[SLOTS, j] = -1
            for other in range(start, end):
                product = 0.0
                for i in range(min(j + 1, space.height)):
                    product += space.columns[j, i] * space.columns[other, i]
                blocks[(other - start) * stride + j] = product
    indices[SIZE, 0] = 0
    return Tableau(
        rows,
        stride,
        response,
        blocks,
        row_of(scratch.vectors, RESIDUAL),
        shift(blocks, widest * stride),
        row_of(indices, SLOTS),
        row_of(indices, SWEPT),
        row_of(indices, SIZE),
    )


@compiled
def walk(space: Space, records: Records, scratch: Scratch, route: np.ndarray, aim: int, thorough: bool) -> None:
    """Walk from the model in STATE. Each leg is a size to reach, and for how many moves to bar undoing one.

    Every model on the way is offered, and its neighbours too if `thorough`.
    """
    tableau, terms, state = start_tableau(space, scratch), len(space.order), row_of(scratch.marks, STATE)
    barred_until, held = row_of(scratch.indices, BARRED), row_of(scratch.marks, HELD)
    changes, ranks = row_of(scratch.vectors, CHANGES), row_of(scratch.indices, WIDTHS)
    for term in range(terms):
        barred_until[term] = 0
    sweep_model(space, scratch, tableau)
    offer_neighbour(space, records, scratch, -1, tableau.size[0], 0.0, BY_SIZE)
    moves = 0
    for leg in range(len(route)):
        goal, entering = route[leg, 0], route[leg, 0] > tableau.size[0]
        while (tableau.size[0] < goal if entering else tableau.size[0] > goal) and not turn_is_over(scratch):
            for term in range(terms):
                held[term] = space.forced[term] or state[term] == entering
            for link in range(len(space.needs)):
                if state[space.needs[link, 0 + entering]] != entering:
                    held[space.needs[link, 1 - entering]] = 1
            sign, pick, best = 1 if entering else -1, -1, -np.inf
            for term in range(terms):
                if not held[term]:
                    changes[term], ranks[term] = move_effect(space, tableau, term, entering)
                    held[term] = entering and ranks[term] == 0
                    merit = sign * changes[term] / max(ranks[term], 1)
                    if not held[term] and barred_until[term] <= moves and merit > best:
                        pick, best = term, merit
            if pick < 0:
                break
            size, rss = tableau.size[0], tableau.response[len(space.noise) - 1]
            for turn in range(-1, terms if thorough and rss > SMALLEST_PIVOT else 0):
                term = pick if turn < 0 else turn
                if turn != pick and not held[term]:
                    offer_neighbour(
                        space, records, scratch, term, size + sign * ranks[term], rss - sign * changes[term], aim
                    )
            moves += 1
            state[pick], barred_until[pick] = entering, moves + route[leg, 1]
            sweep_model(space, scratch, tableau)
            if tableau.size[0] != size + sign * ranks[pick]:
                offer_neighbour(space, records, scratch, -1, tableau.size[0], 0.0, aim)
