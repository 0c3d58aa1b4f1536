"""One side of a node: a vector, a diagonal and a symmetric matrix over the free columns, in rows of one stride.

On the drop side these are the coefficients b and the inverse Gram matrix C: dropping column i costs b_i² / C_ii.
On the keep side they are the cross-products g and the Gram matrix G after the kept terms: keeping i gains g_i² / G_ii.
The same elimination step updates either.
"""

from selector.search.kernel.arrays import LANES
from selector.search.kernel.compiling import inlined
from selector.search.kernel.lanes import (
    Pointer,
    counting_from,
    first,
    greater,
    load,
    lowest_bit,
    repeat,
    shift,
    store,
    where_below,
    which_below,
)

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
    return which_below(0.0, worst) != 0


@inlined
def some_triple_exceeds(side: Pointer, stride: int, free: int, bar: float, spare: Pointer, strong: Pointer) -> bool:
    """Whether any three columns together may have an effect above `bar`, given that no single one has.

    That is so when H = matrix − vector × vector' / bar has a 3 × 3 block that is not positive definite. Such a block
    is not diagonally dominant, so two of its columns correlate in H by at least a half, and few pairs do.
    """
    matrix, scaled, diagonal = shift(side, HEAD * stride), spare, shift(spare, stride)
    scale, j = 1 / bar**0.5, 0
    while j < free:
        vector = load(side, j) * scale
        store(scaled, j, vector)
        store(diagonal, j, load(side, stride + j) - vector * vector)
        j += LANES
    j = 0
    while j < free:
        vector, quarter, count = load(scaled, j), first(free - j, 0.2499 * load(diagonal, j), 1e200), 0
        for i in range(j + 1, free):
            entry = load(matrix, i * stride + j) - scaled[i] * vector
            partners = which_below(diagonal[i] * quarter, entry * entry) & ((1 << min(i - j, LANES)) - 1)
            strong[count] = i << LANES | partners
            count += partners != 0
        for place in range(count):
            i, partners = strong[place] >> LANES, strong[place] & ((1 << LANES) - 1)
            while partners:
                if _has_third(matrix, stride, free, scaled, diagonal, i, j + lowest_bit(partners)):
                    return True
                partners &= partners - 1
        j += LANES
    return False


@inlined
def _has_third(matrix: Pointer, stride: int, free: int, scaled: Pointer, diagonal: Pointer, one: int, two: int) -> bool:
    """Whether some third column leaves no positive pivot of H after these two."""
    entry, reciprocal = matrix[one * stride + two] - scaled[one] * scaled[two], 1 / diagonal[one]
    link = entry * reciprocal
    pivot, failures, j = diagonal[two] - link * entry, 0, 0
    while j < free:
        vector, places = load(scaled, j), counting_from(j)
        with_one = load(matrix, one * stride + j) - scaled[one] * vector
        with_two = load(matrix, two * stride + j) - scaled[two] * vector - link * with_one
        left = (load(diagonal, j) - with_one * with_one * reciprocal) * pivot - with_two * with_two
        apart = (places - float(one)) * (places - float(two))
        failures |= which_below(first(free - j, where_below(0.0, apart * apart, left, 1.0), 1.0), 0.0)
        j += LANES
    return failures != 0 or pivot <= 0
