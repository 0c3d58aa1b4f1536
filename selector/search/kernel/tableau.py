"""The part of the sweep tableau that the walk needs: a full row for each column in the model, the response's row,
and each term's own block. Rounding here can only cost a find, since every record is fitted afresh.
"""

from typing import NamedTuple

from selector.search.kernel.arrays import LANES, RESIDUAL, RESPONSE, SIZE, SLOTS, STATE, SWEPT, Scratch, Space
from selector.search.kernel.compiling import compiled
from selector.search.kernel.factor import padded, solve_block
from selector.search.kernel.lanes import (
    Pointer,
    add_multiple,
    copy,
    fill,
    load,
    row_of,
    shift,
    start_of,
    store,
    weighted_sum,
)
from selector.search.kernel.terms import term_count, width_of
from selector.search.kernel.turns import spend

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
def start_tableau(space: Space, scratch: Scratch) -> Tableau:
    stride, width, indices = space.rows.shape[1], len(space.noise), scratch.indices
    rows, widest = start_of(scratch.arena), 1
    blocks = shift(rows, space.height * stride)
    response = row_of(scratch.vectors, RESPONSE)
    fill(response, 0.0, width)
    for i in range(space.height):
        add_multiple(response, response, space.rows[i, width - 1], row_of(space.rows, i), width)
    for term in range(term_count(space)):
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
def entering_row(space: Space, tableau: Tableau, column: int, row: Pointer) -> None:
    """Work out the tableau's row for a column outside the model."""
    rows, stride, _, _, residual, _, _, swept, size = tableau
    width = len(space.noise)
    copy(residual, row_of(space.columns, column), space.height)
    for slot in range(size[0]):
        reach = min(swept[slot] + 1, space.height)
        add_multiple(residual, residual, -rows[slot * stride + column], row_of(space.columns, swept[slot]), reach)
    for j in range(0, width, LANES):
        reach = min(j + LANES, space.height)
        store(row, j, weighted_sum(residual, 1, shift(start_of(space.rows), j), stride, 0, reach))

    # The residual should be orthogonal to the model. Taking out what is not keeps errors from compounding.
    strays = residual
    for slot in range(size[0]):
        strays[slot], row[swept[slot]] = row[swept[slot]], rows[slot * stride + column]
    for j in range(0, width, LANES):
        store(row, j, load(row, j) - weighted_sum(strays, 1, shift(rows, j), stride, 0, size[0]))


@compiled
def sweep(space: Space, scratch: Scratch, tableau: Tableau, term: int, column: int) -> None:
    """Move a column into the model, or out of it."""
    rows, stride, response, blocks, _, _, slots, swept, size = tableau
    width, entering = len(space.noise), slots[column] < 0
    pivot_row, own_row = shift(rows, (size[0] if entering else slots[column]) * stride), column - space.starts[term]
    if entering:
        entering_row(space, tableau, column, pivot_row)
        if pivot_row[column] <= SMALLEST_PIVOT:
            blocks[own_row * stride + column] = 0.0
            return

    pivot, sign = pivot_row[column], 1.0 if entering else -1.0
    for slot in range(-1, size[0]):  # -1 is the response's row.
        if slot < 0 or slot != slots[column]:
            row = response if slot < 0 else shift(rows, slot * stride)
            link = pivot_row[width - 1 if slot < 0 else swept[slot]] / pivot
            add_multiple(row, row, -link, pivot_row, width)
            row[column] = sign * link
    for each in range(term_count(space)):
        start, end = space.starts[each], space.starts[each + 1]
        for other in range(start, end):
            link, block_row = pivot_row[other] / pivot, shift(blocks, (other - start) * stride)
            for j in range(start, end):
                block_row[j] -= link * pivot_row[j]
    for other in range(space.starts[term], space.starts[term + 1]):
        entry = -1 / pivot if other == column else sign * pivot_row[other] / pivot
        blocks[own_row * stride + other] = blocks[(other - space.starts[term]) * stride + column] = entry

    if entering:
        for j in range(0, width, LANES):
            store(pivot_row, j, load(pivot_row, j) * (1 / pivot))
        pivot_row[column] = -1 / pivot
        slots[column], swept[size[0]] = size[0], column
        size[0] += 1
    else:
        size[0] -= 1
        copy(pivot_row, shift(rows, size[0] * stride), width)
        swept[slots[column]], slots[swept[size[0]]] = swept[size[0]], slots[column]
        slots[column] = -1
    spend(scratch, 100 + width * (space.height + 2 * size[0] + 16) // 8)


@compiled
def sweep_model(space: Space, scratch: Scratch, tableau: Tableau) -> None:
    """Bring the tableau in line with the walk's terms. Columns leave first, which may free others to enter."""
    for entering in range(2):
        for term in range(term_count(space)):
            if scratch.marks[STATE, term] != entering:
                continue
            for column in range(space.starts[term], space.starts[term + 1]):
                pivot = tableau.blocks[(column - space.starts[term]) * tableau.stride + column]
                usable = pivot > SMALLEST_PIVOT + space.noise[column] ** 2 and tableau.size[0] < space.height
                if (tableau.slots[column] < 0 and usable) if entering else tableau.slots[column] >= 0:
                    sweep(space, scratch, tableau, term, column)


@compiled
def move_effect(space: Space, tableau: Tableau, term: int, entering: bool) -> tuple[float, int]:
    """How much RSS and rank change when a term enters or leaves."""
    start, width, stride = space.starts[term], width_of(space, term), tableau.stride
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
