"""Householder QR of chosen columns of the R factor: the accurate arithmetic behind every record and every bound."""

from selector.search.kernel import arrays
from selector.search.kernel.arrays import COEFFICIENTS, LANES, PIVOTS, REFLECTOR, SOURCES, Scratch, Space
from selector.search.kernel.compiling import compiled, inlined
from selector.search.kernel.lanes import (
    Pointer,
    add_multiple,
    fill,
    load,
    repeat,
    row_of,
    shift,
    start_of,
    store,
    weighted_sum,
)
from selector.search.kernel.turns import spend

padded = inlined(arrays.padded)


@compiled
def gather(space: Space, scratch: Scratch, count: int) -> int:
    """Copy the first `count` listed columns and then the response into the factor; return its stride."""
    sources, stride = row_of(scratch.indices, SOURCES), padded(count + 1)
    sources[count] = len(space.noise) - 1
    for i in range(space.height):
        source, target = row_of(space.rows, i), shift(start_of(scratch.factor), i * stride)
        store(target, stride - LANES, repeat(0.0))
        for j in range(count + 1):
            target[j] = source[sources[j]]
    spend(scratch, space.height * count // 2)
    return stride


@compiled
def regress(scratch: Scratch, stride: int, column: int, rank: int, noise: Pointer) -> float:
    """Regress a column on the first `rank` pivots, and return the noise that its residual carries."""
    factor, coefficients = start_of(scratch.factor), row_of(scratch.vectors, COEFFICIENTS)
    sources, pivots = row_of(scratch.indices, SOURCES), row_of(scratch.indices, PIVOTS)
    inverse, step = start_of(scratch.inverse), scratch.inverse.shape[1]
    for j in range(0, rank + 1, LANES):
        store(coefficients, j, weighted_sum(shift(factor, column), stride, shift(inverse, j), step, j, rank))
    carried = noise[sources[column]]
    for k in range(rank):
        carried += abs(coefficients[k]) * noise[sources[pivots[k]]]
    return carried


@inlined
def squares(factor: Pointer, stride: int, column: int, top: int, bottom: int) -> float:
    result = 0.0
    for i in range(top, bottom):
        result += factor[i * stride + column] * factor[i * stride + column]
    return result


@compiled
def pivot_on(scratch: Scratch, stride: int, column: int, rank: int, bottom: int, noise: Pointer) -> bool:
    """Make a column the next pivot, unless earlier pivots explain it down to its noise.

    This is the rank rule of `independent_basis`. The column must be zero from row `bottom` on.
    """
    factor, reflector = start_of(scratch.factor), row_of(scratch.vectors, REFLECTOR)
    length = squares(factor, stride, column, rank, bottom) ** 0.5
    if length <= regress(scratch, stride, column, rank, noise):
        return False
    for i in range(rank, bottom):
        reflector[i] = factor[i * stride + column]
    diagonal = -length if reflector[rank] > 0 else length
    reflector[rank] -= diagonal
    scale = 1 / (diagonal * reflector[rank])
    for j in range((column + 1) & -LANES, stride, LANES):
        sums = scale * weighted_sum(reflector, 1, shift(factor, j), stride, rank, bottom)
        for i in range(rank, bottom):
            store(factor, i * stride + j, load(factor, i * stride + j) + reflector[i] * sums)
    for i in range(rank, bottom):
        factor[i * stride + column] = 0.0
    factor[rank * stride + column] = diagonal

    inverse = row_of(scratch.inverse, rank)
    fill(inverse, 0.0, min(stride, scratch.inverse.shape[1]))
    add_multiple(inverse, inverse, -1 / diagonal, row_of(scratch.vectors, COEFFICIENTS), rank)
    inverse[rank] = 1 / diagonal
    scratch.indices[PIVOTS, rank] = column
    spend(scratch, 40 + ((bottom - rank) * (stride - column + 16) + rank * rank // 4) // 8)
    return True


@compiled
def cross_products(
    target: Pointer, step: int, source: Pointer, stride: int, height: int, columns: Pointer, count: int
) -> None:
    """The Gram matrix of some columns of `source`, which are packed to the left in the process."""
    for i in range(height):
        row = shift(source, i * stride)
        for j in range(count):
            row[j] = row[columns[j]]
    for i in range(count):
        for j in range(0, count, LANES):
            store(target, i * step + j, weighted_sum(shift(source, i), stride, shift(source, j), stride, 0, height))


@compiled
def solve_block(block: Pointer, vector: Pointer, width: int, tiny: float) -> tuple[float, int]:
    """Turn `vector` v into B⁻¹v, skipping pivots up to `tiny`; return v'B⁻¹v and the rank. B is spoiled."""
    form, rank, stride = 0.0, 0, padded(width)
    for k in range(width - 1, -1, -1):
        row = shift(block, k * stride)
        row[k] = 1 / row[k] if row[k] > tiny else 0.0
        form += vector[k] * vector[k] * row[k]
        rank += row[k] > 0
        for i in range(k):
            add_multiple(shift(block, i * stride), shift(block, i * stride), -row[i] * row[k], row, i + 1)
            vector[i] -= row[i] * row[k] * vector[k]
    for k in range(width):
        rest = vector[k]
        for i in range(k):
            rest -= block[k * stride + i] * vector[i]
        vector[k] = rest * block[k * stride + k]
    return form, rank
