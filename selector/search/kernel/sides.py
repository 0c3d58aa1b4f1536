"""One side of a node: a vector, a diagonal and a symmetric matrix over the free columns, in rows of one stride.

On the drop side these are the coefficients b and the inverse Gram matrix C: dropping column i costs b_i² / C_ii.
On the keep side they are the cross-products g and the Gram matrix G after the kept terms: keeping i gains g_i² / G_ii.
The same elimination step updates either.
"""

from selector.search.kernel.arrays import LANES
from selector.search.kernel.lanes import Pointer, any_below, first, greater, inlined, load, repeat, shift, store

HEAD = 2  # Rows above the matrix.


@inlined
def side_cells(stride: int) -> int:
    return (HEAD + stride) * stride


@inlined
def effect(side: Pointer, stride: int, column: int) -> float:
    return side[column] * side[column] / side[stride + column]


@inlined
def move_last(side: Pointer, stride: int, column: int, last: int) -> None:
    """Move a column's row past the others, ready to serve as a pivot, and close the gap with the last."""
    side[column], side[last] = side[last], side[column]
    side[stride + column], side[stride + last] = side[stride + last], side[stride + column]
    matrix, j = shift(side, HEAD * stride), 0
    leaving, filling = shift(matrix, column * stride), shift(matrix, last * stride)
    while j <= last:
        pivot_part = load(leaving, j)
        store(leaving, j, load(filling, j))
        store(filling, j, pivot_part)
        j += LANES
    for i in range(last + 1):
        matrix[i * stride + column] = matrix[i * stride + last]


@inlined
def eliminate(target: Pointer, step: int, source: Pointer, stride: int, free: int) -> None:
    """Eliminate the pivot that lies just past the `free` columns. The target may be the source."""
    pivot_row, reciprocal, lead = shift(source, (HEAD + free) * stride), 1 / source[stride + free], source[free]
    j = 0
    while j < free:
        links = load(pivot_row, j) * reciprocal
        store(target, j, load(source, j) - lead * links)
        store(target, step + j, load(source, stride + j) - load(pivot_row, j) * links)
        for i in range(free):
            store(target, (HEAD + i) * step + j, load(source, (HEAD + i) * stride + j) - pivot_row[i] * links)
        j += LANES


@inlined
def copy_side(target: Pointer, step: int, source: Pointer, stride: int, free: int) -> None:
    j = 0
    while j < free:
        for i in range(HEAD + free):
            store(target, i * step + j, load(source, i * stride + j))
        j += LANES


@inlined
def pair_effect(side: Pointer, stride: int, i: int, j: int) -> float:
    entry = side[(HEAD + i) * stride + j]
    link = entry / side[stride + i]
    rest = side[j] - link * side[i]
    return effect(side, stride, i) + rest * rest / (side[stride + j] - link * entry)


@inlined
def some_pair_exceeds(side: Pointer, stride: int, free: int, bar: float) -> bool:
    """Whether any two columns together have an effect above `bar`, given that no single one has.

    That is so exactly when bar × matrix − vector × vector' has a 2 × 2 minor that is not positive.
    """
    matrix, worst, j = shift(side, HEAD * stride), repeat(-1.0), 0
    while j < free:
        vector = load(side, j)
        spare = bar * load(side, stride + j) - vector * vector
        for i in range(j + 1, free):
            entry = bar * load(matrix, i * stride + j) - side[i] * vector
            excess = entry * entry - spare * (bar * side[stride + i] - side[i] * side[i])
            worst = greater(first(i - j, excess, -1.0), worst)
        j += LANES
    return any_below(0.0, worst)
